package sqlfront_test

import (
	"crypto/ed25519"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/pkg/sftp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/prism/prism/engine"
)

// startSFTP returns the options of a connection to this machine's files.
func startSFTP(t *testing.T, options ...sftp.ServerOption) string {
	t.Helper()
	_, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	key, err := ssh.NewSignerFromKey(private)
	require.NoError(t, err)
	config, secret := &ssh.ServerConfig{}, fmt.Sprintf("%x", private.Seed())
	config.PasswordCallback = func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
		if string(given) != secret {
			return nil, os.ErrPermission
		}
		return nil, nil
	}
	config.AddHostKey(key)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(c net.Conn) {
		defer c.Close()
		_, offers, _, err := ssh.NewServerConn(c, config)
		if err != nil {
			return
		}
		for offer := range offers {
			if channel, requests, err := offer.Accept(); err == nil && (<-requests).Reply(true, nil) == nil {
				server, _ := sftp.NewServer(channel, options...)
				_ = server.Serve()
			}
		}
	}
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			go serve(c)
		}
	}()
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	return fmt.Sprintf("host = '%s', port = %s, user = 'u', password = '%s', host_key = '%s'", host, port, secret, ssh.FingerprintSHA256(key.PublicKey()))
}

func TestFilesAreDeletedOnlyOnceLoaded(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	path := filepath.Join(dir, "a.csv")
	require.NoError(t, os.WriteFile(path, []byte("id\n1\nx\n"), 0o600))
	own := ", directory = '" + dir + "', pattern = '*.csv', delete_after_load = true)"
	db.run("CREATE CONNECTION box TYPE SFTP OPTIONS ("+startSFTP(t)+own, "CREATE CONNECTION locked TYPE SFTP OPTIONS ("+startSFTP(t, sftp.ReadOnly())+own,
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

func TestFilesThatAreLeftAreCounted(t *testing.T) {
	dir, db := t.TempDir(), startServer(t, engine.Config{}).connect(t)
	for _, name := range []string{"a.csv", "b.csv"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("id\n1\n"), 0o600))
	}
	db.run("CREATE CONNECTION box TYPE SFTP OPTIONS ("+startSFTP(t, sftp.ReadOnly())+", directory = '"+dir+"', delete_after_load = true)",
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
	db.run("CREATE CONNECTION box TYPE SFTP OPTIONS ("+startSFTP(t)+", directory = '"+dir+"', delete_after_load = true)",
		"CREATE TABLE t (id INT)", run+" ASYNC")
	assert.Contains(t, db.fails(run), "matches no file")
	assert.Equal(t, fmt.Sprint(files), db.value("SELECT COUNT(*) FROM t"))
}
