package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

var loadID = integer("wpa_loadid")

// HasRowsOf reports whether some rows hold one that an activity inserted, or may have updated.
func HasRowsOf(ctx context.Context, tx store.Tx, rows query.Rows, a *catalog.Activity) (bool, error) {
	wrote := is(loadID, a.ID)
	if a.Counts.Updated > 0 { // a later update takes the place of its mark
		wrote = query.Test(query.Or, wrote, query.Test(query.GreaterOrEqual, updateID, query.Int(a.ID)))
	}
	found, err := store.Int(ctx, tx, query.Int(1), rows, wrote)
	return found > 0, err
}

// CountLoaded counts the rows that an activity inserted and that the table still has.
func (t *Target) CountLoaded(ctx context.Context, activity int64) (int64, error) {
	return store.Int(ctx, t.tx, query.CountRows(), t.Storage.Current(), is(loadID, activity))
}

// RowIDs returns those that the rows at some of the source's positions have, or would have had.
func (t *Target) RowIDs(positions catalog.Range) catalog.Range {
	return catalog.Range{t.firstID + positions[0], t.firstID + positions[1]}
}

// DeleteRowIDs removes the rows whose WPA_RowID is in some ranges, and counts them.
func (t *Target) DeleteRowIDs(ctx context.Context, ranges []catalog.Range) (deleted int64, err error) {
	for some := range slices.Chunk(ranges, 100) {
		within := make([]query.Expr, len(some))
		for i, r := range some {
			within[i] = query.Test(query.Between, rowID, query.Int(r[0]), query.Int(r[1]-1))
		}
		rows, n, err := t.tx.Stage(ctx, &query.Select{Columns: query.Pick(stored(t.table)...), From: t.Storage.Current(), Where: query.Test(query.Or, within...)})
		if err != nil {
			return 0, err
		}
		if err := t.Delete(ctx, rows); err != nil {
			return 0, err
		}
		deleted += n
	}
	return deleted, nil
}

// A Trace is what has happened to the key of a staged row since some version.
type Trace struct {
	Position int64
	// Writer is the activity that last wrote the row which has the key, or 0 if none has.
	Writer int64
	// Died is the last version since then to remove a row with the key, as far as old rows are kept.
	Died int64
}

// Traces visits each staged row with what has happened to its key since a version.
func (t *Target) Traces(ctx context.Context, staged Staged, key []catalog.Field, since int64, visit func(Trace)) error {
	columns, writer := refs(key), integer("writer")
	byKey := func(rows query.Relation, where query.Expr, as query.Ref, value query.Expr) *query.Select {
		s := grouped(rows, columns)
		s.Columns, s.Where = append(s.Columns, query.Column{Name: as.Name, Expr: query.Apply(query.Max, value)}), where
		return s
	}
	current := t.Storage.Current()
	work := append(refs(key), updateID, loadID)
	standing := query.Union{selectWhere(current, work, nil)}
	if markers, exist := t.Storage.Markers(); exist { // a change may have left no version of its own
		standing = append(standing, selectWhere(markers, work, is(markerKind, keyMarker)))
	}
	writers := byKey(standing, nil, writer, query.Apply(query.Coalesce, updateID, loadID))
	deaths := byKey(old(current), query.Test(query.Greater, died, query.Int(since)), died, died)
	written := filter(query.Left, staged.Relation, append(columns, Position), writers, columns)
	written.Columns = append(written.Columns, query.Column{Name: writer.Name, Expr: writer.Of("r")})
	s := &query.Select{From: join(query.Left, written, deaths, columns)}
	for _, c := range []query.Ref{Position.Of("l"), writer.Of("l"), died.Of("r")} {
		s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: query.Apply(query.Coalesce, c, query.Int(0))})
	}
	return store.Each(ctx, t.tx, s, func(b batch.Batch, i int) error {
		visit(Trace{Position: b[0].Ints[i], Writer: b[1].Ints[i], Died: b[2].Ints[i]})
		return nil
	})
}
