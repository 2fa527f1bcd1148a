package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// Check reports what is wrong with running the change on t, as far as can be
// told without the source.
func (c *Change) Check(t *Table) error {
	if c.Operation == Merge {
		return t.CheckEditable()
	}
	key, err := c.key(t)
	if err != nil {
		return err
	}
	if err := c.checkClauses(t); err != nil {
		return err
	}
	if err := c.checkTime(t, key); err != nil {
		return err
	}
	if c.Duplicates != "" && len(key) == 0 {
		return Invalid.Errorf("DUPLICATES needs a key, and table %s has no external ID", t.Name.Name)
	}
	for _, f := range c.Fields {
		if f.Type.Kind == "" { // it only names a column
			continue
		}
		if err := checkType(f.Type, f.Format); err != nil {
			return fmt.Errorf("FIELDS: %s: %w", f.Name, err)
		}
	}
	targets, assigned := c.targets(t, key), map[int]bool{}
	for _, a := range c.Map {
		f, err := t.Field(a.Target)
		_, allowed := findField(targets, a.Target)
		switch {
		case err != nil:
			return fmt.Errorf("MAP: %w", err)
		case assigned[f.ID]:
			return Invalid.Errorf("MAP gives %s two values", f.Name)
		case !allowed && f.IsSystem():
			return ReadOnly.Errorf("MAP: %s is read-only; it is mapped only as the KEY of UPDATE or DELETE", f.Name)
		case t.Effective != nil && f.Name == t.Effective.Until:
			return ReadOnly.Errorf("MAP: Prism keeps %s; to end a version, send a row with that date as %s, and DELETE WHEN", f.Name, t.Effective.Since)
		case !allowed:
			return Invalid.Errorf("MAP: %s is not the key, and DELETE reads nothing else", f.Name)
		}
		assigned[f.ID] = true
	}
	if c.MapOnly {
		return c.checkMapped(t, key, func(f Field) bool { return assigned[f.ID] })
	}
	return nil
}

// checkClauses reports a clause that does not go with the others.
func (c *Change) checkClauses(t *Table) error {
	byField := c.Incremental != nil && c.Incremental.By != ""
	byFile := c.Incremental != nil && !byField
	switch {
	case (c.DeleteWhen != "" || c.DeleteMissing) && c.Operation != Upsert:
		return Invalid.Errorf("DELETE WHEN and DELETE MISSING are for UPSERT, not %s", c.Operation)
	case c.LatestFile && !c.Source.IsFiles():
		return Invalid.Errorf("LATEST FILE needs a source of files")
	case byFile && !c.Source.IsFiles():
		return Invalid.Errorf("INCREMENTAL goes by file, and this source has none; write INCREMENTAL BY source_field")
	case byFile && c.IsSnapshot() && !c.LatestFile && c.Within == nil && t.Effective == nil:
		return Invalid.Errorf("INCREMENTAL would remove the rows of the files that it passes over; add LATEST FILE, or WITHIN")
	case byField && !c.Operation.Matches():
		return Invalid.Errorf("INCREMENTAL BY reads some rows again, so it is for UPSERT, UPDATE and DELETE, not %s", c.Operation)
	case byFile && c.Incremental.OnChanged != "" && c.Operation != Insert:
		return Invalid.Errorf("ON CHANGED FILE is for INSERT; %s reads a changed file again", c.Operation)
	}
	return nil
}

// key returns the fields that identify a row for this change. There are none
// when it inserts into a table without an external ID.
func (c *Change) key(t *Table) ([]Field, error) {
	if len(t.ExternalID) == 0 && (c.Operation == Update || c.Operation == Upsert) {
		return nil, Invalid.Errorf("%s needs a table with an external ID, and %s has none", c.Operation, t.Name.Name)
	}
	if len(c.Key) == 0 {
		if len(t.ExternalID) == 0 && c.Operation == Delete {
			return nil, Invalid.Errorf("table %s has no external ID to delete by; add KEY WPA_RowID or KEY WPA_LoadID", t.Name.Name)
		}
		return t.Key(), nil
	}
	named := map[int]bool{}
	for _, name := range c.Key {
		f, err := t.Field(name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("KEY: %w", err)
		case len(c.Key) == 1 && (f.ID == RowID || f.ID == LoadID) && c.Operation.Inserts():
			return nil, Invalid.Errorf("KEY %s is for UPDATE and DELETE; %s keys on the external ID alone", f.Name, c.Operation)
		case len(c.Key) == 1 && (f.ID == RowID || f.ID == LoadID):
			return []Field{f}, nil
		case !t.InKey(f):
			return nil, Invalid.Errorf("KEY %s: the key is the table's external ID, WPA_LoadID or WPA_RowID", f.Name)
		}
		named[f.ID] = true
	}
	if slices.ContainsFunc(t.Subject(), func(f Field) bool { return !named[f.ID] }) {
		return nil, Invalid.Errorf("KEY must name the whole external ID: (%s)", strings.Join(names(t.Subject()), ", "))
	}
	return t.Key(), nil
}

// targets returns the fields that the change may take from its source.
func (c *Change) targets(t *Table, key []Field) []Field {
	switch {
	case c.Operation == Delete:
		return slices.Concat(key, t.Sequence())
	case len(key) == 1 && key[0].IsSystem():
		return append([]Field{key[0]}, t.Fields...)
	case t.Effective != nil:
		return slices.DeleteFunc(slices.Clone(t.Fields), func(f Field) bool { return f.Name == t.Effective.Until })
	}
	return t.Fields
}

// checkMapped reports a field that needs a value and has none, or the reverse.
func (c *Change) checkMapped(t *Table, key []Field, mapped func(Field) bool) error {
	for _, f := range t.Fields {
		if t.Times(f) && !mapped(f) {
			return NoDefault.Errorf("table %s is defined with %s, and %s is not mapped; add MAP (%[3]s = source_field)", t.Name.Name, t.timeClause(), f.Name)
		}
	}
	onlyInserts := c.Operation.Inserts() && !c.Operation.Matches() && !t.IsTimed()
	for _, f := range key {
		if !mapped(f) && (f.Default == nil || !onlyInserts) {
			return NoDefault.Errorf("the key %s is not mapped; add MAP (%[1]s = source_field)", f.Name)
		}
	}
	writesWholeRows := c.Operation.Inserts() || c.Operation == Update && t.IsTimed()
	for _, f := range t.Fields {
		if writesWholeRows && f.Required && f.Default == nil && !mapped(f) {
			return NoDefault.Errorf("required field %s is not mapped and has no default; add MAP (%[1]s = source_field)", f.Name)
		}
		if c.Operation == Update && key[0].ID == LoadID && t.InKey(f) && mapped(f) {
			return Invalid.Errorf("KEY WPA_LoadID would give every row of a load the same external ID %s; leave it out with MAP ONLY", f.Name)
		}
	}
	for _, f := range c.Each(t) {
		if !mapped(f) {
			return NoDefault.Errorf("WITHIN EACH: %s is not mapped; add MAP (%[1]s = source_field)", f.Name)
		}
	}
	return nil
}
