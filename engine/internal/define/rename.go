package define

import (
	"cmp"
	"context"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// MoveTable gives a table another name. It keeps its rows, history, grants and API name.
//
// Display names are checked only at the commit, so that two tables can swap their names by way of a third.
func (h Handle) MoveTable(ctx context.Context, m catalog.Move) error {
	old, err := h.tx.Locked(ctx, m.From, rightsToMove(m))
	if err != nil {
		return err
	}
	switch {
	case old.Session != 0:
		return catalog.Unsupported.Errorf("a temporary table cannot be renamed; copy it with CREATE TEMPORARY TABLE … AS SELECT")
	case old.Dataset != nil:
		return errDatasetName(m.From)
	case old.Published != nil:
		return old.CheckWritable()
	}
	if err := cmp.Or(h.tx.RequireCreate(old), catalog.CheckSQLName("table", m.To.Name), h.requireNoHolds(old)); err != nil {
		return err
	}
	table := old.Clone()
	if table.Name, err = h.claimMove(ctx, m); err != nil {
		return err
	}
	if err := state.Tables.Delete(h.tx.State, old.Name.Key()); err != nil {
		return err
	}
	if err := h.settleIn(ctx, table, old.API()); err != nil {
		return err
	}
	table.Updated = signature(h.tx)
	h.tx.AtCommit(func() error { return h.checkMoved(table.ID) })
	if err := state.Tables.Put(h.tx.State, table.Name.Key(), table); err != nil {
		return err
	}
	return h.followParent(table, nil)
}

// MoveView gives a view the name that it has in renamed, whose text says so too. It keeps its grants and its author.
func (h Handle) MoveView(ctx context.Context, from catalog.Name, renamed catalog.View) (err error) {
	m := catalog.Move{From: from, To: renamed.Name}
	if renamed.IsDataset {
		return errDatasetName(from)
	}
	if !strings.EqualFold(m.From.Database, m.To.Database) {
		return catalog.Unsupported.Errorf("a view stays in its database, in which it finds its tables; make a new one in %s", m.To.Database)
	}
	if err := cmp.Or(h.tx.RequireDomain(catalog.CreateDatasets), renamed.Check()); err != nil {
		return err
	}
	if err := h.DropView(ctx, from); err != nil {
		return err
	}
	if err := Claim(ctx, h.tx, &renamed.Name); err != nil {
		return err
	}
	h.tx.AtCommit(func() error { return h.checkMoved(renamed.ID) })
	return state.Views.Put(h.tx.State, renamed.Name.Key(), &renamed)
}

func errDatasetName(name catalog.Name) error {
	return catalog.Unsupported.Errorf("a dataset's name never changes; to show another, use ALTER DATASET %s DISPLAY NAME '…'", name.Name)
}

// rightsToMove are an owner's for another database, since other users have rights on all that is in that.
func rightsToMove(m catalog.Move) catalog.Rights {
	if strings.EqualFold(m.From.Database, m.To.Database) {
		return catalog.MayEdit
	}
	return catalog.Owner
}

// claimMove locks a table's new name, which may differ from the old one in case alone.
func (h Handle) claimMove(ctx context.Context, m catalog.Move) (name catalog.Name, err error) {
	if name = m.To; name.Key() == m.From.Key() {
		name.Database, err = h.tx.Catalog().Database(name.Database)
	} else {
		err = Claim(ctx, h.tx, &name)
	}
	return name, err
}

// requireNoHolds refuses new names or collations for a table that has a held run, which was matched under the old ones.
func (h Handle) requireNoHolds(table *catalog.Table) error {
	for _, hold := range h.tx.Definitions().Holds.Sorted() {
		if hold.TableID == table.ID {
			return catalog.WrongState.Errorf("activity %d of %s is held; approve or cancel it first", hold.Activity, table.Name.Name)
		}
	}
	return nil
}

// nameAgain gives a dropped table the name under which it comes back.
func (h Handle) nameAgain(ctx context.Context, table *catalog.Table, name catalog.Name) error {
	h.tx.AtCommit(func() error { return checkAPIFree(h.tx.Definitions(), table) })
	if name.Key() == table.Name.Key() {
		table.SetAPI(catalog.FreeAPIName(table.API(), "Table", apiTaken(h.tx.Definitions(), table)))
		return nil
	}
	if err := catalog.CheckSQLName("table", name.Name); err != nil {
		return err
	}
	table.Name = name
	if labelTaken(h.tx.Definitions(), name, table.Label()) { // as a rule by the table that has taken its place
		table.DisplayName = ""
	}
	return h.settleIn(ctx, table, name.Name)
}

// settleIn completes a table that has just got another name. It keeps its API name unless that
// is taken there. Its activities get the new name too, since they find their table by that.
func (h Handle) settleIn(ctx context.Context, table *catalog.Table, api string) error {
	table.SetAPI(catalog.FreeAPIName(api, "Table", apiTaken(h.tx.Definitions(), table)))
	table.FollowParent(table, nil)
	var history []*catalog.Activity
	for a, err := range h.tx.State.Activities(ctx, state.On(table.ID)) {
		if err != nil {
			return err
		}
		a.Table = table.Name
		history = append(history, a)
	}
	return h.tx.State.Amend(ctx, history...)
}

// followParent tells the tables that refer to one, which are locked with it, of its new names.
func (h Handle) followParent(parent *catalog.Table, renames map[string]string) error {
	for _, child := range h.tx.Children(parent) {
		if child.ID == parent.ID {
			continue
		}
		child = child.Clone()
		child.FollowParent(parent, renames)
		if err := state.Tables.Put(h.tx.State, child.Name.Key(), child); err != nil {
			return err
		}
	}
	return nil
}

// checkMoved checks the place of a table or view, wherever the statement has left it.
func (h Handle) checkMoved(id int64) error {
	definitions := h.tx.Definitions()
	for _, table := range definitions.Tables {
		if table.ID == id {
			return cmp.Or(checkPlace(definitions, table.Name, table.Label()), checkAPIFree(definitions, table))
		}
	}
	for _, view := range definitions.Views {
		if view.ID == id {
			return checkPlace(definitions, view.Name, view.Label())
		}
	}
	return nil
}
