package catalog

import "slices"

// Erase is the operation that removes rows from a table and from all that is kept of it.
const Erase Operation = "ERASE"

// ReusesKeys reports whether an external ID may come to mean someone else, as AUTO_INCREMENT's do after a TRUNCATE.
func (t *Table) ReusesKeys() bool { return slices.ContainsFunc(t.Key(), Field.IsNumbered) }

// Noun is what a list of tables of all sorts calls the table.
func (t *Table) Noun() string {
	switch {
	case t.Dataset != nil:
		return "base dataset"
	case t.Published != nil:
		return "snapshot"
	}
	return "table"
}
