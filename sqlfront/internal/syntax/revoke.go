package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// FormatRevoke writes the statement that takes back what FormatGrant gives.
func FormatRevoke(g catalog.Grant, from string) string {
	grant := strings.TrimPrefix(FormatGrant(g, from), "GRANT ")
	what := grant[:strings.LastIndex(grant, " TO "+Quote(from))]
	return "REVOKE " + what + " FROM " + Quote(from)
}
