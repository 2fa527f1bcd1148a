package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
)

// A textReader reads text and ids.
type textReader struct {
	typ  catalog.Type
	most int // characters
}

func newTextReader(t catalog.Type) *textReader { return &textReader{t, t.MaxLength()} }

// appendUnpadded reads a CHAR, which keeps no spaces at its end.
func (r *textReader) appendUnpadded(v *batch.Vector, text []byte) error {
	return r.append(v, bytes.TrimRight(text, " "))
}

func (r *textReader) append(v *batch.Vector, text []byte) error {
	if len(text) > r.most {
		if err := r.check(text); err != nil {
			return err
		}
	}
	v.AppendText(text)
	return nil
}

func (r *textReader) check(text []byte) error {
	if n := utf8.RuneCount(text); n > r.most {
		return refusal{catalog.TooLong, fmt.Sprintf("has %d characters, and at most %d fit", n, r.most)}.of(text, r.typ)
	}
	return nil
}

// A listReader reads a JSON array of ids, or ids with a separator between them.
type listReader struct {
	id, whole textReader
	separator []byte
}

func newListReader(t catalog.Type, n Notation) *listReader {
	return &listReader{textReader{t, catalog.MaxIDLength}, textReader{t, catalog.MaxTextLength}, []byte(cmp.Or(n.List, ","))}
}

func (r *listReader) append(v *batch.Vector, text []byte) error {
	ids, ok := r.split(text)
	if !ok {
		return refusal{catalog.BadValue, "is not a JSON array of ids"}.of(text, r.id.typ)
	}
	list := append(make([]byte, 0, 2*len(text)+2), '[')
	for _, id := range ids {
		if id = trim(id); len(id) == 0 {
			continue
		}
		if err := r.id.check(id); err != nil {
			return err
		}
		if len(list) > 1 {
			list = append(list, ", "...)
		}
		list = source.AppendJSONString(list, id)
	}
	return r.whole.append(v, append(list, ']'))
}

func (r *listReader) split(text []byte) (ids [][]byte, ok bool) {
	if text[0] != '[' {
		return bytes.Split(text, r.separator), true
	}
	var items []json.RawMessage
	if json.Unmarshal(text, &items) != nil {
		return nil, false
	}
	for _, item := range items {
		var id string
		switch {
		case item[0] == '"' && json.Unmarshal(item, &id) == nil:
			ids = append(ids, []byte(id))
		case item[0] == '-' || isDigit(item[0]):
			ids = append(ids, item)
		default:
			return nil, false
		}
	}
	return ids, true
}

func appendBoolean(v *batch.Vector, text []byte) error {
	value, pair := readBoolean(text)
	if pair == "" {
		return refusal{catalog.BadValue, "is not one of true/false, t/f, yes/no, y/n and 1/0"}.of(text, catalog.Type{Kind: catalog.Boolean})
	}
	v.AppendInt(value)
	return nil
}

// readBoolean also names the pair of words that text is one of, if any.
func readBoolean(text []byte) (value int64, pair string) {
	var lower [len("false")]byte
	if len(text) > len(lower) {
		return 0, ""
	}
	for i, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower[i] = c
	}
	word := lower[:len(text)]
	for i := range booleans {
		switch b := &booleans[i]; string(word) {
		case b.yes:
			return 1, b.yes
		case b.no:
			return 0, b.yes
		}
	}
	return 0, ""
}

var booleans = [...]struct{ yes, no string }{{"true", "false"}, {"1", "0"}, {"yes", "no"}, {"y", "n"}, {"t", "f"}}
