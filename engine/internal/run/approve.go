package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/job"
)

// Approve commits the kept rows of a held run as that activity, in a transaction
// of its own. After a failure the run is still held.
func (h Handle) Approve(ctx context.Context, id int64) (*catalog.Activity, error) {
	r := &run{tx: h.tx.Beside().Recording(), resolver: h.resolver}
	defer r.close()
	a, err := activity.Visible(ctx, r.tx, id)
	if err != nil {
		return nil, err
	}
	if err := r.tx.RequireRights(a.Table, catalog.MayEdit); err != nil {
		return nil, err
	}
	a, held, err := activity.In(r.tx, h.tracker).Held(ctx, id)
	if err != nil {
		return nil, err
	}
	r.activity, r.task = a, r.tx.Definitions().TaskOf(a)
	r.Request = job.Request{Change: *a.Change, Label: a.Label}
	if err := r.approve(ctx, held); err != nil {
		return nil, fmt.Errorf("activity %d cannot be approved: %w", id, err)
	}
	return h.tx.Beside().Redact(r.committed(ctx)), nil
}

func (r *run) approve(ctx context.Context, held *catalog.Hold) error {
	a := r.activity
	table, err := r.tx.Locked(ctx, a.Table, catalog.MayEdit)
	if err != nil {
		return err
	}
	if loaded, err := r.labelled(ctx, table); err != nil {
		return err
	} else if loaded != nil {
		return catalog.WrongState.Errorf("activity %d has since loaded its label; cancel it", loaded.ID)
	}
	// The connection only has files to delete, and one that is gone has none.
	located := r.Change
	service, _ := connection.Locate(r.tx.As(access.System()), &located)
	if r.Change.Operation == catalog.Import { // which deletes none
		service = nil
	}
	r.input = input.OfHeld(r.tx, &r.Change, service, slices.Clone(held.Files), held.Superseded)

	before := a.Counts
	a.ApprovedBy = r.tx.User().Name()
	a.Tell("Approved by " + a.ApprovedBy)
	r.load = load.New(r.tx, table, a)
	if err := r.load.Approve(ctx, held, before, r.input, r.resolve()); err != nil {
		return err
	}
	if err := load.AuditAgain(ctx, a, r.resolveIn(r.auditor())); err != nil {
		return err
	}
	if err := activity.Release(ctx, r.tx.Tx, held); err != nil {
		return err
	}
	return r.goLive(ctx, table)
}

// auditor returns the approval's transaction with the rights of whoever answers for the run's audits.
func (r *run) auditor() *access.Tx {
	if r.task != nil {
		return r.tx.AsEditor(r.task)
	}
	return r.tx.As(access.Identified(r.activity.StartedBy()))
}
