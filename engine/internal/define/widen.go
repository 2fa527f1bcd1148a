package define

import (
	"context"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

// reshape makes all of a table's stored rows fit a definition that keeps them.
func (h Handle) reshape(ctx context.Context, table, old *catalog.Table, s *state.Storage, now time.Time) error {
	if slices.ContainsFunc(table.Fields, func(f catalog.Field) bool { return isConverted(f, old) }) {
		return h.widen(ctx, table, old, s, now)
	}
	return h.alterColumns(ctx, table, old, s, now)
}

// isConverted reports whether a field's values must be stored anew. A store
// keeps all texts alike, and all times, so that concerns only numbers.
func isConverted(f catalog.Field, old *catalog.Table) bool {
	was, existed := old.FieldByID(f.ID)
	return existed && was.Type.Stored() != f.Type.Stored() && f.Type.Stored().IsNumber()
}

// widen copies each generation to a new one, which has the new columns. Changing
// a column in place is not something that every store can do, or can roll back.
func (h Handle) widen(ctx context.Context, table, old *catalog.Table, s *state.Storage, now time.Time) error {
	renumbered := map[int64]int64{}
	for _, generation := range s.Generations() {
		renumbered[generation] = h.tx.DB.State.NewID()
		if err := apply.Create(ctx, h.tx.Store(), table, renumbered[generation]); err != nil {
			return err
		}
	}
	values := map[string]query.Expr{} // of the columns that are not just copied
	for _, f := range table.Fields {
		if was, existed := old.FieldByID(f.ID); !existed {
			values[f.Column()] = apply.Default(f, now)
		} else if isConverted(f, old) {
			values[f.Column()] = query.Call{Op: query.Cast, Args: []query.Expr{query.FieldRef("", was)}, Type: f.Type}
		}
	}
	for _, from := range s.All() {
		rows := &query.Select{Columns: query.Pick(apply.Columns(table, from)...), From: from}
		for i, c := range rows.Columns {
			if value, ok := values[c.Name]; ok {
				rows.Columns[i].Expr = value
			}
		}
		to := from
		to.Generation = renumbered[from.Generation]
		if to.Markers { // for which a new generation has no place yet
			if err := h.tx.Store().Create(ctx, to, apply.Columns(table, to)); err != nil {
				return err
			}
		}
		if _, err := h.tx.Store().Insert(ctx, to, rows); err != nil {
			return err
		}
		if err := h.tx.Store().Drop(ctx, from); err != nil {
			return err
		}
	}
	for i, era := range s.Eras {
		s.Eras[i].Generation = renumbered[era.Generation]
	}
	return nil
}
