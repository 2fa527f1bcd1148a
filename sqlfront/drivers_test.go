package sqlfront_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

func TestDrivers(t *testing.T) {
	s := startServer(t, engine.Config{})
	db := s.connect(t, func(c *mysql.Config) { c.MultiStatements, c.ParseTime, c.ClientFoundRows = true, true, true })
	db.run("CREATE TABLE t (id INT PRIMARY KEY, s TEXT, at DATETIME(6), ok BOOLEAN); INSERT INTO t (id, s) VALUES (0, ';') -- done")

	hostile, at := `'); DROP TABLE t; -- \ ?`, time.Date(2024, 2, 29, 1, 2, 3, 4000, time.UTC)
	for id := 1; id < 3; id++ {
		db.rows("INSERT INTO t VALUES (?, ?, ?, ?)", id, hostile, at, true)
	}
	db.rows("INSERT INTO t (id, s) VALUES (? + 1, ?) ON DUPLICATE KEY UPDATE s = CONCAT(?, s)", 1, nil, "2")
	assert.Equal(t, [][]string{{hostile, "1"}, {"2" + hostile, "1"}}, db.rows("SELECT s, ok FROM t WHERE at = ? ORDER BY id", at))

	result, err := db.ExecContext(t.Context(), "UPDATE t SET ok = ? WHERE id < ?", true, 2)
	require.NoError(t, err)
	matched, _ := result.RowsAffected()
	assert.EqualValues(t, 2, matched)

	assert.Equal(t, "Success", db.rows("CALL prism_execute(?)", "RUN DATA CHANGE DELETE FROM t SOURCE (SELECT 0 AS id)")[0][1])
	_, err = db.ExecContext(t.Context(), "DELETE FROM t WHERE id = 1; INSERT INTO t (id) VALUES (2); DELETE FROM t")
	require.ErrorContains(t, err, "1062")
	assert.Equal(t, "2", db.value("SELECT id FROM t"), "statements after a failure do not run")

	assert.Contains(t, db.fails("SELECT "+strings.Repeat("1+", 250_000)+"1"), "too deep")
	assert.Contains(t, s.connect(t).fails("SELECT 1; DROP TABLE t"), "one statement")
}

func TestAWrongPasswordIsRefused(t *testing.T) {
	s := startServer(t, engine.Config{})
	for _, login := range []string{"root:wrong", "root", "nobody:" + password} {
		conn, err := mysql.MySQLDriver{}.Open(login + "@tcp(" + s.address + ")/prism")
		assert.ErrorContains(t, err, "1045", login)
		assert.Nil(t, conn)
	}
}

func TestShowCreateMakesTheSameAgain(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	db.run(`CREATE TABLE t (a CHAR(3), b INT UNSIGNED, name TEXT DISPLAY NAME '*/*/ ''\\' DEFAULT 'x\ny', pay CURRENCY DEFAULT '1 USD',
			day DATE FORMAT 'dd/MM/yyyy' DEFAULT (CURRENT_DATE), at TIMESTAMP(3), ok BOOL, boss INSTANCE OF Worker,
			skills MULTI_INSTANCE OF Skill DEFAULT 'a,b', EXTERNAL ID (b, a)) DISPLAY NAME 'T' RETAIN 1 DAY COMMENT 'c'`,
		"CREATE DATA CHANGE TASK k UPDATE t SOURCE (SELECT 1 AS `x y`, 'n' AS name) KEY WPA_RowID MAP ONLY (WPA_RowID = `x y`, name = LOWER(name)) INCREMENTAL BY `x y`")
	describe := func() [][]string {
		return append(db.rows("SELECT * FROM prism_system.fields, prism_system.tables"), db.rows("SHOW CREATE DATA CHANGE TASK k")...)
	}
	before, table, task := describe(), db.rows("SHOW CREATE TABLE t")[0][1], db.rows("SHOW CREATE DATA CHANGE TASK k")[0][1]
	db.run("DROP DATA CHANGE TASK k", "DROP TABLE t", table, task)
	assert.Equal(t, before, describe())
}
