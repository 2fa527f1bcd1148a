package keys

import (
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

const maxIndexes = 64

// A Cache keeps the maps of the tables that were asked for keys last, within a budget.
type Cache struct {
	// Budget is the bytes for maps. The digests of the runs in progress may take twice as many beside them.
	Budget int64
	// LeastRows is the size of table from which finding a row in a map is quicker than a scan.
	// To prove a key new, a map of any size is of use.
	LeastRows int64

	mu     sync.Mutex
	recent []*index
	lent   int64 // to digests
}

// lend reports whether there is room for a digest, and takes it. A negative size gives room back.
func (c *Cache) lend(size int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lent+size > 2*c.Budget {
		return false
	}
	c.lent += size
	return true
}

// index returns that of some rows under one definition of their table. Any other of the table's is dropped.
func (c *Cache) index(table *catalog.Table, rows query.Rows) *index {
	c.mu.Lock()
	defer c.mu.Unlock()
	var found *index
	if i := slices.IndexFunc(c.recent, func(x *index) bool { return x.rows.Table == rows.Table }); i >= 0 {
		found = c.recent[i]
		c.recent = slices.Delete(c.recent, i, i+1)
	}
	if found == nil || found.table != table || found.rows != rows {
		found = newIndex(c, table, rows)
	}
	c.recent = slices.Insert(c.recent[:min(len(c.recent), maxIndexes-1)], 0, found)
	return found
}

// reserve drops the oldest indexes that leave no room for one's map.
func (c *Cache) reserve(x *index, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	x.size = size
	left := c.Budget - size
	c.recent = slices.DeleteFunc(c.recent, func(other *index) bool {
		if other == x {
			return false
		}
		left -= other.size
		return left < 0
	})
}
