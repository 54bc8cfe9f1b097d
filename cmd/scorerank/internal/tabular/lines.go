package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

const (
	// maxRowBytes keeps a file without line ends, or an unclosed quote, out of memory.
	maxRowBytes = 1 << 20
	// headLines is how far down the header may be.
	headLines = 100
)

// lines reads text line by line, whichever system ended them.
type lines struct {
	scanner *bufio.Scanner
	ahead   []string
	// number is that of the line last returned.
	number int
}

func newLines(content io.Reader) *lines {
	scanner := bufio.NewScanner(content)
	scanner.Buffer(make([]byte, 64<<10), maxRowBytes)
	scanner.Split(splitLines)
	return &lines{scanner: scanner}
}

// splitLines is bufio.ScanLines that also knows the lone CR of Excel's "CSV (Macintosh)".
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// peek returns the first lines, and leaves them to be read.
func (l *lines) peek() ([]string, error) {
	for len(l.ahead) < headLines {
		line, err := l.scan(len(l.ahead) + 1)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		l.ahead = append(l.ahead, line)
	}
	return l.ahead, nil
}

func (l *lines) next() (string, error) {
	l.number++
	if len(l.ahead) == 0 {
		return l.scan(l.number)
	}
	line := l.ahead[0]
	l.ahead = l.ahead[1:]
	return line, nil
}

func (l *lines) scan(number int) (string, error) {
	if l.scanner.Scan() {
		if !utf8.Valid(l.scanner.Bytes()) {
			return "", fmt.Errorf("line %d is not UTF-8 text; save the file as CSV UTF-8, or name its encoding, as in --encoding windows-1252", number)
		}
		return l.scanner.Text(), nil
	}
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("line %d is over the limit of %d bytes", number, maxRowBytes)
	case err != nil:
		return "", err
	}
	return "", io.EOF
}
