// Package activity starts, finds, watches and cancels activities.
package activity

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// New returns an activity of the transaction's user, which nothing records yet.
func New(tx *access.Tx, operation catalog.Operation, table catalog.Name, source string) *catalog.Activity {
	user := tx.User().Identity()
	return &catalog.Activity{
		ID: tx.DB.State.NewActivityID(), State: catalog.Queued, Operation: operation,
		Table: table, Source: source, User: user.Name, UserID: user.ID, StartedAt: tx.DB.Now(),
	}
}

// Forget takes an activity off the list of those that have not ended.
func Forget(tx *txn.Tx, a *catalog.Activity) error {
	return state.Running.Delete(tx.State, state.IDKey(a.ID))
}

// Stored finds an activity, whoever's it is, as it was last recorded.
func Stored(ctx context.Context, tx *txn.Tx, id int64) (*catalog.Activity, error) {
	if err := tx.Open(ctx); err != nil {
		return nil, err
	}
	if announced := tx.Definitions().Running[state.IDKey(id)]; announced != nil {
		return announced, nil
	}
	a, err := tx.State.Activity(ctx, id)
	if err == nil && a == nil {
		return nil, missing(id)
	}
	return a, err
}

// Visible is Stored for an activity that the actor may know of. What it returns
// is whole, and not for the actor's eyes.
func Visible(ctx context.Context, tx *access.Tx, id int64) (*catalog.Activity, error) {
	a, err := Stored(ctx, tx.Tx, id)
	if err == nil && tx.Seen(a) == nil {
		return nil, missing(id)
	}
	return a, err
}

func missing(id int64) error { return catalog.NoActivity.Errorf("there is no activity %d", id) }

// A Handle is a user's way to activities.
type Handle struct {
	tx      *access.Tx
	tracker *Tracker
}

// In returns the handle of a transaction.
func In(tx *access.Tx, tracker *Tracker) Handle { return Handle{tx, tracker} }

// Find finds an activity, ended or not.
func (h Handle) Find(ctx context.Context, id int64) (*catalog.Activity, error) {
	a, err := Stored(ctx, h.tx.Tx, id)
	if err != nil {
		return nil, err
	}
	if a = h.tx.Seen(h.tracker.current(a)); a == nil {
		return nil, missing(id)
	}
	return a, nil
}

// All yields the activities, newest first, but those that have not ended before the rest.
func (h Handle) All(ctx context.Context) iter.Seq2[*catalog.Activity, error] {
	return func(yield func(*catalog.Activity, error) bool) {
		if err := h.tx.Open(ctx); err != nil {
			yield(nil, err)
			return
		}
		h.tx.NoteOwnRead()
		running := h.tx.Definitions().Running.Sorted()
		slices.SortFunc(running, func(a, b *catalog.Activity) int { return cmp.Compare(b.ID, a.ID) })
		for _, announced := range running {
			if a := h.tx.Seen(h.tracker.current(announced)); a != nil && !yield(a, nil) {
				return
			}
		}
		for a, err := range h.tx.State.Activities(ctx, state.Any()) {
			if a = h.tx.Seen(a); (a != nil || err != nil) && !yield(a, err) {
				return
			}
		}
	}
}

// LoadedFiles yields the files of the activities that stand, oldest first. The
// transaction must be open.
func (h Handle) LoadedFiles(ctx context.Context) iter.Seq2[catalog.LoadedFile, error] {
	h.tx.NoteOwnRead()
	shown := state.Standing()
	if !h.tx.IsAdmin() {
		var tables []int64
		for _, table := range h.tx.Catalog().Tables() {
			if h.tx.RequireRights(table.Name, catalog.MaySelect) == nil && !h.tx.Bond(table).HidesRows {
				tables = append(tables, table.ID)
			}
		}
		shown = shown.And(state.On(tables...))
	}
	return func(yield func(catalog.LoadedFile, error) bool) {
		for f, err := range h.tx.State.LoadedFiles(ctx, shown) {
			if f.WasRead() && !yield(f, err) {
				return
			}
		}
	}
}

// Wait returns an activity once it has ended.
func (h Handle) Wait(ctx context.Context, id int64) (*catalog.Activity, error) {
	return h.await(ctx, id, false)
}

// Cancel stops an activity, and returns it once it has ended. It fails if the
// activity came to another end first.
func (h Handle) Cancel(ctx context.Context, id int64) (*catalog.Activity, error) {
	a, err := h.await(ctx, id, true)
	if err == nil && a.State != catalog.Canceled {
		err = catalog.WrongState.Errorf("activity %d had already ended: its state is %s", id, a.State)
	}
	return a, err
}

// await has a transaction of its own, so that it sees the latest, and holds nothing while it waits.
func (h Handle) await(ctx context.Context, id int64, cancel bool) (*catalog.Activity, error) {
	h.tx = h.tx.Beside()
	defer h.tx.Rollback()
	for {
		next, live := h.tracker.Retired(), h.tracker.find(id)
		a, err := h.Find(ctx, id)
		if err != nil || live == nil && a.State.Ended() {
			return a, err
		}
		if live != nil {
			next = live.done
		}
		if cancel {
			if err := h.cancel(ctx, a, live); err != nil {
				return nil, err
			}
		}
		h.tx.Rollback()
		select {
		case <-next:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// cancel stops a run that is under way, or takes one that waits off its queue.
func (h Handle) cancel(ctx context.Context, seen *catalog.Activity, live *Live) error {
	if err := h.tx.RequireCancel(seen); err != nil {
		return err
	}
	cause := fmt.Errorf("%w by %s", ErrCanceled, h.tx.User().Name())
	if live != nil {
		live.cancel(cause)
		return nil
	}
	a := *h.tx.Definitions().Running[state.IDKey(seen.ID)]
	_, live, err := h.tracker.Claim(ctx, h.tx.DB, &a)
	if live == nil { // it has just begun, or ended
		if live = h.tracker.find(a.ID); live != nil {
			live.cancel(cause)
		}
		return err
	}
	defer live.Retire()
	return h.tx.DB.Update(ctx, func(tx *txn.Tx) error {
		a.State, a.Message = catalog.Canceled, cause.Error()
		tx.State.Record(&a)
		return Forget(tx, &a)
	})
}
