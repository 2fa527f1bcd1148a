package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/state"
)

var errCanceled = catalog.Interrupted.Errorf("the run was canceled")

// A liveRun is the part of a run that other goroutines see.
type liveRun struct {
	cancel     context.CancelCauseFunc
	done       chan struct{}
	processing atomic.Bool
	progress   progress
	example    atomic.Pointer[catalog.Reject]
}

// announce makes a run known, durably, so that a crash cannot hide it.
func (e *Engine) announce(ctx context.Context, r *run) (context.Context, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	r.liveRun = &liveRun{cancel: cancel, done: make(chan struct{})}
	e.mu.Lock()
	closing := e.live == nil
	if !closing {
		e.live[r.activity.ID] = r.liveRun
		e.runs.Add(1)
	}
	e.mu.Unlock()
	if closing {
		cancel(errShutdown)
		return nil, errShutdown
	}
	err := e.update(ctx, func(tx *Tx) error { return state.Running.Put(tx.state, state.IDKey(r.activity.ID), r.activity) })
	if err != nil {
		e.retire(r)
	}
	return ctx, err
}

func (e *Engine) retire(r *run) {
	e.mu.Lock()
	delete(e.live, r.activity.ID)
	e.mu.Unlock()
	r.cancel(nil)
	close(r.done)
	e.runs.Done()
}

func (e *Engine) liveRun(id int64) *liveRun {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.live[id]
}

// current returns how far an announced activity has come.
func (e *Engine) current(announced *catalog.Activity) *catalog.Activity {
	a := *announced
	if stored, ok := e.unrecorded.Load(a.ID); ok {
		a, _ = stored.(catalog.Activity)
		a.Counts.Rejected = 0 // which were not kept either
		return &a
	}
	if run := e.liveRun(a.ID); run == nil || run.processing.Load() {
		if a.State = catalog.Processing; run != nil {
			a.Progress = run.progress.fraction()
		}
	}
	return &a
}

// Wait returns an activity once it has ended.
func (e *Engine) Wait(ctx context.Context, user string, id int64) (*catalog.Activity, error) {
	return e.await(ctx, user, id, func(*Tx, *catalog.Activity, *liveRun) error { return nil })
}

// Cancel stops an activity, and returns it once it has ended. It fails if the
// activity came to another end first.
func (e *Engine) Cancel(ctx context.Context, user string, id int64) (*catalog.Activity, error) {
	a, err := e.await(ctx, user, id, func(tx *Tx, a *catalog.Activity, run *liveRun) (err error) {
		if a.User != user && !tx.IsAdmin() {
			err = tx.deny(tx.onTarget(tx.holder(), a), catalog.MayEdit, a.Table)
		}
		if err == nil {
			run.cancel(errCanceled)
		}
		return err
	})
	if err == nil && a.State != catalog.Canceled {
		err = fmt.Errorf("activity %d had already ended: its state is %s", id, a.State)
	}
	return a, err
}

// await calls first if the activity is still running, and then waits for its end.
func (e *Engine) await(ctx context.Context, user string, id int64, first func(*Tx, *catalog.Activity, *liveRun) error) (*catalog.Activity, error) {
	tx, run := e.Begin(user), e.liveRun(id)
	defer tx.Rollback()
	a, err := tx.Activity(ctx, id)
	if err != nil || run == nil {
		return a, err
	}
	if err := first(tx, a, run); err != nil {
		return nil, err
	}
	tx.Rollback()
	select {
	case <-run.done:
		return tx.Activity(ctx, id)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// progress is how much of a run's files has been read.
type progress struct{ read, size atomic.Int64 }

// fraction leaves a tenth for applying and committing.
func (p *progress) fraction() float64 {
	return 0.9 * min(1, float64(p.read.Load())/float64(max(p.size.Load(), 1)))
}

// follow returns files whose reading counts, each byte once.
func (p *progress) follow(files []source.File) []source.File {
	if p == nil {
		return files
	}
	followed := make([]source.File, len(files))
	for i, f := range files {
		p.size.Add(f.Size)
		furthest := new(int64)
		followed[i] = f
		followed[i].Open = func() (source.Contents, error) {
			contents, err := f.Open()
			return &followedFile{Contents: contents, progress: p, furthest: furthest}, err
		}
	}
	return followed
}

type followedFile struct {
	source.Contents
	progress *progress
	offset   int64
	furthest *int64
}

func (f *followedFile) Read(p []byte) (int, error) {
	n, err := f.Contents.Read(p)
	if f.offset += int64(n); f.offset > *f.furthest {
		f.progress.read.Add(f.offset - *f.furthest)
		*f.furthest = f.offset
	}
	return n, err
}
