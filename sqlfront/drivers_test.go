package sqlfront_test

import (
	"database/sql"
	"fmt"
	"io"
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

	shown, err := db.PrepareContext(t.Context(), "SHOW DATA CHANGE TASKS")
	require.NoError(t, err)
	defer shown.Close()
	_, err = shown.ExecContext(t.Context())
	require.NoError(t, err, "Prism's own statements can be prepared")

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
		const all = "SELECT f.*, t.display_name, t.external_id, t.retain_days FROM prism_system.fields f, prism_system.tables t"
		return append(db.rows(all), db.rows("SHOW CREATE DATA CHANGE TASK k")...)
	}
	before, table, task := describe(), db.rows("SHOW CREATE TABLE t")[0][1], db.rows("SHOW CREATE DATA CHANGE TASK k")[0][1]
	db.run("DROP DATA CHANGE TASK k", "DROP TABLE t", table, task)
	assert.Equal(t, before, describe())
}

func TestSyntaxThatVitessLacksCanBePrepared(t *testing.T) {
	s := startServer(t, engine.Config{})
	s.connect(t).run("CREATE TABLE t (k INT, d DATE)", "INSERT INTO t VALUES (1, '2024-01-01'), (2, '2024-02-01'), (3, NULL)")
	for _, security := range []string{"false", "skip-verify"} {
		db := s.connect(t, func(c *mysql.Config) { c.TLSConfig = security })
		const query = "SELECT @last := k, MAX(d) + INTERVAL ? DAY_HOUR, '?' FROM t WHERE k < ALL (SELECT ?) GROUP BY k WITH ROLLUP LIMIT ?, 9;"
		assert.Equal(t, [][]string{{"2", "2024-02-02 02:00:00", "?"}, {"NULL", "2024-02-02 02:00:00", "?"}}, db.rows(query, "1 2", 3, 1))
		assert.Equal(t, [][]string{{"5"}}, db.rows("SELECT ?", 5))
		db.rows("UPDATE t SET k = k WHERE k > ANY (SELECT ?)", 1)

		_, err := db.PrepareContext(t.Context(), "SELECT 1 > ALL (SELECT nothing)")
		require.ErrorContains(t, err, "nothing")
		_, err = db.PrepareContext(t.Context(), "SELECT 1 > ALL (SELECT 0); DROP TABLE t")
		require.Error(t, err)
	}
}

func TestOnlyAWholeLineIsACommentWithoutASpace(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	assert.Equal(t, [][]string{{"2", "3"}}, db.rows("--it's a note; no more\nSELECT 1\n  --1,\n  -- old,\n//and another\n-----\n3"))
	assert.Contains(t, db.fails("SELECT 1,\n  --old,\n3"), "could be a comment or a subtraction")
	assert.Equal(t, [][]string{{"7", "1"}}, db.rows(`SELECT 2--?, ? LIKE 'a\_b'`, 5, "a_b"))
}

// The numbers of an upload's packets wrap around to that of a command.
func TestAnUploadIsNeverTakenForAStatement(t *testing.T) {
	const packet, packets = 64, 300
	line := fmt.Sprintf("%-*s\n", packet-1, "\x16SELECT 1 > ALL (SELECT 0)")
	lines := make([]io.Reader, packets)
	for i := range lines {
		lines[i] = strings.NewReader(line)
	}
	mysql.RegisterReaderHandler(t.Name(), func() io.Reader { return io.MultiReader(lines...) })
	defer mysql.DeregisterReaderHandler(t.Name())
	db := startServer(t, engine.Config{}).connect(t)
	db.run("CREATE TABLE t (s TEXT)", "LOAD DATA LOCAL INFILE 'Reader::"+t.Name()+"' INTO TABLE t")
	assert.Equal(t, [][]string{{line[:packet-1], fmt.Sprint(packets)}}, db.rows("SELECT s, COUNT(*) FROM t GROUP BY s"))
}

func TestAPreparedStatementStaysInItsDatabase(t *testing.T) {
	db := startServer(t, engine.Config{}).connect(t)
	var statements []*sql.Stmt
	for _, database := range []string{"a", "b"} {
		db.run("CREATE DATABASE "+database, "USE "+database, "CREATE TABLE t (id INT)")
		for _, text := range []string{"MERGE INTO t USING (SELECT ? AS id) AS s ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (s.id);", "UPDATE t SET id = id * 2 -- note"} {
			statement, err := db.PrepareContext(t.Context(), text)
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, statement.Close()) })
			statements = append(statements, statement)
		}
	}
	db.run("USE prism")
	for i, args := range [][]any{{1}, nil, {5}, nil} {
		_, err := statements[i].ExecContext(t.Context(), args...)
		require.NoError(t, err)
	}
	assert.Equal(t, [][]string{{"2", "10", "prism"}}, db.rows("SELECT *, DATABASE() FROM a.t, b.t"))
}

func TestPreparedStatementsAreLimited(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t)
	var last *sql.Stmt
	for range 16382 {
		var err error
		last, err = c.PrepareContext(t.Context(), "SELECT 1") //nolint:sqlclosecheck // they end with the connection
		require.NoError(t, err)
	}
	_, err := c.try("SELECT ?", 1)
	require.ErrorContains(t, err, "Error 1461")
	require.NoError(t, last.Close())
	assert.Equal(t, "1", c.value("SELECT ?", 1))
}

func TestParametersSentInPiecesCountTowardTheirStatement(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t, func(c *mysql.Config) { c.MaxAllowedPacket = 1 << 20 })
	for range 3 {
		assert.Equal(t, "31457280", c.value("SELECT LENGTH(?)", make([]byte, 30<<20)))
	}
	_, err := c.try("SELECT LENGTH(?)", make([]byte, 70<<20))
	require.Error(t, err)
}

func TestASampleIsRememberedBesideAWriter(t *testing.T) {
	server := startServer(t, engine.Config{})
	c := server.connect(t)
	c.run("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE UPLOAD",
		"RUN DATA CHANGE INSERT INTO t SOURCE (SELECT 1 AS id) DRY RUN", "SET innodb_lock_wait_timeout = 1")
	server.connect(t).run("BEGIN", "INSERT INTO t VALUES (2)")
	c.run("ALTER DATA CHANGE TASK k REMEMBER ACTIVITY LAST")
	assert.Contains(t, c.fails("ALTER DATA CHANGE TASK k REMEMBER ACTIVITY LAST"), "is no other sample")
}
