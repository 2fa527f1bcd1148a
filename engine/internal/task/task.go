// Package task keeps saved tasks, and knows when they are due.
package task

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// A Handle is a user's way to change tasks. Making one takes a review of its
// change, and so starts in package run.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }

// Claim checks that a task may be saved under its name, and spells its database.
// It returns the task that it would replace, if any.
func Claim(tx *access.Tx, task *catalog.Task, replace bool) (old *catalog.Task, err error) {
	if err := task.Check(); err != nil {
		return nil, err
	}
	if task.Name.Database, err = tx.Catalog().Database(task.Name.Database); err != nil {
		return nil, err
	}
	old = tx.Definitions().Tasks[task.Name.Key()]
	if old != nil && (!replace || !tx.MayUse(old)) {
		return nil, catalog.TaskExists.Errorf("data change task %s already exists; use CREATE OR REPLACE", task.Name)
	}
	return old, nil
}

// Save keeps a task whose change has been reviewed. The transaction must hold the definitions.
func Save(tx *access.Tx, task *catalog.Task, replace bool) error {
	old, err := Claim(tx, task, replace)
	if err != nil {
		return err
	}
	if !tx.MayUse(task) {
		return catalog.Denied.Errorf("user '%s' has just lost a right that task %s takes", tx.User().Name(), task.Name)
	}
	task.ID, task.Lineage = tx.DB.State.NewID(), tx.DB.State.NewID()
	if old != nil {
		task.ID, task.Suspended = old.ID, old.Suspended
	}
	if old != nil && old.Change.Target.Key() == task.Change.Target.Key() {
		task.Lineage = old.Lineage
	}
	return save(tx, task, old)
}

// Replaced returns the task whose place the transaction has just given to one of its name, or nil.
// The transaction holds the definitions, so nobody else can save that task before it ends.
func (h Handle) Replaced(name catalog.Name) *catalog.Task {
	return h.tx.DB.State.Latest().Tasks[name.Key()]
}

// Alter lets edit change a task's display name, schedule or suspension.
func (h Handle) Alter(ctx context.Context, name catalog.Name, edit func(*catalog.Task)) error {
	old, err := h.lock(ctx, name)
	if err != nil {
		return err
	}
	task := *old
	edit(&task)
	if err := task.Check(); err != nil {
		return err
	}
	return save(h.tx, &task, old)
}

func (h Handle) lock(ctx context.Context, name catalog.Name) (*catalog.Task, error) {
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return nil, err
	}
	return h.tx.Catalog().Task(name)
}

func save(tx *access.Tx, task, old *catalog.Task) error {
	task.Editor = tx.User().Name()
	for _, other := range tx.Definitions().Tasks {
		if other != old && strings.EqualFold(other.Label(), task.Label()) && other.Name.Database == task.Name.Database {
			return catalog.BadName.Errorf("another task has the display name %q; display names are unique", task.Label())
		}
	}
	if err := checkSchedule(tx, task); err != nil {
		return err
	}
	if err := state.Tasks.Put(tx.State, task.Name.Key(), task); err != nil {
		return err
	}
	return rearm(tx.Tx, task, old)
}

// rearm starts afresh those parts of a task's schedule that have changed.
func rearm(tx *txn.Tx, task, old *catalog.Task) error {
	key := task.Name.Key()
	if old != nil && pairing(old) != pairing(task) {
		if err := forgetArrivals(tx, task); err != nil {
			return err
		}
	}
	if expects(task) && !expects(old) {
		if err := state.Fed.Put(tx.State, key, &state.Feeding{At: tx.DB.Now()}); err != nil {
			return err
		}
	}
	if old != nil && old.Suspended == task.Suspended && trigger(old) == trigger(task) {
		return nil
	}
	return state.Timers.Put(tx.State, key, &state.Timer{Since: tx.DB.Now()})
}

// Drop removes a task that no other runs after.
func (h Handle) Drop(ctx context.Context, name catalog.Name) error {
	task, err := h.lock(ctx, name)
	if err != nil {
		return err
	}
	if followers := Followers(h.tx.Definitions(), name); len(followers) > 0 {
		return catalog.WrongState.Errorf("%s runs AFTER %s; drop it, or change its schedule, first", h.tx.Mention(followers[0]), name.Name)
	}
	return Remove(h.tx.Tx, task)
}

// Remove deletes a task with all that is kept about it.
func Remove(tx *txn.Tx, task *catalog.Task) error {
	for _, remove := range []func(*state.Tx, string) error{
		state.Tasks.Delete, state.Timers.Delete, state.Outcomes.Delete, state.Successes.Delete, state.Fed.Delete, state.Alarms.Delete,
	} {
		if err := remove(tx.State, task.Name.Key()); err != nil {
			return err
		}
	}
	return forgetArrivals(tx, task)
}

// Ended records the end of an activity that was announced, and notes it with its task, if any.
func Ended(tx *txn.Tx, a *catalog.Activity) error {
	if err := activity.Forget(tx, a); err != nil {
		return err
	}
	key, task := a.Task.Key(), tx.DB.State.Latest().TaskOf(a)
	if a.DryRun || task == nil {
		return nil
	}
	if err := state.Outcomes.Put(tx.State, key, &a.State); err != nil || !a.State.Succeeded() {
		return err
	}
	if err := noteFeeding(tx, task, a); err != nil {
		return err
	}
	return state.Successes.Put(tx.State, key, &state.Success{Activity: a.ID, At: tx.DB.Now()})
}

// Status returns how a task's last run ended, when one last loaded, and when
// its schedule is next due. Each is zero where there is none.
func (h Handle) Status(task *catalog.Task) (last catalog.State, lastSuccess, next time.Time) {
	definitions, key := h.tx.Definitions(), task.Name.Key()
	if outcome := definitions.Outcomes[key]; outcome != nil {
		last = *outcome
	}
	if success := definitions.Successes[key]; success != nil {
		lastSuccess = success.At
	}
	return last, lastSuccess, NextRun(definitions, task)
}

// Deadline is when a task's EXPECT EVERY passes, or has passed. It is zero if there is none.
func (h Handle) Deadline(task *catalog.Task) time.Time { return Deadline(h.tx.Definitions(), task) }

// WaitsFor says what keeps a task from its next run, other than the clock. It is empty if nothing does.
func (h Handle) WaitsFor(task *catalog.Task) string {
	definitions := h.tx.Definitions()
	var all []string
	if hold := definitions.Blocking(task.ID); hold != nil {
		all = append(all, fmt.Sprint("APPROVE ACTIVITY ", hold.Activity))
	}
	pause, paused := h.tx.DB.Dir.Pause()
	if first := Next(definitions)[task.Name.Key()]; paused && (task.IsTimed() || first != nil && first.Turn.Pause != pause) {
		all = append(all, "RESUME SCHEDULES")
	}
	if task.Joins() {
		all = append(all, joinOf(definitions, task).lacking(definitions)...)
	}
	return strings.Join(all, ", ")
}

// ResumeSchedules ends the pause with which a restored directory starts.
func (h Handle) ResumeSchedules() error {
	if err := h.tx.RequireAdmin("RESUME SCHEDULES"); err != nil {
		return err
	}
	return h.tx.DB.Dir.ResumeSchedules()
}

// Mark returns where the next run of an INCREMENTAL BY task starts, or nil. The transaction must be open.
func (h Handle) Mark(ctx context.Context, task *catalog.Task) (*catalog.Mark, error) {
	table := h.tx.Definitions().Tables[task.Change.Target.Key()]
	if by := task.Change.Incremental; by == nil || by.By == "" || table == nil || !h.tx.MayUse(task) {
		return nil, nil
	}
	marked := state.RunOf(task.Lineage).And(state.On(table.ID)).And(state.Standing()).And(state.Marked())
	last, err := h.tx.State.Last(ctx, marked.Or(state.Emptying(table.ID, true)))
	// The mark is a value of the source, and as a rule of the table too.
	if err != nil || last == nil || !h.tx.MayReadCells(last) && !h.tx.ReadsTableOf(last) {
		return nil, err
	}
	return last.Mark, nil
}
