package define

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/account"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/constraint"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// DropTable takes a table or snapshot out of use, and keeps it for as long as
// its old versions. One that keeps none is purged.
func (h Handle) DropTable(ctx context.Context, name catalog.Name) error {
	table, err := h.tx.Locked(ctx, name, catalog.MayEdit)
	if err != nil {
		return err
	}
	constraint.Dropping(ctx, h.tx, table)
	if table.RetainDays == 0 || table.Session != 0 {
		return Drop(ctx, h.tx.Tx, table)
	}
	if err := cancelHeld(ctx, h.tx.Tx, table); err != nil {
		return err
	}
	dropped := &state.DroppedTable{Table: *table, DroppedAt: h.tx.DB.Now(), DroppedBy: h.tx.User().Name()}
	if err := state.Dropped.Put(h.tx.State, dropped.Key(), dropped); err != nil {
		return err
	}
	return state.Tables.Delete(h.tx.State, name.Key())
}

// PurgeTable removes a table, base dataset or snapshot at once, with its history.
func (h Handle) PurgeTable(ctx context.Context, name catalog.Name) error {
	table, err := h.tx.Locked(ctx, name, catalog.MayEdit)
	if err != nil {
		return err
	}
	constraint.Dropping(ctx, h.tx, table)
	return Drop(ctx, h.tx.Tx, table)
}

// Drop removes a table that nothing else is writing.
func Drop(ctx context.Context, tx *txn.Tx, table *catalog.Table) error {
	if err := cancelHeld(ctx, tx, table); err != nil {
		return err
	}
	if err := erase(ctx, tx, table); err != nil {
		return err
	}
	return state.Tables.Delete(tx.State, table.Name.Key())
}

func cancelHeld(ctx context.Context, tx *txn.Tx, table *catalog.Table) error {
	return activity.DiscardAll(ctx, tx, table.ID, "Canceled, since its table was dropped", func(*catalog.Hold) bool { return true })
}

// PurgeDropped removes the dropped table that UndropTable would bring back.
func (h Handle) PurgeDropped(ctx context.Context, name catalog.Name) error {
	dropped, err := h.lockDropped(ctx, name)
	if err != nil {
		return err
	}
	return Purge(ctx, h.tx.Tx, dropped)
}

// Purge removes a dropped table that is locked.
func Purge(ctx context.Context, tx *txn.Tx, dropped *state.DroppedTable) error {
	if err := erase(ctx, tx, &dropped.Table); err != nil {
		return err
	}
	return state.Dropped.Delete(tx.State, dropped.Key())
}

// erase removes all that is kept of a table but its definition.
func erase(ctx context.Context, tx *txn.Tx, table *catalog.Table) error {
	if err := dropRows(ctx, tx, tx.Storage(table)); err != nil {
		return err
	}
	if err := tx.State.Expire(ctx, state.On(table.ID)); err != nil {
		return err
	}
	if err := tx.ClearFiles(files.DatasetKey(table)); err != nil {
		return err
	}
	return state.Storages.Delete(tx.State, state.IDKey(table.ID))
}

func dropRows(ctx context.Context, tx *txn.Tx, s *state.Storage) error {
	for _, rows := range s.All() {
		if err := tx.Store().Drop(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// UndropTable brings back the last table of a name that its owner finds dropped,
// under a name in the same database. The actor is then its only owner.
func (h Handle) UndropTable(ctx context.Context, name, as catalog.Name) error {
	if _, err := h.tx.Catalog().DroppedTable(name); err != nil {
		return err
	}
	if !strings.EqualFold(as.Database, name.Database) {
		return catalog.Invalid.Errorf("a table comes back in its own database, which is %s", name.Database)
	}
	if err := Claim(ctx, h.tx, &as); errors.Is(err, catalog.TableExists) {
		return fmt.Errorf("%w; bring the dropped one back with UNDROP TABLE %s AS another_name", err, name.Name)
	} else if err != nil {
		return err
	}
	dropped, err := h.lockDropped(ctx, name)
	if err != nil {
		return err
	}
	table := dropped.Table.Clone()
	if err := constraint.LockParents(ctx, h.tx, table); err != nil {
		return err
	}
	if err := h.nameAgain(ctx, table, as); err != nil {
		return err
	}
	if err := state.Dropped.Delete(h.tx.State, dropped.Key()); err != nil {
		return err
	}
	if err := checkTwice(h.tx, table.Name, table.Label(), h.tx.RequireAccount); err != nil {
		return err
	}
	h.tx.AtCommit(func() error { return account.RevokeObject(h.tx.Tx, table.ID) })
	h.tx.Own(table.ID)
	if err := state.Tables.Put(h.tx.State, table.Name.Key(), table); err != nil {
		return err
	}
	return constraint.Restored(ctx, h.tx, table)
}

// lockDropped finds a dropped table, and makes sure under its lock that it is still the one.
func (h Handle) lockDropped(ctx context.Context, name catalog.Name) (*state.DroppedTable, error) {
	for locked := ""; ; {
		dropped, err := h.tx.Catalog().DroppedTable(name)
		if err != nil || dropped.Lock() == locked {
			return dropped, err
		}
		locked = dropped.Lock()
		if err := h.tx.Lock(ctx, locked); err != nil {
			return nil, err
		}
	}
}
