package catalog

import (
	"slices"
	"strings"
)

// A table may say in its definition how its rows are ordered in time. With
// SEQUENCE BY it keeps the newest row of each key. With EFFECTIVE DATED it keeps
// a version for each period, and the start of that period ends its external ID.

// SetSequence makes the named fields the sequence, and so required.
func (t *Table) SetSequence(names ...string) error {
	t.SequenceBy = nil
	for _, name := range names {
		i, err := t.index(name)
		if err != nil {
			return err
		}
		if t.InSequence(t.Fields[i]) {
			return FieldExists.Errorf("SEQUENCE BY names %s twice", name)
		}
		t.Fields[i].Required = true
		t.SequenceBy = append(t.SequenceBy, t.Fields[i].Name)
	}
	return nil
}

// SetEffective makes two fields the bounds of each version's period.
func (t *Table) SetEffective(since, until string) error {
	start, err := t.index(since)
	if err != nil {
		return err
	}
	end, err := t.index(until)
	if err != nil {
		return err
	}
	if t.Effective != nil {
		t.ExternalID = names(t.Subject())
	}
	t.Effective = &Effective{Since: t.Fields[start].Name, Until: t.Fields[end].Name}
	if !t.InKey(t.Fields[start]) {
		t.ExternalID = append(t.ExternalID, t.Effective.Since)
	}
	t.Fields[start].Required = true
	return nil
}

func names(fields []Field) []string {
	list := make([]string, len(fields))
	for i, f := range fields {
		list[i] = f.Name
	}
	return list
}

// Sequence returns the fields of SEQUENCE BY, if there is one.
func (t *Table) Sequence() []Field {
	sequence := make([]Field, len(t.SequenceBy))
	for i, name := range t.SequenceBy {
		sequence[i], _ = findField(t.Fields, name)
	}
	return sequence
}

// InSequence reports whether f is part of SEQUENCE BY.
func (t *Table) InSequence(f Field) bool { return slices.Contains(t.SequenceBy, f.Name) }

// Period returns the two fields of a table that is effective dated.
func (t *Table) Period() (since, until Field) {
	since, _ = findField(t.Fields, t.Effective.Since)
	until, _ = findField(t.Fields, t.Effective.Until)
	return since, until
}

// IsTimed reports whether the table has a sequence or effective dates.
func (t *Table) IsTimed() bool { return len(t.SequenceBy) > 0 || t.Effective != nil }

// Times reports whether f says when a source's row holds: it is in the sequence, or starts the period.
func (t *Table) Times(f Field) bool {
	return t.InSequence(f) || t.Effective != nil && f.Name == t.Effective.Since
}

// Subject returns the fields that say whom or what a row is about. They are
// the external ID, without the date that tells one version from another.
func (t *Table) Subject() []Field { return slices.DeleteFunc(t.Key(), t.Times) }

// timeClause names what makes the table timed.
func (t *Table) timeClause() string {
	if t.Effective != nil {
		return "EFFECTIVE DATED"
	}
	return "SEQUENCE BY"
}

// CheckEditable reports why no SQL statement but TRUNCATE may change the table's rows.
func (t *Table) CheckEditable() error {
	if t.Effective == nil {
		return nil
	}
	return ReadOnly.Errorf("%s is EFFECTIVE DATED, so Prism keeps its versions; change it with RUN DATA CHANGE UPSERT INTO %[1]s SOURCE (SELECT …), which gives the date as %s, and end a version with DELETE WHEN",
		t.Name.Name, t.Effective.Since)
}

// checkTime reports what is wrong with the table's sequence or effective dates.
func (t *Table) checkTime() error {
	if !t.IsTimed() {
		return nil
	}
	if t.Effective != nil && len(t.SequenceBy) > 0 {
		return Invalid.Errorf("table %s cannot have both SEQUENCE BY and EFFECTIVE DATED; its dates already order its changes", t.Name.Name)
	}
	needed := t.SequenceBy
	if t.Effective != nil {
		needed = []string{t.Effective.Since, t.Effective.Until}
	}
	for _, name := range needed {
		if _, ok := findField(t.Fields, name); !ok {
			return Invalid.Errorf("field %s cannot be dropped, since table %s is defined with %s (%s)", name, t.Name.Name, t.timeClause(), strings.Join(needed, ", "))
		}
	}
	if len(t.Subject()) == 0 {
		return Invalid.Errorf("%s needs an external ID beside its own fields, and table %s has none", t.timeClause(), t.Name.Name)
	}
	if t.Effective != nil {
		return t.checkPeriod()
	}
	for _, f := range t.Sequence() {
		switch {
		case t.InKey(f):
			return Invalid.Errorf("SEQUENCE BY: %s is in the external ID, so it is the same in all the rows of one key", f.Name)
		case f.Type.Kind == Currency, f.Type.Kind == JSON, f.Type.Object != "":
			return Invalid.Errorf("SEQUENCE BY: %s is %s, whose values have no order", f.Name, f.Type)
		case f.Type.Members != "":
			return Invalid.Errorf("SEQUENCE BY: %s is %s, whose order changes with its members; use a number or a time", f.Name, f.Type.Kind)
		}
	}
	return nil
}

func (t *Table) checkPeriod() error {
	since, until := t.Period()
	switch {
	case since.ID == until.ID:
		return FieldExists.Errorf("EFFECTIVE DATED names %s twice", since.Name)
	case since.Type.Kind != Date && since.Type.Kind != DateTime || until.Type != since.Type:
		return Invalid.Errorf("EFFECTIVE DATED takes two fields that are both DATE or both DATETIME, and %s is %s while %s is %s", since.Name, since.Type, until.Name, until.Type)
	case !t.InKey(since):
		return Invalid.Errorf("table %s is EFFECTIVE DATED, so its external ID must include %s", t.Name.Name, since.Name)
	case until.Required || until.Default != nil:
		return Invalid.Errorf("Prism keeps %s, which is NULL in the last version, so it cannot be required, be in the external ID or have a default", until.Name)
	}
	return nil
}

// checkKeepsTime reports why rows that are ordered as the definition old says would not fit this one.
// A table with rows may gain a sequence, since each of them has the values that it needs.
func (t *Table) checkKeepsTime(old *Table) error {
	sameDates := t.Effective == old.Effective || t.Effective != nil && old.Effective != nil && *t.Effective == *old.Effective
	if sameDates && (len(old.SequenceBy) == 0 || slices.Equal(t.SequenceBy, old.SequenceBy)) {
		return nil
	}
	return WrongState.Errorf("%s changes only while table %s is empty; make a new table for it", t.timeClause(), t.Name.Name)
}
