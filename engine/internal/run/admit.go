package run

import (
	"context"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/input"
)

// admit refuses a run whose definition is wrong, and otherwise gives it an
// activity. It returns the activity that has already loaded its label, if any.
func (r *run) admit(ctx context.Context) (loaded *catalog.Activity, err error) {
	if err := r.tx.Open(ctx); err != nil {
		return nil, err
	}
	if granted := r.tx.Granted(r.Task); granted != nil {
		if err := r.actAsEditor(ctx, granted); err != nil {
			return nil, err
		}
	}
	table, err := r.check(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.requireParameters(ctx, r.tx.DB.Now()); err != nil {
		return nil, err
	}
	if loaded, err := r.labelled(ctx, table); loaded != nil || err != nil {
		return loaded, err
	}
	r.activity = activity.New(r.tx, r.Change.Operation, table.Name, "")
	r.describe(table)
	return nil, nil
}

// describe fills in what the activity is to do.
func (r *run) describe(table *catalog.Table) {
	a, c := r.activity, &r.Change
	a.Operation, a.Table, a.TableID, a.Source = c.Operation, table.Name, table.ID, c.SourceName()
	a.Label, a.DryRun, a.Corrects, a.Change, a.Origin = r.Label, r.DryRun, r.Correcting, c, r.tx.Origin(c)
	a.Parameters = c.Parameters.Values()
	if r.task != nil {
		a.Of(r.task)
	}
}

// check completes the request, refuses one that cannot be run, and returns its target.
func (r *run) check(ctx context.Context) (*catalog.Table, error) {
	if err := r.complete(ctx); err != nil {
		return nil, err
	}
	c := &r.Change
	table, err := checkChange(ctx, r.tx, c)
	switch {
	case err != nil:
		return nil, err
	case c.To != nil:
		return table, r.checkExportOptions()
	case c.Source.Kind == catalog.Upload:
		return nil, catalog.Invalid.Errorf("SOURCE UPLOAD takes its files at each run; add WITH LOCAL FILE '…' or WITH FILE CONTAINER name")
	case c.Incremental != nil && r.task == nil:
		return nil, catalog.Invalid.Errorf("INCREMENTAL keeps its state with a task; save the change with CREATE DATA CHANGE TASK")
	case utf8.RuneCountInString(r.Label) > 255 || !utf8.ValidString(r.Label):
		return nil, catalog.Invalid.Errorf("a LABEL is UTF-8 text of at most 255 characters")
	}
	return table, nil
}

// actAsEditor gives one who was only granted a task its editor's rights, and keeps them to what the task does.
func (r *run) actAsEditor(ctx context.Context, granted *catalog.Task) error {
	editor := r.tx.AsEditor(granted)
	if !editor.MayUse(granted) {
		return catalog.Denied.Errorf("task %s runs as '%s', who saved it last and no longer has the rights for it", granted.Name, granted.Editor)
	}
	if r.Correcting != 0 {
		a, err := activity.Visible(ctx, r.tx, r.Correcting)
		if err != nil {
			return err
		}
		if a.Lineage != granted.Lineage || !r.tx.MayReadCells(a) {
			return catalog.Denied.Errorf("CORRECTING: activity %d was not your own run of task %s", a.ID, granted.Name)
		}
	}
	if r.With != nil && !granted.Change.Source.IsUploaded() {
		return catalog.Denied.Errorf("Access denied; task %s has a source of its own, and user '%s' may not give it another", granted.Name, r.tx.User().Name())
	}
	if len(r.Values) > 0 && !r.tx.MayGiveParameters(granted) {
		return catalog.Denied.Errorf("Access denied; user '%s' may run task %s only with its defaults, and other values take GRANT RUN … WITH PARAMETERS", r.tx.User().Name(), granted.Name)
	}
	// Whatever is wrong with the change would be told in the source's own names.
	change := granted.Change
	_, err := connection.Locate(editor, &change)
	if err == nil {
		_, err = checkChange(ctx, editor, &change)
	}
	if err != nil {
		return catalog.WrongState.Errorf("task %s no longer fits its table or its source; the cause is shown to those who may change the task", granted.Name)
	}
	r.tx = editor
	return nil
}

// complete makes r.Change the change to carry out, and finds its task, if any.
func (r *run) complete(ctx context.Context) (err error) {
	if err := r.tx.Open(ctx); err != nil {
		return err
	}
	if r.Task.Name != "" {
		if r.task, err = r.tx.Catalog().Task(r.Task); err != nil {
			return err
		}
		r.Change = r.task.Change
	}
	if r.Revises.Name != "" {
		if r.task, err = r.revised(); err != nil {
			return err
		}
	}
	c := &r.Change
	if err := r.tx.CompleteImport(ctx, c); err != nil {
		return err
	}
	if _, err := connection.Locate(r.tx, c); err != nil {
		return err
	}
	if r.With != nil {
		if !c.Source.IsFiles() && r.Correcting == 0 {
			return catalog.Invalid.Errorf("task %s reads from %s, so it takes no files", r.Task.Name, c.SourceName())
		}
		if c.Source.Kind == catalog.ConnectionSource {
			c.Options = connectors.FormatOptions(c.Options)
		}
		c.Source = catalog.Source{Kind: r.With.Kind, Text: r.With.Text, Database: c.Source.Database}
	}
	if r.Correcting != 0 {
		return r.correct(ctx)
	}
	return nil
}

// checkChange reports what is wrong with a change, as far as can be told
// without its source, and returns its target.
func checkChange(ctx context.Context, tx *access.Tx, c *catalog.Change) (*catalog.Table, error) {
	if c.To != nil {
		return checkExport(tx, c)
	}
	table, err := tx.Target(ctx, c)
	if err != nil {
		return nil, err
	}
	if err := tx.RequireSource(c); err != nil {
		return nil, err
	}
	if !c.IsForDataset() {
		if err := c.Check(table); err != nil {
			return nil, err
		}
	}
	_, err = input.ParseOptions(c)
	return table, err
}
