package upkeep

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/internal/txn"
)

// Upgrade brings a store of an earlier format up to date. The directory is marked
// first, so that no earlier release opens it again, and the store is then changed
// in one transaction, which records its own format. A kill at any moment thus
// leaves either all of the work or none of it to the next start.
func Upgrade(ctx context.Context, db *txn.DB) error {
	format := 1
	if recorded := db.State.Latest().Formats[state.FormatKey]; recorded != nil {
		format = *recorded
	}
	if format == datadir.Format {
		return nil
	}
	if format > datadir.Format {
		return catalog.WrongState.Errorf("its store has format %d, and this Prism reads up to %d; upgrade Prism", format, datadir.Format)
	}
	if err := db.Dir.MarkUpgraded(); err != nil {
		return err
	}
	return db.Update(ctx, func(tx *txn.Tx) error {
		steps := []func(context.Context) error{
			1: func(ctx context.Context) error { return fromFormat1(ctx, tx) },
			2: tx.State.CreateRowSources,
			3: tx.State.CreateEvents,
		}
		for _, toNext := range steps[format:] {
			if err := toNext(ctx); err != nil {
				return err
			}
		}
		return state.Formats.Put(tx.State, state.FormatKey, new(datadir.Format))
	})
}

func fromFormat1(ctx context.Context, tx *txn.Tx) error {
	if err := tx.State.WidenLedger(ctx); err != nil {
		return err
	}
	if err := outlineTargets(tx); err != nil {
		return err
	}
	return task.Upgrade(tx)
}

// outlineTargets gives each task the fields that its target has now.
func outlineTargets(tx *txn.Tx) error {
	for key, stored := range tx.Definitions().Tasks {
		table := tx.Definitions().Tables[stored.Change.Target.Key()]
		if table == nil {
			continue
		}
		t := *stored
		t.Fields = table.Outline()
		if err := state.Tasks.Put(tx.State, key, &t); err != nil {
			return err
		}
	}
	return nil
}
