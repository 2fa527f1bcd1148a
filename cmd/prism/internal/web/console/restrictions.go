package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A restriction is a row policy or a mask.
type restriction struct {
	catalog.TableRestriction
	// broken says that what it reads has changed, which saving it anew mends.
	broken bool
}

// restriction finds the one that the address names.
func (v *visit) restriction(s subject, kind catalog.RestrictionKind) (r restriction, err error) {
	all, err := v.db.Restrictions(v.Context(), s.Name, kind)
	if err != nil {
		return r, err
	}
	i := slices.IndexFunc(all, func(r data.Restriction) bool { return r.Name == v.query("name") })
	if i < 0 {
		return r, data.NotFound(strings.ToLower(string(kind)))
	}
	defined, err := script.ParseRestriction(all[i].Definition)
	return restriction{defined, all[i].Problem != ""}, err
}

func accountsControl(name, label, hint string, accounts []catalog.Identity) control {
	return control{Widget: pasted, Name: name, Label: label, Hint: "Users or roles, one on each line. " + hint, Value: strings.Join(catalog.Names(accounts), "\n")}
}

func (v *visit) postedAccounts(name string) (accounts []catalog.Identity) {
	for line := range strings.Lines(v.typed(name)) {
		if account := strings.TrimSpace(line); account != "" {
			accounts = append(accounts, catalog.Identity{Name: account})
		}
	}
	return accounts
}

func restrictionControls(r restriction, fields []catalog.Field) []control {
	if r.Kind == catalog.Mask {
		return []control{
			{Widget: menu, Name: "field", Label: "Field", Value: r.FieldName, Choices: append([]choice{{"", "Choose a field"}}, fieldChoices(fields)...), Required: true},
			{Widget: code, Name: "expression", Label: "Shown as", Value: r.Expression, Placeholder: "NULL", Hint: "SQL that replaces the value wherever the field is used.", Required: true},
			accountsControl("except", "Except to", "They see the value itself.", r.Except),
		}
	}
	return []control{
		{Widget: code, Name: "expression", Label: "Condition", Value: r.Expression, Placeholder: "region = 'EU'", Hint: "SQL, which may use USER() and HAS_ROLE('name'), and look up other tables.", Required: true},
		accountsControl("to", "For", "With none, it is everyone's.", r.To),
		accountsControl("except", "Except", "It does not bind them.", r.Except),
	}
}

// editRestriction makes the handler that adds a row policy or a mask, or edits the one that the address names.
func editRestriction(kind catalog.RestrictionKind) func(*visit, subject) error {
	return func(v *visit, s subject) (err error) {
		if s.Definition == nil {
			return data.NotFound("table")
		}
		var r restriction
		r.Kind, r.Table = kind, s.Name
		title, naming := "Add a "+strings.ToLower(string(kind)), []control{{Name: "name", Label: "Name", Required: true}}
		if v.query("name") != "" {
			if r, err = v.restriction(s, kind); err != nil {
				return err
			}
			title, naming = "Edit "+r.Name, nil
		}
		f := s.form(title, "Save", s.tab("access"), append(naming, restrictionControls(r, s.Definition.Fields)...)...)
		f.Intro = "It reads with your rights. It binds all but the table's owners and administrators, and those whom it binds cannot change the table."
		if kind == catalog.RowPolicy {
			f.Intro += " Once a table has a policy, a reader who has none sees no rows."
		}
		return v.serveForm(f, func() error { return v.saveRestriction(r, f.Back) })
	}
}

// saveRestriction changes in r, which has no name if it is new, what its form has touched.
func (v *visit) saveRestriction(r restriction, back string) (err error) {
	verb, old := "CREATE OR REPLACE ", script.Restriction(r.TableRestriction)
	if r.Name == "" {
		verb, r.Name = "CREATE ", v.field("name")
	}
	if v.touched("field") {
		r.FieldName = v.typed("field")
	}
	if v.touched("to") {
		r.To = v.postedAccounts("to")
	}
	if v.touched("except") {
		r.Except = v.postedAccounts("except")
	}
	if v.touched("expression") || r.Expression == "" {
		if r.Expression, err = v.expression("expression"); err != nil {
			return err
		}
	}
	definition := script.Restriction(r.TableRestriction)
	if definition == old && !r.broken { // a save would make the user its author
		return v.report(back, unchanged, nil)
	}
	if err := v.db.Use(v.Context(), r.Table.Database); err != nil {
		return err
	}
	return v.commit(verb+definition, back, "The "+r.String()+" is saved.")
}

// dropRestriction makes the handler that removes the row policy or the mask that the address names.
func dropRestriction(kind catalog.RestrictionKind) func(*visit, subject) error {
	return func(v *visit, s subject) error {
		r, err := v.restriction(s, kind)
		if err != nil {
			return err
		}
		f := s.form("Remove "+r.Name+"?", "Remove it", s.tab("access"))
		f.Danger, f.Intro = true, "Its readers lose the rows that it alone showed them. But if it is the table's last policy, every reader then sees every row."
		if kind == catalog.Mask {
			f.Intro = "Every reader of the table will see the values of " + r.FieldName + "."
		}
		return v.serveForm(f, func() error {
			return v.commit("DROP "+string(kind)+" "+script.Name(r.Name)+" ON "+data.Quote(s.Name), f.Back, "The "+r.String()+" is removed.")
		})
	}
}
