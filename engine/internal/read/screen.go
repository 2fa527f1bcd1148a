package read

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/job"
)

// A screen is a table's row policies and masks, compiled for one reader. The zero value hides nothing.
type screen struct {
	catalog.Bond
	visible query.Expr            // holds for the rows that the reader sees, unless that is all
	masks   map[string]query.Expr // by column
}

// screen compiles the restrictions that bind the reader, for rows that have some of
// a table's fields. If any of them does not work, the reader gets no rows at all.
func (g Gate) screen(ctx context.Context, table *catalog.Table, fields []catalog.Field) (screen, error) {
	s := screen{Bond: g.tx.Bond(table)}
	if !s.Binds() {
		return s, nil
	}
	var conditions []query.Expr
	s.masks = map[string]query.Expr{}
	for _, r := range slices.Concat(s.Policies, s.Masks) {
		e, err := g.compileSaved(ctx, table, r)
		switch {
		case ctx.Err() != nil:
			return screen{}, context.Cause(ctx)
		case err != nil:
			return screen{}, catalog.Denied.Errorf("%s of table %s no longer works, so user '%s' may not read the table; its owners are shown why", r, table.Name.Name, g.tx.Actor().Name())
		case !hasFieldsOf(r, table, fields):
			return screen{}, catalog.Denied.Errorf("those rows of %s lack a field that %s needs, so user '%s' may not read them", table.Name.Name, r, g.tx.Actor().Name())
		case r.Kind == catalog.Mask:
			s.masks[catalog.Field{ID: r.Field}.Column()] = e
		default:
			conditions = append(conditions, e)
		}
	}
	if s.HidesRows {
		s.visible = query.Test(query.Or, conditions...)
	}
	return s, nil
}

// hasFieldsOf reports whether some fields include all those of its own table that a restriction needs.
func hasFieldsOf(r catalog.Restriction, table *catalog.Table, fields []catalog.Field) bool {
	lacks := func(id int) bool {
		return id != 0 && !slices.ContainsFunc(fields, func(f catalog.Field) bool { return f.ID == id })
	}
	return !lacks(r.Field) && !slices.ContainsFunc(r.Referents, func(to catalog.Referent) bool { return to.ID == table.ID && lacks(to.Field) })
}

// over returns rows as the reader sees them. They have some fields, and perhaps more columns.
func (s screen) over(rows query.Relation, fields []catalog.Field, more ...query.Ref) query.Relation {
	if !s.Binds() {
		return rows
	}
	var columns []query.Column
	for _, f := range fields {
		columns = append(columns, query.Pick(query.FieldRef(job.RowAlias, f))...)
	}
	columns = append(columns, query.Pick(more...)...)
	if s.HidesRows {
		rows = query.Fence(columns, query.Alias{Relation: rows, Name: job.RowAlias}, s.visible)
	}
	if len(s.masks) == 0 {
		return rows
	}
	masked := &query.Select{Columns: slices.Clone(columns), From: query.Alias{Relation: rows, Name: job.RowAlias}, Restricted: true}
	for i, c := range columns {
		if value, isMasked := s.masks[c.Name]; isMasked {
			masked.Columns[i].Expr = value
		}
	}
	return masked
}

// shown returns a definition that claims nothing of a masked field: its values may be NULL, and are no key.
func (s screen) shown(table *catalog.Table) *catalog.Table {
	if len(s.Masks) == 0 {
		return table
	}
	shown := table.Clone()
	for i, f := range table.Fields {
		if !s.HidesField(f.ID) {
			continue
		}
		shown.Fields[i].Required = false
		if table.InKey(f) {
			shown.ExternalID = nil
		}
	}
	return shown
}

// discreetReader leaves out of a store's errors the values that they quote.
type discreetReader struct{ batch.Reader }

func (r discreetReader) Next() (batch.Batch, error) {
	b, err := r.Reader.Next()
	return b, withoutValues(err)
}

func withoutValues(err error) error {
	if err == nil || err == io.EOF || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	switch reason := catalog.ReasonOf(err); reason {
	case catalog.OutOfRange, catalog.Invalid, catalog.BadValue, catalog.StoreFailed:
		return reason.Errorf("the query has failed, perhaps at a value that it cannot compute; the cause is not shown, since it may quote what a row policy or a mask hides")
	default:
		return err
	}
}
