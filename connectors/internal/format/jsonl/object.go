package jsonl

import (
	"encoding/json"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// A member is a key of an object, and the span of its value in the line.
type member struct {
	key        []byte
	start, end int
}

// appendMembers appends the members of a line that is one JSON object. It
// leaves values as they are written, which keeps numbers exact.
func appendMembers(members []member, line []byte) ([]member, error) {
	if !jsontext.Value(line).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return members, catalog.Malformed.Errorf("the line is not JSON (%w)", json.Unmarshal(line, new(json.RawMessage)))
	}
	return cutMembers(members, line)
}

// cutMembers is appendMembers without the check. What it makes of a line that is not JSON means nothing.
func cutMembers(members []member, line []byte) ([]member, error) {
	pos := skipSpaces(line, 0)
	if pos == len(line) || line[pos] != '{' {
		return members, catalog.Malformed.Errorf("the record is not a JSON object")
	}
	for pos < len(line) && line[pos] != '}' {
		if pos = skipSpaces(line, pos+1); pos >= len(line)-1 || line[pos] != '"' {
			break
		}
		keyEnd := source.JSONValueEnd(line, pos)
		key, err := source.UnquoteJSON(line[pos:keyEnd])
		if err != nil {
			return members, err
		}
		if !utf8.Valid(key) {
			return members, source.ErrNotUTF8
		}
		start := skipSpaces(line, skipSpaces(line, keyEnd)+1)
		end := source.JSONValueEnd(line, start)
		members, pos = append(members, member{key, start, end}), skipSpaces(line, end)
	}
	return members, nil
}

func skipSpaces(line []byte, pos int) int {
	for pos < len(line) && line[pos] <= ' ' {
		pos++
	}
	return pos
}
