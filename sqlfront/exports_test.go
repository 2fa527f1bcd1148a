package sqlfront_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors/filestoretest"
	"github.com/prism/prism/engine"
)

// An exporter is a server that loads from the directory that it exports to.
type exporter struct {
	client
	server *testServer
	dir    string
}

func startExporter(t *testing.T, now func() time.Time) exporter {
	t.Helper()
	dir := t.TempDir()
	s := startServer(t, engine.Config{ImportDir: dir, ExportDir: dir, Now: now})
	return exporter{s.connect(t), s, dir}
}

func (e exporter) file(name string) string {
	text, err := os.ReadFile(filepath.Join(e.dir, name))
	require.NoError(e.t, err)
	return string(text)
}

// requireSame compares two tables of an id and other fields.
func (e exporter) requireSame(a, b, what string) {
	require.Equal(e.t, e.rows("SELECT * FROM "+a+" ORDER BY id"), e.rows("SELECT * FROM "+b+" ORDER BY id"), what)
}

func TestExportsLoadBack(t *testing.T) {
	db := startExporter(t, nil)
	db.run(`CREATE TABLE t (id INT PRIMARY KEY, s TEXT, wide DECIMAL(30,4), pay DECIMAL(10,3), f DOUBLE, b BOOLEAN, day DATE,
			fine DATETIME(6), at TIMESTAMP, money CURRENCY, one INSTANCE OF x, many MULTI_INSTANCE OF x, u BIGINT UNSIGNED)`,
		`INSERT INTO t VALUES
			(1, 'a,"b";\r\nc\t', -12345678901234567890.1234, 1234.5, 1234567.5, TRUE, '2024-02-03', '2024-02-29 01:02:03.123456', '2024-01-01 23:59:59', '-1212.50 USD', '007', '["a", "b,c"]', 18446744073709551615),
			(2, '', NULL, -0.05, 0.30000000000000004, FALSE, '1899-12-31', '9999-12-31 23:59:59.999', NULL, '1234.00 EUR', NULL, '[]', 0),
			(3, '=1+1', 0, 1.2, 1e-300, NULL, '1900-03-01', '0001-01-01', NULL, NULL, NULL, NULL, 1000000000000000000),
			(4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
			(5, ' é😀 _x0041_ <&> \\ ', 1, 100, -1.5e300, TRUE, '9999-12-31', '1970-01-01', '1970-01-02', NULL, NULL, NULL, 1),
			(6, '00712', 1, 100, 1e20, TRUE, NULL, NULL, NULL, NULL, NULL, NULL, 1),
			(7, '="007"', 1, 100, 1, TRUE, NULL, NULL, NULL, NULL, NULL, NULL, 1)`,
		"CREATE TABLE back LIKE t", "SET time_zone = '+02:00'")
	const german = `delimiter = ';', decimal_separator = ',', thousands_separator = '.', date_format = 'dd.MM.yyyy[ hh:mm:ss.SSSSSS a]', null = 'n/a', encoding = 'utf-16le'`
	for _, c := range []struct{ pushdown, from string }{{"ON", "TABLE t"}, {"ON", "(SELECT * FROM t ORDER BY id)"}, {"OFF", "(SELECT * FROM t)"}} {
		db.run("SET prism_pushdown = " + c.pushdown)
		for name, options := range map[string]string{
			"a.csv": "", "a.tsv.gz": "", "de.csv": german, "a.xlsx": "", "a.parquet": "", "a.jsonl.zst": "",
		} {
			options = strings.TrimSuffix("exact = true, "+options, ", ")
			db.run(fmt.Sprintf("RUN EXPORT %s TO FILE '%s' OPTIONS (overwrite = true, %s)", c.from, name, options),
				"TRUNCATE back", fmt.Sprintf("RUN DATA CHANGE INSERT INTO back SOURCE FILE '%s' OPTIONS (%s)", name, options))
			db.requireSame("t", "back", c.from+" "+name)
		}
	}
}

func TestAnExportThatFailsLeavesNoFile(t *testing.T) {
	db := startExporter(t, nil)
	db.run("CREATE TABLE t (id INT, s TEXT, at DATETIME)", "INSERT INTO t VALUES (1, '=2', '2024-01-01 10:00:00')")
	assert.Contains(t, db.rows("RUN EXPORT TABLE t TO FILE 'a.csv'")[0][9], "would run them: 1;")
	db.run("RUN EXPORT TABLE t TO FILE 'dry.csv' DRY RUN")
	for statement, cause := range map[string]string{
		"TABLE t TO FILE 'a.csv'": "overwrite = true",
		"TABLE t TO FILE 'a.csv' OPTIONS (overwrite = true) EXPECT 2 ROWS": "there are 1 rows",
		"TABLE t TO FILE 'b.csv' OPTIONS (date_format = 'dd/MM/yyyy')":     "would lose part of 2024-01-01 10:00:00",
		"TABLE t TO FILE '../b.csv'":                                       "without ..",
		"TABLE t TO FILE '/b.csv'":                                         "within the directory",
		"TABLE t TO FILE '{region}.csv'":                                   "neither a parameter nor a format",
		"TABLE missing TO FILE 'b.csv'":                                    "doesn't exist",
		"CHANGES OF t TO FILE 'b.csv'":                                     "CREATE EXPORT TASK",
		"(SELECT id, s AS ID FROM t) TO FILE 'b.jsonl'":                    "a name of its own",
	} {
		assert.Contains(t, db.fails("RUN EXPORT "+statement), cause)
	}
	left, err := os.ReadDir(db.dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	assert.Equal(t, "id,s,at\n1,'=2,2024-01-01 10:00:00\n", db.file("a.csv"))
}

func TestAnExportStaysOutOfTheDataDirectory(t *testing.T) {
	dir := t.TempDir()
	db := startServer(t, engine.Config{Dir: filepath.Join(dir, "data"), ExportDir: dir}).connect(t)
	assert.Contains(t, db.fails("RUN EXPORT (SELECT 1 AS n) TO FILE 'data/new/a.csv'"), "data directory")
}

func TestAnExportReadsBesideAWriter(t *testing.T) {
	db := startExporter(t, nil)
	db.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)")
	db.server.connect(t).run("BEGIN", "INSERT INTO t VALUES (2)")
	db.run("RUN EXPORT TABLE t TO FILE 'a.csv'")
	assert.Equal(t, "id\n1\n", db.file("a.csv"))
}

// TestExportedChangesKeepACopy applies each file of changes to a copy of a table that changes at random.
func TestExportedChangesKeepACopy(t *testing.T) {
	db, random := startExporter(t, nil), rand.New(rand.NewPCG(1, 1))
	db.run("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "CREATE TABLE copy LIKE t",
		"CREATE EXPORT TASK changes CHANGES OF t TO FILE 'c.parquet' OPTIONS (overwrite = true)",
		"CREATE DATA CHANGE TASK follow UPSERT INTO copy SOURCE FILE 'c.parquet' DELETE WHEN (WPA_Change = 'DELETE') ALLOW EMPTY HOLD NEVER")
	for round := range 12 {
		for range random.IntN(5) {
			db.run([]string{
				fmt.Sprintf("REPLACE INTO t VALUES (%d, %d), (%d, NULL)", random.IntN(4), random.IntN(2), 4+random.IntN(4)),
				fmt.Sprintf("REPLACE INTO t VALUES (%d, 1), (%d, 0)", random.IntN(4), 4+random.IntN(4)),
				fmt.Sprintf("UPDATE t SET v = 1 - v WHERE id < %d", random.IntN(8)),
				fmt.Sprintf("DELETE FROM t WHERE id = %d", random.IntN(8)),
				"TRUNCATE t",
			}[random.IntN(5)])
			if random.IntN(4) == 0 {
				_, _ = db.try("UNDO ACTIVITY LAST") // not every statement can be
			}
		}
		differing := db.value("SELECT COUNT(DISTINCT id) FROM ((SELECT * FROM t EXCEPT SELECT * FROM copy) UNION (SELECT * FROM copy EXCEPT SELECT * FROM t)) AS d")
		require.Equal(t, differing, db.rows("RUN EXPORT TASK changes")[0][2], "round %d", round)
		db.run("RUN DATA CHANGE TASK follow")
		db.requireSame("t", "copy", fmt.Sprint("round ", round))
	}
}

func TestChangesAreNeverSkipped(t *testing.T) {
	db := startExporter(t, nil)
	run := func(options string) string {
		db.run("RUN EXPORT TASK c " + options)
		text := db.file("c.csv")
		require.NoError(t, os.Remove(filepath.Join(db.dir, "c.csv")))
		return strings.TrimPrefix(text, "WPA_Change,id,v\n")
	}
	db.run("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE EXPORT TASK c CHANGES OF t TO FILE 'c.csv'")
	assert.Equal(t, "INSERT,1,a\nINSERT,2,b\n", run(""))
	assert.Empty(t, run(""))

	db.run("UPDATE t SET v = 'A' WHERE id = 1", "DELETE FROM t WHERE id = 2", "RUN EXPORT TASK c DRY RUN")
	db.fails("RUN EXPORT TASK c EXPECT 5 ROWS")
	db.server = db.server.restart(t)
	db.client = db.server.connect(t)
	assert.Equal(t, "UPDATE,1,A\nDELETE,2,b\n", run(""), "neither a dry run nor a failure moves the place")

	db.run("DROP TABLE t", "CREATE TABLE t (id INT PRIMARY KEY, v TEXT) RETAIN 0 DAYS", "INSERT INTO t VALUES (3, 'c')")
	assert.Contains(t, db.fails("RUN EXPORT TASK c"), "dropped and made again")
	assert.Equal(t, "INSERT,3,c\n", run("FULL"))
	db.run("DELETE FROM t")
	assert.Contains(t, db.fails("RUN EXPORT TASK c"), "have expired")

	db.run("CREATE TABLE log (v TEXT)", "INSERT INTO log VALUES ('x')", "CREATE OR REPLACE EXPORT TASK c CHANGES OF log TO FILE 'c.csv'")
	assert.Regexp(t, `^WPA_Change,WPA_RowID,v\nINSERT,\d+,x\n$`, run(""))
}

func TestExportTasksInAChain(t *testing.T) {
	db := startExporter(t, func() time.Time { return time.Date(2026, 3, 31, 23, 30, 0, 0, time.UTC) })
	db.run("CREATE TABLE t (id INT, region TEXT)", "CREATE TABLE back LIKE t",
		"CREATE DATA CHANGE TASK fill PARAMETERS (region TEXT) INSERT INTO t SOURCE (SELECT 1 AS id, @region AS region)",
		"CREATE EXPORT TASK send PARAMETERS (region TEXT DEFAULT 'US') (SELECT * FROM t WHERE region = @region) TO FILE '{region}/{yyyy-MM-dd}.csv' AFTER fill",
		"CREATE DATA CHANGE TASK verify PARAMETERS (region TEXT) INSERT INTO back SOURCE FILE '{region}/*.csv' AFTER send",
		"RUN DATA CHANGE TASK fill USING (region = 'EU')")
	assert.Len(t, db.rows("WAIT FOR PIPELINE LAST"), 3)
	assert.Equal(t, "id,region\n1,EU\n", db.file("EU/2026-03-31.csv"))
	db.requireSame("t", "back", "the chain")
	assert.Contains(t, db.fails("RUN EXPORT TASK send USING (region = '..')"), "part of a file's name")

	db.run("ALTER EXPORT TASK send SCHEDULE '0 5 * * *' TIME ZONE 'Europe/Berlin'", "RUN EXPORT TASK send USING (region = 'EU')")
	assert.FileExists(t, filepath.Join(db.dir, "EU/2026-04-01.csv"))
	saved := db.rows("SHOW CREATE EXPORT TASK send")[0][1]
	db.run(strings.Replace(saved, "CREATE", "CREATE OR REPLACE", 1))
	assert.Equal(t, saved, db.rows("SHOW CREATE EXPORT TASK send")[0][1])
	assert.Equal(t, "send", db.value("SHOW EXPORT TASKS"))
	assert.Len(t, db.rows("SHOW DATA CHANGE TASKS"), 2)
	assert.Contains(t, db.fails("DROP EXPORT TASK verify"), "not an export task")
	db.run("DROP DATA CHANGE TASK verify", "DROP EXPORT TASK send", "DROP EXPORT TASK IF EXISTS send")
}

func TestAnExportThroughAConnection(t *testing.T) {
	db, store := startExporter(t, nil), filestoretest.SFTPServer{Dir: t.TempDir(), Password: "pw"}
	db.run("CREATE TABLE t (id INT, pay DECIMAL(8,2))", "INSERT INTO t VALUES (1, 2.5)",
		"CREATE CONNECTION bank TYPE SFTP OPTIONS ("+store.Start(t)+", user = 'u', password = 'pw', delimiter = ';', decimal_separator = ',')")
	const create = "CREATE EXPORT TASK pay TABLE t TO CONNECTION bank 'in/pay.csv'"
	assert.Contains(t, db.fails(create), "writable = true")
	db.run("ALTER CONNECTION bank OPTIONS (writable = true)", create, "RUN EXPORT TASK pay")
	text, err := os.ReadFile(filepath.Join(store.Dir, "in/pay.csv"))
	require.NoError(t, err)
	assert.Equal(t, "id;pay\n1;\"2,50\"\n", string(text))
	assert.Contains(t, db.fails("RUN EXPORT TASK pay"), "overwrite = true")
	assert.Contains(t, db.fails("DROP CONNECTION bank"), "task prism.pay uses")
	db.run("ALTER CONNECTION bank OPTIONS (writable = false)")
	assert.Contains(t, db.fails("RUN EXPORT TASK pay"), "only for reading")
}

func TestWhoMayExport(t *testing.T) {
	db := startExporter(t, nil)
	user := func(name string, grants ...string) client {
		db.run("CREATE USER " + name + " IDENTIFIED BY 'pw'")
		for _, grant := range grants {
			db.run("GRANT " + grant + " TO " + name)
		}
		return db.server.connect(t, func(c *mysql.Config) { c.User, c.Passwd = name, "pw" })
	}
	const connections = "'Prism: Manage Connection'"
	db.run("CREATE TABLE pay (id INT, amount INT)", "INSERT INTO pay VALUES (1, 4242)", "CREATE TABLE other (id INT)")
	reader, connector := user("reader", "SELECT ON pay"), user("connector", connections, "SELECT ON other")
	sender, runner := user("sender", connections, "SELECT ON pay"), user("runner", "SELECT ON other")

	for _, from := range []string{"TABLE pay", "(SELECT * FROM pay)"} {
		assert.Contains(t, reader.fails("RUN EXPORT "+from+" TO FILE 'a.csv'"), "Manage Connection")
		assert.Equal(t, "id,amount\n1,4242\n", reader.value("RUN EXPORT "+from+" TO LOCAL FILE 'a.csv'"))
		connector.fails("RUN EXPORT " + from + " TO FILE 'a.csv'")
		connector.fails("RUN EXPORT " + from + " TO LOCAL FILE 'a.csv'")
		connector.fails("CREATE EXPORT TASK theft " + from + " TO FILE 'a.csv'")
	}
	connector.fails("CREATE EXPORT TASK theft CHANGES OF pay TO FILE 'a.csv'")
	assert.NoFileExists(t, filepath.Join(db.dir, "a.csv"))

	sender.run("CREATE EXPORT TASK send TABLE pay TO FILE 'secret.csv'")
	for _, outsider := range []client{reader, connector, runner} {
		outsider.fails("RUN EXPORT TASK send")
		outsider.fails("CREATE OR REPLACE EXPORT TASK send TABLE other TO FILE 'b.csv'")
		assert.Empty(t, outsider.rows("SHOW EXPORT TASKS"))
	}
	sender.fails("GRANT RUN ON EXPORT TASK send TO runner")
	db.run("GRANT RUN ON EXPORT TASK send TO runner")
	shown := runner.rows("RUN EXPORT TASK send")[0]
	assert.Equal(t, "id,amount\n1,4242\n", db.file("secret.csv"))
	assert.NotContains(t, fmt.Sprint(shown, runner.fails("RUN EXPORT TASK send"), runner.rows("SELECT * FROM prism_system.activities")), "secret")
	assert.Contains(t, sender.rows("SHOW ACTIVITY " + shown[0])[0], "Wrote secret.csv")
	connector.fails("SHOW ACTIVITY " + shown[0])

	db.run("REVOKE SELECT ON pay FROM sender")
	assert.Contains(t, runner.fails("RUN EXPORT TASK send"), "no longer has the rights")
}
