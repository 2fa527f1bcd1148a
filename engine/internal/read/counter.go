package read

import (
	"math"

	"github.com/prism/prism/catalog"
)

// NextNumber returns the one that a table's AUTO_INCREMENT field is to get. It is 0 if
// there is no such field, or if the user may not count the rows, which it would tell of.
func (g Gate) NextNumber(table *catalog.Table) uint64 {
	if _, numbered := table.Numbered(); !numbered {
		return 0
	}
	if _, counted := g.Count(table); !counted {
		return 0
	}
	return min(g.tx.LastNumber(g.tx.Storage(table)), math.MaxUint64-1) + 1
}
