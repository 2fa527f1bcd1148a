package erase

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/value"
)

var rowID = catalog.SystemFields()[0]

// A record is a row that is kept outside its table: a reject, or a row of a held run.
// It may have only some of the table's fields, and have those in other types or as bad text.
type record struct {
	layout layout
	cell   func(column int) *string // nil is NULL
	// whole says that a NULL is the field's value, and not the lack of one.
	whole bool
}

// A layout has, by the ID of a table's field, where some records have it.
type layout map[int]column

type column struct {
	index int
	// parsers are tried in turn.
	parsers []*value.Parser
}

// place notes the column of a field, whose text is in one of some notations or else as Prism spells it.
func (l layout) place(f catalog.Field, index int, notations ...value.Notation) {
	c := column{index: index}
	for _, n := range append(notations, value.Canonical()) {
		if p, err := value.NewParser(f.Type, n); err == nil {
			c.parsers = append(c.parsers, p)
		}
	}
	l[f.ID] = c
}

// text returns a field's cell, or nil.
func (r record) text(f catalog.Field) *string {
	if c, has := r.layout[f.ID]; has {
		return r.cell(c.index)
	}
	return nil
}

// readField gives an empty vector a field's value, or NULL, and reports whether the record has told it.
func (r record) readField(f catalog.Field, into *batch.Vector) (known bool) {
	c, has := r.layout[f.ID]
	text := r.text(f)
	if text != nil && slices.ContainsFunc(c.parsers, func(p *value.Parser) bool { return p.Append(into, []byte(*text)) == nil }) {
		return r.whole || !into.Nulls[0]
	}
	into.AppendNull()
	return has && text == nil && r.whole
}

// read returns some fields as a batch of one row, and whether each has a value.
func (r record) read(fields []catalog.Field) (b batch.Batch, complete bool) {
	b = make(batch.Batch, len(fields))
	for i, f := range fields {
		b[i].Type = f.Type
		if !r.readField(f, &b[i]) || b[i].Nulls[0] || f.Type.IsText() && len(b[i].Text(0)) == 0 {
			return nil, false
		}
	}
	return b, true
}

// cellAt spells the cells of a batch's row.
func cellAt(b batch.Batch, row int) func(column int) *string {
	return func(column int) *string {
		if b[column].Nulls[row] {
			return nil
		}
		return new(string(b[column].Format(nil, row)))
	}
}

func textFields(table *catalog.Table) []catalog.Field {
	return slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool { return !f.Type.IsFreeText() })
}
