package erase

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/apply"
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

// sharesKeyWith reports whether another table's rows can be found by these keys.
func (w *wanted) sharesKeyWith(table *catalog.Table) bool {
	same := func(a, b catalog.Field) bool { return strings.EqualFold(a.Name, b.Name) }
	return len(w.subject) > 0 && slices.EqualFunc(w.subject, table.Subject(), same)
}

// byKeyIn returns the rows of such a table that have one of the keys.
func (w *wanted) byKeyIn(table *catalog.Table) *wanted {
	other, keys := newWanted(table), maps.Clone(w.keys)
	other.condition = apply.Condition{Fields: other.subject, Meets: func(b batch.Batch, row int) (bool, error) { return keys[w.keyAt(b, row)], nil }}
	return other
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
