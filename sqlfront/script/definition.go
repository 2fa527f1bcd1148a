package script

import (
	"cmp"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// ParseTable reads what SHOW CREATE TABLE gives for a table of a database.
func ParseTable(text, database string) (*catalog.Table, error) {
	statement, err := syntax.Parse(text, database, syntax.Mode{})
	s, ok := statement.(syntax.CreateTable)
	if !ok {
		return nil, cmp.Or(err, catalog.Internal.Errorf("it is not a table"))
	}
	table := &catalog.Table{Name: s.Name, RetainDays: catalog.DefaultRetainDays}
	return table, syntax.All(s.Edits)(table)
}

// ParseTask reads what SHOW CREATE DATA CHANGE TASK gives for a task of a database.
func ParseTask(text, database string) (*catalog.Task, error) {
	statement, err := syntax.Parse(text, database, syntax.Mode{})
	s, ok := statement.(syntax.CreateTask)
	if !ok {
		return nil, cmp.Or(err, catalog.Internal.Errorf("it is not a data change task"))
	}
	return &s.Task, nil
}

// ParseType reads a field's type.
func ParseType(text string) (catalog.Type, error) { return syntax.ParseType(text) }

// ParseLimit reads a number of rows, or a percentage.
func ParseLimit(text string) (*catalog.Limit, error) { return syntax.ParseLimit(text) }

// ParseDuration reads a time such as 10m or 1d.
func ParseDuration(text string) (time.Duration, error) { return syntax.ParseDuration(text) }

// Duration spells a time as ParseDuration reads it.
func Duration(d time.Duration) string { return syntax.FormatDuration(d) }

// Fragment makes a query or an expression that a person has typed fit to stand
// in parentheses, where it cannot change the meaning of what follows.
func Fragment(text string) (string, error) { return syntax.ParseFragment(text) }

// Task spells the statement that makes a task in its database.
func Task(t *catalog.Task) string { return syntax.FormatTask(t) }

// TaskClauses is Task, a clause at a time. The first ends with the task's name.
func TaskClauses(t *catalog.Task) []string { return syntax.TaskClauses(t) }

// Digest is what TaskReplacement knows a task by, given what SHOW CREATE gave for it.
func Digest(statement string) string { return syntax.Digest(statement) }

// TaskReplacement spells the statement that puts a task in the place of its namesake, if that still has a Digest.
func TaskReplacement(t *catalog.Task, digest string) string {
	return syntax.FormatTaskReplacement(t, digest)
}

// Change spells a change for a connection that uses a database. One that has
// no operation starts at its SOURCE, as DESCRIBE and PREVIEW take it.
func Change(c *catalog.Change, database string) string { return syntax.FormatChange(c, database) }
