package define

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/state"
)

// nameForAPI gives a new table its API name, unless it has been given one, and keeps that of an old table.
func nameForAPI(tx *access.Tx, table, old *catalog.Table) error {
	switch {
	case table.Session != 0: // REST never sees it
		return nil
	case old != nil && table.APIName != "" && table.APIName != old.API():
		return catalog.Unsupported.Errorf("the API name of table %s is %s, and never changes", table.Name.Name, old.API())
	case old != nil:
		table.SetAPI(old.API())
		return nil
	case table.APIName == "":
		table.APIName = catalog.FreeAPIName(table.Name.Name, "Table", apiTaken(tx.Definitions(), table))
	}
	table.SetAPI(table.APIName)
	check := func() error { return checkAPIFree(tx.Definitions(), table) }
	tx.AtCommit(check)
	return check()
}

// apiTaken returns a test for the API names of the other tables in a table's database.
func apiTaken(definitions *state.Snapshot, table *catalog.Table) func(string) bool {
	return func(name string) bool {
		for _, other := range definitions.Tables {
			if other.ID != table.ID && strings.EqualFold(other.API(), name) && strings.EqualFold(other.Name.Database, table.Name.Database) {
				return true
			}
		}
		return false
	}
}

func checkAPIFree(definitions *state.Snapshot, table *catalog.Table) error {
	if apiTaken(definitions, table)(table.API()) {
		return catalog.TableExists.Errorf("another table in %s has the API name %s", table.Name.Database, table.API())
	}
	return nil
}
