package syntax

import "github.com/prism/prism/catalog"

// fieldAttributes is what follows a field's type.
type fieldAttributes struct {
	edits    []func(*catalog.Field)
	key      bool
	numbered bool
	rules    []catalog.Rule
	after    *string // the field to follow, or empty to be first

	collation collationClause
}

func (a *fieldAttributes) apply(f *catalog.Field) {
	for _, edit := range a.edits {
		edit(f)
	}
	if a.numbered {
		f.Default, f.Required = &catalog.Default{Counter: true}, true
	}
}

// serial is AUTO_INCREMENT UNIQUE. A key needs no second rule to be that.
func (a *fieldAttributes) serial() {
	a.numbered = true
	if !a.key {
		a.rules = append(a.rules, catalog.Rule{Kind: catalog.UniqueRule})
	}
}

func (a *fieldAttributes) place(t *catalog.Table, name string) error {
	if f, _ := t.Field(name); a.key && (len(t.ExternalID) != 1 || !t.InKey(f)) {
		if err := t.SetExternalID(name); err != nil {
			return err
		}
	}
	for _, rule := range a.rules {
		if rule.Kind != catalog.CheckRule {
			rule.Fields = []string{name}
		}
		if err := addRule(rule)(t); err != nil {
			return err
		}
	}
	if a.after != nil {
		return t.MoveField(name, *a.after)
	}
	return nil
}

func (p *parser) attributes() (a fieldAttributes) {
	set := func(edit func(*catalog.Field)) { a.edits = append(a.edits, edit) }
	for {
		if p.fieldCollation(&a.collation) {
			continue
		}
		if rule, ok := p.fieldRule(); ok {
			a.rules = append(a.rules, rule)
			continue
		}
		word := p.either("EXTERNAL ID", "PRIMARY KEY", "REQUIRED", "NOT NULL", "NULL", "DEFAULT", "DISPLAY NAME", "API NAME", "FORMAT", "COMMENT",
			"FIRST", "AFTER", "AUTO_INCREMENT", "SERIAL DEFAULT VALUE", "ON UPDATE", "KEY",
			"VISIBLE", "COLUMN_FORMAT", "STORAGE", "INVISIBLE", "GENERATED ALWAYS", "AS (")
		switch word {
		case "":
			return a
		case "EXTERNAL ID", "PRIMARY KEY", "KEY":
			a.key = true
		case "REQUIRED", "NOT NULL", "NULL":
			set(func(f *catalog.Field) { f.Required = word != "NULL" })
		case "DEFAULT":
			value := p.defaultValue()
			set(func(f *catalog.Field) { f.Default = value(f.Type) })
		case "AUTO_INCREMENT":
			a.numbered = true
		case "SERIAL DEFAULT VALUE":
			a.serial()
		case "ON UPDATE":
			if !p.currentTime() {
				p.fail("CURRENT_TIMESTAMP")
			}
			set(func(f *catalog.Field) { f.OnUpdateNow = true })
		case "DISPLAY NAME":
			text := p.string()
			set(func(f *catalog.Field) { f.DisplayName = text })
		case "API NAME":
			text := p.string()
			set(func(f *catalog.Field) { f.APIName = text })
		case "FORMAT":
			text := p.string()
			set(func(f *catalog.Field) { f.Format, f.Learned = text, false })
		case "COMMENT":
			text := p.string()
			set(func(f *catalog.Field) { f.Comment = text })
		case "FIRST":
			a.after = new("")
		case "AFTER":
			a.after = new(p.identifier())
		case "VISIBLE":
		case "COLUMN_FORMAT", "STORAGE":
			p.constant()
		case "INVISIBLE":
			p.refuse(catalog.Unsupported.Errorf("Prism has no invisible fields; make a view that leaves the field out"))
		default:
			p.refuse(catalog.Unsupported.Errorf("Prism has no generated fields; compute the value in a view or a task's MAP, or make the expression the field's DEFAULT"))
		}
	}
}
