package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/value"
)

// admit refuses a run whose definition is wrong, and otherwise gives it an
// activity. It returns the activity that has already loaded its label, if any.
func (r *run) admit(ctx context.Context) (loaded *catalog.Activity, err error) {
	if err := r.tx.Open(ctx); err != nil {
		return nil, err
	}
	if task := r.tx.view().Tasks[r.Task.Key()]; task != nil && !r.tx.mayUse(task) && r.tx.holder().mayRun(task) {
		if r.tx.actor = task.Editor; !r.tx.mayUse(task) {
			return nil, catalog.Denied.Errorf("task %s runs as '%s', who saved it last and no longer has the rights for it", task.Name, task.Editor)
		}
		if err := r.checkGranted(ctx, task); err != nil {
			return nil, err
		}
	}
	task, err := r.tx.complete(ctx, &r.Request)
	if err != nil {
		return nil, err
	}
	c := &r.Change
	table, err := r.tx.checkChange(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case c.Source.Kind == catalog.Upload:
		return nil, errors.New("SOURCE UPLOAD takes its files at each run; add WITH LOCAL FILE '…' or WITH FILE CONTAINER name")
	case c.Incremental != nil && task == nil:
		return nil, errors.New("INCREMENTAL keeps its state with a task; save the change with CREATE DATA CHANGE TASK")
	case utf8.RuneCountInString(r.Label) > 255 || !utf8.ValidString(r.Label):
		return nil, errors.New("a LABEL is UTF-8 text of at most 255 characters")
	}
	if loaded, err := r.labelled(ctx, table); loaded != nil || err != nil {
		return loaded, err
	}
	a := r.tx.newActivity(c.Operation, table.Name, describeSource(c))
	a.TableID, a.Label, a.DryRun, a.Change = table.ID, r.Label, r.DryRun, c
	if r.activity = a; task != nil {
		a.Task, a.Lineage = task.Name, task.Lineage
	}
	return nil, nil
}

// checkGranted keeps one who was only granted a task to what the task does.
func (r *run) checkGranted(ctx context.Context, task *catalog.Task) error {
	if r.Correcting != 0 {
		a, err := r.tx.As(r.User).Activity(ctx, r.Correcting)
		if err == nil && a.Lineage != task.Lineage {
			err = catalog.Denied.Errorf("CORRECTING: activity %d was not a run of task %s", a.ID, task.Name)
		}
		if err != nil {
			return err
		}
	}
	if from := task.Change.Source; r.With != nil && (!from.IsFiles() || from.Kind == catalog.ServerFile || from.Kind == catalog.ConnectionSource) {
		return catalog.Denied.Errorf("Access denied; task %s has a source of its own, and user '%s' may not give it another", task.Name, r.User)
	}
	return nil
}

func (r *run) labelled(ctx context.Context, table *catalog.Table) (*catalog.Activity, error) {
	if r.Label == "" {
		return nil, nil
	}
	return r.tx.state.Last(ctx, state.Labelled(table.ID, r.Label))
}

// complete makes r.Change the change to carry out, and returns its task, if any.
func (t *Tx) complete(ctx context.Context, r *Request) (task *catalog.Task, err error) {
	if err := t.Open(ctx); err != nil {
		return nil, err
	}
	if r.Task.Name != "" {
		if task, err = t.Task(r.Task); err != nil {
			return nil, err
		}
		r.Change = task.Change
	}
	c := &r.Change
	if _, err := t.locate(c); err != nil {
		return nil, err
	}
	if r.With != nil {
		if !c.Source.IsFiles() && r.Correcting == 0 {
			return nil, fmt.Errorf("task %s reads from %s, so it takes no files", r.Task.Name, describeSource(c))
		}
		if c.Source.Kind == catalog.ConnectionSource {
			c.Options = connectors.FormatOptions(c.Options)
		}
		c.Source = catalog.Source{Kind: r.With.Kind, Text: r.With.Text, Database: c.Source.Database}
	}
	if r.Correcting != 0 {
		err = t.correct(ctx, r)
	}
	return task, err
}

// correct makes r.Change the one that loads an activity's corrected error file.
// OPTIONS and FIELDS that come with the request itself go before the activity's.
func (t *Tx) correct(ctx context.Context, r *Request) error {
	c, id := &r.Change, r.Correcting
	a, err := t.Activity(ctx, id)
	switch {
	case err != nil:
		return err
	case a.Change == nil || a.Operation == catalog.Merge:
		return fmt.Errorf("CORRECTING: activity %d was not a run of a data change", id)
	case a.Table.Key() != c.Target.Key():
		return fmt.Errorf("CORRECTING: activity %d loaded %s, and not %s", id, a.Table, c.Target)
	case !c.Source.IsFiles():
		return errors.New("CORRECTING reads an error file; add WITH LOCAL FILE '…'")
	}
	given := *c
	if r.Task.Name != "" {
		given.Options, given.Fields = nil, nil
	}
	*c, r.habits = *a.Change, a.Habits
	given.Source.Database = c.Source.Database
	c.Source = given.Source
	c.DeleteMissing, c.MaxMissing, c.Incremental, c.LatestFile, c.Fields = false, nil, nil, false, given.Fields
	if c.Operation == catalog.Replace {
		c.Operation = catalog.Insert
	}
	// The error file has its own punctuation, but spells values as the source did.
	spelling := []string{"decimal_separator", "thousands_separator", "date_format", "list_separator", "round", "null", "trim"}
	c.Options = slices.DeleteFunc(slices.Concat(given.Options, c.Options), func(o catalog.Option) bool { return !slices.Contains(spelling, o.Name) })
	slices.SortStableFunc(c.Options, func(a, b catalog.Option) int { return strings.Compare(a.Name, b.Name) })
	c.Options = slices.CompactFunc(c.Options, func(a, b catalog.Option) bool { return a.Name == b.Name })
	for _, f := range a.Fields {
		if _, overridden := (&catalog.Mapping{Source: given.Fields}).Lookup(f.Name); f.Type.Kind != "" && !f.Loose && overridden != nil {
			c.Fields = append(c.Fields, f)
		}
	}
	return nil
}

// checkChange reports what is wrong with a change, as far as can be told
// without its source, and returns its target.
func (t *Tx) checkChange(ctx context.Context, c *catalog.Change) (*catalog.Table, error) {
	table, err := t.Table(ctx, c.Target)
	if err != nil {
		return nil, err
	}
	_, err = parseOptions(c)
	return table, cmp.Or(t.require(c.Needs(), table), t.checkSource(c), table.CheckWritable(), c.Check(table), err)
}

func parseOptions(c *catalog.Change) (connectors.Options, error) {
	given := c.Options
	if c.Source.Kind == catalog.ConnectionSource { // which checks the others
		given = connectors.FormatOptions(given)
	}
	o, err := connectors.ParseOptions(given)
	if err == nil && o.DateFormat != "" {
		err = value.CheckFormat(o.DateFormat)
	}
	for _, f := range c.Fields {
		if err == nil && f.Format != "" {
			err = value.CheckFormat(f.Format)
		}
	}
	return o, err
}

func describeSource(c *catalog.Change) string {
	switch s := c.Source; {
	case c.Operation == catalog.Merge || s.Kind == catalog.Query:
		return fmt.Sprintf("%.1000s", s.Text)
	case s.Kind == catalog.ConnectionSource:
		return strings.TrimSpace(fmt.Sprintf("%s %s %s %.1000s", s.Kind, s.Connection, s.Selector, s.Text))
	case s.Kind == catalog.LocalFile:
		return string(s.Kind) + " " + uploadName(s.Text)
	default:
		return strings.TrimSpace(string(s.Kind) + " " + s.Text)
	}
}

// uploadName is a client's path without its folders, or the prefix by which
// Go's driver names a reader.
func uploadName(clientPath string) string {
	name := path.Base(strings.ReplaceAll(strings.TrimPrefix(clientPath, "Reader::"), `\`, "/"))
	return strings.ToValidUTF8(name, "\uFFFD")
}
