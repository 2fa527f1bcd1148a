package syntax

import "github.com/prism/prism/catalog"

// fieldAttributes is what follows a field's type.
type fieldAttributes struct {
	edits []func(*catalog.Field)
	key   bool
	rules []catalog.Rule
	after *string // the field to follow, or empty to be first
}

func (a fieldAttributes) apply(f *catalog.Field) {
	for _, edit := range a.edits {
		edit(f)
	}
}

func (a fieldAttributes) place(t *catalog.Table, name string) error {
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
		if rule, ok := p.fieldRule(); ok {
			a.rules = append(a.rules, rule)
			continue
		}
		word := p.either("EXTERNAL ID", "PRIMARY KEY", "REQUIRED", "NOT NULL", "NULL", "DEFAULT", "DISPLAY NAME", "API NAME", "FORMAT", "COMMENT",
			"CHARACTER SET", "CHARSET", "COLLATE", "FIRST", "AFTER", "AUTO_INCREMENT", "ON UPDATE")
		switch word {
		case "":
			return a
		case "EXTERNAL ID", "PRIMARY KEY":
			a.key = true
		case "REQUIRED", "NOT NULL", "NULL":
			set(func(f *catalog.Field) { f.Required = word != "NULL" })
		case "DEFAULT":
			value := p.defaultValue()
			set(func(f *catalog.Field) { f.Default = value })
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
		case "CHARACTER SET", "CHARSET", "COLLATE":
			p.constant()
		case "FIRST":
			a.after = new("")
		case "AFTER":
			a.after = new(p.identifier())
		default:
			p.refuse(catalog.Unsupported.Errorf("Prism does not have %s; each row has a WPA_RowID, and a WPA_UpdateTimestamp", word))
		}
	}
}

func (p *parser) defaultValue() *catalog.Default {
	if p.accept("(") {
		defer p.expect(")")
		return p.defaultValue()
	}
	p.accept("_utf8mb4")
	switch p.either("NULL", "TRUE", "FALSE", "CURRENT_TIMESTAMP", "NOW", "CURRENT_DATE", "CURDATE") {
	case "NULL":
		return nil
	case "TRUE":
		return &catalog.Default{Text: "1"}
	case "FALSE":
		return &catalog.Default{Text: "0"}
	case "":
		if p.token.Kind == Word {
			p.fail("a constant, or CURRENT_TIMESTAMP")
		}
		return &catalog.Default{Text: p.constant()}
	}
	if !p.accept("( )") && p.sees("(") {
		enclosed(p, p.size)
	}
	return &catalog.Default{Now: true}
}
