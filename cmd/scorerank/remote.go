package main

import (
	"context"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/client"
)

// remoteFlags are those of every command that calls a server.
type remoteFlags struct {
	URL string `default:"http://127.0.0.1:8080" group:"Server" help:"The server's address."`
	Key string `placeholder:"KEY" group:"Server" help:"A key, if the server has keys."`
}

// connect returns a client that gives up within a second, as someone is waiting.
func (r remoteFlags) connect() (*client.Client, error) {
	return client.New(r.URL, client.Options{Key: r.Key, Attempts: 3})
}

// connectPatiently is for long jobs: once the server has answered, the client
// sits out a minute of overload or a restart.
func (r remoteFlags) connectPatiently(ctx context.Context, options client.Options) (*client.Client, error) {
	server, err := r.connect()
	if err != nil {
		return nil, err
	}
	if err := server.Health(ctx); err != nil {
		return nil, err
	}
	options.Key, options.Attempts = r.Key, 18
	return client.New(r.URL, options)
}

// readerFlags are those of every command that prints what it read.
type readerFlags struct {
	remoteFlags
	JSON bool `help:"Print JSON instead of a table."`
}

// tableFlags name one ranking of a board.
type tableFlags struct {
	Board   string `required:"" placeholder:"BOARD" help:"The board."`
	Period  string `placeholder:"PERIOD" help:"A period, such as 2026-W52, weekly or weekly/previous. By default, the board's first."`
	Segment string `placeholder:"NAME:VALUE" help:"A segment, such as country:USA. By default, everyone."`
	Teams   string `placeholder:"NAME" help:"In place of --segment: the table of a segment's teams, such as clan."`
}

func (t tableFlags) table() api.Table { return api.Table(t) }

// confirmFlag guards what cannot be undone.
type confirmFlag struct {
	Yes bool `help:"Confirm it: this cannot be undone."`
}

func (c confirmFlag) confirm(action string) error {
	if c.Yes {
		return nil
	}
	return api.Errorf(errUsage, "%s cannot be undone; add --yes to go ahead", action)
}
