package define

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/account"
	"github.com/prism/prism/engine/internal/constraint"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/task"
)

// CreateDatabase makes an empty database.
func (h Handle) CreateDatabase(ctx context.Context, name string) error {
	if err := h.tx.RequireAdmin("making a database"); err != nil {
		return err
	}
	if err := catalog.CheckDatabaseName(name); err != nil {
		return err
	}
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	key := strings.ToLower(name)
	reserved := []string{catalog.SystemDatabase, "information_schema", "mysql", "performance_schema", "sys"}
	if h.tx.Definitions().Databases[key] != nil || slices.Contains(reserved, key) {
		return catalog.DatabaseExists.Errorf("Can't create database '%s'; database exists", name)
	}
	return state.Databases.Put(h.tx.State, key, &name)
}

// CollateDatabase changes the collation of the tables that a database is yet to get.
func (h Handle) CollateDatabase(ctx context.Context, name string, collation catalog.Collation) error {
	if err := h.tx.RequireAdmin("altering a database"); err != nil {
		return err
	}
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	if _, err := h.tx.Catalog().Database(name); err != nil {
		return err
	}
	return h.saveCollation(name, collation)
}

func (h Handle) saveCollation(database string, collation catalog.Collation) error {
	switch key := strings.ToLower(database); collation {
	case h.tx.Catalog().DatabaseCollation(database):
		return nil
	case catalog.ByBytes:
		return state.Collations.Delete(h.tx.State, key)
	default:
		return state.Collations.Put(h.tx.State, key, &collation)
	}
}

// DropDatabase removes a database with all that is in it. The transaction must have no changes yet.
func (h Handle) DropDatabase(ctx context.Context, name string) error {
	if err := h.tx.RequireAdmin("dropping a database"); err != nil {
		return err
	}
	if err := h.lockDatabase(ctx, name); err != nil {
		return err
	}
	if _, err := h.tx.Catalog().Database(name); err != nil {
		return err
	}
	definitions := h.tx.Definitions()
	tables, dropped := tablesOf(definitions, name)
	for _, table := range tables {
		constraint.Dropping(ctx, h.tx, table)
		if err := Drop(ctx, h.tx.Tx, table); err != nil {
			return err
		}
	}
	for _, d := range dropped {
		if err := Purge(ctx, h.tx.Tx, d); err != nil {
			return err
		}
	}
	for key, view := range definitions.Views {
		if strings.EqualFold(view.Name.Database, name) {
			if err := state.Views.Delete(h.tx.State, key); err != nil {
				return err
			}
		}
	}
	for _, saved := range definitions.Tasks {
		if strings.EqualFold(saved.Name.Database, name) {
			if err := task.Remove(h.tx.Tx, saved); err != nil {
				return err
			}
		}
	}
	if err := h.saveCollation(name, catalog.ByBytes); err != nil {
		return err
	}
	if err := state.Databases.Delete(h.tx.State, strings.ToLower(name)); err != nil {
		return err
	}
	return account.RevokeDatabase(h.tx.Tx, name)
}

// tablesOf lists a database's tables in order of name, and those that it has had and are still kept.
func tablesOf(definitions *state.Snapshot, database string) (tables []*catalog.Table, dropped []*state.DroppedTable) {
	for _, table := range definitions.Tables.Sorted() {
		if table.Session == 0 && strings.EqualFold(table.Name.Database, database) {
			tables = append(tables, table)
		}
	}
	for _, d := range definitions.Dropped.Sorted() {
		if strings.EqualFold(d.Table.Name.Database, database) {
			dropped = append(dropped, d)
		}
	}
	return tables, dropped
}

// lockDatabase locks all of a database's tables, and then the definitions. If a
// table was made or dropped meanwhile it starts again, rather than wait with those in hand.
func (h Handle) lockDatabase(ctx context.Context, name string) error {
	list := func() (locks []string) {
		tables, dropped := tablesOf(h.tx.Definitions(), name)
		for _, table := range tables {
			locks = append(locks, table.Name.Key())
		}
		for _, d := range dropped {
			locks = append(locks, d.Lock())
		}
		return locks
	}
	for {
		locks := list()
		if err := h.tx.Lock(ctx, locks...); err != nil {
			return err
		}
		if err := h.tx.LockDefinitions(ctx); err != nil {
			return err
		}
		if slices.Equal(locks, list()) {
			return nil
		}
		h.tx.Rollback()
	}
}
