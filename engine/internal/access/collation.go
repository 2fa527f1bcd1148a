package access

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// DatabaseCollation is the one that a database's new tables get unless they declare another.
func (c Catalog) DatabaseCollation(name string) catalog.Collation {
	if found := c.tx.Definitions().Collations[strings.ToLower(name)]; found != nil {
		return *found
	}
	return catalog.ByBytes
}
