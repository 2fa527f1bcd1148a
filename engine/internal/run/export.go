package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/export"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/job"
)

// checkExport is checkChange for an export, whose target is a table of no name.
func checkExport(tx *access.Tx, c *catalog.Change) (*catalog.Table, error) {
	return &catalog.Table{}, export.Check(tx, c)
}

// checkExportOptions refuses what a request cannot ask of an export.
func (r *run) checkExportOptions() error {
	switch to := r.Change.To; {
	case r.Hold || r.Label != "":
		return catalog.Invalid.Errorf("an export takes no HOLD or LABEL; one whose file is there already fails by itself")
	case to.Changes && r.task == nil:
		return catalog.Invalid.Errorf("CHANGES OF keeps its place with a task; save the export with CREATE EXPORT TASK")
	case to.Kind == catalog.LocalFile && (r.Async || r.DryRun):
		return catalog.Invalid.Errorf("a LOCAL FILE is the statement's answer, so it does not go with ASYNC or DRY RUN")
	}
	return nil
}

func (h Handle) reviewExport(ctx context.Context, c *catalog.Change, sql job.SQL) error {
	return export.Export{Request: &job.Request{Change: *c}, Tx: h.tx, SQL: sql}.Review(ctx)
}

// export is commit for an export.
func (r *run) export(ctx context.Context) (*catalog.Activity, error) {
	// A task's runs take turns, since each may start where the last has left off.
	if r.task != nil {
		if err := r.tx.Lock(ctx, "export task "+r.task.Name.Key()); err != nil {
			return nil, err
		}
	}
	if err := r.live.AwaitMemory(ctx, r.tx.State.Restart); err != nil {
		return nil, err
	}
	if err := r.tx.State.OpenToWrite(ctx); err != nil {
		return nil, err
	}
	r.live.Processing()
	err := export.Export{Request: &r.Request, Tx: r.tx, SQL: r.sql, Saved: r.task}.Do(ctx, r.activity)
	r.activity.Exported = objectsRead(r.tx)
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		return r.activity, r.recordAlone(ctx)
	}
	// It is too late to cancel.
	if err := r.recordExport(context.WithoutCancel(ctx)); err != nil {
		return nil, fmt.Errorf("the file is written, but the run cannot be recorded: %w", err)
	}
	return r.activity, nil
}

// objectsRead lists the tables and views that a transaction has read, each once.
func objectsRead(tx *access.Tx) (objects []catalog.Object) {
	for _, r := range tx.Reads() {
		var o catalog.Object
		switch {
		case !r.Allowed:
		case r.View != nil:
			o = catalog.Object{Name: r.View.Name, ID: r.View.ID}
		case r.Table != nil && r.Table.Session == 0:
			o = catalog.Object{Name: r.Table.Name, ID: r.Table.ID}
		}
		if o.ID != 0 && !slices.Contains(objects, o) {
			objects = append(objects, o)
		}
	}
	return objects
}

func (r *run) recordExport(ctx context.Context) error {
	r.tx.State.Record(r.activity)
	if r.task != nil {
		if err := task.Follow(r.tx, r.activity, r.task); err != nil {
			return err
		}
	}
	return r.end(ctx)
}
