package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

type rulesTab struct {
	// MayRekey says that the user may choose the external ID.
	MayRekey bool
	// Parents are the tables that the user may add a foreign key to.
	Parents []data.Table
}

func (v *visit) rulesTab(s subject) (t rulesTab, err error) {
	if !s.MayDefine() {
		return t, nil
	}
	t.MayRekey = s.Definition.Effective == nil && (s.empty() || len(s.Definition.ExternalID) == 0)
	tables, err := v.db.Tables(v.Context())

	t.Parents = slices.DeleteFunc(tables, func(p data.Table) bool {
		return p.ExternalID == "" || p.ReadOnly || p.Restricted || !s.grants.On(p.Name).Has(catalog.MayEdit)
	})
	return t, err
}

func fieldChoices(fields []catalog.Field) []choice {
	return choicesOf(fields, func(f catalog.Field) choice { return choice{f.Name, f.Label()} })
}

func editKey(v *visit, s subject) error {
	old := s.Definition.ExternalID
	f := s.form("External ID", "Save", s.tab("rules"), control{Widget: ticks, Name: "fields", Label: "Fields", Choices: fieldChoices(s.Definition.Fields), Chosen: old})
	f.Intro = "The external ID tells one row from another, so that a load can update it. No row may lack it, and no two may share it."
	if len(old) > 0 {
		f.Intro += " Changing it ends the table's history."
	}
	return v.serveForm(f, func() error {
		chosen := v.PostForm["fields"]
		if slices.Equal(slices.Sorted(slices.Values(chosen)), slices.Sorted(slices.Values(v.PostForm["was.fields"]))) {
			return v.report(f.Back, unchanged, nil)
		}
		var clauses []string
		if len(old) > 0 {
			clauses = append(clauses, "DROP EXTERNAL ID")
		}
		if len(chosen) > 0 {
			clauses = append(clauses, "ADD EXTERNAL ID "+quotedList(chosen))
		}
		return v.alter(s, clauses, f.Back, "The external ID is saved.")
	})
}

func ruleNameControl(name string) control {
	return control{Name: "name", Label: "Name", Value: name, Hint: "A rejected row's message gives it. Prism makes one up if this is empty."}
}

// addingRule spells the start of the clause that adds a rule.
func addingRule(name string) string {
	if name == "" {
		return "ADD "
	}
	return "ADD CONSTRAINT " + script.Name(name) + " "
}

func droppingRule(r catalog.Rule) string {
	if r.Kind == catalog.UniqueRule {
		return "DROP INDEX " + script.Name(r.Name)
	}
	return "DROP " + string(r.Kind) + " " + script.Name(r.Name)
}

// rule finds the one that the address names.
func (v *visit) rule(s subject) (catalog.Rule, error) {
	for _, r := range s.Definition.RulesOf(catalog.RuleKind(v.query("kind"))) {
		if r.Name == v.query("name") {
			return r, nil
		}
	}
	return catalog.Rule{}, data.NotFound("rule")
}

// editCheck adds a CHECK, or edits the one that the address names.
func editCheck(v *visit, s subject) (err error) {
	var old catalog.Rule
	title := "Add a check"
	if v.query("name") != "" {
		if old, err = v.rule(s); err != nil {
			return err
		}
		title = "Edit " + old.Name
	}
	f := s.form(title, "Save", s.tab("rules"),
		control{Widget: code, Name: "condition", Label: "Condition", Value: old.Condition, Placeholder: "amount <> 0", Hint: "SQL over the fields of one row. A row for which it is false is rejected.", Required: true},
		ruleNameControl(old.Name),
		control{Widget: tick, Name: "enforced", Label: "Enforced", Value: tickIf(!old.NotEnforced), Hint: "All the rows must meet it already."})
	return v.serveForm(f, func() error {
		clauses, err := v.checkChanges(old)
		if err != nil {
			return err
		}
		return v.alter(s, clauses, f.Back, "The rule is saved.")
	})
}

// checkChanges spells the clauses that make a CHECK, which is zero if it is new, what its form says.
func (v *visit) checkChanges(old catalog.Rule) (clauses []string, err error) {
	r, isNew := old, old.Name == ""
	if v.touched("enforced") {
		r.NotEnforced = v.field("enforced") != ticked
	}
	if v.touched("name") {
		r.Name = v.field("name")
	}
	if isNew || v.touched("condition") {
		if r.Condition, err = v.expression("condition"); err != nil {
			return nil, err
		}
	}
	enforced := " ENFORCED"
	if r.NotEnforced {
		enforced = " NOT ENFORCED"
	}
	switch adding := addingRule(r.Name) + "CHECK (" + r.Condition + ")" + enforced; {
	case isNew:
		return []string{adding}, nil
	case r.Name != old.Name || r.Condition != old.Condition:
		return []string{droppingRule(old), adding}, nil
	case r.NotEnforced != old.NotEnforced:
		return []string{"ALTER CHECK " + script.Name(r.Name) + enforced}, nil
	}
	return nil, nil
}

func addUnique(v *visit, s subject) error {
	f := s.form("Add a unique key", "Add the rule", s.tab("rules"),
		control{Widget: ticks, Name: "fields", Label: "Fields", Choices: fieldChoices(s.Definition.Fields)}, ruleNameControl(""))
	f.Intro = "No two rows may have the same values in all of these fields."
	return v.serveForm(f, func() error {
		if len(v.PostForm["fields"]) == 0 {
			return data.Invalid("fields", "choose at least one field")
		}
		return v.alter(s, []string{addingRule(v.field("name")) + "UNIQUE " + quotedList(v.PostForm["fields"])}, f.Back, "The rule is added.")
	})
}

func addForeignKey(v *visit, s subject) error {
	parent, err := v.db.Definition(v.Context(), data.Named(v.query("parent")))
	if err != nil {
		return err
	}
	var controls []control
	choices := append([]choice{{"", "Choose a field"}}, fieldChoices(s.Definition.Fields)...)
	for i, key := range parent.Key() {
		controls = append(controls, control{Widget: menu, Name: fmt.Sprint("field.", i), Label: "The field that holds its " + key.Label(), Choices: choices, Required: true})
	}
	f := s.form("Refer to "+parent.Label(), "Add the rule", s.tab("rules"), append(controls, ruleNameControl(""))...)
	f.Intro = "A row is rejected unless " + parent.Label() + " has the row that it refers to, and a row that is referred to cannot be removed."
	return v.serveForm(f, func() error {
		var fields []string
		for _, c := range controls {
			fields = append(fields, v.typed(c.Name))
		}
		clause := addingRule(v.field("name")) + "FOREIGN KEY " + quotedList(fields) + " REFERENCES " + data.Quote(parent.Name) + " " + quotedList(parent.ExternalID)
		return v.alter(s, []string{clause}, f.Back, "The rule is added.")
	})
}

func dropRule(v *visit, s subject) error {
	r, err := v.rule(s)
	if err != nil {
		return err
	}
	f := s.form("Remove "+r.Name+"?", "Remove the rule", s.tab("rules"))
	f.Danger, f.Intro = true, "Rows that break this "+strings.ToLower(string(r.Kind))+" rule will be loaded like any other."
	return v.serveForm(f, func() error { return v.alter(s, []string{droppingRule(r)}, f.Back, "The rule "+r.Name+" is removed.") })
}
