package sqlfront_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors/filestoretest"
	"github.com/prism/prism/engine"
)

// createSFTP starts a server, and returns the statement that connects to it and deletes what is loaded.
func createSFTP(t *testing.T, name string, server filestoretest.SFTPServer) string {
	t.Helper()
	server.Password = password
	return fmt.Sprintf("CREATE CONNECTION %s TYPE SFTP OPTIONS (%s, user = 'u', password = '%s', directory = '%s', pattern = '*.csv', delete_after_load = true)",
		name, server.Start(t), server.Password, server.Dir)
}

func TestFilesAreDeletedOnlyOnceLoaded(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	path := filepath.Join(dir, "a.csv")
	require.NoError(t, os.WriteFile(path, []byte("id\n1\nx\n"), 0o600))
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir}), createSFTP(t, "locked", filestoretest.SFTPServer{Dir: dir, ReadOnly: true}),
		"CREATE TABLE t (id INT)")
	const run = "RUN DATA CHANGE INSERT INTO t SOURCE CONNECTION "
	db.run("DESCRIBE SOURCE CONNECTION box", "EXPLAIN DATA CHANGE INSERT INTO t SOURCE CONNECTION box", "CREATE DATASET d SOURCE CONNECTION box",
		run+"box DRY RUN", run+"box OPTIONS (delete_after_load = false)", run+"box QUERY 'SELECT id FROM a.csv'")
	db.fails(run + "box MAX ERRORS 0")
	assert.Contains(t, db.rows(run + "locked")[0][9], "The rows are loaded, but connection locked: cannot delete a.csv")
	assert.Contains(t, db.rows("SHOW ACTIVITY LAST")[0][9], "cannot delete a.csv")
	assert.FileExists(t, path)

	assert.Equal(t, "Warning 2 1 0", db.counts(run+"box"))
	assert.NoFileExists(t, path)
	assert.Contains(t, db.fails(run+"box"), "matches no file")
	assert.Equal(t, "4", db.value("SELECT COUNT(*) FROM t"))
}

func TestAFileThatIsRewrittenAtOnceIsSeenToChange(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir}), "CREATE TABLE t (id INT EXTERNAL ID, pay INT)",
		"CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE CONNECTION box OPTIONS (delete_after_load = false) INCREMENTAL")
	for _, pay := range []string{"10", "20"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte("id,pay\n1,"+pay+"\n"), 0o600))
		db.run("RUN DATA CHANGE TASK k")
		assert.Equal(t, pay, db.value("SELECT pay FROM t"))
	}
}

func TestAHeldRunsFilesAreDeletedOnceItIsApproved(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	path := filepath.Join(dir, "a.csv")
	require.NoError(t, os.WriteFile(path, []byte("id\n1\n"), 0o600))
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir}), "CREATE TABLE t (id INT)",
		"CREATE DATA CHANGE TASK k INSERT INTO t SOURCE CONNECTION box HOLD ALWAYS")
	for _, verb := range []string{"CANCEL", "APPROVE"} {
		assert.Contains(t, db.fails("RUN DATA CHANGE TASK k"), "Held")
		assert.FileExists(t, path)
		db.run(verb + " ACTIVITY LAST")
	}
	assert.NoFileExists(t, path)
	assert.Equal(t, "1", db.value("SELECT COUNT(*) FROM t"))
}

func TestANameThatWasDeletedIsNew(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir}), "CREATE TABLE t (id INT)",
		"CREATE DATA CHANGE TASK k INSERT INTO t SOURCE CONNECTION box INCREMENTAL")
	for _, batch := range []string{"id\n1\n", "id\n1\n", "id\n1\n2\n", "id\n3\n"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.csv"), []byte(batch), 0o600))
		db.run("RUN DATA CHANGE TASK k")
	}
	assert.Equal(t, "1,1,1,2,3", db.value("SELECT GROUP_CONCAT(id ORDER BY WPA_RowID) FROM t"))
}

func TestFilesThatAreLeftAreCounted(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	for _, name := range []string{"a.csv", "b.csv"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("id\n1\n"), 0o600))
	}
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir, ReadOnly: true}),
		"CREATE TABLE t (id INT)", "RUN DATA CHANGE INSERT INTO t SOURCE CONNECTION box PATTERN '*' ASYNC")
	assert.Regexp(t, "cannot delete a.csv: .*; 2 files are left$", db.rows("WAIT FOR ACTIVITY LAST")[0][9])
	db.run("UNDO ACTIVITY LAST")
	assert.Equal(t, "0|2", db.text("SELECT (SELECT COUNT(*) FROM t), COUNT(*) FROM prism_system.activities WHERE operation <> 'CREATE'"))
}

func TestAQueuedRunDoesNotLoadWhatIsBeingDeleted(t *testing.T) {
	const files = 200
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	for i := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".csv")), []byte("id\n1\n"), 0o600))
	}
	const run = "RUN DATA CHANGE INSERT INTO t SOURCE CONNECTION box PATTERN '*'"
	db.run(createSFTP(t, "box", filestoretest.SFTPServer{Dir: dir}), "CREATE TABLE t (id INT)", run+" ASYNC")
	assert.Contains(t, db.fails(run), "matches no file")
	assert.Equal(t, fmt.Sprint(files), db.value("SELECT COUNT(*) FROM t"))
}
