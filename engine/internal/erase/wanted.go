package erase

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// wanted tells the rows of one table that are to be erased from the others.
type wanted struct {
	condition apply.Condition
	subject   []catalog.Field
	// keys and ids have the subject and the WPA_RowID of each stored row that has been found.
	keys map[string]bool
	ids  map[int64]bool
}

func newWanted(table *catalog.Table) *wanted {
	return &wanted{subject: table.Subject(), keys: map[string]bool{}, ids: map[int64]bool{}}
}

func compile(request job.Erasure, table *catalog.Table) (*wanted, error) {
	fields := table.AllFields()
	e, err := request.Condition(fields)
	if err != nil {
		return nil, err
	}
	w := newWanted(table)
	w.condition = apply.ConditionOf(e, fields)
	return w, nil
}

// sharesKeyWith reports whether the keys mean the same people in another table.
func (w *wanted) sharesKeyWith(table *catalog.Table) bool {
	same := func(a, b catalog.Field) bool {
		namedAlike := strings.EqualFold(a.Name, b.Name) || strings.EqualFold(a.API(), b.API()) // which a rename keeps
		return namedAlike && !a.IsNumbered() && !b.IsNumbered()
	}
	return len(w.subject) > 0 && slices.EqualFunc(w.subject, table.Subject(), same)
}

// addKeysOf also takes the rows that have a key which was found in such a table.
func (w *wanted) addKeysOf(first *wanted) {
	own, fields := w.condition, slices.Clone(w.subject)
	columns := make([]int, len(own.Fields))
	for i, f := range own.Fields {
		if columns[i] = slices.IndexFunc(fields, func(g catalog.Field) bool { return g.ID == f.ID }); columns[i] < 0 {
			columns[i], fields = len(fields), append(fields, f)
		}
	}
	inputs := make(batch.Batch, len(columns))
	w.condition = apply.Condition{Fields: fields, Meets: func(b batch.Batch, row int) (bool, error) {
		if found := first.keys[first.keyAt(b, row)]; found || own.Meets == nil {
			return found, nil
		}
		for i, column := range columns {
			inputs[i] = b[column]
		}
		return own.Meets(inputs, row)
	}}
}

// bySubject is the condition for what has nothing but a subject.
func (w *wanted) bySubject() apply.Condition {
	l := layout{}
	for i, f := range w.subject {
		l.place(f, i, value.Canonical())
	}
	return apply.Condition{Fields: w.subject, Meets: func(b batch.Batch, row int) (bool, error) {
		meets, _, err := w.meets(record{layout: l, cell: cellAt(b, row)})
		return meets, err
	}}
}

// keyAt spells the subject in a batch's first columns so that equal ones are equal. Spaces around a key do not count, as in a file.
func (w *wanted) keyAt(b batch.Batch, row int) string {
	var key []byte
	for i, f := range w.subject {
		if !b[i].Nulls[row] {
			key = strconv.AppendQuote(key, f.Type.Collation.Key(strings.TrimSpace(string(b[i].Format(nil, row)))))
		}
	}
	return string(key)
}

// A verdict says whether a record is of one of the rows.
type verdict int

const (
	other verdict = iota
	unclear
	theirs
)

// judge goes by a record's key and, failing that, by the condition.
func (w *wanted) judge(r record) (verdict, error) {
	key, hasKey := r.read(w.subject)
	hasKey = hasKey && len(w.subject) > 0
	id, hasID := r.read([]catalog.Field{rowID})
	if hasKey && w.keys[w.keyAt(key, 0)] || hasID && w.ids[id[0].Ints[0]] {
		return theirs, nil
	}
	meets, decided, err := w.meets(r)
	switch {
	case meets || err != nil:
		return theirs, err
	case hasKey || hasID || len(w.subject) == 0 && decided:
		return other, nil
	}
	return unclear, nil
}

// meets applies the condition to a record. Where that lacks a value, the condition must hold both
// with NULL and with zero in its place: "email = 'a' OR phone = 'b'" then finds it by either
// field, and "phone IS NULL" does not take a record that merely has no such column.
func (w *wanted) meets(r record) (meets, decided bool, err error) {
	values := make(batch.Batch, len(w.condition.Fields))
	var lacking []int
	for i, f := range w.condition.Fields {
		values[i].Type = f.Type
		if !r.readField(f, &values[i]) {
			lacking = append(lacking, i)
		}
	}
	meets, err = w.condition.Meets(values, 0)
	if meets && len(lacking) > 0 {
		for _, i := range lacking {
			values[i].Nulls[0] = false
		}
		meets, err = w.condition.Meets(values, 0)
	}
	if errors.Is(err, catalog.BadValue) {
		return false, false, nil
	}
	return meets, len(lacking) == 0, err
}
