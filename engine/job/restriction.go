package job

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// RowAlias is the relation in which a compiled restriction finds the fields of its row.
const RowAlias = "r1"

// A Compilation asks what a row policy or a mask means for one reader.
type Compilation struct {
	catalog.Restriction
	Table  *catalog.Table
	Reader catalog.Identity
	// Within has the IDs of the tables whose restrictions have looked this one up.
	Within []int64
}

// A Compiled is a restriction's expression as a store computes it.
type Compiled struct {
	Expr query.Expr
	// Type is the nearest to that of a mask's value.
	Type catalog.Type
	// Words has those of its text, in lower case, among which are the names of its fields.
	Words []string
	// Referents is what its names mean now. The engine fills it in.
	Referents []catalog.Referent
}
