package erase

import (
	"context"
	"maps"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/value"
)

// eraseHeld takes the rows out of the table's held runs, each of which can still be approved for the others.
func (c *tableCopy) eraseHeld(ctx context.Context) error {
	for _, held := range c.tx.Definitions().Holds.Sorted() {
		if held.TableID != c.table.ID {
			continue
		}
		if held.Settled { // the table loses rows without a new version, so the source's must be matched again
			held = new(*held)
			held.Settled = false
			if err := state.Holds.Put(c.tx.State, state.IDKey(held.Activity), held); err != nil {
				return err
			}
		}
		// What only the run has made of a row does not mark the stored one, so its keys are its own.
		w := *c.wanted
		w.keys = maps.Clone(w.keys)
		h := heldRun{tableCopy: c, kept: apply.Kept{Hold: held}, wanted: &w}
		if err := h.erase(ctx); err != nil {
			return err
		}
	}
	return nil
}

type heldRun struct {
	*tableCopy
	kept   apply.Kept
	wanted *wanted
}

func (h heldRun) erase(ctx context.Context) error {
	inserts, updates, err := h.eraseMade(ctx)
	if err != nil {
		return err
	}
	deletes, err := h.rows.RemoveFrom(ctx, h.kept.Lost())
	if err != nil {
		return err
	}
	if h.kept.Truncates {
		deletes = h.result.Activity.Counts.Deleted
	}
	sent, err := h.eraseSource(ctx)
	if err != nil || inserts+updates+deletes+sent == 0 {
		return err
	}
	h.result.HeldRows += max(inserts+updates, sent)
	a := h.activity(h.kept.Activity)
	h.quoting[a.ID], h.amended[a.ID] = true, true
	if h.kept.Source == nil { // its approval takes its counts as they are
		n := &a.Counts
		n.Inserted, n.Updated, n.Deleted = max(0, n.Inserted-inserts), max(0, n.Updated-updates), max(0, n.Deleted-deletes)
		n.Skipped += inserts + updates
	}
	return nil
}

// eraseMade removes the rows and new versions that the run would write, and counts each.
func (h heldRun) eraseMade(ctx context.Context) (inserts, updates int64, err error) {
	made, fields := h.kept.Made(), h.kept.Table.AllFields()
	loadID := slices.IndexFunc(fields, func(f catalog.Field) bool { return f.ID == catalog.LoadID })
	// The ID of a row that the run inserts may since have been given to a stored one.
	updated, inserted := h.layoutOf(fields), h.layoutOf(fields)
	id := updated[rowID.ID].index
	delete(inserted, rowID.ID)
	var ids []int64
	err = h.each(ctx, made, func(b batch.Batch, row int) error {
		r, count := record{updated, cellAt(b, row), true}, &updates
		if b[loadID].Ints[row] == h.kept.Activity {
			r.layout, count = inserted, &inserts
		}
		found, err := h.take(r)
		if found {
			*count, ids = *count+1, append(ids, b[id].Ints[row])
		}
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	// A stored row stays whose new version alone is erased.
	return inserts, updates, h.remove(ctx, query.FieldRef("", rowID), ids, made, h.kept.Lost())
}

// eraseSource removes the source rows that an approval would match again, and counts those that it would load.
func (h heldRun) eraseSource(ctx context.Context) (loading int64, err error) {
	source, rows := h.kept.Source, h.kept.SourceRows()
	if source == nil {
		return 0, nil
	}
	columns, layout := h.kept.All()[rows], h.layoutOf(source.Fields)
	position, keyOnly := slices.Index(columns, apply.Position), slices.Index(columns, apply.Rejected)
	// With a key, the rows that the run has made have told which are theirs.
	whole := len(h.wanted.subject) == 0 && len(source.Sparse) == 0
	var positions []int64
	err = h.each(ctx, rows, func(b batch.Batch, row int) error {
		found, err := h.take(record{layout, cellAt(b, row), whole})
		if found {
			positions, loading = append(positions, b[position].Ints[row]), loading+1-b[keyOnly].Ints[row]
		}
		return err
	})
	if err != nil || positions == nil {
		return 0, err
	}
	if err := h.remove(ctx, apply.Position, positions, rows); err != nil {
		return 0, err
	}
	held := *h.kept.Hold
	held.Source = new(*source)
	held.Source.Rows -= loading
	return loading, state.Holds.Put(h.tx.State, state.IDKey(held.Activity), &held)
}

// layoutOf is that of rows which start with some fields, as the table had them when the run was held.
func (h heldRun) layoutOf(fields []catalog.Field) layout {
	l := layout{}
	for i, f := range fields {
		if now, exists := h.table.FieldByID(f.ID); exists {
			l.place(now, i, value.Canonical())
		} else if f.IsSystem() {
			l.place(f, i, value.Canonical())
		}
	}
	return l
}

func (h heldRun) each(ctx context.Context, rows query.Rows, visit func(b batch.Batch, row int) error) error {
	return store.Each(ctx, h.tx.Store(), &query.Select{Columns: query.Pick(h.kept.All()[rows]...), From: rows}, visit)
}

// take reports whether a record is to go, and if so notes its key and its values.
func (h heldRun) take(r record) (bool, error) {
	if verdict, err := h.wanted.judge(r); verdict != theirs || err != nil {
		return false, err
	}
	if key, complete := r.read(h.wanted.subject); complete && len(key) > 0 {
		h.wanted.keys[h.wanted.keyAt(key, 0)] = true
	}
	h.clues.addRecord(r)
	return true, nil
}

// remove deletes the rows that have one of some numbers in a column.
func (h heldRun) remove(ctx context.Context, column query.Ref, numbers []int64, from ...query.Rows) error {
	if len(numbers) == 0 {
		return nil
	}
	tx, values := h.tx.Store(), batch.New(column.Type)
	for _, n := range numbers {
		values[0].AppendInt(n)
	}
	feed, err := tx.Attach(ctx, store.FeedOf([]query.Ref{column}, []batch.Batch{values}))
	if err != nil {
		return err
	}
	staged, _, err := tx.Stage(ctx, &query.Select{Columns: query.Pick(column), From: feed})
	if err != nil {
		return err
	}
	for _, rows := range from {
		if _, err := tx.Delete(ctx, rows, column.Name, &query.Select{Columns: query.Pick(column), From: staged}); err != nil {
			return err
		}
	}
	return nil
}
