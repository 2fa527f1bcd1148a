package engine

import (
	"cmp"
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// SaveView makes a view or derived dataset, or replaces one of the same sort.
// After a failure the transaction must be rolled back.
func (t *Tx) SaveView(ctx context.Context, view *catalog.View, replace bool) error {
	err := cmp.Or(view.Check(), t.define(ctx, view.Name))
	if old := t.View(view.Name); err == nil && replace && old != nil && old.IsDataset == view.IsDataset {
		view.ID, view.Name = old.ID, old.Name
		err = t.deny(t.holder().onView(old), catalog.MayEdit, old.Name)
	} else if err == nil {
		view.ID = t.engine.db.NewID()
		err = cmp.Or(t.requireDomain(catalog.CreateDatasets), t.claim(ctx, &view.Name), t.own(view.ID))
	}
	if view.Definer = t.actor; err != nil {
		return err
	}
	return cmp.Or(t.checkLabel(view.Name, view.Label()), state.Views.Put(t.state, view.Name.Key(), view))
}

// DropView removes a view or derived dataset.
func (t *Tx) DropView(ctx context.Context, name catalog.Name) error {
	if err := t.define(ctx, name); err != nil {
		return err
	}
	view := t.View(name)
	if view == nil {
		return catalog.NoTable.Errorf("Unknown table '%s'", name)
	}
	return cmp.Or(t.deny(t.holder().onView(view), catalog.MayEdit, name), state.Views.Delete(t.state, name.Key()))
}
