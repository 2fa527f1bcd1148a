// Package run takes a request to its end. It admits the request, queues it for
// its table, has package load do the work, and records the outcome, whatever
// that is. It also reviews, explains and describes requests without running them.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/job"
)

// A Resolver returns the SQL layer as it works in one transaction.
type Resolver func(*access.Tx) job.SQL

// A Handle is a user's way to make requests.
type Handle struct {
	tx       *access.Tx
	resolver Resolver
	tracker  *activity.Tracker
}

// In returns the handle of a transaction.
func In(tx *access.Tx, resolver Resolver, tracker *activity.Tracker) Handle {
	return Handle{tx, resolver, tracker}
}

// A run is a request on its way to an end.
type run struct {
	job.Request
	tx       *access.Tx
	resolver Resolver
	sql      job.SQL
	task     *catalog.Task // nil for a change that is not saved
	activity *catalog.Activity
	live     *activity.Live
	input    *input.Input
	load     *load.Load

	ending Ending
}

// Run carries out a change as an activity, in a transaction of its own. A run
// that fails returns its activity too, unless it was refused before it began.
func (h Handle) Run(ctx context.Context, request job.Request) (*catalog.Activity, error) {
	a, err := h.run(ctx, request)
	if a == nil {
		return nil, err
	}
	// One who was only granted the task is told nothing of its source.
	shown := h.tx.Beside().Redact(a)
	if a.State == catalog.Held {
		return shown, errHeld(shown)
	}
	if err != nil && shown.Message != a.Message {
		err = cmp.Or(catalog.ReasonOf(err), catalog.BadSource).Errorf("activity %d failed: %s", a.ID, shown.Message)
	}
	return shown, err
}

func (h Handle) run(ctx context.Context, request job.Request) (*catalog.Activity, error) {
	r := &run{Request: request, tx: h.tx.Beside().Recording(), resolver: h.resolver}
	if loaded, err := r.admit(ctx); loaded != nil || err != nil {
		r.tx.Rollback()
		return loaded, err
	}
	if err := r.checkTurn(); err != nil {
		r.tx.Rollback()
		return nil, err
	}
	if r.Async {
		ctx = context.WithoutCancel(ctx)
	}
	r.tx.State.Restart()
	if r.Change.To == nil {
		r.tx.State.Queue(r.Change.Target.Key())
	}
	ctx, live, err := h.tracker.Announce(ctx, r.tx.DB, r.activity)
	if err != nil {
		r.tx.Rollback()
		return nil, err
	}
	r.begin(live)
	if err := r.input.Receive(ctx, r.Upload); err != nil || !r.Async {
		return r.finish(ctx, err)
	}
	queued := *r.activity
	go r.finish(ctx, nil) //nolint:errcheck // the activity holds the outcome
	return &queued, nil
}

// begin readies a run that has been announced. It must then be finished.
func (r *run) begin(live *activity.Live) {
	party := r.tx.State.Owner().Party()
	party.Activity = r.activity.ID
	if r.Async {
		party.Connection = 0
	}
	r.tx.State.Owner().SetParty(party)
	r.live, r.sql = live, r.resolve()
	r.input = input.New(r.tx, r.sql, &r.Change)
	r.input.Progress = &live.Progress
}

// finish takes a run to its end, unless it has already failed, and records that.
func (r *run) finish(ctx context.Context, err error) (a *catalog.Activity, _ error) {
	defer r.live.Retire()
	defer r.close()
	if err == nil {
		a, err = r.commit(ctx)
	}
	switch waits := errors.Is(err, errWaiting); {
	case waits && r.activity.Turn != nil: // it keeps its place in the queue
		return nil, nil
	case waits:
		return nil, r.withdraw(ctx)
	case err != nil:
		return r.activity, r.fail(ctx, cmp.Or(context.Cause(ctx), err))
	}
	return a, nil
}

func (r *run) commit(ctx context.Context) (a *catalog.Activity, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = catalog.Recovered(r.tx.DB.Log.With("activity", r.activity.ID), fmt.Sprint(p))
		}
	}()
	if r.Change.To != nil {
		return r.export(ctx)
	}
	table, err := r.await(ctx)
	if err != nil {
		return nil, err
	}
	r.live.Processing()
	if loaded, err := r.labelled(ctx, table); err != nil {
		return nil, err
	} else if loaded != nil { // by a run that was ahead in the queue
		return loaded, r.withdraw(ctx)
	}
	r.load = load.New(r.tx, table, r.activity)
	err = r.do(ctx)
	if doubts, isHeld := errors.AsType[load.Doubts](err); isHeld {
		return r.activity, r.hold(ctx, table, doubts)
	}
	if err != nil {
		return nil, err
	}
	if r.DryRun {
		r.activity.Version, r.activity.Mark = 0, nil
		return r.activity, r.recordAlone(ctx)
	}
	if err := r.goLive(ctx, table); err != nil {
		return nil, err
	}
	return r.committed(ctx), nil
}

// await waits for the run's locks, and then for its share of memory, and returns its table.
func (r *run) await(ctx context.Context) (*catalog.Table, error) {
	if err := r.tx.Lock(ctx, append([]string{r.Change.Target.Key()}, r.input.Locks()...)...); err != nil {
		return nil, err
	}
	if err := r.checkRightsKept(ctx); err != nil {
		return nil, err
	}
	if _, err := r.tx.Locked(ctx, r.Change.Target, r.Change.Needs()); err != nil {
		return nil, err
	}
	if err := r.checkTurn(); err != nil {
		return nil, err
	}
	// A run that waits holds no view of the store, so its rights are checked again afterwards.
	if err := r.live.AwaitMemory(ctx, r.tx.State.Restart); err != nil {
		return nil, err
	}
	if err := r.checkRightsKept(ctx); err != nil {
		return nil, err
	}
	return r.tx.Target(ctx, &r.Change)
}

// goLive commits a load, with all that follows from it.
func (r *run) goLive(ctx context.Context, table *catalog.Table) error {
	if err := r.input.Loaded(ctx, r.activity.ID); err != nil {
		return err
	}
	if err := r.supersede(ctx, table); err != nil {
		return err
	}
	if r.task != nil {
		if err := task.Follow(r.tx, r.activity, r.task); err != nil {
			return err
		}
	}
	return r.end(ctx)
}

// end commits the transaction that has recorded the run.
func (r *run) end(ctx context.Context) error {
	if err := r.ended(r.tx.Tx); err != nil {
		return err
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return r.tx.Commit(ctx)
}

// do has the load carried out.
func (r *run) do(ctx context.Context) error {
	defer func() {
		r.load.NoteOrigin(&r.Change)
		r.activity.Files = r.input.Digest()
		r.activity.FileNames, r.activity.FileCount = r.input.FileNames()
	}()
	if err := r.load.Remember(ctx); err != nil {
		return err
	}
	return r.load.Do(ctx, r.operation(), load.Counts(&r.Change, r.Expect), r.guard().Check(ctx))
}

func (r *run) operation() load.Operation {
	change := load.Change{Change: &r.Change, Task: r.task, Input: r.input, SQL: r.sql, Full: r.Full}
	switch {
	case r.repeats():
		return load.Idle{}
	case r.Change.Operation == catalog.Import:
		return &load.Import{Change: &r.Change, Input: r.input}
	case r.Change.Operation == catalog.Publish:
		return &load.Publish{Change: &r.Change, SQL: r.sql}
	case r.Change.Operation == catalog.Merge:
		return &load.Merge{SQL: r.sql, Statement: r.Change.Source}
	case r.Correcting != 0:
		return &load.Correction{Change: change}
	}
	return &change
}

func (r *run) close() {
	r.tx.Rollback()
	if r.load != nil {
		r.load.Close()
	}
	if r.input != nil {
		r.input.Close()
	}
}
