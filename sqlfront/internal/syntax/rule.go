package syntax

import (
	"cmp"

	"github.com/prism/prism/catalog"
)

// This file reads and prints a table's rules, which MySQL calls constraints.

// constraint reads a key or a rule, if one comes next. An index is passed over: no query needs one.
func (p *parser) constraint() (edit Edit, found bool) {
	name, named := p.constraintName()
	switch p.either("PRIMARY KEY", "EXTERNAL ID", "UNIQUE", "FOREIGN KEY", "CHECK") {
	case "":
		if named {
			p.fail("PRIMARY KEY, UNIQUE, FOREIGN KEY or CHECK")
		}
		return unchanged, p.index()
	case "PRIMARY KEY", "EXTERNAL ID":
		p.indexName() // which is always PRIMARY, whatever it is given
		names := p.keyFields()
		return func(t *catalog.Table) error { return t.SetExternalID(names...) }, true
	case "UNIQUE":
		p.either("KEY", "INDEX")
		name = cmp.Or(p.indexName(), name)
		return addRule(catalog.Rule{Kind: catalog.UniqueRule, Name: name, Fields: p.keyFields()}), true
	case "FOREIGN KEY":
		p.indexName()
		rule := catalog.Rule{Kind: catalog.ForeignKey, Name: name, Fields: enclosed(p, p.identifier)}
		p.expect("REFERENCES")
		rule.Parent = p.parent()
		return addRule(rule), true
	default:
		return addRule(p.check(name)), true
	}
}

func (p *parser) constraintName() (name string, named bool) {
	named = p.accept("CONSTRAINT")
	if named && !p.sees("PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "CHECK") {
		name = p.identifier()
	}
	return name, named
}

// longPrefix is the most characters of utf8mb4 that old versions of MySQL can index. A key
// on that many or more is written to get around the limit, and is meant for the whole field.
const longPrefix = 191

// keyFields reads the fields of a key, and passes over how MySQL is to index them.
func (p *parser) keyFields() []string {
	p.indexOptions()
	defer p.indexOptions()
	return enclosed(p, func() string {
		if p.sees("(") {
			p.refuse(catalog.Unsupported.Errorf("a key is made of fields, and not of expressions"))
		}
		name := p.identifier()
		if p.sees("(") && enclosed(p, p.size)[0] < longPrefix {
			p.refuse(catalog.Unsupported.Errorf("a key has the whole of %s, and not its first characters", name))
		}
		p.either("ASC", "DESC")
		return name
	})
}

// check reads what follows the word CHECK.
func (p *parser) check(name string) catalog.Rule {
	rule := catalog.Rule{Kind: catalog.CheckRule, Name: name, Condition: p.mode.Plain(p.parenthesized("a condition"))}
	rule.NotEnforced = p.either("NOT ENFORCED", "ENFORCED") == "NOT ENFORCED"
	return rule
}

// parent reads what follows the word REFERENCES. A table without a database is in its child's.
func (p *parser) parent() (parent catalog.Parent) {
	parent.Table.Name = p.identifier()
	if p.accept(".") {
		parent.Table = catalog.Name{Database: parent.Table.Name, Name: p.identifier()}
	}
	if p.sees("(") {
		parent.Fields = enclosed(p, p.identifier)
	}
	if p.accept("MATCH") && !p.accept("SIMPLE") {
		p.refuse(catalog.Unsupported.Errorf("a foreign key with a NULL in any of its fields is not checked, as with MATCH SIMPLE"))
	}
	for {
		switch p.either("ON DELETE", "ON UPDATE") {
		case "ON DELETE":
			parent.OnDelete = p.action()
		case "ON UPDATE":
			parent.OnUpdate = p.action()
		default:
			return parent
		}
	}
}

func (p *parser) action() string {
	if p.accept("NO ACTION") {
		return ""
	}
	return p.expect(catalog.Restrict, "CASCADE", "SET NULL", "SET DEFAULT")
}

func addRule(rule catalog.Rule) Edit {
	return func(t *catalog.Table) error {
		added := rule
		if added.Kind == catalog.ForeignKey {
			added.Parent.Table.Database = cmp.Or(added.Parent.Table.Database, t.Name.Database)
		}
		return t.AddRule(added)
	}
}

// fieldRule reads a rule among a field's attributes, if one comes next. A key lacks its Fields.
func (p *parser) fieldRule() (rule catalog.Rule, found bool) {
	name, named := p.constraintName()
	switch p.either("UNIQUE KEY", "UNIQUE", "REFERENCES", "CHECK") {
	case "":
		if named {
			p.fail("UNIQUE, REFERENCES or CHECK")
		}
		return rule, false
	case "CHECK":
		return p.check(name), true
	case "REFERENCES":
		return catalog.Rule{Kind: catalog.ForeignKey, Name: name, Parent: p.parent()}, true
	default:
		return catalog.Rule{Kind: catalog.UniqueRule, Name: name}, true
	}
}

// ruleAlteration reads the part of an ALTER TABLE that drops a rule or turns it on or off, or returns nil.
func (p *parser) ruleAlteration() Edit {
	saved := *p
	words := p.either("DROP CONSTRAINT", "DROP CHECK", "DROP FOREIGN KEY", "DROP INDEX", "DROP KEY", "ALTER CHECK", "ALTER CONSTRAINT")
	if words == "" || p.token.Kind == End || p.sees(",") { // the second word is then a field's name
		*p = saved
		return nil
	}
	if words == "DROP INDEX" || words == "DROP KEY" {
		return p.droppedIndex()
	}
	name := p.identifier()
	switch words {
	case "DROP CONSTRAINT":
		return dropRule("", name)
	case "DROP CHECK":
		return dropRule(catalog.CheckRule, name)
	case "DROP FOREIGN KEY":
		return dropRule(catalog.ForeignKey, name)

	}
	enforced := p.expect("ENFORCED", "NOT ENFORCED") == "ENFORCED"
	return func(t *catalog.Table) error { return t.Enforce(name, enforced) }
}

func dropRule(kind catalog.RuleKind, name string) Edit {
	return func(t *catalog.Table) error { return t.DropRule(kind, name) }
}

// formatRules writes a line of CREATE TABLE for each rule, in MySQL's order.
func formatRules(t *catalog.Table) (lines []string) {
	for _, r := range t.RulesOf(catalog.UniqueRule) {
		lines = append(lines, "UNIQUE KEY "+Quote(r.Name)+" "+listOf(r.Fields, ",", Quote))
	}
	for _, r := range t.RulesOf(catalog.ForeignKey) {
		s := phrase{"CONSTRAINT", Quote(r.Name), "FOREIGN KEY", listOf(r.Fields, ", ", Quote), "REFERENCES", printer{t.Name.Database}.name(r.Parent.Table)}
		s.addIf(len(r.Parent.Fields) > 0, listOf(r.Parent.Fields, ", ", Quote))
		s.addIf(r.Parent.OnDelete != "", "ON DELETE", r.Parent.OnDelete)
		s.addIf(r.Parent.OnUpdate != "", "ON UPDATE", r.Parent.OnUpdate)
		lines = append(lines, s.String())
	}
	for _, r := range t.RulesOf(catalog.CheckRule) {
		s := phrase{"CONSTRAINT", Quote(r.Name), "CHECK", "(" + r.Condition + ")"}
		s.addIf(r.NotEnforced, "/*!80016 NOT ENFORCED */")
		lines = append(lines, s.String())
	}
	return lines
}
