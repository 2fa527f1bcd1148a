package statement

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// misspelled explains a text that does not parse but starts as a natural guess
// at one of Prism's statements. For any other it returns nil.
func misspelled(text string) error {
	for guess, spelling := range map[string]string{
		"CREATE TASK":            "CREATE DATA CHANGE TASK",
		"CREATE OR REPLACE TASK": "CREATE OR REPLACE DATA CHANGE TASK",
		"ALTER TASK":             "ALTER DATA CHANGE TASK",
		"DROP TASK":              "DROP DATA CHANGE TASK",
		"SHOW CREATE TASK":       "SHOW CREATE DATA CHANGE TASK",
		"SHOW TASKS":             "SHOW DATA CHANGE TASKS",
		"SHOW ACTIVITIES":        "SELECT * FROM prism_system.activities",
		"SHOW USERS":             "SELECT * FROM prism_system.users",
		"UPSERT":                 "RUN DATA CHANGE UPSERT INTO t SOURCE …, or MERGE",
	} {
		if (script.Statement{Text: text}).Begins(guess) {
			return catalog.Syntax.Errorf("syntax error: there is no %s; write %s", guess, spelling)
		}
	}
	return nil
}
