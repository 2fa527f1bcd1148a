package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/calendar"
	"github.com/prism/prism/engine/internal/state"
)

// A failed run is tried again after firstRetry, and then twice as late each time.
const (
	firstRetry   = 10 * time.Second
	longestRetry = 15 * time.Minute
)

// Schedule runs tasks when they are due, and removes what has expired, until
// ctx ends. A task runs as the user who saved it last. Each run gets a new resolver.
//
// A run moves its task's timer in the transaction that records it. One that
// is missed or cut off while the server is down thus happens once, later.
func (e *Engine) Schedule(ctx context.Context, resolver func(user string) Resolver) {
	stopping, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	s := &scheduler{engine: e, resolver: resolver}
	defer s.runs.Wait()
	defer stop(errShutdown)
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for {
		s.tick(stopping)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

type scheduler struct {
	engine   *Engine
	resolver func(user string) Resolver
	busy     sync.Map // the keys of the tasks that it is running
	runs     sync.WaitGroup
}

// tick starts what is due.
func (s *scheduler) tick(ctx context.Context) {
	e := s.engine
	for key := range e.db.Latest().Tasks {
		s.start(key, func() func() error {
			view := e.db.Latest()
			task := view.Tasks[key]
			if due := nextRun(view, task); due.IsZero() || due.After(e.now()) {
				return nil
			}
			return func() error { return s.run(ctx, task, *view.Timers[key], leader(view, task)) }
		}, ctx.Done())
	}
	s.start(maintenanceKey, func() func() error {
		if !e.maintenanceDue() {
			return nil
		}
		return func() error { return e.expire(ctx) }
	}, ctx.Done())
}

// start runs the work that due returns, if any, unless some under the same key
// is still running. It asks only then, so that due sees that work's outcome.
func (s *scheduler) start(key string, due func() func() error, stopping <-chan struct{}) {
	if _, busy := s.busy.Load(key); busy {
		return
	}
	work := due()
	if work == nil {
		return
	}
	s.busy.Store(key, true)
	s.runs.Go(func() {
		defer s.busy.Delete(key)
		if err := work(); err != nil { // nothing was recorded, so it is still due
			s.engine.log.Error("scheduled work is put off", "work", key, "error", err)
			select {
			case <-stopping:
			case <-time.After(firstRetry):
			}
		}
	})
}

// nextRun is when a task is due, which is zero while that is not known.
func nextRun(view *state.Snapshot, task *catalog.Task) time.Time {
	if task == nil || task.Schedule == nil || task.Suspended {
		return time.Time{}
	}
	timer, s := view.Timers[task.Name.Key()], task.Schedule
	switch {
	case timer.Failures > 0:
		return timer.RetryAt
	case s.After == nil:
		if c, err := calendar.Parse(s.Cron, s.TimeZone); err == nil {
			return c.Next(timer.Since)
		}
	case leader(view, task) > 0 && leader(view, task) != timer.After:
		return view.Successes[s.After.Key()].At
	}
	return time.Time{}
}

// leader is the last successful run of the task that this one runs after, or 0.
func leader(view *state.Snapshot, task *catalog.Task) int64 {
	if s := task.Schedule; s != nil && s.After != nil {
		if success := view.Successes[s.After.Key()]; success != nil {
			return success.Activity
		}
	}
	return 0
}

// run runs a task once. It fails only if the outcome could not be recorded.
func (s *scheduler) run(ctx context.Context, task *catalog.Task, timer state.Timer, leader int64) error {
	e, key := s.engine, task.Name.Key()
	var next state.Timer
	advance := func(tx *Tx, a *catalog.Activity) error {
		if ctx.Err() != nil && !a.State.Succeeded() || tx.view().Timers[key] == nil {
			return nil
		}
		next = state.Timer{Since: later(timer.Since, e.now()), After: leader}
		if a.State == catalog.Failed && timer.Failures < task.Schedule.Retry {
			next.Failures, next.RetryAt = timer.Failures+1, e.now().Add(min(firstRetry<<min(timer.Failures, 10), longestRetry))
		}
		return state.Timers.Put(tx.state, key, &next)
	}
	a, err := e.Run(ctx, Request{Task: task.Name, User: task.Editor, Resolver: s.resolver(task.Editor), scheduled: advance})
	if ctx.Err() != nil || e.db.Latest().Tasks[key] == nil {
		return nil
	}
	if errors.Is(err, catalog.NoTask) {
		err = fmt.Errorf("user '%s', who saved the task last, no longer has the rights for it, or its table is gone", task.Editor)
	}
	if a == nil { // nobody is there to be refused, so the refusal is recorded
		refusal := err
		err = e.update(ctx, func(tx *Tx) error {
			a = tx.newActivity(task.Change.Operation, task.Change.Target, describeSource(&task.Change))
			a.State, a.Message, a.Task, a.Lineage, a.User = catalog.Failed, refusal.Error(), task.Name, task.Lineage, task.Editor
			if table := tx.view().Tables[a.Table.Key()]; table != nil {
				a.TableID = table.ID
			}
			return cmp.Or(tx.end(a), tx.noteOutcome(a), advance(tx, a))
		})
	}
	if a == nil || a.EndedAt.IsZero() {
		return err
	}
	e.log.Info("scheduled run ended", "task", task.Name.String(), "activity", a.ID, "state", a.State)
	if a.State == catalog.Failed && next.Failures == 0 && task.Schedule.Notify != "" {
		if err := e.notify(ctx, task.Schedule.Notify, a); err != nil {
			e.log.Error("cannot notify of a failed run", "activity", a.ID, "error", err)
		}
	}
	return nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
