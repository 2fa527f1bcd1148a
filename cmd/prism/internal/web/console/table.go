package console

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

func editTable(v *visit, s subject) error {
	if !s.MayEdit() {
		return data.Refuse(http.StatusForbidden, "only the editors of a table change its settings")
	}
	t := s.Definition
	var controls []control
	if s.MayDefine() && s.grants.Has(catalog.CreateTables) { // which it takes to claim a name
		controls = append(controls, control{Name: "name", Label: "Name", Value: s.Name.Name, Hint: "What SQL calls it. Its API name stays " + s.Table.APIName + ".", Required: true})
	}
	if s.MayDefine() {
		controls = append(controls,
			control{Name: "label", Label: "Display name", Value: t.DisplayName},
			control{Widget: prose, Name: "comment", Label: "Description", Value: t.Comment},
			control{Widget: prose, Name: "documentation", Label: "Documentation", Value: t.About.Documentation})
	}
	controls = append(controls, control{
		Name: "days", Label: "Days to keep old versions", Value: strconv.Itoa(t.RetainDays), Required: true,
		Hint: "Undo, a row's history and bringing the table back reach this far. With fewer days, older versions go for good.",
	})
	return v.serveForm(s.form("Settings of "+s.Label, "Save", s.Path, controls...), func() error {
		clauses, name, err := v.tableChanges(s.Name)
		if err != nil {
			return err
		}
		return v.alter(s, clauses, link("tables", name), "The table is saved.")
	})
}

// tableChanges spells a clause for each setting that was touched, and gives the name that the table will have.
func (v *visit) tableChanges(name catalog.Name) (clauses []string, _ catalog.Name, err error) {
	retain, err := v.retention()
	renamed := catalog.Name{Database: name.Database, Name: v.field("name")}
	for _, c := range []struct{ control, clause string }{
		{"label", "DISPLAY NAME " + script.Text(v.field("label"))},
		{"comment", "COMMENT " + script.Text(v.typed("comment"))},
		{"documentation", "DOCUMENTATION " + script.Text(v.typed("documentation"))},
		{"days", retain},
		{"name", "RENAME TO " + data.Quote(renamed)},
	} {
		if v.touched(c.control) {
			clauses = append(clauses, c.clause)
		}
	}
	if v.touched("name") {
		name = renamed
	}
	return clauses, name, err
}

func (v *visit) retention() (clause string, err error) {
	days, err := strconv.ParseUint(v.field("days"), 10, 31)
	if err != nil {
		return "", data.Invalid("days", "old versions are kept for a whole number of days, and %q is not one", v.field("days"))
	}
	return fmt.Sprint("RETAIN ", days, " DAYS"), nil
}

func dropTable(v *visit, s subject) error {
	if !s.MayDrop() {
		return v.report(s.tab("rules"), "", data.Refuse(http.StatusConflict, "the table cannot be dropped while %s refers to it", data.Short(s.Children[0])))
	}
	f := s.form("Drop "+s.Label+"?", "Drop the table", s.Path, control{Widget: hidden, Name: "days", Value: strconv.Itoa(s.Definition.RetainDays)})
	f.Danger, f.Intro = true, "It keeps no old versions, so its rows go at once and for good."
	done := "The table " + s.Label + " is gone."
	if days := s.Definition.RetainDays; days > 0 {
		f.Intro = "Its owners can bring it back for " + dayCount(int64(days)) + ", with its rows but without its grants. Until then, the tasks and views that use it fail."
		done = "The table " + s.Label + " is dropped. Its owners find it under Dropped."
	}
	return v.serveForm(f, func() error {
		if v.field("days") != strconv.Itoa(s.Definition.RetainDays) {
			return v.report(s.Path, "", data.Refuse(http.StatusConflict, "the table is not dropped, because the days for which it can be brought back have just been changed"))
		}
		return v.commit("DROP TABLE "+data.Quote(s.Name), "/tables", done)
	})
}

// A restorable is a dropped table.
type restorable struct {
	data.Dropped
	// Buried says that a later one of its name must be brought back first.
	Buried bool
}

func listRestorable(db *data.Conn, ctx context.Context) (list []restorable, err error) { //nolint:revive // it has the form of a method of db
	dropped, err := db.DroppedTables(ctx)
	seen := map[string]bool{}
	for _, d := range dropped {
		list = append(list, restorable{d, seen[d.Name.Key()]})
		seen[d.Name.Key()] = true
	}
	return list, err
}

func restoreTable(v *visit) error {
	all, err := listRestorable(v.db, v.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(all, func(d restorable) bool { return !d.Buried && fmt.Sprint(d.ID) == v.PathValue("id") })
	if i < 0 {
		return data.NotFound("dropped table")
	}
	d := all[i]
	f := form{
		Title: "Bring back " + d.Label, Submit: "Bring it back", Back: "/dropped", BackLabel: "Dropped", Section: "catalog",
		Intro:  "It returns with its rows and its history. You will own it, and its other grants are gone.",
		Groups: ungrouped(control{Name: "name", Label: "Name", Value: d.Name.Name, Hint: "Give it another if a table has taken this one.", Required: true}),
	}
	return v.serveForm(f, func() error {
		name := d.Name
		if v.touched("name") {
			name.Name = v.field("name")
		}
		return v.commit("UNDROP TABLE "+data.Quote(d.Name)+" AS "+data.Quote(name), link("tables", name), "The table is back.")
	})
}
