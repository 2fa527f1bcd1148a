package sqlfront_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

var soak = flag.Duration("soak", 0, "run 8 writers and 32 readers for this long")

// maxLog bounds the write-ahead log, in tests that write several times as much.
const maxLog = 128 << 20

func (s *testServer) logSize() int64 {
	log, err := os.Stat(filepath.Join(s.config.Dir, "prism.duckdb.wal"))
	if err != nil {
		return 0
	}
	return log.Size()
}

func TestTheLogStaysShortWhileReadersOverlapReplaces(t *testing.T) {
	const rows, length = 1000, 8000
	imports := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(imports, "wide.csv"), []byte("v\n"+strings.Repeat(strings.Repeat("x", length)+"\n", rows)), 0o600))
	s := startServer(t, engine.Config{ImportDir: imports})
	db := s.connect(t)
	db.run("CREATE TABLE t (v TEXT)")

	// One of two readers always has a transaction open.
	writing, stop := context.WithCancel(t.Context())
	var relay sync.WaitGroup
	defer relay.Wait()
	defer stop()
	readers := []client{s.connect(t), s.connect(t)}
	relay.Go(func() {
		for turn := 0; writing.Err() == nil; turn++ {
			for _, statement := range []string{"BEGIN", "SELECT COUNT(*), SLEEP(0.1) FROM t"} {
				_, err := readers[turn%2].try(statement)
				assert.NoError(t, err)
			}
		}
	})
	for range 3 * maxLog / 2 / (rows * length) {
		db.run("RUN DATA CHANGE TRUNCATE AND INSERT INTO t SOURCE FILE 'wide.csv'")
		require.Less(t, s.logSize(), int64(maxLog))
	}
}

func TestReadersSeeWholeLoadsAndKeysStayUnique(t *testing.T) {
	const rows = 3000
	writerCount, readerCount, until := 3, 3, time.Now().Add(*soak)
	if *soak > 0 {
		writerCount, readerCount = 8, 32
	}
	imports := t.TempDir()
	s := startServer(t, engine.Config{ImportDir: imports})
	s.connect(t).run("CREATE TABLE t (id INT EXTERNAL ID, v INT, filler TEXT)")
	var writers, readers sync.WaitGroup
	peaks := make([]int64, writerCount)
	for w := range writerCount {
		var file strings.Builder
		file.WriteString("id,v,filler\n")
		for id := range rows {
			fmt.Fprintf(&file, "%d,%d,%0400d\n", id, w, id)
		}
		require.NoError(t, os.WriteFile(filepath.Join(imports, strconv.Itoa(w)), []byte(file.String()), 0o600))
		db, change := s.connect(t), fmt.Sprintf([]string{
			"RUN DATA CHANGE UPSERT INTO t SOURCE FILE '%d'", "RUN DATA CHANGE TRUNCATE AND INSERT INTO t SOURCE FILE '%d'", "UPDATE t SET v = %d",
		}[w%3], w)
		writers.Go(func() {
			for round := 0; round < 4 || time.Now().Before(until); round++ {
				_, err := db.try(change)
				assert.NoError(t, err)
				peaks[w] = max(peaks[w], s.logSize())
			}
		})
	}
	writing, stop := context.WithCancel(t.Context())
	for range readerCount {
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
	assert.Less(t, slices.Max(peaks), int64(maxLog), "the write-ahead log")
	t.Log(s.connect(t).value("SELECT COUNT(*) FROM prism_system.activities"), "activities, and a log of at most", slices.Max(peaks)>>20, "MiB")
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

func TestAServerThatHasStoppedHasClosedItsStore(t *testing.T) {
	s := startServer(t, engine.Config{})
	s.connect(t).run("CREATE TABLE t (id INT)")
	for range 30 {
		s.connect(t).run("BEGIN", "SELECT * FROM t")
	}
	require.Positive(t, s.logSize())
	s.stop()
	assert.Zero(t, s.logSize())
}
