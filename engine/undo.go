package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

// Undo takes an activity back, as an activity of its own, and with it its
// label and incremental state. After a failure the transaction must be rolled back.
func (t *Tx) Undo(ctx context.Context, id int64) (*catalog.Activity, error) {
	done, table, err := t.undoable(ctx, id)
	if err != nil {
		return nil, err
	}
	l := t.newLoad(table, t.newActivity(catalog.Undo, table.Name, fmt.Sprint("ACTIVITY ", id)))
	defer l.close()
	a := l.activity
	a.Undoes, a.Message = id, fmt.Sprint("Undoes activity ", id)
	if done.Version > 0 {
		a.Counts, err = l.target.Undo(ctx, done.Version)
	}
	if obstacle, ok := errors.AsType[*apply.ObstacleError](err); ok {
		return nil, t.blame(ctx, done, obstacle)
	}
	if err == nil && a.Counts.Inserted+a.Counts.Updated > 0 {
		err = t.checkRestored(ctx, table, l.target.Storage)
	}
	if err == nil {
		err = t.markUndone(ctx, done, a.ID)
	}
	if err != nil {
		return nil, err
	}
	return a, l.record(ctx)
}

func (t *Tx) undoable(ctx context.Context, id int64) (a *catalog.Activity, table *catalog.Table, err error) {
	// The first look finds the table, and the second is under its lock.
	if a, err = t.Activity(ctx, id); err != nil {
		return nil, nil, err
	}
	if table, err = t.writable(ctx, a.Table, catalog.MayEdit); err != nil {
		return nil, nil, fmt.Errorf("activity %d cannot be undone: %w", id, err)
	}
	if a, err = t.As("").Activity(ctx, id); err != nil {
		return nil, nil, err
	}
	switch {
	case a.TableID != table.ID:
		err = fmt.Errorf("its table has been dropped, and %s is a new one", table.Name.Name)
	case a.UndoneBy != 0:
		err = fmt.Errorf("activity %d has already undone it", a.UndoneBy)
	case a.DryRun:
		err = errors.New("it was a dry run, and changed nothing")
	case !a.State.Succeeded():
		err = fmt.Errorf("its state is %s, so it has changed nothing", a.State)
	case a.Version > 0 && a.Version <= t.storage(table).Horizon:
		err = expired(table)
	default:
		return a, table, nil
	}
	return nil, nil, fmt.Errorf("activity %d cannot be undone: %w", id, err)
}

func (t *Tx) blame(ctx context.Context, done *catalog.Activity, obstacle *apply.ObstacleError) error {
	later, err := t.state.Last(ctx, state.Made(done.TableID, obstacle.Version))
	if err != nil || later == nil {
		return errors.Join(obstacle, err)
	}
	return fmt.Errorf("activity %d cannot be undone: activity %d has since touched the same rows or keys; undo that one first", done.ID, later.ID)
}

// checkRestored refuses rows that lack a field which has become required since.
func (t *Tx) checkRestored(ctx context.Context, table *catalog.Table, s *state.Storage) error {
	for _, f := range table.Fields {
		if f.Required && !table.InKey(f) {
			if n, err := t.countNulls(ctx, s.Current(), f); err != nil || n > 0 {
				return errors.Join(err, catalog.Required.Errorf("the undo would bring back %d rows that lack %s, which is now REQUIRED", n, f.Name))
			}
		}
	}
	return nil
}

// markUndone notes who undid an activity, or with 0 that it stands again.
// Undoing an undo thus restores what that took back.
func (t *Tx) markUndone(ctx context.Context, a *catalog.Activity, by int64) error {
	a.UndoneBy = by
	if err := t.state.Amend(ctx, a); err != nil || a.Undoes == 0 {
		return err
	}
	earlier, err := t.As("").Activity(ctx, a.Undoes)
	if err != nil {
		return err
	}
	if by == 0 {
		return t.markUndone(ctx, earlier, a.ID)
	}
	return t.markUndone(ctx, earlier, 0)
}
