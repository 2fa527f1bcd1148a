package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// Maintain is ANALYZE TABLE or OPTIMIZE TABLE.
type Maintain struct {
	is
	Operation string // in lower case
	Names     []catalog.Name
}

// maintenance reads the statements by which MySQL is kept fast.
func (p *parser) maintenance() Statement {
	if p.either("CREATE FULLTEXT INDEX", "CREATE SPATIAL INDEX") != "" {
		p.sql("an index")
		return Nothing{}
	}
	verb := p.either("ANALYZE", "OPTIMIZE")
	if verb == "" {
		return nil
	}
	p.either("NO_WRITE_TO_BINLOG", "LOCAL")
	p.expect("TABLE", "TABLES")
	s := Maintain{Operation: strings.ToLower(verb), Names: list(p, p.name)}
	if p.either("UPDATE HISTOGRAM", "DROP HISTOGRAM") != "" {
		p.sql("ON and some fields")
	}
	return s
}
