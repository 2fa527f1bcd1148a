//go:build integration && linux

package main

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// A cappedServer has --memory 512MB, and fails its test if it ever had half as much again.
type cappedServer struct {
	*sql.DB
	t             *testing.T
	process       *exec.Cmd
	data, imports string
}

func startCapped(t *testing.T, flags ...string) *cappedServer {
	t.Helper()
	s := &cappedServer{t: t, data: filepath.Join(t.TempDir(), "data"), imports: t.TempDir()}
	s.process, s.DB = startServer(t, s.data, append(flags, "--import-dir", s.imports, "--memory", "512MB")...)
	return s
}

func (s *cappedServer) stop() {
	require.NoError(s.t, s.Close())
	require.NoError(s.t, s.process.Process.Signal(os.Interrupt))
	require.NoError(s.t, s.process.Wait())
	kilobytes := s.process.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	s.t.Logf("the server had %d MiB", kilobytes>>10)
	assert.Less(s.t, kilobytes, int64(768<<10))
}

func (s *cappedServer) do(statements ...string) {
	for _, statement := range statements {
		_, err := s.ExecContext(s.t.Context(), statement)
		require.NoError(s.t, err, "%.80s", statement)
	}
}

func (s *cappedServer) count(table string) (n int) {
	require.NoError(s.t, s.QueryRowContext(s.t.Context(), "SELECT COUNT(*) FROM "+table).Scan(&n))
	return n
}

func (s *cappedServer) size(file string) int64 {
	info, err := os.Stat(filepath.Join(s.data, file))
	if err != nil {
		return 0
	}
	return info.Size()
}

// table makes a table and, under the same name, a file for it. It returns the statement's end that loads that.
func (s *cappedServer) table(name string, rows, fields, length int) string {
	f, err := os.Create(filepath.Join(s.imports, name+".csv"))
	require.NoError(s.t, err)
	names := make([]string, fields)
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	fmt.Fprintln(f, "id,"+strings.Join(names, ","))
	for id := range rows {
		fmt.Fprintf(f, "%d,%s\n", id, strings.Join(cells(id, fields, length), ","))
	}
	require.NoError(s.t, f.Close())
	s.do(fmt.Sprintf("CREATE TABLE %s (id INT, %s TEXT)", name, strings.Join(names, " TEXT, ")))
	return fmt.Sprintf(" INTO %[1]s SOURCE FILE '%[1]s.csv'", name)
}

func cells(id, fields, length int) []string {
	random, cell := rand.NewChaCha8([32]byte{byte(id), byte(id >> 8), byte(id >> 16)}), make([]byte, length/2)
	row := make([]string, fields)
	for i := range row {
		_, _ = random.Read(cell) // which never fails
		row[i] = hex.EncodeToString(cell)
	}
	return row
}

func TestWideRowsAreReadAndBackedUpUnderTheCap(t *testing.T) {
	const rows, fields, length = 700, 100, 4000
	s := startCapped(t)
	s.do("RUN DATA CHANGE INSERT" + s.table("wide", rows, fields, length))
	assert.Zero(t, s.size("prism.duckdb.wal"), "the load leaves no checkpoint to the next writer")
	output(t, "prism", "backup", "--data", s.data, filepath.Join(t.TempDir(), "backup"))

	result, err := s.QueryContext(t.Context(), "SELECT * FROM wide ORDER BY id")
	require.NoError(t, err)
	defer result.Close()
	id, got := 0, make([]string, fields)
	into := []any{&id}
	for i := range got {
		into = append(into, &got[i])
	}
	read := 0
	for ; result.Next(); read++ {
		require.NoError(t, result.Scan(into...))
		require.Equal(t, read, id)
		require.True(t, strings.Join(cells(id, fields, length), ",") == strings.Join(got, ","), "row %d", id)
	}
	require.NoError(t, result.Err())
	assert.Equal(t, rows, read)
	s.stop()
}

func TestManyRunsAtOnceStayUnderTheCap(t *testing.T) {
	const rows = 500_000
	s := startCapped(t)
	s.table("first", rows, 3, 16)
	var runs sync.WaitGroup
	for n := range 8 {
		s.do(fmt.Sprintf("CREATE TABLE t%d (id INT EXTERNAL ID, c0 TEXT, c1 TEXT, c2 TEXT)", n))
		runs.Go(func() {
			for range 2 {
				_, err := s.ExecContext(t.Context(), fmt.Sprintf("RUN DATA CHANGE UPSERT INTO t%d SOURCE FILE 'first.csv'", n))
				assert.NoError(t, err)
			}
		})
	}
	runs.Wait()
	assert.Equal(t, rows, s.count("t7"))
	s.stop()
}

func TestAnIdleReaderDoesNotKeepTheLogGrowing(t *testing.T) {
	s := startCapped(t)
	replace := "RUN DATA CHANGE TRUNCATE AND INSERT" + s.table("t", 50_000, 4, 50)
	reader := func(begin string) *sql.Conn {
		conn, err := s.Conn(t.Context())
		require.NoError(t, err)
		for _, statement := range []string{begin, "SELECT MAX(id) FROM t"} {
			_, err := conn.ExecContext(t.Context(), statement)
			require.NoError(t, err)
		}
		return conn
	}
	implicit, explicit := reader("SET autocommit = 0"), reader("BEGIN")
	for range 7 { // of 13 MB each
		s.do(replace)
	}
	require.Eventually(t, func() bool {
		_, err := s.ExecContext(t.Context(), "INSERT INTO t (id) VALUES (0)")
		return err == nil && s.size("prism.duckdb.wal") < 32<<20
	}, time.Minute, 100*time.Millisecond)

	var n int
	for _, conn := range []*sql.Conn{implicit, explicit} {
		err := conn.QueryRowContext(t.Context(), "SELECT MAX(id) FROM t").Scan(&n)
		if conn == explicit || err != nil { // on a slow machine the implicit one has been idle for a minute, and goes on
			require.ErrorContains(t, err, "Error 1213")
		}
		require.NoError(t, conn.QueryRowContext(t.Context(), "SELECT MAX(id) FROM t").Scan(&n))
		assert.Equal(t, 49_999, n)
		require.NoError(t, conn.Close())
	}
	s.stop()
}

// TestAFullDiskTellsWhatHappened has a limit on the size of files stop checkpoints, and at last the log too.
func TestAFullDiskTellsWhatHappened(t *testing.T) {
	probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, probe.Close())
	s := startCapped(t, "--http", probe.Addr().String())
	health := func() int {
		request, _ := http.NewRequestWithContext(context.WithoutCancel(t.Context()), http.MethodGet, "http://"+probe.Addr().String()+"/healthz", nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	limit := func(size uint64) {
		require.NoError(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	}
	const rows = 10_000
	s.do("RUN DATA CHANGE INSERT"+s.table("padding", 12_000, 1, 4000), "COMPACT")
	load := "RUN DATA CHANGE INSERT" + s.table("t", rows, 4, 50)
	limit(uint64(s.size("prism.duckdb")))
	told, failures := 0, 0
	for failures < 3 {
		if _, err := s.ExecContext(t.Context(), load); err != nil {
			require.ErrorContains(t, err, "Error 1021")
			failures++
		} else {
			told += rows
		}
	}
	assert.Equal(t, http.StatusServiceUnavailable, health())

	limit(unix.RLIM_INFINITY)
	require.Eventually(t, func() bool { return health() == http.StatusOK }, time.Minute, 100*time.Millisecond)
	assert.Equal(t, told, s.count("t"))
	assert.Zero(t, s.count("prism_system.activities WHERE state NOT IN ('Success', 'Failed')"))
	s.stop()
}
