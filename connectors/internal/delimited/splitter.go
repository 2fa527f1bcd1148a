package delimited

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/prism/prism/connectors/source"
)

// maxRecord is the most text that is held to find the end of one record.
const maxRecord = 2 * maxQuoted

// A splitter cuts a file into runs of whole records.
type splitter struct {
	Dialect
	r     io.Reader
	size  int    // of a run, unless one record is longer
	rest  []byte // read, but part of the next run
	line  int64  // on which rest starts
	ended bool
	cells []source.Cell
}

// next returns the next run, in buf's memory, and its number of lines.
func (s *splitter) next(buf []byte) (run []byte, lines int64, err error) {
	buf = append(buf[:0], s.rest...)
	for size := s.size; ; size *= 2 {
		if buf, err = s.fill(buf, size); err != nil {
			return nil, 0, err
		}
		if len(buf) == 0 {
			return nil, 0, io.EOF
		}
		if end := s.wholeRecords(buf); end > 0 {
			s.rest = append(s.rest[:0], buf[end:]...)
			lines = int64(bytes.Count(buf[:end], []byte{s.newline}))
			s.line += lines
			return buf[:end], lines, nil
		}
		if len(buf) >= maxRecord {
			return nil, 0, fmt.Errorf("the record on line %d is longer than 32 MiB; is this a delimited file?", s.line)
		}
	}
}

// fill reads until buf holds size bytes. It ends the file with a newline.
func (s *splitter) fill(buf []byte, size int) ([]byte, error) {
	for len(buf) < size && !s.ended {
		// Growing in steps spares a small file a large buffer.
		buf = slices.Grow(buf, min(size-len(buf), max(len(buf), 4096)))
		n, err := s.r.Read(buf[len(buf):min(size, cap(buf))])
		buf = buf[:len(buf)+n]
		if s.ended = err == io.EOF; err != nil && !s.ended {
			return nil, err
		}
	}
	if s.ended && len(buf) > 0 && buf[len(buf)-1] != s.newline {
		buf = append(buf, s.newline)
	}
	return buf, nil
}

// wholeRecords returns the length of the records that end within buf.
// Only a line with a quote can be more or less than a record.
func (s *splitter) wholeRecords(buf []byte) int {
	text := buf[:bytes.LastIndexByte(buf, s.newline)+1]
	scan := scanner{Dialect: s.Dialect, text: text, partial: !s.ended, cells: s.cells}
	defer func() { s.cells = scan.cells }()
	for pos := 0; s.Quote != ""; {
		quote := bytes.IndexByte(text[pos:], s.Quote[0])
		if quote < 0 {
			break
		}
		start := pos + bytes.LastIndexByte(text[pos:pos+quote], s.newline) + 1
		scan.cells = scan.cells[:0]
		var whole bool
		if pos, whole = scan.record(start); !whole {
			return start
		}
	}
	return len(text)
}
