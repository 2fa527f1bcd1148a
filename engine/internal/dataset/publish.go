package dataset

import (
	"context"
	"errors"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/job"
)

// Publish copies a dataset's rows into the read-only table of the given name, which it makes or refreshes.
func (h Handle) Publish(ctx context.Context, dataset, as catalog.Name) (*catalog.Activity, error) {
	c := catalog.PublishChange(dataset, as)
	table, rows, err := h.snapshot(ctx, &c)
	if err != nil {
		return nil, err
	}
	a := activity.New(h.tx, catalog.Publish, table.Name, c.SourceName())
	if _, err := load.Do(ctx, h.tx, table, a, &load.Publish{Change: &c, SQL: h.sql, First: rows}); err != nil {
		return nil, err
	}
	a.Origin = h.tx.Origin(&c)
	return a, nil
}

// snapshot locks and finds the target of a PUBLISH. If there is none it makes
// an empty one, and returns the dataset's rows too, which must be closed.
func (h Handle) snapshot(ctx context.Context, c *catalog.Change) (*catalog.Table, *source.Stream, error) {
	if err := h.tx.LockTables(ctx, c.Target); err != nil {
		return nil, nil, err
	}
	if h.tx.Catalog().HasTable(c.Target) {
		table, err := h.tx.Target(ctx, c)
		return table, nil, err
	}
	dataset := c.Published()
	if err := h.tx.RequireRights(dataset, catalog.MayEdit); err != nil {
		return nil, nil, err
	}
	rows, err := h.sql.Select(ctx, c.Source, job.Part{})
	if err != nil {
		return nil, nil, err
	}
	table, err := h.createSnapshot(ctx, c, rows.Fields)
	if err != nil {
		return nil, nil, errors.Join(err, rows.Close())
	}
	return table, rows, nil
}

func (h Handle) createSnapshot(ctx context.Context, c *catalog.Change, columns []catalog.SourceField) (*catalog.Table, error) {
	dataset := c.Published()
	table := &catalog.Table{Name: c.Target, Published: &dataset, RetainDays: catalog.DefaultRetainDays}
	fields, err := table.FieldsFor(columns)
	if err != nil {
		return nil, err
	}
	table = table.WithFields(fields, nil)
	h.tx.AtCommit(func() error { // a dataset that is published cannot be dropped
		if c := h.tx.Catalog(); !c.HasTable(dataset) && c.View(dataset) == nil {
			return catalog.NoTable.Errorf("dataset %s was dropped while it was being published", dataset)
		}
		return nil
	})
	return table, define.In(h.tx).CreateTable(ctx, table)
}

// PrepareTask readies an IMPORT or a PUBLISH to be saved as a task. An IMPORT gets
// its dataset's source. The snapshot of a PUBLISH is made if there is none, and is
// empty until the first run, so that the tasks which are to follow can be saved too.
func (h Handle) PrepareTask(ctx context.Context, c *catalog.Change) error {
	if c.Operation == catalog.Import {
		table, err := h.find(ctx, c.Target, c.Needs())
		if err != nil {
			return err
		}
		completed := *c // the rest is taken from the dataset at each run
		err = completed.CompleteImport(table)
		c.Source = completed.Source
		return err
	}
	return h.DeclareSnapshot(ctx, c)
}
