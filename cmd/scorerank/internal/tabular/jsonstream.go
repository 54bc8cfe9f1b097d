package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var (
	newline       = []byte("\n")
	errHugeObject = fmt.Errorf("a value is over the limit of %d bytes", maxRowBytes)
)

// jsonStream is a decoder that knows which line it is on, and holds at most one row.
type jsonStream struct {
	*jsontext.Decoder
	content io.Reader
	// fed and lineEnds count what the decoder has been given.
	fed      int64
	lineEnds int
	// opener is the first character of the line being fed, or 0.
	opener byte
}

func newJSONStream(file text) (*jsonStream, error) {
	content, err := file.fromStart()
	stream := &jsonStream{content: content}
	// A row with a repeated key is refused alone, when it is split into cells.
	stream.Decoder = jsontext.NewDecoder(stream, jsontext.AllowDuplicateNames(true))
	return stream, err
}

// Read feeds the decoder, and blanks out lines that are comments or Markdown's fences.
func (s *jsonStream) Read(buffer []byte) (int, error) {
	if s.fed-s.InputOffset() > maxRowBytes {
		return 0, errHugeObject
	}
	n, err := s.content.Read(buffer)
	s.fed += int64(n)
	for i, c := range buffer[:n] {
		switch {
		case c == '\n':
			s.lineEnds, s.opener = s.lineEnds+1, 0
		case s.opener == 0 && c > ' ':
			s.opener = c
		}
		if s.opener == '/' || s.opener == '`' {
			buffer[i] = ' '
		}
	}
	return n, err
}

// line is where the last token or value ended.
func (s *jsonStream) line() int { return 1 + s.lineEnds - bytes.Count(s.UnreadBuffer(), newline) }

// fitsOneLine reports that the next value is on the line of the last token, as in minified JSON.
func (s *jsonStream) fitsOneLine() bool {
	s.PeekKind()
	ahead := s.UnreadBuffer()
	return s.line() == 1 && !bytes.Contains(ahead[:len(ahead)-len(bytes.TrimLeft(ahead, " \t\r\n"))], newline)
}

func (s *jsonStream) path() string {
	return strings.Join(slices.Collect(s.StackPointer().Tokens()), ".")
}

func (s *jsonStream) nextValue() (line int, value []byte, err error) {
	value, err = s.ReadValue()
	return s.line() - bytes.Count(value, newline), value, s.explain(err)
}

// finish returns io.EOF if the rest of the file is whole, and holds no second document.
func (s *jsonStream) finish() error {
	for s.StackDepth() > 0 {
		if _, err := s.ReadToken(); err != nil {
			return s.explain(err)
		}
	}
	if _, err := s.ReadToken(); err != nil {
		return s.explain(err)
	}
	return fmt.Errorf("line %d starts a second JSON document; import one at a time", s.line())
}

func (s *jsonStream) explain(err error) error {
	syntax, malformed := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errHugeObject):
		return fmt.Errorf("after line %d, %w", s.line(), errHugeObject)
	case malformed:
		ahead := s.UnreadBuffer()
		before := ahead[:max(0, min(int(syntax.ByteOffset-s.InputOffset()), len(ahead)))]
		return fmt.Errorf("line %d: invalid JSON at byte %d of the file: %w", s.line()+bytes.Count(before, newline), syntax.ByteOffset+1, syntax.Err)
	}
	return err
}
