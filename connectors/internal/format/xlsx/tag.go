package xlsx

import (
	"bytes"
	"strconv"

	"github.com/orisano/gosax"
)

// A tag is the start or the end of an element, as it is written. It is valid until the next token is read.
type tag []byte

// name is the element's, without its prefix.
func (t tag) name() []byte {
	name, _ := gosax.Name(t)
	return local(name)
}

func local(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// attributes yields each name, without its prefix, and its value. The values that are asked for have no escapes.
func (t tag) attributes(yield func(name, value []byte) bool) {
	for _, rest := gosax.Name(t); len(rest) > 0; {
		a, after, err := gosax.NextAttribute(rest)
		if err != nil || len(a.Value) < 2 || !yield(local(a.Key), a.Value[1:len(a.Value)-1]) {
			return
		}
		rest = after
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
	for _, kind := range []string{"s", "n", "inlineStr", "str"} {
		if string(value) == kind {
			return kind
		}
	}
	return string(value)
}
