package syntax

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

func (p *parser) createTable() Statement {
	s := CreateTable{Temporary: p.accept("TEMPORARY")}
	p.expect("TABLE")
	s.IfNotExists, s.Name = p.accept("IF NOT EXISTS"), p.name()
	var keys []Edit // which may come before the fields that they name
	switch {
	case p.accept("LIKE"):
		s.Like = new(p.name())
	case p.accept("( LIKE"):
		s.Like = new(p.name())
		p.expect(")")
	case p.accept("FROM SOURCE"):
		s.From = &catalog.Change{Source: p.source()}
		s.Edits = p.fromSource(s.From)
	case p.sees("(") && !p.seesQuery():
		enclosed(p, func() bool {
			if edit, ok := p.constraint(); ok {
				keys = append(keys, edit)
			} else {
				s.Edits = append(s.Edits, p.addField())
			}
			return true
		})
	case !p.seesQuery() && !p.sees("AS") && !p.seesTableOption():
		p.fail("(field type, …), FROM SOURCE, LIKE or AS SELECT")
	}
	collation, options := p.newTableOptions()
	s.Edits = slices.Concat([]Edit{collation.collateTable}, s.Edits, keys, options)
	if s.Like == nil && s.From == nil && (p.accept("AS") || p.seesQuery()) {
		s.Select = withoutParentheses(p.sql("a SELECT"), p.mode)
	}
	return s
}

func (p *parser) seesTableOption() bool {
	ahead := *p
	return ahead.tableOption() != nil || ahead.collationAlteration() != nil
}

// withoutParentheses takes off any that are around the whole of a query.
func withoutParentheses(query string, mode Mode) string {
	for {
		l := Lexer{Text: query, ANSIQuotes: mode.ANSIQuotes}
		opening := l.Next()
		if !opening.Is("(") {
			return query
		}
		closing := l.closing()
		if !closing.Is(")") || closing.End < len(strings.TrimSpace(query)) {
			return query
		}
		query = strings.TrimSpace(query[opening.End:closing.Start])
	}
}

func (p *parser) seesQuery() bool { return p.sees("SELECT", "WITH", "( SELECT", "( WITH", "( (") }

func (p *parser) fromSource(c *catalog.Change) (edits []Edit) {
	p.clauses(func(clause string) {
		switch clause {
		case "EXTERNAL ID":
			names := p.names()
			edits = append(edits, func(t *catalog.Table) error { return t.SetExternalID(t.APINames(names)...) })
		case "REQUIRED":
			for _, name := range p.names() {
				edits = append(edits, func(t *catalog.Table) error {
					return t.EditField(t.APINames([]string{name})[0], func(f *catalog.Field) { f.Required = true })
				})
			}
		default:
			p.clause(c, clause)
		}
	}, "OPTIONS", "FIELDS", "PARAMETERS", "EXTERNAL ID", "REQUIRED")
	return edits
}

func (p *parser) alterTable() Statement {
	s := AlterTable{Name: p.name()}
	if p.either("DISABLE KEYS", "ENABLE KEYS") != "" {
		return Nothing{}
	}
	s.Edits = list(p, p.alteration)
	for edit := p.alteredOption(); edit != nil; edit = p.alteredOption() { // which need no commas
		s.Edits = append(s.Edits, edit)
		p.accept(",")
	}
	return s
}

func (p *parser) alteration() Edit {
	for _, read := range []func() Edit{p.alteredOption, p.indexAlteration, p.ruleAlteration} {
		if edit := read(); edit != nil {
			return edit
		}
	}
	if p.accept("FORCE") { // which rebuilds MySQL's storage
		return unchanged
	}
	verb := p.expect("ADD", "DROP", "MODIFY", "CHANGE", "ALTER", "RENAME", "DISPLAY NAME", "RETAIN")
	if verb == "ADD" {
		if edit, ok := p.constraint(); ok {
			return edit
		}
	}
	if verb == "DROP" && p.either("PRIMARY KEY", "EXTERNAL ID") != "" {
		return dropExternalID
	}
	if verb == "RENAME" {
		return p.renaming()
	}
	p.accept("COLUMN")
	if verb == "ADD" {
		return p.addedFields()
	}
	if verb == "DROP" && p.accept("IF EXISTS") {
		return excusing(catalog.NoField, dropField(p.identifier()))
	}
	name := p.identifier()
	switch verb {
	case "DROP":
		return dropField(name)
	case "MODIFY":
		return p.redefineField(name, name)
	case "CHANGE":
		return p.redefineField(name, p.identifier())
	}
	if p.accept("DROP DEFAULT") {
		return dropDefault(name)
	}
	p.accept("SET")
	return p.amendField(name)
}

func dropExternalID(t *catalog.Table) error {
	if len(t.ExternalID) == 0 {
		return catalog.Invalid.Errorf("table %s has no external ID", t.Name.Name)
	}
	t.ExternalID = nil
	return nil
}

func dropField(name string) Edit {
	return func(t *catalog.Table) error { return t.DropField(name) }
}

// dropDefault leaves AUTO_INCREMENT, which is no default to MySQL.
func dropDefault(name string) Edit {
	return func(t *catalog.Table) error {
		return t.EditField(name, func(f *catalog.Field) {
			if !f.IsNumbered() {
				f.Default = nil
			}
		})
	}
}

// addedFields reads what follows ADD COLUMN.
func (p *parser) addedFields() Edit {
	read := p.addField
	if p.accept("IF NOT EXISTS") {
		read = func() Edit { return excusing(catalog.FieldExists, p.addField()) }
	}
	if p.sees("(") {
		return All(enclosed(p, read))
	}
	return read()
}

// All applies edits in turn.
func All(edits []Edit) Edit {
	return func(t *catalog.Table) (err error) {
		for _, edit := range edits {
			if err == nil {
				err = edit(t)
			}
		}
		return err
	}
}

func (p *parser) addField() Edit {
	f := catalog.Field{Name: p.identifier()}
	var a fieldAttributes
	f.Type, a = p.definition()
	a.apply(&f)
	return func(t *catalog.Table) error {
		if err := t.AddField(f); err != nil {
			return err
		}
		if err := a.collation.collateField(t, f.Name); err != nil {
			return err
		}
		return a.place(t, f.Name)
	}
}

// definition reads what follows a field's name.
func (p *parser) definition() (catalog.Type, fieldAttributes) {
	if p.accept("SERIAL") {
		a := p.attributes()
		a.serial()
		return catalog.Type{Kind: catalog.BigInt, Unsigned: true}, a
	}
	isNational := p.sees("NATIONAL", "NCHAR", "NVARCHAR")
	t, a := p.fieldType(), p.attributes()
	if isNational && a.collation.ofSet == nil {
		a.collation.ofSet = p.nationalCollation()
	}
	return t, a
}

// redefineField keeps what MySQL's clients do not know to repeat.
func (p *parser) redefineField(name, newName string) Edit {
	fieldType, a := p.definition()
	return func(t *catalog.Table) error {
		err := t.EditField(name, func(f *catalog.Field) {
			kept := catalog.Field{Name: newName, Type: fieldType, DisplayName: f.DisplayName}
			if fieldType.IsTime() {
				kept.Format, kept.Learned = f.Format, f.Learned
			}
			*f = kept
			a.apply(f)
		})
		if err != nil {
			return err
		}
		if err := a.collation.collateField(t, newName); err != nil {
			return err
		}
		return a.place(t, newName)
	}
}

func (p *parser) amendField(name string) Edit {
	var fieldType catalog.Type
	if p.sees(string(catalog.Currency), string(catalog.Instance), string(catalog.MultiInstance), string(catalog.Boolean)) {
		fieldType = p.fieldType()
	}
	a := p.attributes()
	if fieldType.Kind == "" && len(a.edits) == 0 {
		p.fail("DISPLAY NAME, FORMAT, SET DEFAULT or DROP DEFAULT")
	}
	return func(t *catalog.Table) error {
		was, _ := t.Field(name)
		err := t.EditField(name, func(f *catalog.Field) {
			f.Type = cmp.Or(fieldType, f.Type)
			a.apply(f)
		})
		if err != nil {
			return err
		}
		if f, _ := t.Field(name); was.IsNumbered() && !f.IsNumbered() {
			return catalog.BadDefault.Errorf("field %s is AUTO_INCREMENT, and so has no other default; use MODIFY to define it anew", f.Name)
		}
		return a.place(t, name)
	}
}
