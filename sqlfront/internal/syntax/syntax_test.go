package syntax_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// FuzzParse starts from every statement of the SQL scripts. Whatever parses as
// a task or a table must print as a statement that means the same.
func FuzzParse(f *testing.F) {
	paths, err := filepath.Glob("../../../testdata/sql/*.cases")
	require.NoError(f, err)
	require.NotEmpty(f, paths)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		for line := range strings.SplitSeq(string(text), "\n") {
			if statement, ok := strings.CutPrefix(line, "sql "); ok && !strings.HasPrefix(statement, "SELECT") {
				f.Add(statement)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, _ := syntax.Measure(text, syntax.Mode{})
		statement, err := syntax.Parse(text[:span.End], "db", syntax.Mode{})
		if printed := format(statement); err == nil && printed != "" {
			again, err := syntax.Parse(printed, database(statement), syntax.Mode{})
			require.NoError(t, err, printed)
			require.Equal(t, printed, format(again))
		}
	})
}

func database(statement syntax.Statement) string {
	if s, ok := statement.(syntax.CreateTask); ok {
		return s.Task.Name.Database
	}
	return "db"
}

// format prints a definition that could be saved, and else nothing.
func format(statement syntax.Statement) string {
	switch s := statement.(type) {
	case syntax.CreateTask:
		if s.Task.Check() == nil && (s.Task.Schedule == nil || s.Task.Schedule.Cron != "" || s.Task.Schedule.After != nil) {
			return syntax.FormatTask(&s.Task)
		}
	case syntax.CreateTable:
		if table := (&catalog.Table{Name: s.Name, RetainDays: catalog.DefaultRetainDays}); syntax.All(s.Edits)(table) == nil && table.Check() == nil {
			return syntax.FormatTable(table)
		}
	}
	return ""
}

func TestAStatementEndsOutsideQuotesAndComments(t *testing.T) {
	for _, first := range []string{`SELECT ';', "\";", ` + "`;``;`", "SELECT 1 -- ;\n", "SELECT /* ; */ 1--1", "SELECT 1 # ;\n", `SELECT 'it''s;'`} {
		span, err := syntax.Measure(first+"; SELECT 2", syntax.Mode{})
		require.NoError(t, err)
		assert.Equal(t, syntax.Span{End: len(first), Next: len(first) + 1}, span, first)
	}
}

func TestALineThatMaySubtractIsNoComment(t *testing.T) {
	for text, refused := range map[string]bool{
		"SELECT id\n--id\nAS x":        true,
		"SELECT id\n  --`id`":          true,
		"--note\nSELECT id":            false,
		"SELECT id;\n--note\nSELECT 2": false,
		"SELECT id\n-- id\n-----\n--1": false,
		"SELECT id--id, '\n--id' AS x": false,
	} {
		_, err := syntax.MeasureSent(text, syntax.Mode{})
		assert.Equal(t, refused, err != nil, text)
		_, err = syntax.Measure(text, syntax.Mode{})
		assert.NoError(t, err, "saved SQL is read as it was")
	}
}

func TestOnlyDepthIsLimited(t *testing.T) {
	for text, tooDeep := range map[string]bool{
		"INSERT INTO t VALUES " + strings.Repeat("(1, 'a', -2), ", 100_000): false,
		"SELECT 1 IN (" + strings.Repeat("1, ", 100_000):                    false,
		"SELECT " + strings.Repeat("(", 501):                                true,
		"SELECT " + strings.Repeat("f(1, 2) + ", 20_000):                    true,
		strings.Repeat("SELECT 1, 2 UNION ", 20_000):                        true,
	} {
		_, err := syntax.Measure(text, syntax.Mode{})
		assert.Equal(t, tooDeep, err != nil, text[:30])
	}
}
