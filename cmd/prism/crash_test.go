package main

import (
	"bytes"
	"database/sql"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var kills = flag.Int("kills", 6, "how often TestKills kills the server; the test of erasures does so half as often")

// startServer starts prism serve, which ends with the test at the latest, and connects to it.
func startServer(t *testing.T, data string, flags ...string) (*exec.Cmd, *sql.DB) {
	t.Helper()
	server := exec.CommandContext(t.Context(), "prism", append([]string{"serve", "--data", data, "--listen", "127.0.0.1:0"}, flags...)...)
	require.NoError(t, server.Start())
	login, err := awaitServer(data)
	require.NoError(t, err)
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.Passwd, config.DBName = "tcp", login.Address(), login.User, login.Password, "prism"
	config.Logger = &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	return server, sql.OpenDB(connector)
}

// TestKills kills the server at random while files keep arriving. Each file
// must be loaded exactly once, and a replaced table be wholly old or wholly new.
func TestKills(t *testing.T) {
	const fileRows = 2000
	data, imports, random := filepath.Join(t.TempDir(), "data"), t.TempDir(), rand.New(rand.NewPCG(1, 1))
	files, acknowledged := 0, 0
	arrive := func() {
		var text strings.Builder
		text.WriteString("file,n\n")
		for n := range fileRows {
			fmt.Fprintf(&text, "%d,%d\n", files, n)
		}
		require.NoError(t, os.WriteFile(filepath.Join(imports, fmt.Sprintf("%05d.csv", files)), []byte(text.String()), 0o600))
		files++
	}
	arrive()
	output(t, "prism", "sql", "--data", data, "--import-dir", imports, "-e", `
		CREATE TABLE every (file INT, n INT); CREATE TABLE replaced LIKE every; CREATE TABLE upserted (file INT, n INT EXTERNAL ID);
		CREATE DATA CHANGE TASK a INSERT INTO every SOURCE FILE '*.csv' INCREMENTAL;
		CREATE DATA CHANGE TASK b TRUNCATE AND INSERT INTO replaced SOURCE FILE '*.csv' LATEST FILE;
		CREATE DATA CHANGE TASK c UPSERT INTO upserted SOURCE FILE '*.csv' LATEST FILE;
		RUN DATA CHANGE TASK a; RUN DATA CHANGE TASK b; RUN DATA CHANGE TASK c`)
	for round := 0; ; round++ {
		server, db := startServer(t, data, "--import-dir", imports)
		count := func(query string) (n int) {
			require.NoError(t, db.QueryRowContext(t.Context(), query).Scan(&n), query)
			return n
		}
		assert.Zero(t, count("SELECT COUNT(*) FROM prism_system.activities WHERE state NOT IN ('Success', 'Failed')"))
		assert.GreaterOrEqual(t, count("SELECT COUNT(DISTINCT file) FROM every"), acknowledged)
		for _, table := range []string{"every", "replaced", "upserted"} {
			assert.Zero(t, count(fmt.Sprintf("SELECT COUNT(*) FROM (SELECT 1 FROM %s GROUP BY file HAVING COUNT(*) <> %d) AS torn", table, fileRows)), table)
		}
		assert.Equal(t, 2*fileRows, count("SELECT (SELECT COUNT(*) FROM replaced) + (SELECT COUNT(*) FROM upserted)"))
		run := func(task string) bool {
			_, err := db.ExecContext(t.Context(), "RUN DATA CHANGE TASK "+task)
			return err == nil
		}
		if round == *kills {
			require.True(t, run("a"))
			assert.Equal(t, files*fileRows, count("SELECT COUNT(*) FROM every"))
			require.NoError(t, server.Process.Signal(os.Interrupt))
			require.NoError(t, server.Wait())
			return
		}
		time.AfterFunc(time.Duration(random.IntN(400))*time.Millisecond, func() { _ = server.Process.Kill() })
		for arrive(); run("a"); arrive() {
			acknowledged = files
			if !run("b") || !run("c") {
				break
			}
		}
		require.ErrorContains(t, server.Wait(), "killed")
		require.NoError(t, db.Close())
	}
}

// TestKillsDuringErasures kills the server at random while it erases one person after another, and compacts. Each must be
// in all places or in none. In the end no file may hold any of them, whatever the kills have left behind.
func TestKillsDuringErasures(t *testing.T) {
	const people = 40
	data, imports, random := filepath.Join(t.TempDir(), "data"), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	for file, pay := range map[string]string{"first": "1", "second": "2", "bad": "x"} {
		text := "id,name,pay\n1000,Stays,1\n"
		for id := range people {
			text += fmt.Sprintf("%d,Zebulon%[1]d,%s\n", id, pay)
		}
		require.NoError(t, os.WriteFile(filepath.Join(imports, file+".csv"), []byte(text), 0o600))
	}
	output(t, "prism", "sql", "--data", data, "--import-dir", imports, "-e", `
		CREATE TABLE w (id INT EXTERNAL ID, name TEXT, pay INT);
		RUN DATA CHANGE UPSERT INTO w SOURCE FILE 'first.csv'; RUN DATA CHANGE UPSERT INTO w SOURCE FILE 'second.csv';
		RUN DATA CHANGE UPSERT INTO w SOURCE FILE 'bad.csv'`)
	acknowledged := 0
	for round := 0; ; round++ {
		server, db := startServer(t, data)
		var current, old, erasures, rejects int
		require.NoError(t, db.QueryRowContext(t.Context(), `SELECT (SELECT COUNT(*) FROM w WHERE id < 1000), (SELECT COUNT(*) FROM w AS OF 1 WHERE id < 1000),
			(SELECT COUNT(*) FROM prism_system.activities WHERE operation = 'ERASE' AND rows_deleted = 1),
			(SELECT rejects_open FROM prism_system.activities WHERE activity_id = 3)`).Scan(&current, &old, &erasures, &rejects))
		assert.Equal(t, []int{current, current, current}, []int{old, rejects, people - erasures})
		require.GreaterOrEqual(t, erasures, acknowledged)
		run := func(statement string) bool {
			_, err := db.ExecContext(t.Context(), statement)
			return err == nil
		}
		if round == *kills/2 {
			require.True(t, run("ERASE FROM w WHERE id < 1000") && run("COMPACT"))
			require.NoError(t, server.Process.Signal(os.Interrupt))
			require.NoError(t, server.Wait())
			break
		}
		time.AfterFunc(time.Duration(random.IntN(400))*time.Millisecond, func() { _ = server.Process.Kill() })
		for id := erasures; id < people && run(fmt.Sprint("ERASE FROM w WHERE id = ", id)); id++ {
			acknowledged = id + 1
			if id%2 == 1 && !run("COMPACT") {
				break
			}
		}
		require.ErrorContains(t, server.Wait(), "killed")
		require.NoError(t, db.Close())
	}
	var stored []byte
	require.NoError(t, filepath.WalkDir(data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		stored = append(stored, content...)
		return err
	}))
	assert.True(t, bytes.Contains(stored, []byte("Stays")), "the search finds what is stored")
	assert.False(t, bytes.Contains(stored, []byte("Zebulon")), "a file holds an erased name")
}
