package statement

import (
	"slices"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/dml"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// The constant default of a TIMESTAMP is stored in UTC, and is written and shown in the session's time zone.

func hasConstantTime(f catalog.Field) bool {
	return f.Type.IsTime() && f.HasConstantDefault()
}

// withDefaults completes the edits of a statement: they read times in a zone, and must leave each default one that can be computed.
func (x *execution) withDefaults(edits []syntax.Edit, zone *time.Location) []syntax.Edit {
	zoned := make([]syntax.Edit, len(edits))
	for i, edit := range edits {
		zoned[i] = func(table *catalog.Table) error {
			before := slices.Clone(table.Fields)
			if err := edit(table); err != nil {
				return err
			}
			x.dropZeroDefaults(table)
			return readNewDefaults(table, before, zone)
		}
	}
	return append(zoned, func(table *catalog.Table) error { return x.planner.CheckDefaults(x.fork(), table) })
}

// dropZeroDefaults lets a field be NULL where an old schema has the default 0000-00-00, by which it means no date.
func (x *execution) dropZeroDefaults(table *catalog.Table) {
	for i, f := range table.Fields {
		if !hasConstantTime(f) || !dml.IsZeroDate([]byte(f.Default.Text)) || table.InKey(f) || !x.TakesZeroDates() {
			continue
		}
		table.Fields[i].Default, table.Fields[i].Required = nil, false
		warning := catalog.BadDate.Errorf("Prism has no zero date, so field %s has NULL in its place", f.Name)
		if !slices.ContainsFunc(x.Warnings(), func(w *sql.Warning) bool { return w.Message == warning.Error() }) { // an edit may be tried first
			x.warn(warning)
		}
	}
}

func readNewDefaults(table *catalog.Table, before []catalog.Field, zone *time.Location) error {
	for i, f := range table.Fields {
		if !hasConstantTime(f) || slices.ContainsFunc(before, func(old catalog.Field) bool { return old.Default == f.Default }) {
			continue
		}
		v, err := engine.ParseValue(f.Type, f.Default.Text, zone)
		if err != nil {
			return catalog.BadDefault.Errorf("Invalid default value for '%s': %s", f.Name, err.Error())
		}
		table.Fields[i].Default = &catalog.Default{Text: string(v.Format(nil, 0))}
	}
	return nil
}

// withDefaultsIn returns a table as a session in a zone would define it.
func withDefaultsIn(table *catalog.Table, zone *time.Location) (*catalog.Table, error) {
	table = table.Clone()
	for i, f := range table.Fields {
		if !hasConstantTime(f) || f.Type.Kind != catalog.Timestamp {
			continue
		}
		v, err := engine.ParseValue(f.Type, f.Default.Text, time.UTC)
		if err != nil {
			return nil, err
		}
		table.Fields[i].Default = &catalog.Default{Text: f.Type.Spell(catalog.WallClock(v.Time(0), zone))}
	}
	return table, nil
}
