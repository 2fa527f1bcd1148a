package catalog

import "slices"

// This file gives collations to types and tables.

// In is the type in a collation. Only text has one.
func (t Type) In(c Collation) Type {
	if t.IsText() {
		t.Collation = c
	}
	return t
}

// Collate gives a collation to the table, and to all of its fields of text.
func (t *Table) Collate(c Collation) {
	t.Collation = c
	for i, f := range t.Fields {
		t.Fields[i].Type = f.Type.In(c)
	}
}

// Recollated reports whether any of some fields had another collation in an earlier definition.
func Recollated(fields []Field, old *Table) bool {
	return slices.ContainsFunc(fields, func(f Field) bool {
		was, existed := old.FieldByID(f.ID)
		return existed && was.Type.Collation != f.Type.Collation
	})
}
