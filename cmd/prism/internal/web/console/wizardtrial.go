package console

import (
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// How much of a dry run Review shows.
const (
	reviewRejects = 5
	reviewRows    = 10
	reviewCells   = 200
	// quickRows is how many a dry run may read and change for Review to find the changed rows unasked, which takes a second run.
	quickRows = 100_000
)

// A trial is what Review knows of a run of the draft.
type trial struct {
	// Outcome is nil if there is no dry run, and then Problem says why, unless the task has no way to have one.
	Outcome *outcome
	Problem string
	// Unsampled says that it takes a file to try the task.
	Unsampled bool
	Message   string
	Rows      []data.ChangedRow
	// MayListRows says that the changed rows are there for the asking.
	MayListRows bool
}

// runsUnsaved reports whether the draft's change can be run by itself.
func (d *draft) runsUnsaved() bool { return d.loads() || d.exports() }

// keepsState reports whether a change reads only what the earlier runs of its task have not.
func keepsState(c *catalog.Change) bool { return c.Incremental != nil || c.To != nil && c.To.Changes }

// trialChange spells the change that Review tries. An edit starts from what its task has read and
// learned. Any other draft has no such state, and so reads everything, as its first run will.
func (d *draft) trialChange() string {
	c := d.runnable()
	if d.editing() && !d.creating && c.Target.Key() == d.first.task.Change.Target.Key() {
		return d.spell(c) + " AS TASK " + data.Quote(d.task.Name)
	}
	c.Incremental = nil
	if c.To != nil {
		c.To.Changes = false
	}
	return d.spell(c)
}

// runVerb is how a statement that runs the draft's change starts.
func (d *draft) runVerb() string {
	if d.exports() {
		return "RUN EXPORT "
	}
	return "RUN DATA CHANGE "
}

// try starts a dry run of the draft, unless one has been started, and tells how far that has got.
func (v *visit) try(d *draft) (t trial, err error) {
	if !d.runsUnsaved() {
		return t, nil
	}
	if v.requireSample(d) != nil {
		return trial{Unsampled: true}, nil
	}
	id, err := v.startDryRun(d)
	if err != nil {
		t.Problem = v.explain(advised(err)).Message
		return t, nil
	}
	o, err := v.outcome(id, reviewRejects)
	if err != nil {
		return t, err
	}
	t.Outcome, t.Message = &o, advise(o.Message)
	if !o.State.Succeeded() || o.Counts.Changed() == 0 || d.creating || d.exports() {
		return t, nil
	}
	err = v.listChangedRows(d, &t)
	return t, err
}

func (v *visit) startDryRun(d *draft) (id int64, err error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	if d.creating {
		return v.dryRunOnNewTable(d)
	}
	if d.dryRun == 0 {
		a, err := v.db.Act(v.Context(), d.runVerb()+d.trialChange()+" DRY RUN ASYNC")
		if err != nil {
			return 0, err
		}
		d.dryRun = a.ID
	}
	return d.dryRun, nil
}

// dryRunOnNewTable has a temporary table stand in for the new one. That ends with the request, and so must the run.
func (v *visit) dryRunOnNewTable(d *draft) (id int64, err error) {
	if err := v.db.Exec(v.Context(), "CREATE TEMPORARY TABLE "+d.tableDefinition()); err != nil {
		return 0, err
	}
	c := d.runnable()
	c.Incremental, c.Hold, c.Audits = nil, "", nil // a temporary table's run cannot be held
	a, failure := v.db.Act(v.Context(), d.runVerb()+d.spell(c)+" DRY RUN")
	if failure == nil {
		return a.ID, nil
	}
	if a, err = v.db.Act(v.Context(), "SHOW ACTIVITY LAST"); err != nil { // it was refused before it began
		return 0, failure
	}
	return a.ID, nil
}

func (v *visit) listChangedRows(d *draft, t *trial) error {
	grants, err := v.db.Grants(v.Context())
	if err != nil || !grants.On(d.task.Change.Target).Has(catalog.MaySelect) {
		return err
	}
	if counts := t.Outcome.Counts; counts.Read+counts.Changed() > quickRows && v.query("rows") == "" {
		t.MayListRows = true
		return nil
	}
	rows, err := v.db.PreviewChanges(v.Context(), d.trialChange(), reviewCells)
	if err != nil {
		t.Problem = v.explain(advised(err)).Message
	}
	t.Rows = rows[:min(len(rows), reviewRows)]
	return nil
}

// stopDryRun frees the table and the files from a dry run that is no longer wanted.
func (v *visit) stopDryRun(d *draft) {
	if d.dryRun != 0 {
		_, _ = v.db.Act(v.Context(), fmt.Sprint("CANCEL ACTIVITY ", d.dryRun)) // which fails if it has ended
	}
	d.dryRun = 0
}
