package script

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// parseAs reads a statement of one kind, in which every table is named with its database.
func parseAs[S syntax.Statement](text, kind string) (s S, err error) {
	statement, err := syntax.Parse(text, catalog.DefaultDatabase, syntax.Mode{})
	if err != nil {
		return s, err
	}
	s, ok := statement.(S)
	if !ok {
		return s, catalog.Invalid.Errorf("it is not %s", kind)
	}
	return s, nil
}
