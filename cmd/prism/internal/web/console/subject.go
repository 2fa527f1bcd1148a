package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A subject is the table, the dataset or the view that a page is about.
type subject struct {
	Name        catalog.Name
	Label, Path string
	// A view has neither a Table nor a Dataset.
	Table   *data.Table
	Dataset *data.Dataset
	// Definition is nil for a view or a derived dataset, which store no rows.
	Definition *catalog.Table
	// Children are the tables that refer to it. They are looked for only if the user may define it.
	Children []catalog.Name
	grants   data.Grants
	rights   catalog.Rights
}

func (s subject) writable() bool { return s.Table != nil && !s.Table.ReadOnly }

func (s subject) empty() bool { return s.Table != nil && s.Table.Rows != nil && *s.Table.Rows == 0 }

// MayRead reports whether the user may see its rows.
func (s subject) MayRead() bool { return s.rights.Has(catalog.MaySelect) }

// MayLoad reports whether any task of the user's could change it.
func (s subject) MayLoad() bool {
	return s.writable() && !s.Table.Restricted && s.rights&(catalog.MayInsert|catalog.MayUpdate|catalog.MayDelete) != 0
}

// MayEdit reports whether the user may change its settings, of which a snapshot has only its retention.
func (s subject) MayEdit() bool {
	return s.Table != nil && !s.Table.Restricted && s.rights.Has(catalog.MayEdit)
}

// MayDefine reports whether the user may change its fields and rules.
func (s subject) MayDefine() bool { return s.writable() && s.MayEdit() }

// MayDrop reports whether the user may drop it as it is.
func (s subject) MayDrop() bool { return s.MayDefine() && len(s.Children) == 0 }

// ID tells a table from a later one of its name. It is 0 for what is no table.
func (s subject) ID() int64 {
	if s.Table == nil {
		return 0
	}
	return s.Table.ID
}

// identify finds whatever has a name, since an activity does not say which kind of thing it changed.
func (v *visit) identify(name catalog.Name) (subject, error) {
	t, missing := v.db.Table(v.Context(), name)
	if !data.Is(missing, http.StatusNotFound) {
		return subject{Name: t.Name, Label: t.Label, Path: link("tables", t.Name), Table: &t}, missing
	}
	if d, err := v.db.Dataset(v.Context(), name); !data.Is(err, http.StatusNotFound) {
		return subject{Name: d.Name, Label: d.Label, Path: link("datasets", d.Name), Dataset: &d}, err
	}
	if view, err := v.db.View(v.Context(), name); !data.Is(err, http.StatusNotFound) {
		return subject{Name: view, Label: view.Name, Path: link("views", view)}, err
	}
	return subject{}, missing
}

// about makes a handler for the subject that a path names.
func about(handle func(*visit, subject) error) func(*visit) error {
	return func(v *visit) error {
		s, err := v.identify(data.Named(v.PathValue("name")))
		if err != nil {
			return err
		}
		if v.Method == http.MethodPost && v.field("subject") != fmt.Sprint(s.ID()) {
			return data.Refuse(http.StatusConflict, "the name %s has passed to another table since the page was shown; open it again", data.Short(s.Name))
		}
		if s.grants, err = v.db.Grants(v.Context()); err != nil {
			return err
		}
		s.rights = s.grants.On(s.Name)
		if s.Table != nil || s.Dataset != nil && s.Dataset.Kind == "base" {
			if s.Definition, err = v.db.Definition(v.Context(), s.Name); err != nil {
				return err
			}
		}
		if s.MayDefine() {
			if s.Children, err = v.db.Children(v.Context(), s.Name); err != nil {
				return err
			}
		}
		return handle(v, s)
	}
}

// defining is about, for the pages that change a table's definition.
func defining(handle func(*visit, subject) error) func(*visit) error {
	return about(func(v *visit, s subject) error {
		if !s.MayDefine() {
			return data.Refuse(http.StatusForbidden, "only the editors of a table change its definition, and %s is no table of which you are one", s.Label)
		}
		return handle(v, s)
	})
}

// owning is about, for the pages that say who may read it.
func owning(handle func(*visit, subject) error) func(*visit) error {
	return about(func(v *visit, s subject) error {
		if !s.rights.Has(catalog.MayShare) {
			return data.Refuse(http.StatusForbidden, "only the owners of %s decide who may read it", s.Label)
		}
		return handle(v, s)
	})
}

// form starts a form that belongs to one of the subject's tabs.
func (s subject) form(title, submit, back string, controls ...control) form {
	id := control{Widget: hidden, Name: "subject", Value: fmt.Sprint(s.ID())}
	return form{Title: title, Submit: submit, Back: back, BackLabel: s.Label, Section: "catalog", Groups: ungrouped(append(controls, id)...)}
}

func (s subject) tab(name string) string { return s.Path + "?tab=" + name }

func (v *visit) fieldsOf(s subject) ([]catalog.Field, error) {
	if s.Definition != nil {
		return s.Definition.Fields, nil
	}
	return v.db.ViewFields(v.Context(), s.Name)
}

// tabs names those that have something for the user. The first is where the subject opens.
func (s subject) tabs() (names []string) {
	add := func(name string, offered bool) {
		if offered {
			names = append(names, name)
		}
	}
	stored := s.Definition != nil
	add("rows", !stored && s.MayRead())
	add("fields", true)
	add("rows", stored && s.MayRead())
	add("rules", s.writable())
	add("activities", stored)
	add("definition", s.Table == nil && s.Dataset == nil && s.rights.Has(catalog.MayEdit))
	add("access", s.rights.Has(catalog.MayShare))
	return names
}

func showSubject(v *visit, s subject) error {
	switch cmp.Or(v.query("tab"), s.tabs()[0]) {
	case "fields":
		return showTab(v, s, "fields", v.fieldsTab)
	case "rows":
		return showTab(v, s, "rows", v.rowsTab)
	case "history":
		return showTab(v, s, "history", v.historyTab)
	case "rules":
		return showTab(v, s, "rules", v.rulesTab)
	case "activities":
		return showTab(v, s, "activities", func(s subject) (history, error) { return v.history(data.Filter{Table: s.Name}) })
	case "definition":
		return showTab(v, s, "definition", func(s subject) (string, error) { return v.db.ViewText(v.Context(), s.Name) })
	case "access":
		return showTab(v, s, "access", v.accessTab)
	}
	return data.NotFound("page")
}

// showTab shows one tab of a subject. A tab that cannot be filled says why, and leaves the others in reach.
func showTab[T any](v *visit, s subject, name string, fill func(subject) (T, error)) error {
	page := struct {
		subject
		Tab     string
		Tabs    []tab
		Content T
		Problem string
	}{subject: s, Tab: name}
	listed := name
	if name == "history" && s.Definition != nil {
		listed = "rows"
	}
	for _, t := range s.tabs() {
		page.Tabs = append(page.Tabs, tab{Title: sentence(t), Path: s.tab(t), Current: t == listed})
	}
	var err error
	switch {
	case slices.Contains(s.tabs(), listed):
		if page.Content, err = fill(s); err != nil {
			page.Problem = v.explain(err).Message
		}
	case listed == "rows":
		page.Problem = "You may change this table, but not read its rows. Its owner can grant you SELECT."
	default:
		return data.NotFound("page")
	}
	return show(v, frame{Template: "details", Title: s.Label, Section: "catalog"}, page)
}
