package access

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// A Catalog is the definitions that an actor may see. It has no way to rows.
type Catalog struct{ tx *Tx }

// Catalog returns the actor's.
func (t *Tx) Catalog() Catalog { return Catalog{t} }

// Databases lists the names of the databases.
func (c Catalog) Databases() (names []string) {
	for _, name := range c.tx.Definitions().Databases.Sorted() {
		if c.seesDatabase(*name) {
			names = append(names, *name)
		}
	}
	return names
}

// Database returns a database's name as it was created.
func (c Catalog) Database(name string) (string, error) {
	if found := c.tx.Definitions().Databases[strings.ToLower(name)]; found != nil && c.seesDatabase(*found) {
		return *found, nil
	}
	if strings.EqualFold(name, catalog.SystemDatabase) {
		return "", catalog.ReadOnly.Errorf("%s is read-only", catalog.SystemDatabase)
	}
	return "", catalog.NoDatabase.Errorf("Unknown database '%s'", name)
}

// seesDatabase is true of the default one, and of those that the actor has a use for.
func (c Catalog) seesDatabase(name string) bool {
	h := c.tx.holder()
	if h.has(catalog.CreateTables, catalog.CreateDatasets) || h.exists && name == catalog.DefaultDatabase || h.on(0, name) != 0 {
		return true
	}
	return slices.ContainsFunc(c.Tables(), func(table *catalog.Table) bool { return table.Name.Database == name }) ||
		slices.ContainsFunc(c.Views(), func(view *catalog.View) bool { return view.Name.Database == name }) ||
		slices.ContainsFunc(c.tx.Definitions().Tasks.Sorted(), func(task *catalog.Task) bool { return task.Name.Database == name && h.mayRun(task) })
}

// Tables lists the tables, base datasets and snapshots, in order of name.
func (c Catalog) Tables() []*catalog.Table {
	h := c.tx.holder()
	return slices.DeleteFunc(c.tx.Definitions().Tables.Sorted(), func(table *catalog.Table) bool { return table.Session != 0 || h.onTable(table) == 0 })
}

// HasTable reports whether Table would find one.
func (c Catalog) HasTable(name catalog.Name) bool {
	table := c.tx.Definitions().Tables[name.Key()]
	return table != nil && c.tx.holder().onTable(table) != 0
}

// Table finds a table, base dataset or snapshot.
func (c Catalog) Table(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	if err := c.tx.Open(ctx); err != nil {
		return nil, err
	}
	if c.HasTable(name) {
		return c.tx.Definitions().Tables[name.Key()], nil
	}
	if c.View(name) != nil {
		return nil, catalog.NoTable.Errorf("%s is a saved SELECT, and not a table", name)
	}
	if _, err := c.Database(name.Database); err != nil {
		return nil, err
	}
	return nil, noTable(name)
}

func noTable(name catalog.Name) error {
	return catalog.NoTable.Errorf("Table '%s' doesn't exist", name)
}

// Snapshots lists the tables that a dataset is published as.
func (c Catalog) Snapshots(dataset catalog.Name) (names []catalog.Name) {
	for _, table := range c.Tables() {
		if table.Published != nil && table.Published.Key() == dataset.Key() {
			names = append(names, table.Name)
		}
	}
	return names
}

// Views lists the views and derived datasets, in order of name.
func (c Catalog) Views() []*catalog.View {
	h := c.tx.holder()
	return slices.DeleteFunc(c.tx.Definitions().Views.Sorted(), func(view *catalog.View) bool { return h.onView(view) == 0 })
}

// View finds a view or derived dataset, or returns nil.
func (c Catalog) View(name catalog.Name) *catalog.View {
	if view := c.tx.Definitions().Views[name.Key()]; view != nil && c.tx.holder().onView(view) != 0 {
		return view
	}
	return nil
}

// Shown returns a view as the actor may see it. Its text names other tables, and
// so is for its editors.
func (c Catalog) Shown(view *catalog.View) *catalog.View {
	if c.tx.holder().onView(view).Has(catalog.MayEdit) {
		return view
	}
	shown := *view
	quote := func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
	shown.Select = "SELECT * FROM " + quote(view.Name.Database) + "." + quote(view.Name.Name) // which has the same columns
	shown.Create = "CREATE VIEW " + quote(view.Name.Name) + " AS " + shown.Select
	return &shown
}

// ShownSource returns a base dataset's source as the actor may see it, for the same reason.
func (c Catalog) ShownSource(dataset *catalog.Table) catalog.Source {
	if c.tx.holder().onTable(dataset).Has(catalog.MayEdit) {
		return dataset.Dataset.Source
	}
	hidden := catalog.Source{Kind: dataset.Dataset.Source.Kind, Text: "hidden", Database: dataset.Name.Database}
	if hidden.Kind == catalog.ConnectionSource {
		hidden.Connection = hidden.Text
	}
	return hidden
}

// Tasks lists the tasks, in order of name.
func (c Catalog) Tasks() []*catalog.Task {
	return slices.DeleteFunc(c.tx.Definitions().Tasks.Sorted(), func(task *catalog.Task) bool { return !c.tx.MayUse(task) })
}

// Task finds a task.
func (c Catalog) Task(name catalog.Name) (*catalog.Task, error) {
	if task := c.tx.Definitions().Tasks[name.Key()]; task != nil && c.tx.MayUse(task) {
		return task, nil
	}
	return nil, catalog.NoTask.Errorf("there is no data change task %s; SHOW DATA CHANGE TASKS lists them", name)
}
