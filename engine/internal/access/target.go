package access

import (
	"context"

	"github.com/prism/prism/catalog"
)

// Locked locks and finds a table on which the actor has some rights.
func (t *Tx) Locked(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	if err := t.LockTables(ctx, name); err != nil {
		return nil, err
	}
	return t.Require(ctx, name, needs)
}

// Writable locks and finds a table whose rows the actor may change in some way.
func (t *Tx) Writable(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	table, err := t.Locked(ctx, name, needs)
	if err != nil {
		return nil, err
	}
	return table, table.CheckWritable()
}

// Target finds the table of a change that the actor may carry out. It takes no lock.
func (t *Tx) Target(ctx context.Context, c *catalog.Change) (*catalog.Table, error) {
	table, err := t.Require(ctx, c.Target, c.Needs())
	if err != nil {
		return nil, err
	}
	if err := c.CheckTarget(table); err != nil {
		return nil, err
	}
	if c.Operation == catalog.Publish {
		return table, t.RequireRights(c.Published(), catalog.MayEdit)
	}
	return table, nil
}

// CompleteImport gives a change, if it is an IMPORT, what its dataset says now of its source.
func (t *Tx) CompleteImport(ctx context.Context, c *catalog.Change) error {
	if c.Operation != catalog.Import {
		return nil
	}
	dataset, err := t.Require(ctx, c.Target, c.Needs())
	if err != nil {
		return err
	}
	return c.CompleteImport(dataset)
}

// RequireImport fails for an IMPORT, once its query is planned, that would bring into
// another user's dataset what a row policy or a mask hides from that user.
func (t *Tx) RequireImport(c *catalog.Change) error {
	dataset := t.Definitions().Tables[c.Target.Key()]
	if c.Operation != catalog.Import || dataset == nil || dataset.Created.User == t.actor.Name() {
		return nil
	}
	maker := t.holderOf(User(t.DB, dataset.Created.User))
	for _, r := range t.Reads() {
		if maker.exists && !r.Indirect && t.bond(maker, r.Table).Binds() {
			return catalog.Denied.Errorf("only '%s' may import into dataset %s, since that user made it, and a row policy or a mask of %s binds that user",
				dataset.Created.User, dataset.Name.Name, r.Name.Name)
		}
	}
	return nil
}

// ConcealSource replaces the failure of an IMPORT to read its dataset's query, which
// would name what that reads, unless the actor is one of the editors, who see its text.
func (t *Tx) ConcealSource(ctx context.Context, c *catalog.Change, err error) error {
	if err == nil || ctx.Err() != nil || t.RequireRights(c.Target, catalog.MayEdit) == nil {
		return err
	}
	return catalog.Denied.Errorf("user '%s' cannot read the source of dataset %s; its editors are shown why", t.actor.Name(), c.Target.Name)
}
