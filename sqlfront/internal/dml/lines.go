package dml

import (
	"bufio"
	"io"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// maxLine is the most text that is held to find the end of one line.
const maxLine = 32 << 20

// A lineReader reads LOAD DATA's format, which is not RFC 4180's: it has
// escapes, \N for NULL, and any text for a terminator.
type lineReader struct {
	r                         *bufio.Reader
	ahead                     []byte // what r has buffered, and has not yet been taken
	delimiter, terminator     string
	prefix, enclosure, escape string

	// special marks the bytes that may mean more than themselves.
	special [256]bool

	text  []byte
	cells [][]byte
	err   error
}

func (r *lineReader) punctuate(s *ast.Load, mode syntax.Mode) error {
	if r.delimiter, r.terminator = "\t", "\n"; !mode.NoBackslashEscapes {
		r.escape = `\`
	}
	set := func(to *string, given *ast.SQLVal) {
		if given != nil {
			*to = string(given.Val)
		}
	}
	if f := s.Fields; f != nil {
		set(&r.delimiter, f.TerminatedBy)
		if set(&r.escape, f.EscapedBy); f.EnclosedBy != nil {
			set(&r.enclosure, f.EnclosedBy.Delim)
		}
	}
	if l := s.Lines; l != nil {
		set(&r.prefix, l.StartingBy)
		set(&r.terminator, l.TerminatedBy)
	}
	if r.escape == r.enclosure { // which only doubles
		r.escape = ""
	}
	if r.delimiter == "" || r.terminator == "" || len(r.enclosure) > 1 || len(r.escape) > 1 {
		return catalog.Unsupported.Errorf("LOAD DATA needs terminators that are not empty, and at most one character to enclose or escape with")
	}
	for _, mark := range []string{r.delimiter, r.terminator, r.enclosure, r.escape} {
		if mark != "" {
			r.special[mark[0]] = true
		}
	}
	return nil
}

// has reports whether there are n bytes more, and has them ahead if so.
func (r *lineReader) has(n int) bool { return len(r.ahead) >= n || r.readAhead(n) }

func (r *lineReader) readAhead(n int) bool {
	_, _ = r.r.Discard(r.r.Buffered() - len(r.ahead)) // which are there
	_, err := r.r.Peek(n)
	if err != nil && err != io.EOF {
		r.err = err
	}
	r.ahead, _ = r.r.Peek(r.r.Buffered())
	return err == nil
}

// take passes the next byte, which must be ahead.
func (r *lineReader) take() (c byte) {
	c, r.ahead = r.ahead[0], r.ahead[1:]
	return c
}

// sees reports whether text comes next.
func (r *lineReader) sees(text string) bool {
	return text != "" && r.has(len(text)) && r.ahead[0] == text[0] && (len(text) == 1 || string(r.ahead[:len(text)]) == text)
}

func (r *lineReader) accept(text string) bool {
	if !r.sees(text) {
		return false
	}
	r.ahead = r.ahead[len(text):]
	return true
}

func (r *lineReader) ended() bool { return !r.has(1) || r.err != nil }

// next returns the cells of a line, in which NULL is nil, or io.EOF.
func (r *lineReader) next() ([][]byte, error) {
	for r.prefix != "" && !r.ended() && !r.accept(r.prefix) {
		r.take()
	}
	if r.ended() && r.err == nil {
		return nil, io.EOF
	}
	r.text, r.cells = append(r.text[:0], 0), r.cells[:0] // so that an empty cell is not nil
	for more := true; more && r.err == nil; more = !r.accept(r.terminator) && r.accept(r.delimiter) {
		r.cells = append(r.cells, r.cell())
		if len(r.text)+8*len(r.cells) > maxLine {
			r.err = catalog.OverLimit.Errorf("a line is longer than 32 MiB; check LINES TERMINATED BY and ENCLOSED BY")
		}
	}
	return r.cells, r.err
}

func (r *lineReader) atBoundary() bool {
	return r.sees(r.delimiter) || r.sees(r.terminator) || r.ended()
}

// takePlain adds to the text all that has been read ahead, up to a byte that is special.
func (r *lineReader) takePlain() {
	ahead, n := r.ahead, 0
	for n < len(ahead) && !r.special[ahead[n]] {
		n++
	}
	r.text, r.ahead = append(r.text, ahead[:n]...), ahead[n:]
}

func (r *lineReader) cell() []byte {
	start, enclosed, null := len(r.text), r.accept(r.enclosure), false
	for len(r.text) <= maxLine {
		r.takePlain()
		if enclosed && r.ended() && r.err == nil {
			r.err = catalog.BadSource.Errorf("the file ends within an enclosed field; check ENCLOSED BY")
		}
		if r.err != nil || !enclosed && r.atBoundary() {
			break
		}
		c := r.take()
		if enclosed && c == r.enclosure[0] && !r.accept(r.enclosure) && r.atBoundary() {
			break
		}
		if r.escape != "" && c == r.escape[0] && !r.ended() {
			c = r.take()
			null = c == 'N'
			if at := strings.IndexByte("0bnrtZ", c); at >= 0 {
				c = "\x00\b\n\r\t\x1a"[at]
			}
		}
		r.text = append(r.text, c)
	}
	cell := r.text[start:]
	if null && len(cell) == 1 || !enclosed && r.enclosure != "" && string(cell) == "NULL" {
		return nil
	}
	return cell
}
