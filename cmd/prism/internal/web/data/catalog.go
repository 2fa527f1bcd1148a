package data

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// A Table is a row of prism_system.tables.
type Table struct {
	// ID tells it from an earlier or later table of its name.
	ID                int64
	Name              catalog.Name
	Label, ExternalID string
	// Rows is nil for a user who may not select all of them.
	Rows       *int64
	RetainDays int64
	// APIName is what the REST API calls it.
	APIName          string
	Created, Updated catalog.Signature
	// ReadOnly says that it is the snapshot of a dataset.
	ReadOnly bool
	// Restricted says that a row policy or a mask binds the user, who so may not change it.
	Restricted bool
}

func readTable(r row) Table {
	t := Table{
		ID: r.int("table_id"), Name: r.name("table_name"), Label: r.text("display_name"),
		ExternalID: r.text("external_id"), RetainDays: r.int("retain_days"), APIName: r.text("api_name"),
		ReadOnly: r.int("read_only") != 0, Restricted: r.int("restricted") != 0,
		Created: catalog.Signature{User: r.text("created_by"), At: r.time("created_at")},
		Updated: catalog.Signature{User: r.text("updated_by"), At: r.time("updated_at")},
	}
	if r.text("row_count") != "" {
		t.Rows = new(r.int("row_count"))
	}
	return t
}

// Tables lists the tables, in order of name.
func (c *Conn) Tables(ctx context.Context) ([]Table, error) {
	return list(ctx, c, "SELECT * FROM prism_system.tables", readTable)
}

// Table finds a table.
func (c *Conn) Table(ctx context.Context, name catalog.Name) (Table, error) {
	return first(ctx, c, "table", "SELECT * FROM prism_system.tables WHERE "+is("table_name", name), readTable)
}

// HasTable reports whether the user sees a table, and it is no later one of its name.
func (c *Conn) HasTable(ctx context.Context, name catalog.Name, id int64) (bool, error) {
	t, err := c.Table(ctx, name)
	if Is(err, http.StatusNotFound) {
		return false, nil
	}
	return err == nil && t.ID == id, err
}

// Children lists the other tables that the user sees to have a foreign key to a table.
func (c *Conn) Children(ctx context.Context, parent catalog.Name) ([]catalog.Name, error) {
	const keys = "SELECT constraint_schema AS child_database, table_name AS child, unique_constraint_schema AS database_name, " +
		"referenced_table_name AS parent FROM information_schema.referential_constraints"
	children, err := list(ctx, c, "SELECT DISTINCT child_database, child FROM ("+keys+") k WHERE "+is("parent", parent)+" ORDER BY 1, 2", func(r row) catalog.Name {
		return catalog.Name{Database: r.text("child_database"), Name: r.text("child")}
	})
	return slices.DeleteFunc(children, func(child catalog.Name) bool { return child.Key() == parent.Key() }), err
}

// Definition returns a table's fields and attributes.
func (c *Conn) Definition(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	text, err := first(ctx, c, "table", "SHOW CREATE TABLE "+Quote(name), func(r row) string { return r.text("Create Table") })
	if err != nil {
		return nil, err
	} else if text == "" { // it is a view
		return nil, NotFound("table")
	}
	return script.ParseTable(text, name.Database)
}

// Sizes returns the server's estimate of the bytes in each table, by its name's key.
func (c *Conn) Sizes(ctx context.Context) (map[string]int64, error) {
	sizes := map[string]int64{}
	_, err := list(ctx, c, "SELECT table_schema AS database_name, table_name AS name, data_length AS size FROM information_schema.tables", func(r row) bool {
		sizes[r.name("name").Key()] = r.int("size")
		return true
	})
	return sizes, err
}

// A Dropped is a row of prism_system.dropped_tables.
type Dropped struct {
	ID          int64
	Name        catalog.Name
	Label, By   string
	At, Expires time.Time
}

// DroppedTables lists the tables that the user may bring back, the last to be dropped first.
func (c *Conn) DroppedTables(ctx context.Context) ([]Dropped, error) {
	return list(ctx, c, "SELECT * FROM prism_system.dropped_tables", func(r row) Dropped {
		return Dropped{r.int("table_id"), r.name("table_name"), r.text("display_name"), r.text("dropped_by"), r.time("dropped_at"), r.time("expires_at")}
	})
}

// Databases lists those that the user sees, and that can hold tables.
func (c *Conn) Databases(ctx context.Context) ([]string, error) {
	names, err := list(ctx, c, "SHOW DATABASES", func(r row) string { return r.text("Database") })
	return slices.DeleteFunc(names, func(name string) bool { return name == catalog.SystemDatabase || name == "information_schema" }), err
}

// A Dataset is a row of prism_system.datasets.
type Dataset struct {
	Name                             catalog.Name
	Label, Kind, Source, PublishedAs string
}

func readDataset(r row) Dataset {
	return Dataset{r.name("dataset_name"), r.text("display_name"), r.text("kind"), r.text("source"), r.text("published_as")}
}

// Datasets lists the datasets, in order of name.
func (c *Conn) Datasets(ctx context.Context) ([]Dataset, error) {
	return list(ctx, c, "SELECT * FROM prism_system.datasets", readDataset)
}

// Dataset finds a dataset.
func (c *Conn) Dataset(ctx context.Context, name catalog.Name) (Dataset, error) {
	return first(ctx, c, "dataset", "SELECT * FROM prism_system.datasets WHERE "+is("dataset_name", name), readDataset)
}

// A Task is a row of prism_system.tasks.
type Task struct {
	// ID tells it from an earlier or later task of its name. It is 0 if RunOnly.
	ID                             int64
	Name                           catalog.Name
	Label, Table, Source, Schedule string
	Operation                      catalog.Operation
	Suspended                      bool
	LastState                      catalog.State
	LastSuccess, NextRun           time.Time
	// RunOnly is set when the user was granted a task's runs, and sees nothing but its name.
	RunOnly bool
}

// Tasks lists the tasks that the user may run, in order of name.
func (c *Conn) Tasks(ctx context.Context) ([]Task, error) {
	tasks, err := list(ctx, c, "SELECT * FROM prism_system.tasks", func(r row) Task {
		return Task{
			ID: r.int("task_id"), Name: r.name("task_name"), Label: r.text("display_name"), Table: r.text("table_name"), Source: r.text("source"),
			Schedule: r.text("schedule"), Operation: catalog.Operation(r.text("operation")), Suspended: r.int("suspended") != 0,
			LastState: catalog.State(r.text("last_state")), LastSuccess: r.time("last_success_at"), NextRun: r.time("next_run_at"),
		}
	})
	if err != nil {
		return nil, err
	}
	grants, err := c.Grants(ctx)
	for _, name := range grants.tasks {
		if !slices.ContainsFunc(tasks, func(t Task) bool { return t.Name == name }) {
			tasks = append(tasks, Task{Name: name, Label: name.Name, RunOnly: true})
		}
	}
	slices.SortFunc(tasks, func(a, b Task) int { return strings.Compare(a.Name.Key(), b.Name.Key()) })
	return tasks, err
}

// FindTask returns the first task whose name matches.
func (c *Conn) FindTask(ctx context.Context, matches func(catalog.Name) bool) (Task, error) {
	tasks, err := c.Tasks(ctx)
	if err != nil {
		return Task{}, err
	} else if i := slices.IndexFunc(tasks, func(t Task) bool { return matches(t.Name) }); i >= 0 {
		return tasks[i], nil
	}
	return Task{}, NotFound("data change task")
}

// Runs is Activities for those of one task.
func (c *Conn) Runs(ctx context.Context, task Task, f Filter) ([]Activity, error) {
	return list(ctx, c, fmt.Sprintf("SELECT *%s AND %s LIMIT %d OFFSET %d", f.where(), task.runs(), f.Limit, f.Skip), readActivity)
}

// RunOf finds an activity that is a run of a task, and not of an earlier one of its name.
func (c *Conn) RunOf(ctx context.Context, task Task, id int64) (Activity, error) {
	statement := fmt.Sprintf("SELECT * FROM prism_system.activities WHERE activity_id = %d AND %s LIMIT 1", id, task.runs())
	return first(ctx, c, "activity of this task", statement, readActivity)
}

// runs spells the condition that an activity is one of the task's.
func (t Task) runs() string {
	if t.RunOnly { // whose user is not told the id
		return "task_database = " + script.Text(t.Name.Database) + " AND task_name = " + script.Text(t.Name.Name)
	}
	return fmt.Sprint("task_id = ", t.ID)
}

// TaskDefinition returns a task as it was saved.
func (c *Conn) TaskDefinition(ctx context.Context, name catalog.Name) (*catalog.Task, error) {
	task, _, err := c.SavedTask(ctx, name)
	return task, err
}

// A Pair is a row of EXPLAIN DATA CHANGE.
type Pair struct{ Target, Source, How string }

// Explain returns how the fields of a change, or of TASK name, meet their table's.
func (c *Conn) Explain(ctx context.Context, change string) ([]Pair, error) {
	return list(ctx, c, "EXPLAIN DATA CHANGE "+change, func(r row) Pair { return Pair{r.text("target_field"), r.text("source_field"), r.text("how_matched")} })
}

// ExplainIn is Explain for a change whose SQL finds its tables in a database.
func (c *Conn) ExplainIn(ctx context.Context, change *catalog.Change, database string) ([]Pair, error) {
	if err := c.Use(ctx, database); err != nil {
		return nil, err
	}
	return c.Explain(ctx, script.Change(change, database))
}

// A Described is a row of DESCRIBE SOURCE.
type Described struct{ Name, Type, Format, Sample string }

// Describe reads a whole source, given from the word SOURCE on, to find its types.
func (c *Conn) Describe(ctx context.Context, source string) ([]Described, error) {
	return list(ctx, c, "DESCRIBE "+source, func(r row) Described {
		return Described{r.text("field"), r.text("type"), r.text("format"), r.text("sample")}
	})
}
