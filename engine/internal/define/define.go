// Package define makes, changes and drops databases, tables and views.
//
// Filling or rewriting a table may take long, so only its name is locked for
// that. What other names have a say in, such as the database and the display
// name, is checked at the start and again at the commit, under the lock of the
// definitions. After a failure the transaction must be rolled back.
package define

import (
	"context"
	"errors"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
)

// A Handle is a user's way to change definitions.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }

// Claim locks a name that a new table or view may have, and spells its database.
func Claim(ctx context.Context, tx *access.Tx, name *catalog.Name) error {
	err := tx.LockTables(ctx, *name)
	if err != nil && !errors.Is(err, catalog.NoTable) {
		return err
	}
	if definitions := tx.Definitions(); err != nil || definitions.Tables[name.Key()] != nil || definitions.Views[name.Key()] != nil {
		return catalog.TableExists.Errorf("Table '%s' already exists", name.Name)
	}
	name.Database, err = tx.Catalog().Database(name.Database)
	return err
}

// checkTwice checks, now and at the commit, that the user is allowed to save a
// definition, that its database exists and that its display name is free.
func checkTwice(tx *access.Tx, name catalog.Name, label string, allowed func() error) error {
	check := func() error {
		if err := allowed(); err != nil {
			return err
		}
		return checkPlace(tx.Definitions(), name, label)
	}
	tx.AtCommit(check)
	return check()
}

func checkPlace(definitions *state.Snapshot, name catalog.Name, label string) error {
	if database := definitions.Databases[strings.ToLower(name.Database)]; database == nil || *database != name.Database {
		return catalog.NoDatabase.Errorf("Unknown database '%s'", name.Database)
	}
	if labelTaken(definitions, name, label) {
		return catalog.BadName.Errorf("the display name %q is taken in %s; display names are unique", label, name.Database)
	}
	return nil
}

func signature(tx *access.Tx) catalog.Signature {
	return catalog.Signature{User: tx.User().Name(), At: tx.DB.Now()}
}

func labelTaken(definitions *state.Snapshot, name catalog.Name, label string) bool {
	clashes := func(other catalog.Name, otherLabel string) bool {
		return strings.EqualFold(label, otherLabel) && strings.EqualFold(name.Database, other.Database) && name.Key() != other.Key()
	}
	for _, table := range definitions.Tables {
		if clashes(table.Name, table.Label()) {
			return true
		}
	}
	for _, view := range definitions.Views {
		if clashes(view.Name, view.Label()) {
			return true
		}
	}
	return false
}
