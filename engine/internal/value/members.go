package value

import (
	"bytes"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// A memberReader reads an ENUM or a SET. Their values are held as their labels,
// so that a type can gain members without a change to any row.
type memberReader struct {
	typ    catalog.Type
	insert bool
	labels []string
	places map[string]int // by label
	keyed  map[string]int // by the key of the label, which takes longer to make
}

func newMemberReader(t catalog.Type, n Notation) *memberReader {
	r := &memberReader{typ: t, insert: n.insert, labels: t.Members.Labels(), places: map[string]int{}, keyed: map[string]int{}}
	for i, label := range r.labels {
		r.places[label], r.keyed[t.MemberKey(label)] = i, i
	}
	return r
}

// find takes no notice of the spaces around a label in a file, unless the label has them too.
func (r *memberReader) find(label []byte) (place int, ok bool) {
	if place, ok = r.places[string(label)]; ok {
		return place, true
	}
	if place, ok = r.keyed[r.typ.MemberKey(string(label))]; ok || r.insert {
		return place, ok
	}
	place, ok = r.keyed[r.typ.MemberKey(string(trim(label)))]
	return place, ok
}

func (r *memberReader) appendOne(v *batch.Vector, text []byte) error {
	place, ok := r.find(text)
	switch {
	case ok:
		v.AppendText([]byte(r.labels[place]))
	case len(trim(text)) == 0 && !r.insert:
		v.AppendNull()
	default:
		return r.appendNumbered(v, text, text)
	}
	return nil
}

func (r *memberReader) appendSet(v *batch.Vector, text []byte) error {
	if len(trim(text)) == 0 {
		v.AppendText(nil)
		return nil
	}
	var bits uint64
	for label := range bytes.SplitSeq(text, []byte(",")) {
		place, ok := r.find(label)
		if !ok {
			return r.appendNumbered(v, text, label)
		}
		bits |= 1 << place
	}
	v.AppendText([]byte(catalog.SetOf(r.labels, bits)))
	return nil
}

// appendNumbered takes a text that has a stranger among its labels. To an INSERT, digits are the number of a value.
func (r *memberReader) appendNumbered(v *batch.Vector, text, stranger []byte) error {
	if r.insert {
		if value, ok := r.typ.Numbered(text); ok {
			v.AppendText([]byte(value))
			return nil
		}
	}
	return refusal{catalog.BadValue, fmt.Sprintf("is not one of %.200s", r.typ.Members)}.of(stranger, r.typ)
}
