package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A shownField is a row of the tab of fields.
type shownField struct {
	catalog.Field
	Key, MayDrop bool
}

// TypedDefault is the field's default, as its form has it.
func (f shownField) TypedDefault() string { return typedDefault(f.Default) }

func (v *visit) fieldsTab(s subject) (shown []shownField, err error) {
	fields, err := v.fieldsOf(s)
	for _, f := range fields {
		shown = append(shown, shownField{Field: f, Key: s.Definition != nil && s.Definition.InKey(f), MayDrop: s.MayDefine() && s.canSpare(f)})
	}
	return shown, err
}

// canSpare reports whether the table could be without a field.
func (s subject) canSpare(f catalog.Field) bool {
	t := s.Definition
	keepsTime := t.InSequence(f) || t.Effective != nil && slices.Contains([]string{t.Effective.Since, t.Effective.Until}, f.Name)
	inRule := slices.ContainsFunc(t.Rules, func(r catalog.Rule) bool {
		return slices.Contains(r.Fields, f.Name) && (r.Kind == catalog.ForeignKey || len(r.Fields) > 1)
	})
	return len(t.Fields) > 1 && !keepsTime && !inRule && (s.empty() || !t.InKey(f))
}

func suggestedTypes() []choice {
	return choicesOf([]string{
		"TEXT", "VARCHAR(100)", "INT", "BIGINT", "DECIMAL(12,2)", "DOUBLE", "BOOLEAN", "DATE", "DATETIME", "TIMESTAMP", "TIME",
		"ENUM('one','another')", "JSON", "CURRENCY", "INSTANCE OF Worker", "MULTI_INSTANCE OF Skill",
	}, plainChoice)
}

// postedField reads the controls of one field, whose names have a suffix in a form that has several.
func (v *visit) postedField(suffix string) (catalog.Field, error) {
	f := catalog.Field{
		Name: v.field("name" + suffix), DisplayName: v.field("label" + suffix), Format: v.field("format" + suffix),
		Comment: v.typed("comment" + suffix), Required: v.field("required"+suffix) == ticked,
	}
	if f.Name == "" {
		return f, data.Invalid("name", "every field needs a name")
	}
	var err error
	if f.Type, err = script.ParseType(cmp.Or(v.field("type"+suffix), string(catalog.Text))); err != nil {
		return f, data.Invalid("type", "the type of %s: %v", f.Name, err)
	}
	f.Default, err = v.postedDefault("default" + suffix)
	return f, err
}

func (s subject) fieldControls(f catalog.Field) []control {
	kind := control{Name: "type", Label: "Type", Value: f.Type.String(), Placeholder: string(catalog.Text), Choices: suggestedTypes(), Required: f.ID != 0}
	switch {
	case f.ID != 0 && s.empty():
		kind.Hint = "Any change but to a wider type ends the table's history."
	case f.ID != 0:
		kind.Hint = "While the table has rows, a type can only be made wider."
	}
	controls := []control{
		{Name: "name", Label: "Name", Value: f.Name, Hint: "What SQL calls it. The API name comes from the first one, and never changes.", Required: true},
		{Name: "label", Label: "Display name", Value: f.DisplayName},
		kind,
		{Name: "format", Label: "Date format", Value: f.Format, Hint: "How files spell its dates, such as dd/MM/yyyy."},
		{Widget: prose, Name: "comment", Label: "Description", Value: f.Comment},
	}
	if s.Definition.InKey(f) { // which is always required, and has no default value
		return controls
	}
	return append(controls,
		control{Name: "default", Label: "Default", Value: typedDefault(f.Default), Hint: defaultHint},
		control{Widget: tick, Name: "required", Label: "Required", Value: tickIf(f.Required), Hint: "A row without a value is rejected."})
}

func addField(v *visit, s subject) error {
	f := s.form("Add a field", "Add the field", s.Path, s.fieldControls(catalog.Field{})...)
	return v.serveForm(f, func() error {
		field, err := v.postedField("")
		if err != nil {
			return err
		}
		return v.alter(s, []string{"ADD COLUMN " + script.Field(catalog.Field{}, field)}, s.Path, "The field "+field.Name+" is added.")
	})
}

func (s subject) field(name string) (catalog.Field, error) {
	f, err := s.Definition.Field(name)
	if err != nil || f.IsSystem() {
		return f, data.NotFound("field")
	}
	return f, nil
}

func editField(v *visit, s subject) error {
	old, err := s.field(v.query("name"))
	if err != nil {
		return err
	}
	place := control{Widget: menu, Name: "after", Label: "Place", Choices: []choice{{"", "First"}}}
	for i, other := range s.Definition.Fields {
		switch {
		case other.ID != old.ID:
			place.Choices = append(place.Choices, choice{other.Name, "After " + other.Label()})
		case i > 0:
			place.Value = s.Definition.Fields[i-1].Name
		}
	}
	f := s.form("Edit "+old.Label(), "Save", s.Path, slices.Insert(s.fieldControls(old), 5, place)...)
	return v.serveForm(f, func() error {
		clauses, err := v.fieldChanges(old)
		if err != nil {
			return err
		}
		return v.alter(s, clauses, s.Path, "The field is saved.")
	})
}

// fieldChanges spells a clause for each control of a field that was touched.
func (v *visit) fieldChanges(old catalog.Field) (clauses []string, err error) {
	f, err := v.postedField("")
	if err != nil {
		return nil, err
	}
	if v.touched("type") || v.touched("after") {
		clauses = append(clauses, v.modification(old, f.Type))
	}
	name, required := script.Name(old.Name), "NULL"
	if f.Required {
		required = "NOT NULL"
	}

	for _, c := range []struct{ control, attribute string }{
		{"label", "DISPLAY NAME " + script.Text(f.DisplayName)},
		{"format", "FORMAT " + script.Text(f.Format)},
		{"comment", "COMMENT " + script.Text(f.Comment)},
		{"default", defaultAttribute(f.Default)},
		{"required", required},
	} {
		if v.touched(c.control) {
			clauses = append(clauses, "ALTER COLUMN "+name+" "+c.attribute)
		}
	}
	if v.touched("name") {
		clauses = append(clauses, "RENAME COLUMN "+name+" TO "+script.Name(f.Name))
	}
	return clauses, nil
}

// modification spells the MODIFY that retypes or moves a field, and so has to repeat the rest of it.
func (v *visit) modification(f catalog.Field, typed catalog.Type) string {
	f.Format = "" // which MODIFY keeps by itself, and with it whether it was inferred
	was := f
	if v.touched("type") {
		f.Type = typed.In(was.Type.Collation)
	}
	clause := "MODIFY COLUMN " + script.Field(was, f)
	switch after := v.typed("after"); {
	case !v.touched("after"):
		return clause
	case after == "":
		return clause + " FIRST"
	default:
		return clause + " AFTER " + script.Name(after)
	}
}

func dropField(v *visit, s subject) error {
	field, err := s.field(v.query("name"))
	if err != nil {
		return err
	}
	f := s.form("Remove "+field.Label()+"?", "Remove the field", s.Path)
	f.Danger, f.Intro = true, "Its values go for good, from every row and every old version, and so do the rules that are about it alone. This cannot be undone."
	return v.serveForm(f, func() error {
		return v.alter(s, []string{"DROP COLUMN " + script.Name(field.Name)}, s.Path, "The field "+field.Label()+" is removed.")
	})
}

// alter is commit for the clauses of an ALTER TABLE, of which there may be none.
func (v *visit) alter(s subject, clauses []string, path, done string) error {
	if len(clauses) == 0 {
		return v.report(path, unchanged, nil)
	}
	return v.commit("ALTER TABLE "+data.Quote(s.Name)+" "+strings.Join(clauses, ", "), path, done)
}
