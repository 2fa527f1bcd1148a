package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
)

// After a method in this file fails, the transaction must be rolled back.

// CreateDatabase makes an empty database.
func (t *Tx) CreateDatabase(ctx context.Context, name string) error {
	if err := cmp.Or(t.RequireAdmin("making a database"), catalog.CheckName("database", name), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	key := strings.ToLower(name)
	reserved := []string{catalog.SystemDatabase, "information_schema", "mysql", "performance_schema", "sys"}
	if t.view().Databases[key] != nil || slices.Contains(reserved, key) {
		return catalog.DatabaseExists.Errorf("Can't create database '%s'; database exists", name)
	}
	return state.Databases.Put(t.state, key, &name)
}

// DropDatabase removes a database with all that is in it.
func (t *Tx) DropDatabase(ctx context.Context, name string) error {
	if err := t.RequireAdmin("dropping a database"); err != nil {
		return err
	}
	within := func(n catalog.Name) bool { return strings.EqualFold(n.Database, name) }
	tables := func() (names []catalog.Name) {
		for _, table := range t.Tables() {
			if within(table.Name) {
				names = append(names, table.Name)
			}
		}
		return names
	}
	// The second round is for tables that were made while the first waited.
	for range 2 {
		if err := t.define(ctx, tables()...); err != nil {
			return err
		}
	}
	_, err := t.Database(name)
	for _, table := range tables() {
		err = cmp.Or(err, t.drop(ctx, t.view().Tables[table.Key()]))
	}
	for _, view := range t.Views() {
		if within(view.Name) {
			err = cmp.Or(err, state.Views.Delete(t.state, view.Name.Key()))
		}
	}
	for _, task := range t.Tasks() {
		if within(task.Name) {
			err = cmp.Or(err, t.removeTask(task))
		}
	}
	key := strings.ToLower(name)
	return cmp.Or(err, state.Databases.Delete(t.state, key), t.editAccounts(func(a *catalog.Account) bool {
		defer delete(a.Databases, key)
		return a.Databases[key] != 0
	}))
}

// define takes the locks for changing the definitions of some tables.
func (t *Tx) define(ctx context.Context, names ...catalog.Name) error {
	if err := t.Lock(ctx, names...); err != nil {
		return err
	}
	return t.lock(ctx, definitionsLock)
}

// claim checks that a new table or view may have a name, and spells its database.
func (t *Tx) claim(ctx context.Context, name *catalog.Name) (err error) {
	if err := t.define(ctx, *name); err != nil && !errors.Is(err, catalog.NoTable) {
		return err
	} else if err != nil || t.view().Tables[name.Key()] != nil || t.view().Views[name.Key()] != nil {
		return catalog.TableExists.Errorf("Table '%s' already exists", name.Name)
	}
	name.Database, err = t.Database(name.Database)
	return err
}

// Reserve takes the locks for making a table, and checks that its name is free.
func (t *Tx) Reserve(ctx context.Context, table *catalog.Table) error {
	if err := t.checkCreate(table); err != nil {
		return err
	} else if table.Session == 0 {
		return t.claim(ctx, &table.Name)
	}
	err := t.Lock(ctx, table.Name)
	if err == nil && t.HasTable(table.Name) {
		err = catalog.TableExists.Errorf("Table '%s' already exists", table.Name.Name)
	}
	return err
}

// CreateTable makes an empty table, and gives the definition its ID.
func (t *Tx) CreateTable(ctx context.Context, table *catalog.Table) error {
	if err := t.Reserve(ctx, table); err != nil {
		return err
	}
	table.ID = t.engine.db.NewID()
	if err := t.saveTable(table); err != nil {
		return err
	}
	if table.Session == 0 {
		if err := t.own(table.ID); err != nil {
			return err
		}
	}
	storage := &state.Storage{Table: table.ID, Eras: []state.Era{{}}}
	return cmp.Or(apply.Create(ctx, t.state.Rows, table, 0), t.saveStorage(storage))
}

func (t *Tx) saveStorage(s *state.Storage) error {
	return state.Storages.Put(t.state, state.IDKey(s.Table), s)
}

// saveTable checks a definition, and spells its defaults as they are stored.
func (t *Tx) saveTable(table *catalog.Table) error {
	if err := cmp.Or(table.Check(), t.checkLabel(table.Name, table.Label())); err != nil {
		return err
	}
	for i := range table.Fields {
		f := &table.Fields[i]
		if f.Format != "" {
			if err := value.CheckFormat(f.Format); err != nil {
				return fmt.Errorf("field %s: %w", f.Name, err)
			}
		}
		if f.Default != nil && !f.Default.Now {
			v, err := validate.One(f.Type, f.Default.Text)
			if err != nil {
				return catalog.BadDefault.Errorf("Invalid default value for '%s': %s", f.Name, err.Error())
			}
			f.Default = &catalog.Default{Text: string(v.Format(nil, 0))}
		}
	}
	return state.Tables.Put(t.state, table.Name.Key(), table)
}

// checkLabel keeps the display names in a database unique.
func (t *Tx) checkLabel(name catalog.Name, label string) (err error) {
	check := func(other catalog.Name, otherLabel string) {
		if strings.EqualFold(label, otherLabel) && strings.EqualFold(name.Database, other.Database) && name.Key() != other.Key() {
			err = catalog.BadName.Errorf("the display name %q is taken in %s; display names are unique", label, name.Database)
		}
	}
	for _, table := range t.view().Tables {
		check(table.Name, table.Label())
	}
	for _, view := range t.view().Views {
		check(view.Name, view.Label())
	}
	return err
}

// DropTable removes a table, base dataset or snapshot, with its history.
func (t *Tx) DropTable(ctx context.Context, name catalog.Name) error {
	if err := t.Lock(ctx, name); err != nil {
		return err
	}
	table, err := t.Table(ctx, name)
	if err == nil {
		err = t.require(catalog.MayEdit, table)
	}
	if err != nil {
		return err
	}
	return t.drop(ctx, table)
}

func (t *Tx) drop(ctx context.Context, table *catalog.Table) error {
	if err := t.dropRows(ctx, t.storage(table)); err != nil {
		return err
	}
	return cmp.Or(
		t.state.ExpireRejects(ctx, table.ID, t.engine.now()),
		t.clearShelf(datasetShelf(table)),
		state.Storages.Delete(t.state, state.IDKey(table.ID)),
		state.Tables.Delete(t.state, table.Name.Key()))
}

func (t *Tx) dropRows(ctx context.Context, s *state.Storage) error {
	for _, rows := range s.All() {
		if err := t.state.Rows.Drop(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}
