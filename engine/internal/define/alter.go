package define

import (
	"context"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/constraint"
	"github.com/prism/prism/engine/internal/defaults"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// AlterTable lets edit change a copy of a table's definition, and makes the rows, old ones too, fit it.
// A new field whose default is the current time gets that of a zone. Only one whose default is an expression needs compile.
func (h Handle) AlterTable(ctx context.Context, name catalog.Name, zone *time.Location, compile defaults.Compiler, edit func(*catalog.Table) error) error {
	old, err := h.tx.Writable(ctx, name, catalog.MayEdit)
	if err != nil {
		return err
	}
	table := old.Clone()
	if err := edit(table); err != nil {
		return err
	}
	if table.Name != old.Name { // which comes first, since the commit checks the rest by the table's name
		if err := h.MoveTable(ctx, catalog.Move{From: old.Name, To: table.Name}); err != nil {
			return err
		}
		return h.AlterTable(ctx, table.Name, zone, compile, func(t *catalog.Table) error {
			moved := t.Name
			defer func() { t.Name = moved }()
			return edit(t)
		})
	}
	if err := h.alter(ctx, table, old, zone, compile); err != nil {
		return err
	}
	return h.setCounter(ctx, table, old)
}

func (h Handle) alter(ctx context.Context, table, old *catalog.Table, zone *time.Location, compile defaults.Compiler) error {
	if renames := table.Renames(old); len(renames) > 0 {
		if err := h.requireNoHolds(old); err != nil {
			return err
		}
		if err := h.followParent(table, renames); err != nil {
			return err
		}
		old = old.WithRenames(renames) // so that keys and rules which only have new names are not taken for new ones
	}
	if catalog.Recollated(table.Fields, old) {
		if err := h.requireNoHolds(old); err != nil {
			return err
		}
	}
	if err := constraint.Prepare(ctx, h.tx, table, old); err != nil {
		return err
	}
	gainsKey := len(old.ExternalID) == 0 && len(table.ExternalID) > 0
	table.KeyAdded = len(table.ExternalID) > 0 && (gainsKey || old.KeyAdded || catalog.Recollated(table.Key(), old))
	if err := Save(h.tx, table); err != nil {
		return err
	}
	s := h.tx.Storage(old).Clone()
	if misfit := table.CheckKeepsRows(old); misfit != nil && s.Rows > 0 {
		return misfit
	} else if misfit != nil {
		return Rebuild(ctx, h.tx.Tx, table)
	}
	if err := h.checkRequired(ctx, table, old, s); err != nil {
		return err
	}
	s.Trimmed = s.Trimmed && !gainsKey
	if horizon := h.tx.Definitions().Horizon(table.ID, s.Version); table.RetainDays == 0 && horizon > s.Horizon {
		if err := apply.Expire(ctx, h.tx.Store(), s, horizon); err != nil {
			return err
		}
	}
	now := h.tx.DB.Now().In(zone)
	if err := h.reshape(ctx, table, old, s, now); err != nil {
		return err
	}
	if err := h.computeDefaults(ctx, table, old, s, now, compile); err != nil {
		return err
	}
	if err := h.tx.SaveStorage(s); err != nil {
		return err
	}
	return constraint.Verify(ctx, h.tx, table, old)
}

// Rebuild gives a table new and empty storage, since its old rows no longer fit its definition.
func Rebuild(ctx context.Context, tx *txn.Tx, table *catalog.Table) error {
	s := tx.Storage(table).Clone()
	if err := dropRows(ctx, tx, s); err != nil {
		return err
	}
	// The versions up to now read as empty: the last as it was, the rest not at all.
	generation := tx.DB.State.NewID()
	s.Rows, s.Horizon, s.Eras = 0, s.Version, []state.Era{{Generation: generation}}
	if err := apply.Create(ctx, tx.Store(), table, generation); err != nil {
		return err
	}
	return tx.SaveStorage(s)
}

// checkRequired refuses to make a field required while a row lacks it.
func (h Handle) checkRequired(ctx context.Context, table, old *catalog.Table, s *state.Storage) error {
	for _, f := range table.Fields {
		if was, existed := old.FieldByID(f.ID); existed && f.Required && !was.Required {
			n, err := apply.CountNulls(ctx, h.tx.Store(), s.Current(), f)
			if err != nil {
				return err
			}
			if n > 0 {
				return catalog.Required.Errorf("%s cannot be REQUIRED: it is NULL in %d rows", f.Name, n)
			}
		}
	}
	return nil
}

func (h Handle) alterColumns(ctx context.Context, table, old *catalog.Table, s *state.Storage, now time.Time) (err error) {
	for _, rows := range s.All() {
		for _, f := range table.Fields {
			if _, existed := old.FieldByID(f.ID); !existed && err == nil {
				err = h.tx.Store().AddColumn(ctx, rows, f.Column(), apply.Default(f, now))
			}
		}
		for _, f := range old.Fields {
			if _, kept := table.FieldByID(f.ID); !kept && err == nil {
				err = h.tx.Store().DropColumn(ctx, rows, f.Column())
			}
		}
	}
	return err
}
