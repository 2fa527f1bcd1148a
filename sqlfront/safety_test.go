package sqlfront_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

// eventually waits until a query has a value.
func (c client) eventually(want, statement string) {
	var rows [][]string
	for range 3000 {
		if rows = c.rows(statement); len(rows) == 1 && rows[0][0] == want {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	require.Equal(c.t, [][]string{{want}}, rows, statement)
}

// A slowUpload is a run whose file the test writes as it pleases.
type slowUpload struct {
	*io.PipeWriter
	hangUp func() // as a client does in good order, with a goodbye under TLS
	socket *net.TCPConn
	ended  chan error
}

func startUpload(t *testing.T, s *testServer, change string, options ...func(*mysql.Config)) *slowUpload {
	t.Helper()
	file, w := io.Pipe()
	u := &slowUpload{PipeWriter: w, ended: make(chan error, 1)}
	db := s.connect(t, append(options, func(c *mysql.Config) {
		c.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			u.socket, _ = conn.(*net.TCPConn)
			return conn, err
		}
	})...)
	mysql.RegisterReaderHandler(t.Name(), func() io.Reader { return file })
	t.Cleanup(func() { _ = w.Close() })
	ctx, hangUp := context.WithCancel(t.Context())
	u.hangUp = hangUp
	go func() {
		_, err := db.ExecContext(ctx, "RUN DATA CHANGE "+change+" SOURCE LOCAL FILE 'Reader::"+t.Name()+"'")
		u.ended <- err
	}()
	_, err := io.WriteString(w, "id\n7\n8\n")
	require.NoError(t, err)
	_, err = io.WriteString(w, "9\n") // which is taken once the first part has been sent
	require.NoError(t, err)
	return u
}

func TestAnUploadThatEndsEarlyChangesNothing(t *testing.T) {
	const running = "SELECT activity_id FROM prism_system.activities WHERE ended_at IS NULL"
	for name, end := range map[string]func(*slowUpload, client){
		"hung up":     func(u *slowUpload, _ client) { u.hangUp() },
		"closed":      func(u *slowUpload, _ client) { _ = u.socket.Close() },
		"half closed": func(u *slowUpload, _ client) { _ = u.socket.CloseWrite() },
		"reset":       func(u *slowUpload, _ client) { _, _ = u.socket.SetLinger(0), u.socket.Close() },
		"canceled":    func(_ *slowUpload, db client) { db.run("CANCEL ACTIVITY " + db.value(running)) },
		"killed": func(_ *slowUpload, db client) {
			db.run("KILL QUERY " + db.value("SELECT id FROM information_schema.processlist WHERE info LIKE 'RUN%'"))
		},
	} {
		for _, tls := range []string{"false", "skip-verify"} {
			t.Run(name+" with tls "+tls, func(t *testing.T) {
				s := startServer(t, engine.Config{})
				db := s.connect(t)
				db.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)")
				end(startUpload(t, s, "TRUNCATE AND INSERT INTO t", func(c *mysql.Config) { c.TLSConfig = tls }), db)
				db.eventually("1", "SELECT COUNT(*) FROM prism_system.activities WHERE state IN ('Failed', 'Canceled')")
				db.run("INSERT INTO t VALUES (2)")
				assert.Equal(t, [][]string{{"1"}, {"2"}}, db.rows("SELECT id FROM t ORDER BY id"))
			})
		}
	}
}

func TestRunsWriteInOrderOfArrival(t *testing.T) {
	s := startServer(t, engine.Config{})
	db := s.connect(t)
	db.run("CREATE TABLE t (id INT)", "CREATE TABLE other (id INT)")
	first := startUpload(t, s, "TRUNCATE AND INSERT INTO t", func(c *mysql.Config) { c.TLSConfig = "skip-verify" })
	queue := func(id int) []string {
		return db.rows(fmt.Sprintf("RUN DATA CHANGE INSERT INTO t SOURCE (SELECT %d + COUNT(*) AS id FROM t) ASYNC", id))[0]
	}
	second, third, fourth := queue(100), queue(200), queue(300)
	assert.Equal(t, "Queued", second[1])
	assert.Equal(t, "Canceled", db.rows("CANCEL ACTIVITY " + third[0])[0][1])
	assert.Equal(t, "Success", db.rows("RUN DATA CHANGE INSERT INTO other SOURCE (SELECT 1 AS id)")[0][1])
	assert.Empty(t, db.rows("SELECT * FROM t"))

	require.NoError(t, first.Close())
	require.NoError(t, <-first.ended)
	assert.Equal(t, "Success", db.rows("WAIT FOR ACTIVITY " + fourth[0])[0][1])
	assert.Equal(t, "7,8,9,103,304", db.value("SELECT GROUP_CONCAT(id ORDER BY WPA_RowID) FROM t"))
	assert.Contains(t, db.fails("CANCEL ACTIVITY "+fourth[0]), "already ended")
}

func TestReadersSeeWholeLoadsAndKeysStayUnique(t *testing.T) {
	const rows, rounds = 3000, 4
	imports := t.TempDir()
	s := startServer(t, engine.Config{ImportDir: imports})
	s.connect(t).run("CREATE TABLE t (id INT EXTERNAL ID, v INT)")
	var writers, readers sync.WaitGroup
	for w, operation := range []string{"UPSERT INTO", "TRUNCATE AND INSERT INTO", "UPSERT INTO"} {
		file := "id,v\n"
		for id := range rows {
			file += fmt.Sprintf("%d,%d\n", id, w)
		}
		require.NoError(t, os.WriteFile(filepath.Join(imports, strconv.Itoa(w)), []byte(file), 0o600))
		db := s.connect(t)
		writers.Go(func() {
			for range rounds {
				_, err := db.try(fmt.Sprintf("RUN DATA CHANGE %s t SOURCE FILE '%d'", operation, w))
				assert.NoError(t, err)
			}
		})
	}
	writing, stop := context.WithCancel(t.Context())
	for range 3 {
		db := s.connect(t)
		readers.Go(func() {
			for writing.Err() == nil {
				got, err := db.try("SELECT CONCAT_WS(' ', COUNT(*), COUNT(DISTINCT id), COUNT(DISTINCT v)) FROM t")
				if assert.NoError(t, err) {
					assert.Contains(t, []string{"0 0 0", fmt.Sprint(rows, rows, 1)}, *got.rows[0][0])
				}
			}
		})
	}
	writers.Wait()
	stop()
	readers.Wait()
}

func TestTransactionsDoNotLoseEachOthersWork(t *testing.T) {
	s := startServer(t, engine.Config{})
	a, b := s.connect(t), s.connect(t)
	a.run("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE u (id INT PRIMARY KEY)")

	a.run("BEGIN", "SELECT * FROM t")
	b.run("INSERT INTO t VALUES (1)")
	assert.Empty(t, a.rows("SELECT * FROM t"), "a transaction keeps its view")
	assert.Contains(t, a.fails("INSERT INTO t VALUES (1)"), "1062", "until it writes")

	a.run("INSERT INTO t VALUES (2)")
	b.run("INSERT INTO u VALUES (1)")
	assert.Regexp(t, "1213.*rolled back", a.fails("INSERT INTO u VALUES (1)"))
	assert.Equal(t, "1", b.value("SELECT COUNT(*) FROM t"))

	a.run("BEGIN", "INSERT INTO t VALUES (3)")
	b.run("BEGIN", "INSERT INTO u VALUES (3)")
	outcomes := make(chan error)
	for db, table := range map[client]string{a: "u", b: "t"} {
		go func() {
			_, err := db.try("INSERT INTO " + table + " VALUES (4)")
			outcomes <- err
		}()
	}
	assert.Contains(t, fmt.Sprint(<-outcomes, <-outcomes), "deadlock")
	a.run("COMMIT")
	b.run("COMMIT")
	assert.Equal(t, "4", a.value("SELECT (SELECT COUNT(*) FROM t) + (SELECT COUNT(*) FROM u)"), "one of the two committed whole")

	a.run("BEGIN", "DELETE FROM t")
	require.NoError(t, a.Close())
	assert.Contains(t, b.fails("INSERT INTO t VALUES (1)"), "1062", "a connection that ends rolls back")
}

func TestEverythingOutlivesARestart(t *testing.T) {
	s := startServer(t, engine.Config{})
	db := s.connect(t)
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.csv", []byte("id\n1\nx\n"), 0o600))
	db.run("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE UPLOAD",
		"RUN DATA CHANGE TASK k WITH LOCAL FILE 'a.csv'", "CREATE TEMPORARY TABLE scratch (id INT)",
		"LOAD DATA LOCAL INFILE 'a.csv' INTO FILE CONTAINER c", "CREATE DATASET d SOURCE LOCAL FILE 'a.csv'")
	startUpload(t, s, "INSERT INTO t")

	db = s.restart(t).connect(t)
	assert.Equal(t, "x", db.value("SHOW REJECTED ROWS FOR ACTIVITY 1"))
	assert.Equal(t, "Failed", db.rows("SHOW ACTIVITY 3")[0][1])
	assert.Equal(t, []string{"4", "Warning"}, db.rows("RUN DATA CHANGE TASK k WITH FILE CONTAINER c")[0][:2])
	db.run("UNDO ACTIVITY 1", "ALTER DATASET d FIELDS (id INT)")
	assert.Equal(t, [][]string{{"3", "4"}}, db.rows("SELECT WPA_RowID, WPA_LoadID FROM t"))
	assert.Equal(t, [][]string{{"1"}, {"NULL"}}, db.rows("SELECT * FROM d"))
	kept, err := os.ReadDir(filepath.Join(s.config.Dir, "files"))
	require.NoError(t, err)
	assert.Len(t, kept, 1, "only the dataset's file is left")
}

// TestLargeFilesKeepTheirLines crosses many blocks, and has a value late in the
// file that changes how the early ones are read.
func TestLargeFilesKeepTheirLines(t *testing.T) {
	const rows = 200_000
	imports := t.TempDir()
	var file strings.Builder
	file.WriteString("id;note;amount\n")
	for id := range rows {
		amount := "1.000"
		if id%50_000 == 49_999 {
			amount = "bad"
		}
		fmt.Fprintf(&file, "%d;\"two\nlines, \"\"quoted\"\", and long enough\";%s\n", id, amount)
	}
	file.WriteString("0;last;2.000,5\n")
	require.NoError(t, os.WriteFile(filepath.Join(imports, "big.csv"), []byte(file.String()), 0o600))
	db := startServer(t, engine.Config{ImportDir: imports}).connect(t)
	db.run("CREATE TABLE t (id INT EXTERNAL ID, note TEXT, amount NUMERIC(10,3))")
	for _, counts := range [][]string{{"200001", "199996", "0", "0"}, {"200001", "0", "0", "199996"}} {
		assert.Equal(t, counts, db.rows("RUN DATA CHANGE UPSERT INTO t SOURCE FILE 'big.csv'")[0][2:6])
		var rejects []string
		for _, r := range db.rows("SHOW REJECTED ROWS FOR ACTIVITY LAST") {
			rejects = append(rejects, r[0]+" "+r[3]+" "+r[6])
		}
		assert.Equal(t, []string{
			"0 DUPLICATE_KEY 2", "49999 BAD_VALUE 100000", "99999 BAD_VALUE 200000", "149999 BAD_VALUE 300000", "199999 BAD_VALUE 400000",
		}, rejects)
		assert.Equal(t, [][]string{{"199997000.500", "2"}}, db.rows("SELECT SUM(amount), COUNT(DISTINCT note) FROM t"))
	}
	db.run("SET prism_pushdown = OFF")
	assert.Equal(t, "3", db.value("SELECT COUNT(*) FROM (SELECT id FROM t LIMIT 3) AS a WHERE EXISTS (SELECT 1 FROM t AS b WHERE b.id = a.id)"),
		"one transaction has several scans open")
}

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
