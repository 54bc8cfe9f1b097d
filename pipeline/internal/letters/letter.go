package letters

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/pipeline/internal/message"
	"github.com/scorerank/scorerank/store"
)

const (
	letterKind store.Kind = message.LetterKind
	letterLife            = 30 * 24 * time.Hour
	// These keep a letter within one record, even as escaped JSON.
	maxLetterData       = 512 << 10
	maxLetterAttributes = 16 << 10
	maxReason           = 1000
)

// letter is a stored message and the reason why it was not applied.
type letter struct {
	ID         string            `json:"id"`
	Reason     string            `json:"reason"`
	Published  time.Time         `json:"published"`
	Stored     time.Time         `json:"stored"`
	Type       string            `json:"type,omitempty"`
	Source     string            `json:"source,omitempty"`
	Event      string            `json:"event,omitempty"`
	Attributes map[string]string `json:"attributes,omitempty"`
	Data       []byte            `json:"data,omitempty"`
	// Cut means that only the start of the message was kept.
	Cut bool `json:"cut,omitempty"`
	// Player is whose score it is, if that can be told.
	Player string `json:"player,omitempty"`

	// These serve only while the letter is being stored.
	eventTime   time.Time
	traceparent string
}

// newLetter makes the letter for a message. The event is nil if it could not be decoded.
func newLetter(s *store.Store, m *message.Message, event *events.Event, reason string) *letter {
	l := &letter{Reason: clip(reason), Published: m.Published, Data: m.Data, Attributes: m.SentAttributes(), traceparent: m.Traceparent()}
	// The id follows from the content, so that every copy of an event makes the
	// same letter. What is not an event has no identity but its message's.
	identity := []string{"letter", string(m.Data), ""}
	for _, name := range slices.Sorted(maps.Keys(l.Attributes)) {
		identity = append(identity, name, l.Attributes[name])
	}
	if event == nil {
		identity[2] = m.ID
		l.Player = message.ClaimedPlayer(m.Data)
	} else {
		l.Type, l.Source, l.Event = event.Data.Type(), event.Source, event.ID
		l.eventTime, l.traceparent = event.Time, event.Traceparent
		if score, ok := event.Data.(events.Score); ok {
			l.Player = score.Player
		}
	}
	l.ID = hex.EncodeToString([]byte(s.Hash(identity...)))
	l.fit(event)
	return l
}

func clip(reason string) string { return fmt.Sprintf("%.*s", maxReason, reason) }

func (l *letter) attributeBytes() (size int) {
	for name, value := range l.Attributes {
		size += len(name) + len(value) + len(`"":"",`)
	}
	return size
}

func (l *letter) size() int { return len(l.Data) + l.attributeBytes() }

// fit shrinks a message that is too large to store. An event is written anew,
// without what padded it, so that it can still be retried.
func (l *letter) fit(event *events.Event) {
	if len(l.Data) <= maxLetterData && l.attributeBytes() <= maxLetterAttributes {
		return
	}
	if event != nil {
		if plain, err := event.MarshalJSON(); err == nil && len(plain) <= maxLetterData {
			l.Data, l.Attributes = plain, nil
			return
		}
	}
	l.Reason += fmt.Sprintf(" (only a part of the message's %d bytes is kept)", l.size())
	l.Data, l.Cut = l.Data[:min(len(l.Data), maxLetterData)], true
	if l.attributeBytes() > maxLetterAttributes {
		l.Attributes = nil
	}
}

func letterKey(id string) store.Key { return store.Key{Kind: letterKind, Name: id} }

// letterOrder sorts the newest first.
func letterOrder(stored time.Time) string {
	return string(binary.BigEndian.AppendUint64(nil, ^(uint64(stored.UnixMicro()) ^ 1<<63)))
}

func (l *letter) put(tx *store.Tx, s *store.Store) error {
	value, err := json.Marshal(l)
	if err != nil {
		return fmt.Errorf("encoding a letter: %w", err)
	}
	tx.Put(store.Record{
		Key:     letterKey(l.ID),
		Value:   value,
		Order:   letterOrder(l.Stored) + l.ID,
		Tokens:  []string{ownerToken(s, l.Player)},
		Expires: l.Stored.Add(letterLife),
	})
	return nil
}

// decodeLetter returns nil for an absent record.
func decodeLetter(value []byte) (*letter, error) {
	if value == nil {
		return nil, nil
	}
	var l letter
	if err := json.Unmarshal(value, &l); err != nil {
		return nil, fmt.Errorf("decoding a letter: %w", err)
	}
	return &l, nil
}

func (l *letter) expired(now time.Time) bool {
	return l.Stored.Add(letterLife).UnixMicro() <= now.UnixMicro()
}

func (l *letter) message() *message.Message {
	return &message.Message{Data: l.Data, Attributes: l.Attributes, Published: l.Published}
}

func (l *letter) public() api.Letter {
	score, _ := l.message().Score()
	return api.Letter{
		ID: l.ID, Reason: l.Reason, Time: l.Published,
		Type: l.Type, Source: l.Source, Event: l.Event,
		Player: l.Player, Board: score.Board, Score: score.Score,
		Attributes: l.Attributes, Data: l.Data,
	}
}
