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
	s, err := parseAs[syntax.Grants](line, "a grant")
	if err != nil {
		return catalog.Grant{}, err
	}
	return s.Grants[0], nil
}

// Grant spells the statement that gives an account something.
func Grant(g catalog.Grant, to string) string { return syntax.FormatGrant(g, to) }

// Revoke spells the statement that takes all of a grant from an account.
func Revoke(g catalog.Grant, from string) string { return syntax.FormatRevoke(g, from) }
