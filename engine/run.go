package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/value"
)

// An Upload fetches a file from a client. One that is cut short must not end in io.EOF.
type Upload func(ctx context.Context, path string) (io.ReadCloser, error)

// A Request asks for a change to be run, explained or saved.
type Request struct {
	// Task names a saved change. Without a name, Change is the change.
	Task   catalog.Name
	Change catalog.Change
	// With, unless nil, is the files to read in place of the change's own.
	With *catalog.Source

	DryRun     bool
	Async      bool
	Full       bool
	Label      string
	Expect     *int64
	Correcting int64 // the activity whose error file is being loaded

	User     string
	Resolver Resolver
	Upload   Upload

	habits map[string]string // of the activity that is being corrected
	// scheduled is called in the transaction that records the run's end.
	scheduled func(*Tx, *catalog.Activity) error
}

// A run is a Request on its way to an end.
type run struct {
	Request
	*liveRun
	tx       *Tx
	activity *catalog.Activity
	input    *input
	load     *load
}

// Run carries out a change as an activity, in a transaction of its own. A run
// that fails returns its activity too, unless it was refused before it began.
func (e *Engine) Run(ctx context.Context, request Request) (*catalog.Activity, error) {
	a, err := e.run(ctx, request)
	// One who was only granted the task is not told the names of its sources.
	shown := cmp.Or(e.Begin(request.User).seen(a), a)
	if err != nil && a != nil && shown.Message != a.Message {
		err = fmt.Errorf("activity %d failed: %s", a.ID, shown.Message)
	}
	return shown, err
}

func (e *Engine) run(ctx context.Context, request Request) (*catalog.Activity, error) {
	r := &run{Request: request, tx: e.Begin(request.User)}
	if loaded, err := r.admit(ctx); loaded != nil || err != nil {
		r.tx.Rollback()
		return loaded, err
	}
	r.tx.state.Restart()
	r.tx.state.Queue(r.Change.Target.Key())
	runCtx := ctx
	if r.Async {
		runCtx = context.WithoutCancel(ctx)
	}
	runCtx, err := e.announce(runCtx, r)
	if err != nil {
		r.tx.Rollback()
		return nil, err
	}
	r.input = &input{Request: &r.Request, tx: r.tx, progress: &r.progress}
	if err := r.input.receive(runCtx); err != nil || !r.Async {
		return r.finish(runCtx, err)
	}
	queued := *r.activity
	go r.finish(runCtx, nil) //nolint:errcheck // the activity holds the outcome
	return &queued, nil
}

// finish takes a run to its end, whatever that is, and records it.
func (r *run) finish(ctx context.Context, err error) (a *catalog.Activity, _ error) {
	e := r.tx.engine
	defer e.retire(r)
	defer r.close()
	if err == nil {
		a, err = r.commit(ctx)
	}
	if err == nil {
		return a, nil
	}
	r.tx.Rollback()
	a, err = r.activity, cmp.Or(context.Cause(ctx), err)
	if a.State = catalog.Failed; errors.Is(err, errCanceled) || errors.Is(err, context.Canceled) {
		a.State, err = catalog.Canceled, errCanceled
	}
	a.Counts = catalog.Counts{Read: a.Counts.Read, Rejected: a.Counts.Rejected}
	a.Message, a.Version, a.Commit, a.Mark = strings.ToValidUTF8(err.Error(), "\uFFFD"), 0, 0, nil
	if err := r.recordAlone(context.WithoutCancel(ctx)); err != nil {
		e.log.Error("cannot record a failed activity", "activity", a.ID, "error", err)
		e.unrecorded.Store(a.ID, *a)
	}
	if a.State == catalog.Canceled {
		return a, catalog.Interrupted.Errorf("activity %d was canceled; nothing was changed", a.ID)
	}
	return a, fmt.Errorf("activity %d failed: %w", a.ID, err)
}

func (r *run) commit(ctx context.Context) (a *catalog.Activity, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	// Every lock comes first, since taking one may open the transaction anew.
	locks := []string{r.Change.Target.Key()}
	if from := r.Change.Source; from.Kind == catalog.Container {
		locks = append(locks, r.tx.containerShelf(from.Text))
	}
	if err := r.tx.lock(ctx, locks...); err != nil {
		return nil, err
	}
	table, err := r.tx.writable(ctx, r.Change.Target, r.Change.Needs())
	if err != nil {
		return nil, err
	}
	r.processing.Store(true)
	if loaded, err := r.labelled(ctx, table); err != nil {
		return nil, err
	} else if loaded != nil { // by a run that was ahead in the queue
		return loaded, cmp.Or(state.Running.Delete(r.tx.state, state.IDKey(r.activity.ID)), r.tx.Commit(ctx))
	}
	if err := r.execute(ctx, table); err != nil {
		return nil, err
	}
	if r.DryRun {
		r.tx.Rollback()
		r.activity.Version, r.activity.Mark = 0, nil
		return r.activity, r.recordAlone(ctx)
	}
	if err := cmp.Or(context.Cause(ctx), r.input.consume(ctx, r.activity.ID), r.ended(r.tx)); err != nil {
		return nil, err
	}
	if err := r.tx.Commit(ctx); err != nil {
		return nil, err
	}
	return r.deleteLoaded(ctx), nil
}

// execute reads, validates, applies and records.
func (r *run) execute(ctx context.Context, table *catalog.Table) error {
	r.load = r.tx.newLoad(table, r.activity)
	if r.Change.Operation == catalog.Merge {
		return r.merge(ctx)
	}
	p, err := r.applyStored(ctx, table)
	if p == nil && err == nil {
		p, err = r.applyRead(ctx, table)
	}
	if errors.Is(err, errNothingNew) {
		r.activity.Message = err.Error()
		return r.load.record(ctx)
	}
	if r.load.tally(); err != nil {
		return err
	}
	if err := cmp.Or(r.checkCounts(), r.summarize(*p)); err != nil {
		return err
	}
	return r.load.record(ctx)
}

// applyRead applies the source as the validator reads it.
func (r *run) applyRead(ctx context.Context, table *catalog.Table) (*plan, error) {
	p, err := r.plan(ctx, table)
	if err == nil {
		err = r.apply(ctx, p)
	}
	if !errors.Is(err, value.ErrUnsettled) {
		return &p, err
	}
	// The reading has met a value which only its column can explain.
	v := r.load.validator
	if err := r.startOver(ctx); err != nil {
		return nil, err
	}
	r.load.validator, r.activity.Habits = v, v.Habits()
	if err := v.Settle(ctx); err != nil {
		return nil, err
	}
	return &p, r.apply(ctx, p)
}

// startOver forgets what the run has done to its table.
func (r *run) startOver(ctx context.Context) error {
	old := r.load
	r.tx.state.Restart()
	if err := cmp.Or(old.rejects.Close(), r.tx.Open(ctx)); err != nil {
		return err
	}
	r.load = r.tx.newLoad(old.table, r.activity)
	r.example.Store(nil)
	return nil
}

func (r *run) merge(ctx context.Context) error {
	edit, err := r.Resolver.Merge(ctx, r.tx, r.Change.Source.Database, r.Change.Source.Text)
	if err == nil {
		err = r.tx.require(edit.Needs, r.load.table)
	}
	if err == nil {
		err = r.load.edit(ctx, edit)
	}
	if err == nil {
		err = r.checkCounts()
	}
	if err != nil {
		return err
	}
	return r.load.record(ctx)
}

// recordAlone records a run that leaves its table alone, with its rejects.
func (r *run) recordAlone(ctx context.Context) error {
	return r.tx.engine.update(ctx, func(tx *Tx) error {
		if r.load != nil {
			if err := tx.state.Save(ctx, r.load.rejects); err != nil {
				return err
			}
		}
		tx.state.Record(r.activity)
		return r.ended(tx)
	})
}

func (r *run) ended(tx *Tx) error {
	err := cmp.Or(state.Running.Delete(tx.state, state.IDKey(r.activity.ID)), tx.noteOutcome(r.activity))
	if err == nil && r.scheduled != nil {
		err = r.scheduled(tx, r.activity)
	}
	return err
}

// end records an activity that was announced.
func (t *Tx) end(a *catalog.Activity) error {
	t.state.Record(a)
	return state.Running.Delete(t.state, state.IDKey(a.ID))
}

func (r *run) close() {
	r.tx.Rollback()
	r.input.close()
	if r.load != nil {
		r.load.close()
	}
}
