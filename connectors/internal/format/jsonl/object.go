package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// A member is a key of an object, and the span of its value in the line.
type member struct {
	key        []byte
	quoted     []byte // the key as it is written
	field      int    // for its user to find; -1 until then
	start, end int
}

// An object is the members of one line after another. Most lines have the keys of the
// line before, so a member is kept for as long as its key comes again in the same place.
type object struct {
	members []member
	// newKeys is set once a line's keys are not those of the line before.
	newKeys bool
}

// read takes the members of a line that is one JSON object. It leaves values
// as they are written, which keeps numbers exact.
func (o *object) read(line []byte) error {
	if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return catalog.Malformed.Errorf("the line is not JSON (%w)", json.Unmarshal(line, new(json.RawMessage)))
	}
	return o.cut(line)
}

// cut is read without the check. What it makes of a line that is not JSON means nothing.
func (o *object) cut(line []byte) error {
	pos := skipSpaces(line, 0)
	if pos == len(line) || line[pos] != '{' {
		return catalog.Malformed.Errorf("the record is not a JSON object")
	}
	count := 0
	for ; pos < len(line) && line[pos] != '}'; count++ {
		if pos = skipSpaces(line, pos+1); pos >= len(line)-1 || line[pos] != '"' {
			break
		}
		m, err := o.member(count, line[pos:])
		if err != nil {
			return err
		}
		start := skipSpaces(line, skipSpaces(line, pos+len(m.quoted))+1)
		end := source.JSONValueEnd(line, start)
		m.start, m.end, pos = start, end, skipSpaces(line, end)
	}
	if count < len(o.members) {
		o.members, o.newKeys = o.members[:count], true
	}
	return nil
}

// member returns the one in a place, with the key that text starts with.
func (o *object) member(place int, text []byte) (*member, error) {
	if place < len(o.members) {
		if m := &o.members[place]; len(text) > len(m.quoted) && bytes.HasPrefix(text, m.quoted) {
			return m, nil
		}
	}
	quoted := text[:source.JSONValueEnd(text, 0)]
	if len(quoted) == len(text) { // and so may lack its closing quote
		return nil, errNoValue
	}
	key, err := source.UnquoteJSON(quoted)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(key) {
		return nil, source.ErrNotUTF8
	}
	if place == len(o.members) {
		o.members = slices.Grow(o.members, 1)[:place+1]
	}
	m := &o.members[place]
	m.key, m.quoted, m.field = append(m.key[:0], key...), append(m.quoted[:0], quoted...), -1
	o.newKeys = true
	return m, nil
}

var errNoValue = catalog.Malformed.Errorf("a key has no value")

func skipSpaces(line []byte, pos int) int {
	for pos < len(line) && line[pos] <= ' ' {
		pos++
	}
	return pos
}
