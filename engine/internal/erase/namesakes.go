package erase

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// nameNamesakes names the tables that may be earlier or later copies of the table, and that the
// erasure has left. A rename keeps a table's API name, which so tells who has had a name.
func (e *erasure) nameNamesakes(copies []*catalog.Table) {
	isLeft := func(other *catalog.Table) bool {
		return !slices.ContainsFunc(copies, func(c *catalog.Table) bool { return c.ID == other.ID })
	}
	const why = "it may be a copy, since one of the two has had the other's name; erase from it too"
	for _, other := range e.tx.Catalog().Tables() {
		if isLeft(other) && shareAName(copies[0], other) {
			e.remains(other.Noun(), other.Name.String(), why)
		}
	}
	owned := e.tx.Catalog().DroppedTables()
	for _, d := range e.tx.Definitions().Dropped.Sorted() {
		switch {
		case !isLeft(&d.Table) || !shareAName(copies[0], &d.Table):
		case slices.Contains(owned, d):
			e.remains("dropped table", d.Table.Name.String(), why)
		default:
			e.remains("a dropped table that you do not own", "", "it may be a copy; an administrator can erase from it")
		}
	}
}

func shareAName(a, b *catalog.Table) bool {
	isOfB := func(name string) bool {
		return strings.EqualFold(name, b.Name.Name) || strings.EqualFold(name, b.API())
	}
	return strings.EqualFold(a.Name.Database, b.Name.Database) && (isOfB(a.Name.Name) || isOfB(a.API()))
}
