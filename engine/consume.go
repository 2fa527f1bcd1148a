package engine

import (
	"context"
	"strings"

	"github.com/prism/prism/catalog"
)

// awaitDeletes keeps a run from listing the files that the table's last run has
// committed and is still deleting. Its lock lasts until the input is closed.
func (in *input) awaitDeletes(ctx context.Context) error {
	if isRun := in.progress != nil; !isRun || !in.service.Consumes() || in.deleting != nil {
		return nil
	}
	in.deleting = in.tx.engine.Begin("")
	defer in.deleting.state.Restart() // it reads nothing
	return in.deleting.lock(ctx, "the files of "+in.Change.Target.Key())
}

// deleteLoaded follows a run's commit, and so can no longer fail it.
func (r *run) deleteLoaded(ctx context.Context) *catalog.Activity {
	in, e := r.input, r.tx.engine
	if len(in.files) == 0 || len(in.objects) == 0 {
		return r.activity
	}
	err := in.service.Consume(ctx, in.objects)
	if err == nil {
		return r.activity
	}
	a := *r.activity
	e.log.Error("cannot delete the files that were loaded", "activity", a.ID, "error", err)
	a.Message = strings.TrimPrefix(a.Message+". The rows are loaded, but "+err.Error(), ". ")
	if err := e.reword(context.WithoutCancel(ctx), a.ID, a.Message); err != nil {
		e.log.Error("cannot record that files were left", "activity", a.ID, "error", err)
	}
	return &a
}

// reword changes the message of an activity that is committed, and may since have been undone.
func (e *Engine) reword(ctx context.Context, id int64, message string) error {
	return e.update(ctx, func(tx *Tx) error {
		a, err := tx.state.Activity(ctx, id)
		if a == nil {
			return err
		}
		a.Message = message
		return tx.state.Amend(ctx, a)
	})
}
