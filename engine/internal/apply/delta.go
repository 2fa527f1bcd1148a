package apply

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
)

// A Delta is the difference between two states of a table. Each of its
// relations has a column for every one of Fields, and the WPA_RowID.
type Delta struct {
	Fields []catalog.Field
	// Key pairs the rows: the external ID, or else the WPA_RowID.
	Key []catalog.Field

	Before, After query.Relation
	// Lost is the rows of Before that After does not have as they were, and Made the reverse.
	Lost, Made query.Relation
}

func rowKey(table *catalog.Table) []catalog.Field {
	if key := table.Key(); len(key) > 0 {
		return key
	}
	return catalog.SystemFields()[:1]
}

// DeltaOf returns what made a version, which must be after the horizon.
func DeltaOf(table *catalog.Table, s *state.Storage, version int64) Delta {
	d := Delta{Fields: table.Fields, Key: rowKey(table), Before: AsOf(table, s, version-1), After: AsOf(table, s, version)}
	d.Lost, d.Made = d.Before, d.After
	if era := s.EraOf(version); era.From != version {
		d.Lost = selectWhere(old(query.Rows{Table: s.Table, Generation: era.Generation}), stored(table), is(died, version))
		d.Made = selectWhere(d.After, stored(table), is(born, version))
	}
	return d
}

// Delta returns what a held run would make of the version that it found, in the fields that the table still has.
func (k Kept) Delta(table *catalog.Table, s *state.Storage) Delta {
	d := Delta{Key: rowKey(table)}
	before := &query.Select{Columns: query.Pick(rowID), From: AsOf(table, s, k.Version)}
	made := &query.Select{Columns: query.Pick(rowID), From: k.Made()}
	for _, was := range k.Table.Fields {
		f, exists := table.FieldByID(was.ID)
		var stored query.Expr = query.FieldRef("", f)
		if k.Adds(was) {
			f, stored = was, null(query.FieldRef("", was))
		} else if !exists {
			continue
		}
		column := query.FieldRef("", f)
		d.Fields = append(d.Fields, f)
		before.Columns = append(before.Columns, as(column, stored))
		made.Columns = append(made.Columns, as(column, query.Call{Op: query.Cast, Args: []query.Expr{query.FieldRef("", was)}, Type: f.Type}))
	}
	if slices.ContainsFunc(d.Key, func(f catalog.Field) bool { return !f.IsSystem() && !slices.ContainsFunc(d.Fields, sameID(f)) }) {
		d.Key = catalog.SystemFields()[:1]
	}
	d.Before, d.Lost, d.Made, d.After = before, before, made, made
	if id := []query.Ref{rowID}; !k.Truncates {
		d.Lost = filter(query.Semi, before, before.Refs(), k.Lost(), id)
		d.After = query.Union{filter(query.Anti, before, before.Refs(), k.Lost(), id), made}
	}
	return d
}

func sameID(f catalog.Field) func(catalog.Field) bool {
	return func(g catalog.Field) bool { return g.ID == f.ID }
}

// Cells is the fields in which a pair of rows may differ.
func (d Delta) Cells() []catalog.Field {
	return slices.DeleteFunc(slices.Clone(d.Fields), func(f catalog.Field) bool { return !mayDiffer(f, d.Key) })
}

// Pairs selects the rows that differ, in order of key. Its columns are the WPA_RowID
// before and after, each NULL where there is no row, then the Key, and then each of Cells before and after.
func (d Delta) Pairs() *query.Select { return pairs(d.Lost, d.Made, nil, refs(d.Key), refs(d.Cells())) }

// pairs is Pairs for rows that must also agree on some last columns, which come first in the order.
func pairs(lost, made query.Relation, last, key, cells []query.Ref) *query.Select {
	s := &query.Select{
		Columns: []query.Column{as(before(rowID), rowID.Of("l")), as(rowID, rowID.Of("r"))},
		From:    join(query.Full, lost, made, slices.Concat(last, key)),
		Where:   query.Test(query.Or, query.Test(query.IsNull, rowID.Of("l")), query.Test(query.IsNull, rowID.Of("r")), anyDiffers(cells)),
	}
	either := func(c query.Ref) query.Expr { return query.Apply(query.Coalesce, c.Of("r"), c.Of("l")) }
	for _, c := range key {
		s.Columns = append(s.Columns, query.Column{Name: "key_" + c.Name, Expr: either(c)})
	}
	for _, c := range cells {
		s.Columns = append(s.Columns, as(before(c), c.Of("l")), as(c, c.Of("r")))
	}
	for _, c := range last {
		s.Columns = append(s.Columns, as(c, either(c)))
	}
	for _, c := range slices.Concat(last, key) {
		s.OrderBy = append(s.OrderBy, query.Order{Expr: either(c)})
	}
	return s
}

// Differences selects one row, which counts for each of Cells the rows in which it differs.
func (d Delta) Differences() *query.Select {
	s := &query.Select{From: join(query.Full, d.Lost, d.Made, refs(d.Key))}
	for _, c := range refs(d.Cells()) {
		differs := query.Apply(query.Case, anyDiffers([]query.Ref{c}), query.Int(1), null(rowID))
		s.Columns = append(s.Columns, as(c, query.Call{Op: query.Count, Args: []query.Expr{differs}, Type: rowID.Type}))
	}
	return s
}
