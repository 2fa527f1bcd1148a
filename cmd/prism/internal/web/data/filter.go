package data

import (
	"fmt"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// A Kind is a sort of activity.
type Kind struct {
	Name, Label string
	condition   string
}

// Kinds lists the sorts of activity.
func Kinds() []Kind {
	const isStatement = "COALESCE(source, '') IN ('SQL', 'LOAD DATA')"
	return []Kind{
		{"change", "Data change", "operation IN ('INSERT', 'TRUNCATE AND INSERT', 'UPDATE', 'UPSERT', 'DELETE', 'MERGE') AND corrects IS NULL AND NOT (" + isStatement + ")"},
		{"correction", "Correction", "corrects IS NOT NULL"},
		{"sql", "SQL statement", isStatement},
		{"undo", "Undo", "operation = 'UNDO'"},
		{"import", "Import", "operation = 'IMPORT'"},
		{"publish", "Publish", "operation = 'PUBLISH'"},
		{"erase", "Erasure", "operation = 'ERASE'"},
		{"export", "Export", "operation = 'EXPORT'"},
	}
}

// A Filter picks activities. What is left zero picks all.
type Filter struct {
	Table, Task  catalog.Name
	User         string
	Kind         Kind
	State        catalog.State
	Since, Until time.Time
	WithRejects  bool
	DryRuns      bool
	Limit, Skip  int
}

func (f Filter) where() string {
	conditions := []string{"TRUE"}
	add := func(given bool, condition string) {
		if given {
			conditions = append(conditions, condition)
		}
	}
	add(f.Table.Name != "", bearing("table", "database_name", f.Table))
	add(f.Task.Name != "", bearing("task", "task_database", f.Task))
	add(f.User != "", "LOWER(user_name) = "+script.Text(strings.ToLower(f.User)))
	add(f.Kind.Name != "", f.Kind.condition)
	add(f.State != "", "state = "+script.Text(string(f.State)))
	add(!f.Since.IsZero(), "started_at >= "+moment(f.Since))
	add(!f.Until.IsZero(), "started_at < "+moment(f.Until))
	add(f.WithRejects, "rows_rejected > 0")
	add(!f.DryRuns, "dry_run = 0")
	return " FROM prism_system.activities WHERE " + strings.Join(conditions, " AND ")
}

func moment(at time.Time) string { return script.Text(at.UTC().Format(time.DateTime)) }

// bearing spells the condition that an activity is of the table or task that now has a name, since another
// may have had it before. Where the user is shown none, as for a dataset, it goes by the name alone.
func bearing(thing, databaseColumn string, name catalog.Name) string {
	bearer := fmt.Sprintf("(SELECT %[1]s_id FROM prism_system.%[1]ss WHERE %[2]s)", thing, is(thing+"_name", name))
	return fmt.Sprintf("(%[1]s_id = %[2]s OR %[2]s IS NULL AND LOWER(%[3]s) = %[4]s AND LOWER(%[1]s_name) = %[5]s)",
		thing, bearer, databaseColumn, script.Text(strings.ToLower(name.Database)), script.Text(strings.ToLower(name.Name)))
}
