package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

type (
	// CreateRestriction is CREATE ROW POLICY or CREATE MASK. Its accounts have only their names.
	CreateRestriction struct {
		is
		catalog.TableRestriction
		OrReplace bool
	}

	// DropRestriction is DROP ROW POLICY or DROP MASK.
	DropRestriction struct {
		is
		Kind     catalog.RestrictionKind
		Name     string
		Table    catalog.Name
		IfExists bool
	}

	// ShowRestrictions is SHOW ROW POLICIES or SHOW MASKS. Without an ON, Table is nil.
	ShowRestrictions struct {
		is
		Kind  catalog.RestrictionKind
		Table *catalog.Name
	}
)

// restriction reads a statement about row policies or masks, or returns nil.
func (p *parser) restriction() Statement {
	switch {
	case p.accept("SHOW ROW POLICIES"):
		return p.showRestrictions(catalog.RowPolicy)
	case p.accept("SHOW MASKS"):
		return p.showRestrictions(catalog.Mask)
	case p.sees("DROP ROW POLICY", "DROP MASK"):
		p.next()
		s := DropRestriction{Kind: p.restrictionKind(), IfExists: p.accept("IF EXISTS"), Name: p.identifier()}
		p.expect("ON")
		s.Table = p.name()
		return s
	case p.sees("CREATE ROW POLICY", "CREATE MASK", "CREATE OR REPLACE ROW POLICY", "CREATE OR REPLACE MASK"):
		p.next()
		return p.createRestriction()
	}
	return nil
}

func (p *parser) restrictionKind() catalog.RestrictionKind {
	return catalog.RestrictionKind(p.expect(string(catalog.RowPolicy), string(catalog.Mask)))
}

func (p *parser) showRestrictions(kind catalog.RestrictionKind) Statement {
	s := ShowRestrictions{Kind: kind}
	if p.accept("ON") {
		s.Table = new(p.name())
	}
	return s
}

func (p *parser) createRestriction() Statement {
	s := CreateRestriction{OrReplace: p.accept("OR REPLACE")}
	s.Kind, s.Name = p.restrictionKind(), p.identifier()
	p.expect("ON")
	s.Table = p.name()
	if s.Kind == catalog.Mask {
		p.expect("(")
		s.FieldName = p.identifier()
		p.expect(")")
	} else if p.accept("TO") {
		s.To = list(p, p.namedAccount)
	}
	if p.accept("EXCEPT") {
		s.Except = list(p, p.namedAccount)
	}
	p.expect(expressionKeyword(s.Kind))
	s.Expression = p.mode.Plain(p.parenthesized("an expression"))
	return s
}

func (p *parser) namedAccount() catalog.Identity {
	if p.sees("CURRENT_USER", "USER ( )") {
		p.fail("the name of a user or role")
	}
	return catalog.Identity{Name: p.user().Name}
}

func expressionKeyword(kind catalog.RestrictionKind) string {
	if kind == catalog.Mask {
		return "AS"
	}
	return "USING"
}

// FormatRestriction writes the CREATE statement that makes a row policy or a mask.
func FormatRestriction(r catalog.TableRestriction) string {
	accounts := func(all []catalog.Identity) string {
		names := make([]string, len(all))
		for i, a := range all {
			names[i] = Quote(a.Name)
		}
		return strings.Join(names, ", ")
	}
	words := phrase{"CREATE", string(r.Kind), Quote(r.Name), "ON", QuoteName(r.Table)}
	words.addIf(r.Kind == catalog.Mask, "("+Quote(r.FieldName)+")")
	words.addIf(len(r.To) > 0, "TO", accounts(r.To))
	words.addIf(len(r.Except) > 0, "EXCEPT", accounts(r.Except))
	words.add(expressionKeyword(r.Kind), "("+r.Expression+")")
	return words.String()
}

// Words lists, in lower case, all in some Plain SQL that could be a name.
func Words(text string) (words []string) {
	l := Lexer{Text: text}
	for t := l.Next(); t.Kind != End; t = l.Next() {
		if t.Kind != String && t.Kind != Symbol {
			words = append(words, strings.ToLower(t.Value()))
		}
	}
	return words
}
