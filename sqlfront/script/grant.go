package script

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// ParseGrant reads a line of SHOW GRANTS. The line that grants nothing gives the zero Grant.
func ParseGrant(line string) (catalog.Grant, error) {
	if strings.HasPrefix(line, "GRANT USAGE ") {
		return catalog.Grant{}, nil
	}
	statement, err := syntax.Parse(line, catalog.DefaultDatabase, syntax.Mode{})
	if err != nil {
		return catalog.Grant{}, err
	}
	s, ok := statement.(syntax.Grants)
	if !ok || s.Revoke {
		return catalog.Grant{}, catalog.Invalid.Errorf("it is not a grant")
	}
	return s.Grants[0], nil
}

// Grant spells the statement that gives an account something.
func Grant(g catalog.Grant, to string) string { return syntax.FormatGrant(g, to) }

// Revoke spells the statement that takes all of a grant from an account.
func Revoke(g catalog.Grant, from string) string { return syntax.FormatRevoke(g, from) }
