package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Activity finds an activity, ended or not.
func (t *Tx) Activity(ctx context.Context, id int64) (*catalog.Activity, error) {
	if err := t.Open(ctx); err != nil {
		return nil, err
	}
	a, err := t.state.Activity(ctx, id)
	if announced := t.view().Running[state.IDKey(id)]; announced != nil {
		a = t.engine.current(announced)
	}
	if a = t.seen(a); err == nil && a == nil {
		err = catalog.NoActivity.Errorf("there is no activity %d", id)
	}
	return a, err
}

// Activities yields all activities, newest first, but those that have not ended before the rest.
func (t *Tx) Activities(ctx context.Context) iter.Seq2[*catalog.Activity, error] {
	return func(yield func(*catalog.Activity, error) bool) {
		if err := t.Open(ctx); err != nil {
			yield(nil, err)
			return
		}
		running := t.view().Running.Sorted()
		slices.SortFunc(running, func(a, b *catalog.Activity) int { return cmp.Compare(b.ID, a.ID) })
		for _, announced := range running {
			if a := t.seen(t.engine.current(announced)); a != nil && !yield(a, nil) {
				return
			}
		}
		for a, err := range each(ctx, t, t.state.Activities) {
			if a = t.seen(a); (a != nil || err != nil) && !yield(a, err) {
				return
			}
		}
	}
}

// Rejects returns an activity's rejected rows, in source order. Their values
// are those of the activity's Fields.
func (t *Tx) Rejects(ctx context.Context, a *catalog.Activity) (iter.Seq2[catalog.Reject, error], error) {
	if a.State == catalog.Queued || a.State == catalog.Processing {
		return nil, fmt.Errorf("activity %d has not ended; use WAIT FOR ACTIVITY %[1]d", a.ID)
	}
	if err := t.Open(ctx); err != nil {
		return nil, err
	}
	if kept, err := t.state.HasRejects(ctx, a.ID); err != nil {
		return nil, err
	} else if !kept && a.Counts.Rejected > 0 {
		return nil, fmt.Errorf("the rejected rows of activity %d are no longer kept: they go with its table, or after the table's RETAIN days", a.ID)
	}
	return each(ctx, t, func(ctx context.Context) (*state.Cursor[catalog.Reject], error) { return t.state.Rejects(ctx, a.ID) }), nil
}

// LoadedFiles yields the files of the activities that stand, oldest first.
func (t *Tx) LoadedFiles(ctx context.Context) iter.Seq2[catalog.LoadedFile, error] {
	return each(ctx, t, func(ctx context.Context) (*state.Cursor[catalog.LoadedFile], error) {
		shown := state.Standing()
		if !t.IsAdmin() {
			var tables []int64
			for _, table := range t.Tables() {
				if t.require(catalog.MaySelect, table) == nil {
					tables = append(tables, table.ID)
				}
			}
			shown = shown.And(state.On(tables...))
		}
		return t.state.LoadedFiles(ctx, shown)
	})
}

// each yields a cursor's values, and at most one error, last.
func each[T any](ctx context.Context, t *Tx, open func(context.Context) (*state.Cursor[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var cursor *state.Cursor[T]
		err := t.Open(ctx)
		if err == nil {
			cursor, err = open(ctx)
		}
		if err != nil {
			yield(*new(T), err)
			return
		}
		defer cursor.Close()
		for {
			value, err := cursor.Next()
			if err == io.EOF || !yield(value, err) || err != nil {
				return
			}
		}
	}
}
