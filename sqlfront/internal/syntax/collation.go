package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

// A collationClause is what a field, a table or a database says of its collation, which may be nothing.
type collationClause struct {
	ofSet  *catalog.Collation // the default of its CHARACTER SET
	named  *catalog.Collation
	binary bool
}

// or returns the collation, given the one that is inherited where the clause names none.
func (c collationClause) or(inherited catalog.Collation) catalog.Collation {
	if c.named != nil {
		return *c.named
	}
	if c.ofSet != nil {
		inherited = *c.ofSet
	}
	if c.binary {
		return inherited.Binary()
	}
	return inherited
}

// collationOptions adds to a clause each CHARACTER SET and COLLATE that comes next, and reports whether any does.
func (p *parser) collationOptions(c *collationClause) (found bool) {
	for {
		saved := *p
		p.accept("DEFAULT")
		switch p.either("CHARACTER SET", "CHAR SET", "CHARSET", "COLLATE") {
		case "":
			*p = saved
			return found
		case "COLLATE":
			c.named = p.collationBy(catalog.CollationNamed)
		default:
			c.ofSet = p.collationBy(catalog.DefaultCollation)
		}
		found = true
		if c.named != nil && c.ofSet != nil && *c.named != catalog.ByBytes && c.named.CharacterSet() != c.ofSet.CharacterSet() {
			p.refuse(catalog.Invalid.Errorf("COLLATION '%s' is not valid for CHARACTER SET '%s'", c.named, c.ofSet.CharacterSet()))
		}
	}
}

// collationBy reads a name, and finds its collation. DEFAULT names none.
func (p *parser) collationBy(find func(name string) (catalog.Collation, error)) *catalog.Collation {
	p.accept("=")
	if p.accept("DEFAULT") {
		return nil
	}
	var name string
	if p.token.Kind == Word || p.token.Kind == Quoted {
		name = p.identifier()
	} else {
		name = p.string()
	}
	c, err := find(name)
	if err != nil {
		p.refuse(err)
	}
	return &c
}

// nationalCollation is the default of the character set that NCHAR and NVARCHAR stand for.
func (p *parser) nationalCollation() *catalog.Collation {
	c, err := catalog.DefaultCollation("utf8mb3")
	if err != nil {
		p.refuse(err)
	}
	return &c
}

// fieldCollation is collationOptions for a field, which may also say BINARY.
func (p *parser) fieldCollation(c *collationClause) bool {
	if p.accept("BINARY") {
		c.binary = true
		return true
	}
	return !p.sees("DEFAULT") && p.collationOptions(c)
}

// collateField gives a field that has just been defined its collation, or else its table's.
func (c collationClause) collateField(t *catalog.Table, name string) error {
	return t.EditField(name, func(f *catalog.Field) { f.Type = f.Type.In(c.or(t.Collation)) })
}

// collateTable is the Edit that gives a table, and all the fields that it has so far, their collation.
func (c collationClause) collateTable(t *catalog.Table) error {
	if c != (collationClause{}) {
		t.Collate(c.or(t.Collation))
	}
	return nil
}

// collationAlteration reads CONVERT TO, or the collation of the fields to come. It is nil for anything else.
func (p *parser) collationAlteration() Edit {
	var c collationClause
	converts := p.accept("CONVERT TO")
	found := p.collationOptions(&c)
	switch {
	case converts && !found:
		p.fail("CHARACTER SET")
	case converts:
		return c.collateTable
	case found:
		return func(t *catalog.Table) error {
			t.Collation = c.or(t.Collation)
			return nil
		}
	}
	return nil
}

// FormatCollation writes the clause that gives a field or a database a collation.
func FormatCollation(c catalog.Collation) string {
	return "CHARACTER SET " + c.CharacterSet() + " COLLATE " + c.String()
}

// formatTableCollation writes it as one of a table's options.
func formatTableCollation(c catalog.Collation) string {
	return "DEFAULT CHARSET=" + c.CharacterSet() + " COLLATE=" + c.String()
}

// withCollation adds its collation to a field's column type in MySQL, unless that is the table's.
// A type of Prism's own that is text there, such as an INSTANCE, is thus kept from inheriting one.
func withCollation(column string, f catalog.Field, table *catalog.Table) string {
	isText := f.Type.IsText() || strings.HasPrefix(column, "varchar")
	if !isText || f.Type.Collation == table.Collation {
		return column
	}
	return column + " " + FormatCollation(f.Type.Collation)
}

// newTableOptions reads the options of a CREATE TABLE. Its collation is apart, since its fields need that first.
func (p *parser) newTableOptions() (collation collationClause, others []Edit) {
	for {
		if !p.collationOptions(&collation) {
			edit := p.tableOption()
			if edit == nil {
				return collation, others
			}
			others = append(others, edit)
		}
		p.accept(",")
	}
}

// alteredOption reads an option of an ALTER TABLE, and is nil if none comes next.
func (p *parser) alteredOption() Edit {
	if edit := p.collationAlteration(); edit != nil {
		return edit
	}
	return p.tableOption()
}
