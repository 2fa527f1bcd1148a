package read

import (
	"math"

	"github.com/prism/prism/catalog"
)

// HidesCount reports whether there is a table of a name whose rows the user may not count.
func (g Gate) HidesCount(name catalog.Name) bool {
	table := g.tx.Definitions().Tables[name.Key()]
	if table == nil {
		return false
	}
	_, counted := g.Count(table)
	return !counted
}

// NextNumber returns the one that a table's AUTO_INCREMENT field is to get. It is 0 if there is no such
// field. Since it tells of the highest value, it is also 0 unless the user sees that field in every row.
func (g Gate) NextNumber(table *catalog.Table) uint64 {
	if f, numbered := table.Numbered(); !numbered || g.tx.Bond(table).HidesField(f.ID) {
		return 0
	}
	if _, counted := g.Count(table); !counted {
		return 0
	}
	return min(g.tx.LastNumber(g.tx.Storage(table)), math.MaxUint64-1) + 1
}
