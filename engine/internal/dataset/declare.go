package dataset

import (
	"cmp"
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/job"
)

// Declare makes a base dataset that has no files yet, without reaching its source.
func (h Handle) Declare(ctx context.Context, name catalog.Name, c *catalog.Change, edit func(*catalog.Table) error) error {
	if err := cmp.Or(h.tx.RequireDomain(catalog.CreateDatasets), h.tx.RequireSource(c), catalog.CheckName("dataset", name.Name)); err != nil {
		return err
	}
	if len(c.Fields) == 0 {
		return catalog.Invalid.Errorf("this dataset has no file to find the fields in; list them with FIELDS (name type, …), or give a LOCAL FILE")
	}
	locate := func() error {
		located := *c
		if _, err := connection.Locate(h.tx, &located); err != nil {
			return err
		}
		_, err := input.ParseOptions(&located)
		return err
	}
	if err := locate(); err != nil {
		return err
	}
	h.tx.AtCommit(locate)
	if err := define.Claim(ctx, h.tx, &name); err != nil {
		return err
	}
	_, err := h.create(ctx, name, c, c.Fields, edit)
	return err
}

// DeclareSnapshot makes the snapshot of a PUBLISH, if there is none, and leaves it empty.
func (h Handle) DeclareSnapshot(ctx context.Context, c *catalog.Change) error {
	if h.tx.Catalog().HasTable(c.Target) {
		return nil
	}
	if err := define.Claim(ctx, h.tx, &c.Target); err != nil {
		return err
	}
	if err := h.tx.RequireRights(c.Published(), catalog.MayEdit); err != nil {
		return err
	}
	rows, err := h.sql.Select(ctx, c.Source, job.Part{})
	if err != nil {
		return err
	}
	if err := rows.Close(); err != nil {
		return err
	}
	// Saving a task takes this lock, which a transaction that has written may not get.
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	_, err = h.createSnapshot(ctx, c, rows.Fields)
	return err
}
