package xlsx

import (
	"bytes"
	"slices"
	"strconv"
)

// A tag is the start or the end of an element, as it is written. It is valid until the next token is read.
type tag []byte

// holdsAnother reports whether a tag runs on into the next, for lack of its own end.
func (t tag) holdsAnother() bool {
	if len(t) <= len("<is>") { // as most are, for which a search takes too long to start
		return slices.Contains(t[1:], '<')
	}
	return bytes.IndexByte(t[1:], '<') >= 0
}

// name is the element's, without its prefix.
func (t tag) name() []byte {
	start := len("<")
	if t[start] == '/' {
		start++
	}
	start, end := t.localName(start)
	return t[start:end]
}

// localName returns the span of the name at pos, without its prefix. Names are
// a letter or two, which one loop passes sooner than the library's searches start.
func (t tag) localName(pos int) (start, end int) {
	for start, end = pos, pos; end < len(t); end++ {
		switch c := t[end]; {
		case c > '>':
		case c == ':':
			start = end + 1
		case c <= ' ', c == '=', c == '/', c == '>':
			return start, end
		}
	}
	return start, end
}

func (t tag) skipSpaces(pos int) int {
	for t[pos] <= ' ' { // a tag ends with >
		pos++
	}
	return pos
}

// nextAttribute returns the name, without its prefix, and the value of the attribute that follows pos, and where
// that ends. The end is 0 if there is none. The values that are asked for have no escapes.
func (t tag) nextAttribute(pos int) (name, value []byte, end int) {
	start, end := t.localName(t.skipSpaces(pos))
	equals := t.skipSpaces(end)
	if t[equals] != '=' {
		return nil, nil, 0
	}
	opening := t.skipSpaces(equals + 1)
	size := slices.Index(t[opening+1:], t[opening])
	if size < 0 || t[opening] != '"' && t[opening] != '\'' {
		return nil, nil, 0
	}
	return t[start:end], t[opening+1:][:size], opening + size + 2
}

// attributes yields each name and its value.
func (t tag) attributes(yield func(name, value []byte) bool) {
	for _, pos := t.localName(len("<")); ; {
		name, value, end := t.nextAttribute(pos)
		if end == 0 || !yield(name, value) {
			return
		}
		pos = end
	}
}

func (t tag) attribute(name string) []byte {
	for key, value := range t.attributes {
		if string(key) == name {
			return value
		}
	}
	return nil
}

// A cellTag is what the start of a cell says.
type cellTag struct {
	column, style int
	kind          string
}

// readCellTag is given the column of a cell that does not name its own.
func readCellTag(t tag, column int) cellTag {
	c := cellTag{column: column}
	for name, value := range t.attributes {
		switch string(name) {
		case "r":
			if len(value) > 0 {
				c.column = columnIndex(string(value))
			}
		case "s":
			c.style, _ = strconv.Atoi(string(value)) // none is the first
		case "t":
			c.kind = kindOf(value)
		}
	}
	return c
}

// kindOf spares the usual kinds a string of their own.
func kindOf(value []byte) string {
	switch string(value) {
	case "s":
		return "s"
	case "n":
		return "n"
	case "inlineStr":
		return "inlineStr"
	}
	return string(value)
}
