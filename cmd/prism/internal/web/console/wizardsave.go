package console

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// save saves the draft, and perhaps runs it. That ends the draft, and what goes wrong afterwards is told on the task's page.
func (v *visit) save(d *draft, andRun bool) (next string, err error) {
	task := d.result()
	statement := script.Task(&task)
	if d.editing() {
		statement = script.TaskReplacement(&task, d.digest)
	}
	if err := v.makeTable(d); err != nil {
		return "", err
	}
	if err := v.db.Exec(v.Context(), statement); err != nil {
		return "", errors.Join(err, v.unmakeTable(d))
	}
	err = v.rememberSample(d, task.Name, andRun)
	if err == nil && andRun {
		var a data.Activity
		v.stopDryRun(d)
		if a, err = v.db.RunTask(v.Context(), data.Task{Name: task.Name}, textIf(d.uploaded(), d.container()), d.values()); err == nil {
			v.session.forget(d)
			return activityPath(a.ID), nil
		}
	}
	v.finish(d)
	note := notice{Text: "The task is saved."}
	if err != nil {
		note = notice{Text: "The task is saved, but then: " + v.explain(advised(err)).Message, Failed: true}
	}
	v.session.notice.Store(&note)
	return link("tasks", task.Name), nil
}

// rememberSample has a task that has just been saved learn from a dry run. An edit that
// leaves the source and the mapping alone teaches nothing, since today's file may be a bad one.
func (v *visit) rememberSample(d *draft, task catalog.Name, runsNext bool) (err error) {
	if !d.loads() || d.editing() && !d.remapped() || d.creating && runsNext {
		return nil
	}
	if d.creating { // whose dry run was on a temporary table
		a, err := v.db.Act(v.Context(), d.runVerb()+d.trialChange()+" DRY RUN ASYNC")
		if err != nil {
			return err
		}
		d.dryRun = a.ID
	}
	if d.dryRun == 0 {
		return nil
	}
	a, err := v.db.Act(v.Context(), fmt.Sprint("WAIT FOR ACTIVITY ", d.dryRun))
	if err != nil || !a.State.Succeeded() || a.Counts.Read == 0 {
		return err
	}
	return v.db.Exec(v.Context(), fmt.Sprint("ALTER DATA CHANGE TASK ", data.Quote(task), " REMEMBER ACTIVITY ", a.ID))
}

// runUnsaved starts a run of the draft's change. The draft lasts until that has succeeded.
func (v *visit) runUnsaved(d *draft) error {
	v.stopDryRun(d)
	if err := v.makeTable(d); err != nil {
		return err
	}
	a, err := v.db.Act(v.Context(), d.runVerb()+d.spell(d.runnable())+" ASYNC")
	if err != nil {
		return errors.Join(err, v.unmakeTable(d))
	}
	d.run = a.ID
	return nil
}

// followRun answers for every step from Run Without Saving on. It leads to the activity's page or, if the
// run has failed or been canceled, back to the draft. A page that follows a run may ask more than once.
func followRun(v *visit, d *draft) error {
	if v.field("action") == "cancel" {
		_, _ = v.db.Act(v.Context(), fmt.Sprint("CANCEL ACTIVITY ", d.run)) // which fails if it has ended
	}
	if v.Method == http.MethodPost {
		return v.redirect(d.path(reviewStep))
	}
	a, err := v.db.Activity(v.Context(), d.run)
	if err != nil {
		d.run = 0
		return err
	}
	switch a.State {
	case catalog.Queued, catalog.Processing:
		w := v.wizardFrame(d, d.position(reviewStep), nil)
		w.frame.Template = "wizard-running"
		return show(v, w.frame, struct {
			wizardFrame
			Run data.Activity
		}{w, a})
	case catalog.Failed, catalog.Canceled:
		d.run = 0
		ending := "was canceled"
		if a.State == catalog.Failed {
			ending = "failed: " + advise(a.Message)
		}
		d.failure = fmt.Sprintf("No row has changed, and your draft is as you left it. Activity %d %s", a.ID, ending)
		return v.redirect(d.path(reviewStep))
	default:
		return v.redirect(activityPath(a.ID))
	}
}
