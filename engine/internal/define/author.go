package define

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// LockAll readies an administrator's transaction, which has no changes yet, to change any
// definition and some tables or views. Until it ends, nobody else changes a definition.
func (h Handle) LockAll(ctx context.Context, names ...catalog.Name) error {
	if err := h.tx.RequireAdmin("applying definitions"); err != nil {
		return err
	}
	if err := h.tx.LockTables(ctx, names...); err != nil {
		return err
	}
	return h.tx.LockDefinitions(ctx)
}

// SetViewAuthor has a view or derived dataset read with another user's rights.
func (h Handle) SetViewAuthor(ctx context.Context, name catalog.Name, user string) error {
	if err := h.lockForAuthor(ctx, user, name); err != nil {
		return err
	}
	old := h.tx.Catalog().View(name)
	if old == nil {
		return catalog.NoTable.Errorf("there is no view or derived dataset %s", name)
	}
	view := *old
	view.Definer = user
	return state.Views.Put(h.tx.State, name.Key(), &view)
}

// SetTaskAuthor has a task run with another user's rights, as if that one had saved it last.
func (h Handle) SetTaskAuthor(ctx context.Context, name catalog.Name, user string) error {
	if err := h.lockForAuthor(ctx, user); err != nil {
		return err
	}
	old, err := h.tx.Catalog().Task(name)
	if err != nil {
		return err
	}
	task := *old
	task.Editor = user
	return state.Tasks.Put(h.tx.State, name.Key(), &task)
}

func (h Handle) lockForAuthor(ctx context.Context, user string, names ...catalog.Name) error {
	if err := h.tx.RequireAdmin("SET AUTHOR"); err != nil {
		return err
	}
	if err := h.LockAll(ctx, names...); err != nil {
		return err
	}
	if a := h.tx.Accounts()[user]; user != catalog.Root && (a == nil || a.IsRole) {
		return catalog.NoAccount.Errorf("there is no user '%s'", user)
	}
	return nil
}
