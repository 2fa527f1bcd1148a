package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/calendar"
	"github.com/prism/prism/engine/internal/state"
)

// Tasks lists the tasks, in order of name.
func (t *Tx) Tasks() []*catalog.Task {
	return slices.DeleteFunc(t.view().Tasks.Sorted(), func(task *catalog.Task) bool { return !t.mayUse(task) })
}

// Task finds a task.
func (t *Tx) Task(name catalog.Name) (*catalog.Task, error) {
	if task := t.view().Tasks[name.Key()]; task != nil && t.mayUse(task) {
		return task, nil
	}
	return nil, catalog.NoTask.Errorf("there is no data change task %s; SHOW DATA CHANGE TASKS lists them", name)
}

// CreateTask saves a task whose change passes Check.
func (t *Tx) CreateTask(ctx context.Context, task *catalog.Task, replace bool, resolver Resolver) (err error) {
	if err := cmp.Or(task.Check(), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if task.Name.Database, err = t.Database(task.Name.Database); err != nil {
		return err
	}
	old := t.view().Tasks[task.Name.Key()]
	if old != nil && (!replace || !t.mayUse(old)) {
		return catalog.TaskExists.Errorf("data change task %s already exists; use CREATE OR REPLACE", task.Name)
	}
	located := task.Change // whose options must not take in the connection's, which may change
	if _, err := t.locate(&located); err != nil {
		return err
	}
	task.Change.Source = located.Source
	if task.Needs, task.Reads, err = t.review(ctx, Request{Change: task.Change, Resolver: resolver}); err != nil {
		return err
	}
	if task.ID = t.engine.db.NewID(); old != nil {
		task.ID = old.ID
	}
	if old != nil && old.Change.Source == task.Change.Source && old.Change.Target.Key() == task.Change.Target.Key() {
		task.Lineage = old.Lineage
	} else {
		task.Lineage = t.engine.db.NewID()
	}
	return t.saveTask(task, old)
}

// AlterTask lets edit change a task's display name, schedule or suspension.
func (t *Tx) AlterTask(ctx context.Context, name catalog.Name, edit func(*catalog.Task)) error {
	if err := t.lock(ctx, definitionsLock); err != nil {
		return err
	}
	old, err := t.Task(name)
	if err != nil {
		return err
	}
	task := *old
	edit(&task)
	return cmp.Or(task.Check(), t.saveTask(&task, old))
}

func (t *Tx) saveTask(task, old *catalog.Task) error {
	task.Editor = t.user
	for _, other := range t.view().Tasks {
		if other != old && strings.EqualFold(other.Label(), task.Label()) && other.Name.Database == task.Name.Database {
			return catalog.BadName.Errorf("another task has the display name %q; display names are unique", task.Label())
		}
	}
	key := task.Name.Key()
	if err := cmp.Or(t.checkSchedule(task), state.Tasks.Put(t.state, key, task)); err != nil {
		return err
	}
	if old != nil && old.Suspended == task.Suspended && trigger(old) == trigger(task) {
		return nil
	}
	timer := state.Timer{Since: t.engine.now(), After: leader(t.view(), task)}
	return state.Timers.Put(t.state, key, &timer)
}

// trigger is equal for two tasks that are due at the same times.
func trigger(task *catalog.Task) string {
	if s := task.Schedule; s != nil {
		return fmt.Sprint(s.Cron, s.TimeZone, s.After)
	}
	return ""
}

func (t *Tx) checkSchedule(task *catalog.Task) error {
	s := task.Schedule
	if s == nil {
		return nil
	}
	if kind := task.Change.Source.Kind; kind == catalog.Upload || kind == catalog.LocalFile {
		return fmt.Errorf("a scheduled run has no client to send its files, so its source cannot be %s; use FILE 'pattern' or a CONNECTION", kind)
	}
	if s.Notify != "" {
		if _, err := t.webhook(s.Notify); err != nil {
			return fmt.Errorf("ON FAILURE NOTIFY: %w", err)
		}
	}
	if s.After == nil {
		_, err := calendar.Parse(s.Cron, s.TimeZone)
		return err
	}
	for lookup := t; s != nil && s.After != nil; {
		if s.After.Key() == task.Name.Key() {
			return fmt.Errorf("AFTER would make a cycle: %s itself waits for %s", task.Schedule.After.Name, task.Name.Name)
		}
		ahead, err := lookup.Task(*s.After)
		if lookup = t.As(""); err != nil {
			return fmt.Errorf("AFTER: %w", err)
		}
		s = ahead.Schedule
	}
	return nil
}

// DropTask removes a task that no other runs after.
func (t *Tx) DropTask(ctx context.Context, name catalog.Name) error {
	if err := t.lock(ctx, definitionsLock); err != nil {
		return err
	}
	task, err := t.Task(name)
	if err != nil {
		return err
	}
	for _, other := range t.view().Tasks.Sorted() {
		if s := other.Schedule; s != nil && s.After != nil && s.After.Key() == name.Key() {
			return fmt.Errorf("%s runs AFTER %s; drop it, or change its schedule, first", t.mention(other), name.Name)
		}
	}
	return t.removeTask(task)
}

// mention names a task only to those who may see it.
func (t *Tx) mention(task *catalog.Task) string {
	if t.mayUse(task) {
		return "task " + task.Name.String()
	}
	return "another user's task"
}

func (t *Tx) removeTask(task *catalog.Task) error {
	key := task.Name.Key()
	return cmp.Or(state.Tasks.Delete(t.state, key), state.Timers.Delete(t.state, key),
		state.Outcomes.Delete(t.state, key), state.Successes.Delete(t.state, key))
}

// noteOutcome keeps how a task's run ended, for TaskStatus and the tasks after it.
func (t *Tx) noteOutcome(a *catalog.Activity) error {
	key := a.Task.Key()
	if a.DryRun || t.view().Tasks[key] == nil {
		return nil
	}
	err := state.Outcomes.Put(t.state, key, &a.State)
	if err == nil && a.State.Succeeded() {
		err = state.Successes.Put(t.state, key, &state.Success{Activity: a.ID, At: t.engine.now()})
	}
	return err
}

// TaskStatus returns how a task's last run ended, when one last loaded, and
// when its schedule is next due. Each is zero where there is none.
func (t *Tx) TaskStatus(task *catalog.Task) (last catalog.State, lastSuccess, next time.Time) {
	view, key := t.view(), task.Name.Key()
	if outcome := view.Outcomes[key]; outcome != nil {
		last = *outcome
	}
	if success := view.Successes[key]; success != nil {
		lastSuccess = success.At
	}
	return last, lastSuccess, nextRun(view, task)
}
