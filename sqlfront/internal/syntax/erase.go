package syntax

import "github.com/prism/prism/catalog"

// Erase is ERASE FROM.
type Erase struct {
	is
	Table     catalog.Name
	Condition string
	DryRun    bool
}

func (p *parser) erase() Statement {
	p.expect("FROM")
	s := Erase{Table: p.name()}
	p.expect("WHERE")
	s.Condition = p.sql("a condition", "DRY RUN")
	s.DryRun = p.accept("DRY RUN")
	return s
}
