// Package delimited reads RFC 4180 files and their everyday variants.
//
// Reading has two stages. One goroutine cuts the file into blocks of whole
// records, which takes next to no time where there are no quotes. Any number
// of goroutines then cut blocks into cells, without copying them. Both stages
// find a record's end with the same scanner, so the rows do not depend on
// where the blocks end.
package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/prism/prism/connectors/source"
)

// maxQuoted is how far a quote may be from the one that closes it.
const maxQuoted = 16 << 20

// maxCells is how many of a record's cells are kept apart, which is more than a
// spreadsheet has columns. One more then spans all the text of the rest.
const maxCells = 20_000

// A Dialect is the punctuation of a file.
type Dialect struct {
	Delimiter string
	Quote     string // one byte, or empty for none
	Escape    string // one byte, or empty for none
	Comment   string // starts a line that is not a row
	Trim      bool
	Unwrap    bool // ="007" is 007
	MySQL     bool // NULL and backslashes are as mysql --batch writes them
	rawReturn bool // a CR before a newline is text
	spaced    bool // a space follows each delimiter, and is not text
	newline   byte
}

// A scanner cuts text, which ends with a newline, into records.
type scanner struct {
	Dialect
	text []byte
	// partial says that more text follows, which may yet close an open quote.
	partial bool
	// unescape lets the scanner rewrite cells in place.
	unescape bool

	cells  []source.Cell
	lines  int64 // newlines passed
	stray  int   // one more than the index in its record of a cell with a stray quote
	merged int   // how many more cells the record has than were kept
}

// record appends the cells of the record at pos, and returns where the next
// one starts. It returns false if only the text to come can tell.
func (s *scanner) record(pos int) (next int, ok bool) {
	text, first := s.text, len(s.cells)
	s.stray, s.merged = 0, 0
	if s.Comment != "" && bytes.HasPrefix(text[pos:], []byte(s.Comment)) {
		s.lines++
		return pos + bytes.IndexByte(text[pos:], s.newline) + 1, true
	}
	plain := len(s.Delimiter) == 1 && s.Escape == "" && !s.Trim && !s.spaced
	for {
		if plain && !is(text[pos], s.Quote) {
			pos = s.plainCells(pos)
		}
		if s.Trim {
			pos = s.skipSpaces(pos)
		}
		end := -1
		if s.Quote != "" && text[pos] == s.Quote[0] {
			if end, ok = s.quoted(pos); !ok {
				return 0, false
			}
			if end < 0 && s.stray == 0 {
				s.stray = len(s.cells) - first + 1
			}
		}
		if end < 0 {
			end = s.unquoted(pos)
		}
		if len(s.cells)-first > maxCells+1 {
			s.merge(first + maxCells)
		}
		if text[end] == s.newline {
			s.lines++
			return end + 1, true
		}
		if pos = end + len(s.Delimiter); s.spaced && text[pos] == ' ' {
			pos++
		}
	}
}

// merge makes one cell of all from an index on.
func (s *scanner) merge(at int) {
	span := &s.cells[at]
	for _, c := range s.cells[at+1:] {
		if span.IsNull() {
			*span = c
		} else if !c.IsNull() {
			span.End = c.End
		}
	}
	s.merged += len(s.cells) - at - 1
	s.cells, s.stray = s.cells[:at+1], min(s.stray, maxCells+1)
}

// plainCells appends the cells from pos on that need only be cut at a delimiter
// of one byte, and returns where the next starts: a quoted one, the line's last, or one far along.
// Most cells are such, so it finds all the delimiters in eight bytes at once.
func (s *scanner) plainCells(pos int) int {
	text, quote := s.text, s.newline
	if s.Quote != "" {
		quote = s.Quote[0]
	}
	cells, delimiters, newlines := s.cells, spread(s.Delimiter[0]), spread(s.newline)
	for at, last := pos, min(len(text)-8, pos+maxCells); at <= last; at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		ends := zeroBytes(word ^ newlines)
		for found := zeroBytes(word^delimiters) & (ends ^ (ends - 1)); found != 0; found &= found - 1 { // up to the line's end
			stop := at + bits.TrailingZeros64(found)>>3
			if stop == pos {
				cells = append(cells, source.Null())
			} else {
				cells = append(cells, source.Cell{Start: int32(pos), End: int32(stop)})
			}
			pos = stop + 1
			if text[pos] == quote {
				s.cells = cells
				return pos
			}
		}
		if ends != 0 {
			break
		}
	}
	s.cells = cells
	return pos
}

// unquoted appends the cell at pos, and returns the position of the delimiter
// or newline after it.
func (s *scanner) unquoted(pos int) int {
	text := s.text
	stop := indexEither(text, pos, s.Delimiter[0], s.newline)
	if len(s.Delimiter) > 1 || s.Escape != "" {
		for text[stop] != s.newline && (!s.delimits(stop) || s.escaped(pos, stop)) {
			stop = indexEither(text, stop+1, s.Delimiter[0], s.newline)
		}
	}
	end := stop
	if text[stop] == '\n' && !s.rawReturn {
		for end > pos && text[end-1] == '\r' {
			end--
		}
	}
	for s.Trim && end > pos && isSpace(text[end-1]) {
		end--
	}
	switch {
	case end == pos:
		s.cells = append(s.cells, source.Null())
	case s.Escape != "":
		s.appendUnescaped(pos, end, false)
	default:
		s.cells = append(s.cells, source.Cell{Start: int32(pos), End: int32(end)})
	}
	return stop
}

// quoted appends the cell whose opening quote is at pos, and returns the
// position of the delimiter or newline after it. If no quote closes the cell
// it returns -1: the quote is a stray, and must not swallow the rows after it.
func (s *scanner) quoted(pos int) (stop int, ok bool) {
	text, quote := s.text, s.Quote[0]
	reach := text[:min(len(text), pos+maxQuoted)]
	closing, plain, lines := pos, s.Escape == "", int64(0)
	for open := true; open; {
		closing = indexEither(reach, closing+1, quote, s.newline)
		if closing == len(reach) {
			return -1, !s.partial || len(reach) == pos+maxQuoted
		}
		switch {
		case text[closing] == s.newline:
			lines++
		case s.Escape != "" && s.escaped(pos+1, closing):
		case text[closing+1] == quote:
			closing, plain = closing+1, false
		default:
			open = false
		}
	}
	stop = s.skipSpaces(closing + 1)
	for text[stop] == '\r' && s.newline == '\n' {
		stop++
	}
	if text[stop] != s.newline && !s.delimits(stop) {
		return -1, true
	}
	s.lines += lines
	if plain {
		s.cells = append(s.cells, source.Cell{Start: int32(pos + 1), End: int32(closing)})
	} else {
		s.appendUnescaped(pos+1, closing, true)
	}
	return stop, true
}

// appendUnescaped appends text[start:end] without the escapes and doubled quotes.
func (s *scanner) appendUnescaped(start, end int, quoted bool) {
	if s.unescape {
		cell := s.text[start:end]
		out := cell[:0]
		for i := 0; i < len(cell); i++ {
			if i+1 < len(cell) && (quoted && is(cell[i], s.Quote) || is(cell[i], s.Escape) && s.escapable(cell[i+1])) {
				i++
			}
			out = append(out, cell[i])
		}
		end = start + len(out)
	}
	s.cells = append(s.cells, source.Cell{Start: int32(start), End: int32(end)})
}

func (s *scanner) escapable(c byte) bool {
	return is(c, s.Quote) || is(c, s.Escape) || c == s.Delimiter[0]
}

// escaped reports whether an odd number of escapes, none before start, precede pos.
func (s *scanner) escaped(start, pos int) bool {
	i := pos
	for i > start && is(s.text[i-1], s.Escape) {
		i--
	}
	return (pos-i)%2 == 1
}

func (s *scanner) delimits(pos int) bool {
	return s.text[pos] == s.Delimiter[0] && (len(s.Delimiter) == 1 || bytes.HasPrefix(s.text[pos:], []byte(s.Delimiter)))
}

func (s *scanner) skipSpaces(pos int) int {
	for isSpace(s.text[pos]) && !s.delimits(pos) {
		pos++
	}
	return pos
}

func is(c byte, optional string) bool { return optional != "" && c == optional[0] }

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// indexEither returns the position of the first a or b from pos on, or
// len(text). Cells are short, so a word at a time beats bytes.IndexByte.
func indexEither(text []byte, pos int, a, b byte) int {
	for ; pos+8 <= len(text); pos += 8 {
		word := binary.LittleEndian.Uint64(text[pos:])
		if found := zeroBytes(word^spread(a)) | zeroBytes(word^spread(b)); found != 0 {
			return pos + bits.TrailingZeros64(found)/8
		}
	}
	for pos < len(text) && text[pos] != a && text[pos] != b {
		pos++
	}
	return min(pos, len(text))
}

// spread returns a word of which each byte is c.
func spread(c byte) uint64 { return 0x0101010101010101 * uint64(c) }

// zeroBytes sets the high bit of each byte of a word that is zero, and no other bit.
func zeroBytes(word uint64) uint64 {
	const lows = 0x7f7f7f7f7f7f7f7f
	return ^((word&lows + lows) | word | lows)
}
