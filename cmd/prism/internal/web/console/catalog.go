package console

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A listing is one tab of the Data Catalog.
type listing[T any] struct {
	section, title string
	list           func(*data.Conn, context.Context) ([]T, error)
	// text is what a search looks in.
	text func(T) string
}

// A catalogTab is a listing of any kind.
type catalogTab interface {
	path() string
	show(v *visit) error
	tab(v *visit) (tab, error)
}

func catalogTabs() []catalogTab {
	return []catalogTab{
		listing[data.Table]{"tables", "Tables", (*data.Conn).Tables, func(t data.Table) string { return data.Short(t.Name) + " " + t.Label + " " + t.APIName }},
		listing[catalog.Name]{"views", "Views", (*data.Conn).Views, data.Short},
		listing[data.Dataset]{"datasets", "Datasets", (*data.Conn).Datasets, func(d data.Dataset) string { return data.Short(d.Name) + " " + d.Label }},
		listing[data.Task]{"tasks", "Tasks", (*data.Conn).Tasks, func(t data.Task) string { return data.Short(t.Name) + " " + t.Label + " " + t.Table }},
		listing[data.Connection]{"connections", "Connections", (*data.Conn).Connections, func(c data.Connection) string { return c.Name + " " + c.Type }},
		listing[restorable]{"dropped", "Dropped", listRestorable, func(d restorable) string { return data.Short(d.Name) + " " + d.Label }},
	}
}

// A tab is a link to one of several pages that belong together.
type tab struct {
	Title, Path string
	// Matches is nil unless there is a search.
	Matches *int
	Current bool
}

// searched keeps the items whose text has every word of a search, in any order and case.
func searched[T any](items []T, search string, text func(T) string) []T {
	words := strings.FieldsFunc(strings.ToLower(search), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	if len(words) == 0 { // the search is for a sign, such as %
		words = strings.Fields(search)
	}
	return slices.DeleteFunc(items, func(item T) bool {
		within := strings.ToLower(text(item))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(within, word) })
	})
}

func (v *visit) search() string { return strings.TrimSpace(v.query("q")) }

func (l listing[T]) path() string { return "/" + l.section }

func (l listing[T]) found(v *visit) ([]T, error) {
	items, err := l.list(v.db, v.Context())
	return searched(items, v.search(), l.text), err
}

func (l listing[T]) tab(v *visit) (tab, error) {
	t := tab{Title: l.title, Path: l.path(), Current: v.URL.Path == l.path()}
	if v.search() == "" {
		return t, nil
	}
	items, err := l.found(v)
	t.Path, t.Matches = t.Path+"?q="+url.QueryEscape(v.search()), new(len(items))
	return t, err
}

func (l listing[T]) show(v *visit) error {
	page := struct {
		paged[T]
		Section, Search string
		Tabs            []tab
		// MayAdd says that the user may make another of what is listed or, among the tasks, an export.
		MayAdd bool
	}{Section: l.section, Search: v.search()}
	items, err := l.found(v)
	if err != nil {
		return err
	}
	if page.paged, err = pageIn(v, items); err != nil {
		return err
	}
	for _, other := range catalogTabs() {
		t, err := other.tab(v)
		if err != nil {
			return err
		}
		page.Tabs = append(page.Tabs, t)
	}
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	domains := map[string]string{"tables": catalog.CreateTables, "connections": catalog.ManageConnections}
	page.MayAdd = grants.Has(domains[l.section])
	if l.section == "tasks" {
		places, err := v.destinations()
		if err != nil {
			return err
		}
		page.MayAdd = len(places) > 0
	}
	f := frame{Template: "catalog", Title: "Data Catalog", Section: "catalog"}
	if l.section == "connections" {
		f.Section = l.section
	}
	return show(v, f, page)
}
