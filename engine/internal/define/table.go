package define

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/constraint"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
)

// Reserve locks the name of a table that is to be made, and checks that it is free.
func (h Handle) Reserve(ctx context.Context, table *catalog.Table) error {
	if err := h.tx.RequireCreate(table); err != nil {
		return err
	}
	if table.Session == 0 {
		return Claim(ctx, h.tx, &table.Name)
	}
	if err := h.tx.LockTables(ctx, table.Name); err != nil {
		return err
	}
	if h.tx.Catalog().HasTable(table.Name) {
		return catalog.TableExists.Errorf("Table '%s' already exists", table.Name.Name)
	}
	return nil
}

// CreateTable makes an empty table, and gives the definition its ID.
func (h Handle) CreateTable(ctx context.Context, table *catalog.Table) error {
	if err := h.Reserve(ctx, table); err != nil {
		return err
	}
	table.ID = h.tx.DB.State.NewID()
	if err := constraint.Prepare(ctx, h.tx, table, nil); err != nil {
		return err
	}
	if err := save(h.tx, table, func() error { return h.tx.RequireCreate(table) }); err != nil {
		return err
	}
	if table.Session == 0 {
		h.tx.Own(table.ID)
	}
	if err := apply.Create(ctx, h.tx.Store(), table, 0); err != nil {
		return err
	}
	return h.tx.SaveStorage(&state.Storage{Table: table.ID, CreatedAt: h.tx.DB.Now(), Eras: []state.Era{{}}, LastNumber: max(table.NextNumber, 1) - 1})
}

// Save replaces the definition of a table that is locked, for one of its editors.
func Save(tx *access.Tx, table *catalog.Table) error {
	return save(tx, table, func() error { return tx.RequireRights(table.Name, catalog.MayEdit) })
}

// Redefine is Save for a base dataset or a snapshot that keeps its rows, but perhaps not all of their fields or versions.
func Redefine(ctx context.Context, tx *access.Tx, table, old *catalog.Table) error {
	if err := Save(tx, table); err != nil {
		return err
	}
	s := tx.Storage(table).Clone()
	if table.RetainDays == 0 {
		if err := apply.Expire(ctx, tx.Store(), s, max(s.Horizon, tx.Definitions().Horizon(table.ID, s.Version))); err != nil {
			return err
		}
	}
	if err := In(tx).alterColumns(ctx, table, old, s, tx.DB.Now()); err != nil {
		return err
	}
	return tx.SaveStorage(s)
}

// save checks a definition, and spells its defaults as they are stored.
func save(tx *access.Tx, table *catalog.Table, allowed func() error) error {
	old := tx.Definitions().Tables[table.Name.Key()]
	if err := errors.Join(table.SettleAPINames(old), nameForAPI(tx, table, old)); err != nil {
		return err
	}
	if err := table.Check(); err != nil {
		return err
	}
	if table.Session == 0 {
		if err := checkTwice(tx, table.Name, table.Label(), allowed); err != nil {
			return err
		}
	}
	for i := range table.Fields {
		f := &table.Fields[i]
		if f.Format != "" {
			if err := value.CheckFormat(f.Format); err != nil {
				return catalog.Invalid.Errorf("field %s: %w", f.Name, err)
			}
		}
		if f.HasConstantDefault() {
			v, err := validate.One(f.Type, f.Default.Text, time.UTC)
			if err != nil {
				return catalog.BadDefault.Errorf("Invalid default value for '%s': %s", f.Name, err.Error())
			}
			f.Default = &catalog.Default{Text: string(v.Format(nil, 0))}
		}
	}
	table.NoteAuthor(old, tx.User().Identity())
	if old == nil || !isSame(table, old) {
		table.Updated = signature(tx)
	}
	if old == nil {
		table.Created = table.Updated
	}
	return state.Tables.Put(tx.State, table.Name.Key(), table)
}

// isSame reports whether two definitions would be stored alike.
func isSame(a, b *catalog.Table) bool {
	first, errFirst := json.Marshal(a)
	second, errSecond := json.Marshal(b)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
