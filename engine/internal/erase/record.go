package erase

import (
	"errors"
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
	index    int
	notation value.Notation
	// parser reads that notation, and typed reads what Prism or a workbook has spelled.
	parser, typed *value.Parser
}

// place notes the column of a field whose text is in some notation. One that no parser reads stays unknown.
func (l layout) place(f catalog.Field, index int, n value.Notation) {
	parser, err := value.NewParser(f.Type, n)
	typed, typedErr := value.NewParser(f.Type, value.Canonical())
	if err == nil && typedErr == nil {
		l[f.ID] = column{index, n, parser, typed}
	}
}

// parse adds a cell's value to a vector, or else nothing. A spelling that takes a survey gets one of
// that cell alone, in which the notation decides what is in doubt as the run's whole column has.
func (c column) parse(into *batch.Vector, text []byte) error {
	switch err := c.parser.Append(into, text); {
	case err == nil:
		return nil
	case !errors.Is(err, value.ErrUnsettled):
		return c.typed.Append(into, text)
	}
	survey := value.NewSurvey(into.Type, c.notation)
	survey.Add(text)
	settled, _, err := survey.Settle("")
	if err != nil {
		return err
	}
	parser, err := value.NewParser(into.Type, settled)
	if err != nil {
		return err
	}
	return parser.Append(into, text)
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
	if text != nil && c.parse(into, []byte(*text)) == nil {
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

// textFields lists the fields that may have a name, an address or the like.
func textFields(table *catalog.Table) []catalog.Field {
	return slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool { return !f.Type.IsFreeText() && !embedsTexts(f.Type) })
}
