package engine

import (
	"cmp"
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// AlterTable lets edit change a copy of a table's definition, and makes the
// rows, old ones too, fit it. After a failure the transaction must be rolled back.
func (t *Tx) AlterTable(ctx context.Context, name catalog.Name, edit func(*catalog.Table) error) error {
	if err := t.define(ctx, name); err != nil {
		return err
	}
	old, err := t.Table(ctx, name)
	if err != nil {
		return err
	}
	table := old.Clone()
	if err := cmp.Or(t.require(catalog.MayEdit, old), old.CheckWritable(), edit(table)); err != nil {
		return err
	}
	if err := t.saveTable(table); err != nil {
		return err
	}
	s := t.storage(old).Clone()
	if misfit := table.CheckKeepsRows(old); misfit != nil && s.Rows > 0 {
		return misfit
	} else if misfit != nil {
		return t.rebuild(ctx, table, s)
	}
	if err := t.checkRequired(ctx, table, old, s); err != nil {
		return err
	}
	if table.RetainDays == 0 && old.RetainDays > 0 {
		if err := cmp.Or(apply.Expire(ctx, t.state.Rows, s, s.Version), t.saveStorage(s)); err != nil {
			return err
		}
	}
	return t.alterColumns(ctx, table, old, s)
}

// rebuild gives an empty table new storage, since its old rows no longer fit.
func (t *Tx) rebuild(ctx context.Context, table *catalog.Table, s *state.Storage) error {
	if err := t.dropRows(ctx, s); err != nil {
		return err
	}
	// The versions up to now read as empty: the last as it was, the rest not at all.
	generation := t.engine.db.NewID()
	s.Horizon, s.Eras = s.Version, []state.Era{{Generation: generation}}
	return cmp.Or(apply.Create(ctx, t.state.Rows, table, generation), t.saveStorage(s))
}

// checkRequired refuses to make a field required while a row lacks it.
func (t *Tx) checkRequired(ctx context.Context, table, old *catalog.Table, s *state.Storage) error {
	for _, f := range table.Fields {
		if was, existed := old.FieldByID(f.ID); existed && f.Required && !was.Required {
			n, err := t.countNulls(ctx, s.Current(), f)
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

func (t *Tx) alterColumns(ctx context.Context, table, old *catalog.Table, s *state.Storage) (err error) {
	now := t.engine.now()
	for _, rows := range s.All() {
		for _, f := range table.Fields {
			if _, existed := old.FieldByID(f.ID); !existed && err == nil {
				err = t.state.Rows.AddColumn(ctx, rows, f.Column(), apply.Default(f, now))
			}
		}
		for _, f := range old.Fields {
			if _, kept := table.FieldByID(f.ID); !kept && err == nil {
				err = t.state.Rows.DropColumn(ctx, rows, f.Column())
			}
		}
	}
	return err
}

func (t *Tx) countNulls(ctx context.Context, rows query.Rows, f catalog.Field) (int64, error) {
	return store.Int(ctx, t.state.Rows, query.CountRows(), rows, query.Test(query.IsNull, query.FieldRef("", f)))
}
