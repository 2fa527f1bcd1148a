package access

import (
	"slices"

	"github.com/prism/prism/catalog"
)

// MayUse reports whether the actor could have made a task, and so may see, change and run it.
func (t *Tx) MayUse(task *catalog.Task) bool {
	h := t.holder()
	return h.admin || h.exists && t.RequireRights(task.Change.Target, task.Needs) == nil && t.mayReadSource(task)
}

// mayReadSource is false for one who would read less than the task's editor does.
func (t *Tx) mayReadSource(task *catalog.Task) bool {
	if t.actor.Name() != task.Editor && t.readsScreened(task) {
		return false
	}
	h := t.holder()
	unreadable := func(name catalog.Name) bool { return !h.onName(t.Definitions(), name).Has(catalog.MaySelect) }
	return t.RequireSource(&task.Change) == nil && !slices.ContainsFunc(task.Reads, unreadable)
}

// readsScreened reports whether a row policy or a mask binds the actor on a table that a task reads.
func (t *Tx) readsScreened(task *catalog.Task) bool {
	h := t.holder()
	return slices.ContainsFunc(task.Reads, func(name catalog.Name) bool { return t.bindsOn(h, name) })
}

// Trusts reports whether the author of a field may have what a run of a task
// reads from a source. An upload is its sender's, and the task's editor's to dispose of.
func (t *Tx) Trusts(author catalog.Identity, task *catalog.Task, from catalog.Source) bool {
	as := t.As(Identified(author))
	switch h := as.holder(); {
	case h.admin || !h.exists:
		return h.admin
	case from.IsUploaded():
		return author == t.user.identity || author.Name == task.Editor
	}
	return as.mayReadSource(task)
}

func (h holder) mayRun(task *catalog.Task) bool { return h.on(task.ID, "").Has(catalog.MayRun) }

// MayGiveParameters reports whether the actor, who was granted a task, may run it with other values than its defaults.
func (t *Tx) MayGiveParameters(task *catalog.Task) bool {
	return t.MayUse(task) || t.holder().on(task.ID, "").Has(catalog.MayGiveParameters)
}

// Granted returns the task of a name if the actor runs it with its editor's rights, or nil. One does so
// who may run it and do nothing else with it. So does anyone if a row policy or a mask binds
// the editor on what it reads, or else the run would hand the editor what those hide.
func (t *Tx) Granted(name catalog.Name) *catalog.Task {
	task := t.Definitions().Tasks[name.Key()]
	if task == nil {
		return nil
	}
	if mayUse := t.MayUse(task); !mayUse && t.holder().mayRun(task) || mayUse && t.actor.Name() != task.Editor && t.AsEditor(task).readsScreened(task) {
		return task
	}
	return nil
}

// Mention names a task only to those who may see it.
func (t *Tx) Mention(task *catalog.Task) string {
	if t.MayUse(task) {
		return "task " + task.Name.String()
	}
	return "another user's task"
}
