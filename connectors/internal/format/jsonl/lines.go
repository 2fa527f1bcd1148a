package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/format/charset"
)

const maxLine = 32 << 20

// lines reads a file by lines, which end in LF, CRLF or CR.
type lines struct {
	io.Closer
	scanner *bufio.Scanner
	number  int64 // of the last line read
}

func (f *file) lines() (*lines, error) {
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	l := &lines{Closer: r, scanner: bufio.NewScanner(charset.NewReader(r, f.Encoding))}
	l.scanner.Buffer(make([]byte, 64<<10), maxLine)
	l.scanner.Split(splitLine)
	for l.number < int64(f.SkipLines) && l.scanner.Scan() {
		l.number++
	}
	return l, nil
}

func (l *lines) last() int64 { return l.number }

// next returns a line, which is valid until the next call, or io.EOF.
func (l *lines) next() ([]byte, error) {
	ok := l.scanner.Scan()
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, catalog.OverLimit.Errorf("line %d is longer than 32 MiB; JSON Lines has one object on each line", l.number+1)
	case err != nil:
		return nil, err
	case !ok:
		return nil, io.EOF
	}
	l.number++
	return l.scanner.Bytes(), nil
}

func splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// lineEnd is bytes.IndexAny for CR and LF, and many times as fast.
func lineEnd(data []byte) int {
	const stride = 512 // so that a file of either is not searched to its end for the other
	for start := 0; start < len(data); start += stride {
		part := data[start:min(start+stride, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return start + cr
		} else if lf >= 0 {
			return start + lf
		}
	}
	return -1
}

// isBlank allows for the mark that DOS puts at the end of a file.
func isBlank(line []byte) bool { return len(bytes.Trim(line, " \t\x1a")) == 0 }
