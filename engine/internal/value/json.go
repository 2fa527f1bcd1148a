package value

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
)

// maxJSONDepth is MySQL's.
const maxJSONDepth = 100

// A jsonReader reads a document, and spells it as MySQL does: with one space after each
// comma and colon, and with the members of an object in order. Equal documents are then equal texts.
type jsonReader struct {
	Notation
	whole *textReader
}

func newJSONReader(t catalog.Type, n Notation) *jsonReader { return &jsonReader{n, newTextReader(t)} }

func (r *jsonReader) append(v *batch.Vector, text []byte) error {
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) { // which are judged below
		err := json.Unmarshal(text, new(json.RawMessage)) // for its account of the fault
		return refusal{catalog.BadValue, fmt.Sprint("is not JSON: ", err)}.of(text, r.whole.typ)
	}
	d := document{Notation: r.Notation, rest: text}
	spelled := d.value(make([]byte, 0, len(text)+len(text)/4), 0)
	if d.why.refused() {
		return d.why.of(text, r.whole.typ)
	}
	return r.whole.append(v, spelled)
}

// A document is valid JSON that is being respelled. It notes why it cannot be, and then stops.
type document struct {
	Notation
	rest []byte
	why  refusal
}

func (d *document) refuse(format string, args ...any) {
	if !d.why.refused() {
		d.why = refusal{catalog.BadValue, fmt.Sprintf(format, args...)}
	}
}

// next passes over what stands between two values, and returns the first byte after that.
func (d *document) next() byte {
	for d.rest[0] <= ' ' || d.rest[0] == ',' || d.rest[0] == ':' {
		d.rest = d.rest[1:]
	}
	return d.rest[0]
}

// hasMore reports whether an array or an object goes on, and else passes its end.
func (d *document) hasMore() bool {
	if d.why.refused() {
		return false
	}
	if c := d.next(); c != ']' && c != '}' {
		return true
	}
	d.rest = d.rest[1:]
	return false
}

func (d *document) value(dst []byte, depth int) []byte {
	first := d.next()
	switch {
	case first == '"':
		return source.AppendJSONString(dst, d.string())
	case first != '[' && first != '{':
		return d.scalar(dst)
	case depth == maxJSONDepth:
		d.refuse("is nested more than %d deep", maxJSONDepth)
		return dst
	}
	d.rest = d.rest[1:]
	if first == '{' {
		return d.object(dst, depth+1)
	}
	dst = append(dst, '[')
	for separator := ""; d.hasMore(); separator = ", " {
		dst = d.value(append(dst, separator...), depth+1)
	}
	return append(dst, ']')
}

// object keeps the last of the members that share a name only for an INSERT, as MySQL does.
func (d *document) object(dst []byte, depth int) []byte {
	type member struct{ name, value []byte }
	members := make([]member, 0, 8)
	for d.hasMore() {
		members = append(members, member{d.string(), d.value(nil, depth)})
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Or(len(a.name)-len(b.name), bytes.Compare(a.name, b.name)) })
	dst = append(dst, '{')
	for i, m := range members {
		isLast := i == len(members)-1
		if !isLast && bytes.Equal(m.name, members[i+1].name) {
			if !d.insert {
				d.refuse("has the name %s twice in one object", quote(m.name))
			}
			continue
		}
		dst = append(append(source.AppendJSONString(dst, m.name), ": "...), m.value...)
		if !isLast {
			dst = append(dst, ", "...)
		}
	}
	return append(dst, '}')
}

// token passes a value that is no array or object, and returns it as it is written.
func (d *document) token() []byte {
	end := source.JSONValueEnd(d.rest, 0)
	token := d.rest[:end]
	d.rest = d.rest[end:]
	return token
}

func (d *document) string() []byte {
	text, err := source.UnquoteJSON(d.token())
	if err != nil {
		d.refuse("is not JSON: %v", err)
	}
	return text
}

// scalar copies a word or an integer of 64 bits. Any other number is a DOUBLE.
func (d *document) scalar(dst []byte) []byte {
	token := string(d.token())
	if token[0] >= 'a' {
		return append(dst, token...)
	}
	if !strings.ContainsAny(token, ".eE") {
		if n, err := strconv.ParseInt(token, 10, 64); err == nil {
			return strconv.AppendInt(dst, n, 10)
		}
		if n, err := strconv.ParseUint(token, 10, 64); err == nil {
			return strconv.AppendUint(dst, n, 10)
		}
	}
	f, err := strconv.ParseFloat(token, 64)
	if err != nil {
		d.refuse("has the number %.40s, which is out of range", token)
	} else if !d.Round && !keepsDigits(f, token) {
		d.refuse("has the number %.40s, whose digits a DOUBLE cannot hold; put it in quotes", token)
	}
	return appendJSONDouble(dst, f)
}

// keepsDigits reports whether a DOUBLE gives back all the digits of the number that it was read from.
func keepsDigits(f float64, number string) bool {
	if len(number) <= 15 && !strings.ContainsAny(number, "eE") { // as it does any 15, at so ordinary a size
		return true
	}
	significant := func(number string) string {
		mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
		return strings.Trim(strings.Replace(mantissa, ".", "", 1), "-0")
	}
	digits := significant(number)
	return digits == significant(strconv.FormatFloat(f, 'e', -1, 64)) ||
		len(digits) <= 17 && digits == significant(strconv.FormatFloat(f, 'e', len(digits)-1, 64))
}

// appendJSONDouble writes a point or an exponent in each DOUBLE, so that it is read as one again.
func appendJSONDouble(dst []byte, f float64) []byte {
	switch size, isWhole := math.Abs(f), f == math.Trunc(f); {
	case size != 0 && size < 1e-15, size >= 1e15 && isWhole:
		return append(dst, strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e+", "e", 1)...)
	case isWhole:
		return strconv.AppendFloat(dst, f, 'f', 1, 64)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, 64)
}
