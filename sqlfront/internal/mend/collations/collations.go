// Package collations pairs the collations that a field may have with go-mysql-server's.
package collations

import (
	"sync"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
)

// Bytes is catalog.ByBytes.
const Bytes = sql.Collation_utf8mb4_0900_bin

var pairs = sync.OnceValues(func() (map[catalog.Collation]sql.CollationID, map[sql.CollationID]catalog.Collation) {
	ids, declared := map[catalog.Collation]sql.CollationID{}, map[sql.CollationID]catalog.Collation{}
	all := sql.NewCollationsIterator()
	for known, more := all.Next(); more; known, more = all.Next() {
		if c, err := catalog.CollationNamed(known.Name); err == nil && c.String() == known.Name {
			ids[c], declared[known.ID] = known.ID, c
		}
	}
	return ids, declared
})

// ID returns go-mysql-server's number for a collation.
func ID(c catalog.Collation) sql.CollationID {
	if c == catalog.ByBytes {
		return Bytes
	}
	ids, _ := pairs()
	return ids[c]
}

// Declared returns a collation as a field would have it, if one can. Otherwise it returns ByBytes.
func Declared(id sql.CollationID) (catalog.Collation, bool) {
	_, declared := pairs()
	c, ok := declared[id]
	return c, ok
}
