package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/internal/txn"
)

// Undo takes an activity back, as an activity of its own, and with it its
// label and incremental state. After a failure the transaction must be rolled back.
func (h Handle) Undo(ctx context.Context, id int64) (*catalog.Activity, error) {
	// The first look finds the table, and the second is under its lock.
	done, err := activity.Visible(ctx, h.tx, id)
	if err != nil {
		return nil, err
	}
	if done.Operation == catalog.Export {
		return nil, catalog.WrongState.Errorf("activity %d cannot be undone: it is an export, and has changed no table", id)
	}
	if done.Operation == catalog.Erase {
		return nil, catalog.WrongState.Errorf("activity %d cannot be undone: it is an erasure, whose rows are kept nowhere", id)
	}
	table, err := h.tx.Locked(ctx, done.Table, catalog.MayEdit)
	if err != nil {
		return nil, fmt.Errorf("activity %d cannot be undone: %w", id, err)
	}
	if done, err = activity.Stored(ctx, h.tx.Tx, id); err != nil {
		return nil, err
	}
	if err := checkUndoable(done, table, h.tx.Storage(table)); err != nil {
		return nil, catalog.WrongState.Errorf("activity %d cannot be undone: %w", id, err)
	}
	a := activity.New(h.tx, catalog.Undo, table.Name, fmt.Sprint("ACTIVITY ", id))
	a.Undoes = id
	a.Tell(fmt.Sprint("Undoes activity ", id))
	a.Origin = &catalog.Origin{Private: true}
	if _, err := Do(ctx, h.tx, table, a, undo{done: done}); err != nil {
		return nil, err
	}
	for done.Undoes != 0 { // the undo of an undo concerns the first activity's followers too
		if done, err = activity.Stored(ctx, h.tx.Tx, done.Undoes); err != nil {
			return nil, err
		}
	}
	if ahead := h.tx.Definitions().TaskOf(done); ahead != nil {
		a.Parameters = done.Parameters // so that its followers run again for the same values
		return a, task.Follow(h.tx, a, ahead)
	}
	return a, nil
}

func checkUndoable(a *catalog.Activity, table *catalog.Table, s *state.Storage) error {
	switch {
	case a.TableID != table.ID:
		return fmt.Errorf("its table has been dropped, and %s is a new one", table.Name.Name)
	case a.UndoneBy != 0:
		return fmt.Errorf("activity %d has already undone it", a.UndoneBy)
	case a.DryRun:
		return errors.New("it was a dry run, and changed nothing")
	case !a.State.Succeeded():
		return fmt.Errorf("its state is %s, so it has changed nothing", a.State)
	case a.Version > 0 && a.Version <= s.Horizon:
		return apply.Expired(table)
	}
	return nil
}

type undo struct {
	noSource
	done *catalog.Activity
}

func (u undo) Apply(ctx context.Context, l *Load) (err error) {
	if err := checkNoneYielded(ctx, l, u.done); err != nil {
		return err
	}
	counts := &l.activity.Counts
	if u.done.Version > 0 {
		*counts, err = l.target.Undo(ctx, u.done.Version)
	}
	if obstacle, ok := errors.AsType[*apply.ObstacleError](err); ok {
		return u.blame(ctx, l.tx.Tx, obstacle)
	} else if err != nil {
		return err
	}
	if counts.Inserted+counts.Updated > 0 {
		if err := l.checkRestored(ctx); err != nil {
			return err
		}
	}
	if err := l.undoDataset(ctx, u.done); err != nil {
		return err
	}
	return markUndone(ctx, l.tx.Tx, u.done, l.activity.ID)
}

func (u undo) blame(ctx context.Context, tx *txn.Tx, obstacle *apply.ObstacleError) error {
	later, err := tx.State.Last(ctx, state.Made(u.done.TableID, obstacle.Version))
	if err != nil {
		return err
	}
	if later == nil {
		return catalog.WrongState.Errorf("activity %d cannot be undone: %w", u.done.ID, obstacle)
	}
	return catalog.WrongState.Errorf("activity %d cannot be undone: activity %d has since touched the same rows or keys; undo that one first", u.done.ID, later.ID)
}

// checkRestored refuses rows that lack a field which has become required since.
func (l *Load) checkRestored(ctx context.Context) error {
	for _, f := range l.table.Fields {
		if !f.Required || l.table.InKey(f) && !l.table.KeyAdded {
			continue
		}
		n, err := apply.CountNulls(ctx, l.tx.Store(), l.target.Storage.Current(), f)
		if err != nil {
			return err
		}
		if n > 0 {
			return catalog.Required.Errorf("the undo would bring back %d rows that lack %s, which is now REQUIRED", n, f.Name)
		}
	}
	return nil
}

// markUndone notes who undid an activity, or with 0 that it stands again.
// Undoing an undo thus restores what that took back.
func markUndone(ctx context.Context, tx *txn.Tx, a *catalog.Activity, by int64) error {
	a.UndoneBy = by
	if err := markCorrection(ctx, tx, a); err != nil {
		return err
	}
	if err := tx.State.Amend(ctx, a); err != nil || a.Undoes == 0 {
		return err
	}
	earlier, err := activity.Stored(ctx, tx, a.Undoes)
	if err != nil {
		return err
	}
	if by == 0 {
		return markUndone(ctx, tx, earlier, a.ID)
	}
	return markUndone(ctx, tx, earlier, 0)
}

// markCorrection keeps an activity and its corrections in step, once one of them
// is undone or stands again: a correction stands only while the activity does.
func markCorrection(ctx context.Context, tx *txn.Tx, a *catalog.Activity) error {
	for _, c := range slices.Backward(a.Corrections) {
		if a.UndoneBy != 0 && !c.Undone && len(c.Rejects) > 0 {
			return catalog.WrongState.Errorf("activity %d cannot be undone: activity %d has since corrected it; undo that one first", a.ID, c.Activity)
		}
	}
	if a.Corrects == 0 {
		return nil
	}
	corrected, err := activity.Stored(ctx, tx, a.Corrects)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(corrected.Corrections, func(c catalog.Correction) bool { return c.Activity == a.ID })
	mended := slices.ContainsFunc(corrected.Corrections[at+1:], func(c catalog.Correction) bool { return !c.Undone })
	if a.UndoneBy == 0 && (corrected.UndoneBy != 0 || mended) {
		return catalog.WrongState.Errorf("correction %d cannot be brought back: activity %d has since been undone, or corrected again", a.ID, corrected.ID)
	}
	corrected.Corrections[at].Undone = a.UndoneBy != 0
	return tx.State.Amend(ctx, corrected)
}
