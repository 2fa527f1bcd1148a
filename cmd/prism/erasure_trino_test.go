//go:build trino

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The store's own tests search the files of a table that has been rewritten. This one shows that an erasure has that done.
func TestTrinoKeepsNoSnapshotFromBeforeAnErasure(t *testing.T) {
	direct, _ := useTrino(t)
	data := filepath.Join(t.TempDir(), "data")
	run := func(statements string) string {
		return strings.TrimSpace(output(t, "prism", "sql", "--data", data, "--store", "trino", "-e", statements))
	}
	run("CREATE TABLE w (id INT PRIMARY KEY, name TEXT); INSERT INTO w VALUES (1, 'Ana'), (2, 'Zeb'); UPDATE w SET name = CONCAT(name, 'ulon') WHERE id = 2")
	_, id, _ := strings.Cut(run("SELECT table_id FROM prism_system.tables"), "\n")
	tables := value(t, direct, "SELECT array_join(array_agg(table_name), ' ') FROM information_schema.tables "+
		"WHERE table_schema = current_schema AND regexp_like(table_name, '^[th]"+id+"_')")
	naming := `SELECT count(*) FROM "%s$files" WHERE any_match(map_values(upper_bounds), bound -> bound LIKE 'Zeb%%')`
	assert.Len(t, strings.Fields(tables), 2)
	for table := range strings.FieldsSeq(tables) {
		assert.NotEqual(t, "0", value(t, direct, fmt.Sprintf(naming, table)), table)
	}

	run("ERASE FROM w WHERE name = 'Zeb'; COMPACT")
	for table := range strings.FieldsSeq(tables) {
		assert.Equal(t, "0", value(t, direct, fmt.Sprintf(naming, table)), table)
		assert.Equal(t, "1", value(t, direct, fmt.Sprintf(`SELECT count(*) FROM "%s$snapshots"`, table)), table)
	}
	assert.Equal(t, "name\nAna", run("SELECT name FROM w AS OF 1"))
}
