package syntax

import (
	"errors"
	"strings"

	"github.com/prism/prism/catalog"
)

// This file reads what MySQL says of indexes. No query needs one, so Prism keeps only those that are UNIQUE.

// index passes an index in a table's definition, if one comes next.
func (p *parser) index() bool {
	kind := p.either("KEY", "INDEX", "FULLTEXT KEY", "FULLTEXT INDEX", "SPATIAL KEY", "SPATIAL INDEX")
	if kind == "" && p.seesFullText() {
		kind = p.next().Text
	}
	if kind == "" {
		return false
	}
	p.accept("IF NOT EXISTS")
	p.indexName()
	p.indexOptions()
	if !p.sees("(") || strings.Trim(p.parenthesized("fields"), digits+", ") == "" {
		p.refuse(catalog.Syntax.Errorf("%s starts an index; a field of that name needs backticks", kind))
	}
	p.indexOptions()
	return true
}

// seesFullText tells FULLTEXT [name] (fields) from a field of that name.
func (p *parser) seesFullText() bool {
	ahead := *p
	if !ahead.accept("FULLTEXT") {
		return false
	}
	ahead.indexName()
	return ahead.accept("(") && (ahead.token.Kind == Word || ahead.token.Kind == Quoted)
}

func (p *parser) indexName() string {
	if p.sees("(", "USING") {
		return ""
	}
	return p.identifier()
}

func (p *parser) indexOptions() {
	for {
		switch p.either("USING BTREE", "USING HASH", "VISIBLE", "INVISIBLE", "COMMENT", "KEY_BLOCK_SIZE", "WITH PARSER") {
		case "":
			return
		case "COMMENT":
			p.string()
		case "KEY_BLOCK_SIZE":
			p.accept("=")
			p.constant()
		case "WITH PARSER":
			p.identifier()
		}
	}
}

// indexAlteration reads the part of an ALTER TABLE that renames or hides an index, or returns nil.
func (p *parser) indexAlteration() Edit {
	saved := *p
	if p.either("RENAME INDEX", "RENAME KEY") != "" {
		from := p.identifier()
		p.expect("TO")
		to := p.identifier()
		return unlessPlainIndex(func(t *catalog.Table) error { return t.RenameRule(catalog.UniqueRule, from, to) })
	}
	if p.accept("ALTER INDEX") && p.identifier() != "" && p.either("VISIBLE", "INVISIBLE") != "" {
		return unchanged
	}
	*p = saved
	return nil
}

// unlessPlainIndex takes a name that no UNIQUE has for that of an index which Prism has passed over.
func unlessPlainIndex(edit Edit) Edit { return excusing(catalog.NoRule, edit) }

// excusing makes an edit do nothing where it would fail for a reason. Such a failure must leave the table as it was.
func excusing(reason catalog.Reason, edit Edit) Edit {
	return func(t *catalog.Table) error {
		if err := edit(t); !errors.Is(err, reason) {
			return err
		}
		return nil
	}
}

// createUniqueIndex reads what follows CREATE UNIQUE INDEX.
func (p *parser) createUniqueIndex() Statement {
	ifNotExists := p.accept("IF NOT EXISTS")
	rule := catalog.Rule{Kind: catalog.UniqueRule, Name: p.identifier()}
	p.indexOptions()
	p.expect("ON")
	table := p.name()
	rule.Fields = p.keyFields()
	for p.ignoredOption() {
	}
	edit := addRule(rule)
	if ifNotExists {
		edit = excusing(catalog.RuleExists, edit)
	}
	return AlterTable{Name: table, Edits: []Edit{edit}}
}

// dropIndex reads what follows DROP INDEX.
func (p *parser) dropIndex() Statement {
	edit := p.droppedIndex()
	p.expect("ON")
	table := p.name()
	for p.ignoredOption() {
	}
	return AlterTable{Name: table, Edits: []Edit{edit}}
}

// droppedIndex reads the name of an index that is to go.
func (p *parser) droppedIndex() Edit {
	p.accept("IF EXISTS")
	name := p.identifier()
	if strings.EqualFold(name, "PRIMARY") {
		return dropExternalID
	}
	return unlessPlainIndex(dropRule(catalog.UniqueRule, name))
}
