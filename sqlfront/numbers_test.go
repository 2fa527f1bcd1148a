package sqlfront_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

// checkInsertIDs reads the number in each OK packet, which drivers give as the last insert id.
func checkInsertIDs(t *testing.T, c client) {
	t.Helper()
	c.run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, code VARCHAR(5) UNIQUE, n INT DEFAULT 0)")
	for _, step := range []struct {
		statement string
		want      int64
	}{
		{"INSERT INTO t (code) VALUES ('a'), ('b')", 1},
		{"INSERT INTO t (id, code) VALUES (20, 'c'), (10, 'd')", 10},
		{"INSERT INTO t (code) VALUES ('e')", 21},
		{"INSERT IGNORE INTO t (code) VALUES ('a')", 0},
		{"INSERT INTO t (code) VALUES ('b') ON DUPLICATE KEY UPDATE n = n + 1", 2},
		{"INSERT INTO t (code) VALUES ('b') ON DUPLICATE KEY UPDATE n = n", 0},
		{"INSERT INTO t (code) VALUES ('c') ON DUPLICATE KEY UPDATE id = LAST_INSERT_ID(id)", 20},
		{"UPDATE t SET n = LAST_INSERT_ID(n + 7) WHERE id = 2", 8},
		{"UPDATE t SET n = 1", 0},
	} {
		result, err := c.ExecContext(t.Context(), step.statement)
		require.NoError(t, err, step.statement)
		got, err := result.LastInsertId()
		require.NoError(t, err)
		assert.Equal(t, step.want, got, step.statement)
	}
}

func TestTheOKPacketHasTheInsertID(t *testing.T) {
	checkInsertIDs(t, startServer(t, engine.Config{}).connect(t))
}

func TestTheCounterOutlivesItsRowsAndTheServer(t *testing.T) {
	server := startServer(t, engine.Config{})
	server.connect(t).run("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)", "INSERT INTO t VALUES (), (), ()", "DELETE FROM t")
	c := server.restart(t).connect(t)
	c.run("INSERT INTO t VALUES ()")
	assert.Equal(t, "4", c.value("SELECT id FROM t"))
}
