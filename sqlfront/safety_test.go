package sqlfront_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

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
