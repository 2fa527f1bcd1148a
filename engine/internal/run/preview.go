package run

import (
	"context"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/internal/read"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/job"
)

// WithDefaults gives the parameters of a change that is only looked at their
// defaults. It returns the handle that reads the change's source with those.
func (h Handle) WithDefaults(ctx context.Context, c *catalog.Change) (Handle, error) {
	if len(c.Parameters) == 0 {
		return h, nil
	}
	r := &run{Request: job.Request{Change: *c}, tx: h.tx, resolver: h.resolver}
	if err := r.requireParameters(ctx, h.tx.DB.Now()); err != nil {
		return h, err
	}
	c.Parameters = r.Change.Parameters
	h.resolver = func(tx *access.Tx) job.SQL { return r.resolver(tx).With(r.Change.Parameters) }
	return h, nil
}

// Sheets lists the sheets of the workbooks among the files of a change's source.
func (h Handle) Sheets(ctx context.Context, c catalog.Change) ([]connectors.Sheet, error) {
	if _, err := connection.Locate(h.tx, &c); err != nil || !c.Source.IsFiles() {
		return nil, err
	}
	in := input.New(h.tx, h.resolver(h.tx), &c)
	defer in.Close()
	files, err := in.Files(ctx)
	if err != nil {
		return nil, err
	}
	return connectors.Sheets(files)
}

// revised returns a saved task as it would be with the run's change, so that a
// dry run of that change starts from what the task has read and learned.
func (r *run) revised() (*catalog.Task, error) {
	saved, err := r.tx.Catalog().Task(r.Revises)
	if err != nil {
		return nil, err
	}
	if !r.DryRun || r.Correcting != 0 {
		return nil, catalog.Invalid.Errorf("AS TASK tries out a change to a task, so it needs DRY RUN, and does not go with CORRECTING")
	}
	if saved.Change.Target.Key() != r.Change.Target.Key() {
		return nil, catalog.Invalid.Errorf("task %s has another target, and would start afresh with this one; leave out AS TASK", saved.Name.Name)
	}
	task := *saved
	task.Change = r.Change
	if table := r.tx.Definitions().Tables[r.Change.Target.Key()]; table != nil {
		task.Fields = table.Outline()
	}
	return &task, nil
}

// PreviewChanges returns the first cells that a request would change, with a TIMESTAMP shown in a zone.
//
// It carries the request out, and sets its rows apart as if it were held, so that the gate shows
// them as it does any held run's. It then takes all of that back, and leaves no activity.
func (h Handle) PreviewChanges(ctx context.Context, request job.Request, zone *time.Location, limit int64) ([]job.CellChange, error) {
	request.DryRun = true
	r := &run{Request: request, tx: h.tx.Beside().Recording(), resolver: h.resolver}
	defer r.close()
	if err := r.admitPreview(ctx); err != nil {
		return nil, err
	}
	r.tx.State.Restart()
	ctx, live, err := h.tracker.Announce(ctx, r.tx.DB, r.activity)
	if err != nil {
		return nil, err
	}
	defer live.Retire()
	r.begin(live)
	cells, err := r.previewChanges(ctx, zone, limit)
	r.tx.Rollback()
	forget := func(tx *txn.Tx) error { return activity.Forget(tx, r.activity) }
	return cells, errors.Join(err, r.tx.DB.Update(context.WithoutCancel(ctx), forget))
}

func (r *run) admitPreview(ctx context.Context) error {
	// Completing it first refuses one who was only granted the task, whose runs have its editor's rights.
	if _, _, err := In(r.tx, r.resolver, nil).prepare(ctx, r.Request); err != nil {
		return err
	}
	if _, err := r.admit(ctx); err != nil {
		return err
	}
	if r.Change.To != nil || r.Change.IsForDataset() || r.Change.Source.Kind == catalog.LocalFile {
		return catalog.Invalid.Errorf("PREVIEW DATA CHANGE is for a change to a table's rows, and takes an upload only from a FILE CONTAINER")
	}
	return r.tx.RequireRead(r.Change.Target)
}

var errPreviewed = errors.New("the load was only to be previewed")

func (r *run) previewChanges(ctx context.Context, zone *time.Location, limit int64) (cells []job.CellChange, err error) {
	table, err := r.await(ctx)
	if err != nil {
		return nil, err
	}
	r.live.Processing()
	r.load = load.New(r.tx, table, r.activity)
	r.load.Unrecorded()
	if err := r.load.Remember(ctx); err != nil {
		return nil, err
	}
	// Like one that is held, the load stops before it is recorded, while all that it has staged is still there.
	stop := func(*load.Load) error { return errPreviewed }
	if err := r.load.Do(ctx, r.operation(), load.Counts(&r.Change, nil), stop); !errors.Is(err, errPreviewed) {
		return nil, err
	}
	if r.activity.Counts.Changed() == 0 {
		return nil, nil
	}
	if err := r.load.Hold(ctx, r.guard(), nil); err != nil {
		return nil, err
	}
	changes, err := read.In(r.tx).Changes(ctx, r.activity.ID, zone, &limit)
	if err != nil {
		return nil, err
	}
	for cell, err := range changes {
		if err != nil || int64(len(cells)) == limit {
			return cells, err
		}
		cells = append(cells, cell)
	}
	return cells, nil
}
