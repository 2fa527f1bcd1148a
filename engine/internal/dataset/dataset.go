// Package dataset imports into base datasets, and publishes datasets as snapshots.
//
// A base dataset keeps its files, and beside them a table of what its schema
// reads in them. The table is made again whenever the schema changes, so a
// query costs no more than on any other. After a failure the transaction must
// be rolled back.
package dataset

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/job"
)

// A Handle is a user's way to datasets.
type Handle struct {
	tx  *access.Tx
	sql job.SQL
}

// In returns the handle of a transaction.
func In(tx *access.Tx, sql job.SQL) Handle { return Handle{tx, sql} }

// Create makes a base dataset from the source, options and fields of r.Change, lets
// edit change its definition, and imports the source unless that is an UPLOAD.
func (h Handle) Create(ctx context.Context, name catalog.Name, r job.Request, edit func(*catalog.Table) error) (*catalog.Activity, error) {
	if err := h.tx.RequireDomain(catalog.CreateDatasets); err != nil {
		return nil, err
	}
	if err := catalog.CheckName("dataset", name.Name); err != nil {
		return nil, err
	}
	c := &r.Change
	if c.Source.Kind == catalog.Upload {
		return nil, h.Declare(ctx, name, c, edit)
	}
	in := input.New(h.tx, h.sql, c)
	defer in.Close()
	if err := in.Receive(ctx, r.Upload); err != nil {
		return nil, err
	}
	if err := define.Claim(ctx, h.tx, &name); err != nil {
		return nil, err
	}
	fields, _, err := in.Describe(ctx)
	if err != nil {
		return nil, err
	}
	table, err := h.create(ctx, name, c, fields, edit)
	if err != nil {
		return nil, err
	}
	h.tx.AtCommit(func() error { // a connection may have been dropped meanwhile
		if _, err := connection.Locate(h.tx, &catalog.Change{Source: c.Source}); err != nil {
			return err
		}
		return connection.RequireUsed(h.tx, h.tx.Reads())
	})
	return h.importFiles(ctx, table, in, c)
}

func (h Handle) create(ctx context.Context, name catalog.Name, c *catalog.Change, fields []catalog.SourceField, edit func(*catalog.Table) error) (*catalog.Table, error) {
	table, err := catalog.NewDataset(name, c, fields)
	if err != nil {
		return nil, err
	}
	if err := edit(table); err != nil {
		return nil, err
	}
	return table, define.In(h.tx).CreateTable(ctx, table)
}

// lock locks and finds a base dataset.
func (h Handle) lock(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	if err := h.tx.LockTables(ctx, name); err != nil {
		return nil, err
	}
	return h.find(ctx, name, needs)
}

func (h Handle) find(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	if view := h.tx.Catalog().View(name); view != nil && view.IsDataset {
		return nil, catalog.Invalid.Errorf("%s is a derived dataset, which has no files; change it with ALTER DATASET %[1]s AS SELECT …", name.Name)
	}
	if table, _ := h.tx.Catalog().Table(ctx, name); table != nil && table.Dataset != nil {
		return table, h.tx.RequireRights(name, needs)
	}
	return nil, catalog.NoTable.Errorf("there is no dataset %s; SHOW DATASETS lists them", name)
}

// Import carries out r.Change, which adds to a base dataset's files or replaces them.
func (h Handle) Import(ctx context.Context, r job.Request) (*catalog.Activity, error) {
	c := &r.Change
	table, err := h.lock(ctx, c.Target, c.Needs())
	if err != nil {
		return nil, err
	}
	if err := c.CompleteImport(table); err != nil {
		return nil, err
	}
	if c.Source.Kind == catalog.Upload {
		return nil, catalog.Invalid.Errorf("dataset %s takes uploaded files; add WITH LOCAL FILE '…' or WITH FILE CONTAINER name", table.Name.Name)
	}
	in := input.New(h.tx, h.sql, c)
	defer in.Close()
	if err := in.Receive(ctx, r.Upload); err != nil {
		return nil, err
	}
	if err := h.tx.Lock(ctx, in.Locks()...); err != nil {
		return nil, err
	}
	return h.importFiles(ctx, table, in, c)
}

func (h Handle) importFiles(ctx context.Context, table *catalog.Table, in *input.Input, c *catalog.Change) (*catalog.Activity, error) {
	a := activity.New(h.tx, catalog.Import, table.Name, c.SourceName())
	if _, err := load.Do(ctx, h.tx, table, a, &load.Import{Change: c, Input: in}); err != nil {
		return nil, err
	}
	a.Origin = h.tx.Origin(c)
	return a, in.Loaded(ctx, a.ID)
}

// Truncate removes a base dataset's files.
func (h Handle) Truncate(ctx context.Context, name catalog.Name) (*catalog.Activity, error) {
	table, err := h.lock(ctx, name, catalog.MayTruncate)
	if err != nil {
		return nil, err
	}
	return load.Do(ctx, h.tx, table, activity.New(h.tx, catalog.Truncate, table.Name, "SQL"), load.Kept{Replaces: true})
}
