package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A listing is one tab of the Data Catalog.
type listing[T any] struct {
	Tab, Search string
	Items       []T
}

// showListing shows the items whose words hold what is searched for.
func showListing[T any](v *visit, tab string, items []T, err error, words func(T) string) error {
	if err != nil {
		return err
	}
	search := strings.TrimSpace(v.query("q"))
	items = slices.DeleteFunc(items, func(item T) bool { return !strings.Contains(strings.ToLower(words(item)), strings.ToLower(search)) })
	return show(v, frame{Template: "catalog", Title: "Data Catalog", Section: "catalog"}, listing[T]{tab, search, items})
}

func listTables(v *visit) error {
	tables, err := v.db.Tables(v.Context())
	return showListing(v, "tables", tables, err, func(t data.Table) string { return data.Short(t.Name) + " " + t.Label })
}

func listDatasets(v *visit) error {
	datasets, err := v.db.Datasets(v.Context())
	return showListing(v, "datasets", datasets, err, func(d data.Dataset) string { return data.Short(d.Name) + " " + d.Label })
}

func listTasks(v *visit) error {
	tasks, err := v.db.Tasks(v.Context())
	return showListing(v, "tasks", tasks, err, func(t data.Task) string { return data.Short(t.Name) + " " + t.Label + " " + t.Table })
}

func listConnections(v *visit) error {
	connections, err := v.db.Connections(v.Context())
	return showListing(v, "connections", connections, err, func(c data.Connection) string { return c.Name + " " + c.Type })
}

func testConnection(v *visit) error {
	name := v.PathValue("name")
	return v.report("/connections", "The connection "+name+" works.", v.db.Exec(v.Context(), "TEST CONNECTION "+script.Name(name)))
}

// details is the page of a table or a dataset.
type details struct {
	Name       catalog.Name
	Label, Tab string
	Path       string
	Table      *data.Table
	Dataset    *data.Dataset
	MayLoad    bool
	// Definition is nil for a derived dataset, which has only rows.
	Definition *catalog.Table
	Rows       *data.Grid
	Activities history
	// Problem is why the tab has nothing to show.
	Problem string
}

func showTable(v *visit) error {
	name := data.Named(v.PathValue("name"))
	t, err := v.db.Table(v.Context(), name)
	if _, missing := v.db.Dataset(v.Context(), name); err != nil && missing == nil { // an activity does not say which it changed
		return v.redirect(link("datasets", name))
	} else if err != nil {
		return err
	}
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	mayLoad := grants.On(t.Name)&(catalog.MayInsert|catalog.MayUpdate|catalog.MayDelete) != 0
	return v.showDetails(details{Name: t.Name, Label: t.Label, Path: link("tables", t.Name), Table: &t, MayLoad: mayLoad})
}

func showDataset(v *visit) error {
	d, err := v.db.Dataset(v.Context(), data.Named(v.PathValue("name")))
	if err != nil {
		return err
	}
	return v.showDetails(details{Name: d.Name, Label: d.Label, Path: link("datasets", d.Name), Dataset: &d})
}

func (v *visit) showDetails(d details) (err error) {
	d.Tab = cmp.Or(v.query("tab"), "fields")
	if d.Dataset != nil && d.Dataset.Kind == "derived" {
		d.Tab = "rows"
	} else if d.Definition, err = v.db.Definition(v.Context(), d.Name); err != nil {
		return err
	}
	switch d.Tab {
	case "fields":
	case "rows":
		d.Rows, err = v.db.Sample(v.Context(), d.Name, sampleRows)
	case "activities":
		d.Activities, err = v.history(data.Filter{Table: d.Name})
	default:
		return data.NotFound("page")
	}
	if data.Is(err, http.StatusForbidden) {
		d.Problem = "You may change this table, but not read its rows. Its owner can grant you SELECT."
	} else if err != nil {
		d.Problem = v.explain(err).Message
	}
	return show(v, frame{Template: "details", Title: d.Label, Section: "catalog"}, d)
}
