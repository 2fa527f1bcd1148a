package catalog

import (
	"math"
	"slices"
)

// Numbered returns the table's AUTO_INCREMENT field, if it has one.
func (t *Table) Numbered() (Field, bool) {
	i := slices.IndexFunc(t.Fields, Field.IsNumbered)
	if i < 0 {
		return Field{}, false
	}
	return t.Fields[i], true
}

// HighestNumber is the last that an AUTO_INCREMENT field can hold.
func (f Field) HighestNumber() uint64 {
	highest := uint64(math.MaxUint64) >> (64 - f.Type.Bits())
	if f.Type.Unsigned {
		return highest
	}
	return highest / 2
}

// checkGenerated reports a field that cannot have the values which it asks Prism for.
func (t *Table) checkGenerated() error {
	numbered, _ := t.Numbered()
	for _, f := range t.Fields {
		switch {
		case f.OnUpdateNow && f.Type.Kind != DateTime && f.Type.Kind != Timestamp:
			return BadDefault.Errorf("field %s is %s, and ON UPDATE CURRENT_TIMESTAMP is for DATETIME and TIMESTAMP", f.Name, f.Type)
		case !f.IsNumbered():
		case f.ID != numbered.ID:
			return Invalid.Errorf("a table has one AUTO_INCREMENT field, and %s would have %s and %s", t.Name.Name, numbered.Name, f.Name)
		case f.Type.Bits() == 0:
			return Invalid.Errorf("field %s is %s, and AUTO_INCREMENT is for TINYINT to BIGINT", f.Name, f.Type)
		case !f.Required:
			return Invalid.Errorf("field %s is AUTO_INCREMENT, so it cannot be NULL", f.Name)
		case t.IsTimed() && !t.InKey(f):
			return Invalid.Errorf("%s replaces whole rows, so %s would get a new number at each change; make it the external ID, or leave out AUTO_INCREMENT", t.timeClause(), f.Name)
		}
	}
	return nil
}
