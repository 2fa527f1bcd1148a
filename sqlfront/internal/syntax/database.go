package syntax

import "github.com/prism/prism/catalog"

// AlterDatabase is ALTER DATABASE.
type AlterDatabase struct {
	is
	Name string
	// Collation is nil where the statement leaves it as it is.
	Collation *catalog.Collation
}

func (p *parser) createDatabase() Statement {
	s := CreateDatabase{IfNotExists: p.accept("IF NOT EXISTS"), Name: p.identifier()}
	s.Collation = p.databaseOptions().or(catalog.ByBytes)
	return s
}

func (p *parser) alterDatabase() Statement {
	s := AlterDatabase{Name: p.database}
	if !p.sees("DEFAULT", "CHARACTER SET", "CHARSET", "COLLATE") {
		s.Name = p.identifier()
	} else if s.Name == "" {
		p.refuse(catalog.NoDatabaseSelected.Errorf("No database selected; name one after ALTER DATABASE"))
	}
	if p.token.Kind == End {
		p.fail("CHARACTER SET or COLLATE")
	}
	if c := p.databaseOptions(); c != (collationClause{}) {
		s.Collation = new(c.or(catalog.ByBytes))
	}
	return s
}

// databaseOptions passes over ENCRYPTION, which is a setting of MySQL's storage.
func (p *parser) databaseOptions() (c collationClause) {
	for p.collationOptions(&c); p.either("DEFAULT ENCRYPTION", "ENCRYPTION") != ""; p.collationOptions(&c) {
		p.accept("=")
		p.constant()
	}
	return c
}
