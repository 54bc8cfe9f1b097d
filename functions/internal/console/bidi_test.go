package console_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// object holds the parameters of a command.
type object = map[string]any

// bidiSession speaks WebDriver BiDi, one command at a time.
type bidiSession struct {
	socket *websocket.Conn
	sent   int
	// logged holds the errors that pages have logged.
	logged []string
}

func newBiDiSession(address string) (*bidiSession, error) {
	socket, _, err := websocket.Dial(context.Background(), address, nil) //nolint:bodyclose // The socket owns the body.
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(-1)
	s := &bidiSession{socket: socket}
	return s, errors.Join(
		s.call("session.new", object{"capabilities": object{"alwaysMatch": object{"acceptInsecureCerts": true}}}, nil),
		s.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil),
		s.call("script.addPreloadScript", object{"functionDeclaration": preload}, nil),
	)
}

// call decodes the command's result into result, unless that is nil.
func (s *bidiSession) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	s.sent++
	if err := wsjson.Write(ctx, s.socket, object{"id": s.sent, "method": method, "params": params}); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	for {
		var message struct {
			ID             int
			Error, Message string
			Result         json.RawMessage
			Params         struct{ Level, Text string }
		}
		switch err := wsjson.Read(ctx, s.socket, &message); {
		case err != nil:
			return fmt.Errorf("%s: %w", method, err)
		case message.Params.Level == "error":
			s.logged = append(s.logged, message.Params.Text)
		case message.ID != s.sent:
		case message.Error != "":
			return fmt.Errorf("%s: %s: %s", method, message.Error, message.Message)
		case result == nil:
			return nil
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
}
