package sqlfront_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors"
	"github.com/prism/prism/engine"
)

// A feed is a folder of files, an incremental task that appends them, and a plain model of its table.
type feed struct {
	t      *testing.T
	random *rand.Rand
	server *testServer
	db     client

	disk   map[string][]feedLine
	nextID int
	table  feedTable
	undos  []feedUndo
	runs   map[string]map[string][]feedLine // what each standing run has read, by activity
}

type feedLine struct {
	id  int
	bad bool
}

// A feedTable has, by file, what was last loaded of it.
type feedTable map[string]feedFile

type feedFile struct {
	activity string
	lines    []feedLine
	ids      []int // those that are in the table
}

type feedUndo struct {
	activity string
	before   feedTable
}

func (f *feed) write(name string, kept []feedLine) {
	lines := slices.Clone(kept)
	for range 1 + f.random.IntN(3) {
		f.nextID++
		lines = append(lines, feedLine{f.nextID, len(lines) > 0 && f.random.IntN(3) == 0})
	}
	f.save(name, lines)
}

func (f *feed) save(name string, lines []feedLine) {
	text := "id,n\n"
	for _, l := range lines {
		text += fmt.Sprintf("%d,%s\n", l.id, map[bool]string{false: "1", true: "x"}[l.bad])
	}
	path, changed := filepath.Join(f.server.config.ImportDir, name), time.Unix(f.random.Int64N(1<<30), 0)
	require.NoError(f.t, errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, changed, changed)))
	f.disk[name] = lines
}

// do runs a statement that makes an activity, which the model can then undo.
func (f *feed) do(statement string) (activity string, ok bool) {
	if _, err := f.db.try(statement); err != nil {
		require.ErrorContains(f.t, err, "every row was rejected")
		return "", false
	}
	activity = f.db.rows("SHOW ACTIVITY LAST")[0][0]
	f.undos = append(f.undos, feedUndo{activity, maps.Clone(f.table)})
	return activity, true
}

func (f *feed) run() {
	activity, ok := f.do("RUN DATA CHANGE TASK k")
	require.True(f.t, ok)
	f.runs[activity] = map[string][]feedLine{}
	for name, lines := range f.disk {
		if slices.Equal(f.table[name].lines, lines) {
			continue
		}
		loaded := feedFile{activity: activity, lines: lines}
		for _, l := range lines {
			if !l.bad {
				loaded.ids = append(loaded.ids, l.id)
			}
		}
		f.table[name], f.runs[activity][name] = loaded, lines
	}
}

// correct loads the whole error file of any standing run, with some of its rows mended.
func (f *feed) correct() {
	activities := slices.Sorted(maps.Keys(f.runs))
	if len(activities) == 0 {
		return
	}
	corrected, rows, mended := activities[f.random.IntN(len(activities))], "", map[string][]int{}
	for _, name := range slices.Sorted(maps.Keys(f.runs[corrected])) {
		for i, l := range f.runs[corrected][name] {
			if !l.bad {
				continue
			}
			n := "x"
			if f.random.IntN(3) > 0 {
				n, mended[name] = "1", append(mended[name], l.id)
			}
			rows += fmt.Sprintf("%d,%s,BAD_VALUE,m,%s,%d\n", l.id, n, name, i+2)
		}
	}
	path := filepath.Join(f.server.config.ImportDir, "errors.txt")
	require.NoError(f.t, os.WriteFile(path, []byte("id,n,Error Code,Error Message,Error File,Error Line\n"+rows), 0o600))
	if _, ok := f.do("RUN DATA CHANGE INSERT INTO t SOURCE FILE 'errors.txt' CORRECTING ACTIVITY " + corrected); !ok {
		return
	}
	for name, ids := range mended {
		if loaded := f.table[name]; loaded.activity == corrected {
			loaded.ids = slices.Compact(slices.Sorted(slices.Values(slices.Concat(loaded.ids, ids))))
			f.table[name] = loaded
		}
	}
}

func (f *feed) undo() {
	if last := len(f.undos) - 1; last >= 0 {
		f.db.run("UNDO ACTIVITY " + f.undos[last].activity)
		delete(f.runs, f.undos[last].activity)
		f.table, f.undos = f.undos[last].before, f.undos[:last]
	}
}

func (f *feed) step() {
	name := fmt.Sprintf("%d.csv", f.random.IntN(3))
	switch n := f.random.IntN(20); {
	case n < 3: // it is new, or grows
		f.write(name, f.disk[name])
	case n < 4: // it is restated
		f.write(name, nil)
	case n < 5 && f.disk[name] != nil: // it is touched
		f.save(name, f.disk[name])
	case n < 11:
		f.run()
	case n < 15:
		f.correct()
	case n < 18:
		f.undo()
	case n < 19:
		f.do("TRUNCATE t")
		f.table = feedTable{}
	default:
		f.server = f.server.restart(f.t)
		f.db = f.server.connect(f.t)
	}
}

func TestEveryRowOfAFeedArrivesOnce(t *testing.T) {
	for seed := range uint64(*onceSeeds) {
		f := &feed{
			t: t, random: rand.New(rand.NewPCG(seed, 1)), server: startServer(t, engine.Config{ImportDir: t.TempDir()}),
			disk: map[string][]feedLine{}, table: feedTable{}, runs: map[string]map[string][]feedLine{},
		}
		f.db = f.server.connect(t)
		f.db.run("CREATE TABLE t (id INT, n INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE FILE '*.csv' INCREMENTAL ON CHANGED FILE REPLACE")
		f.write("0.csv", nil)
		for step := range 60 {
			f.step()
			var ids []int
			for _, loaded := range f.table {
				ids = append(ids, loaded.ids...)
			}
			slices.Sort(ids)
			require.Equal(t, fmt.Sprint(ids), "["+f.db.value("SELECT COALESCE(GROUP_CONCAT(id ORDER BY id SEPARATOR ' '), '') FROM t")+"]", "seed %d, step %d", seed, step)
		}
	}
}

var onceSeeds = flag.Int("once", 2, "how many seeds the tests of rows that arrive once take")

const unended = "SELECT COUNT(*) FROM prism_system.activities WHERE ended_at IS NULL"

// TestEveryBatchGoesDownAChainOnce runs the head of a chain faster than the rest can follow, and restarts the server meanwhile.
func TestEveryBatchGoesDownAChainOnce(t *testing.T) {
	for seed := range uint64(*onceSeeds) {
		random, s := rand.New(rand.NewPCG(seed, 2)), startServer(t, engine.Config{ImportDir: t.TempDir()})
		db := s.connect(t)
		db.run("CREATE TABLE stage (id INT EXTERNAL ID, batch INT) RETAIN 0 DAYS", "CREATE TABLE doubled (n INT) RETAIN 0 DAYS", "CREATE TABLE final (n INT, batch INT)",
			fmt.Sprintf("CREATE DATA CHANGE TASK a %s INTO stage SOURCE FILE 'a.csv'", []string{"TRUNCATE AND INSERT", "UPSERT"}[seed%2]),
			"CREATE DATA CHANGE TASK b TRUNCATE AND INSERT INTO doubled SOURCE (SELECT 2 * batch AS n FROM stage) AFTER a",
			"CREATE DATA CHANGE TASK c INSERT INTO final SOURCE (SELECT n, batch FROM doubled, stage) AFTER b")
		var want [][]string
		var gate client
		for batch := range 12 {
			require.NoError(t, os.WriteFile(filepath.Join(s.config.ImportDir, "a.csv"), fmt.Appendf(nil, "id,batch\n1,%d\n", batch), 0o600))
			db.run("RUN DATA CHANGE TASK a LABEL '"+strconv.Itoa(batch)+"'", "RUN DATA CHANGE TASK a LABEL '"+strconv.Itoa(batch)+"'")
			want = append(want, []string{strconv.Itoa(2 * batch), strconv.Itoa(batch)})
			switch n := random.IntN(6); {
			case n == 0:
				s = s.restart(t)
				db, gate = s.connect(t), client{}
			case n < 3 && gate.Conn == nil: // which holds up part of the chain
				gate = s.connect(t)
				gate.run("LOCK TABLES " + []string{"doubled", "final"}[random.IntN(2)] + " WRITE")
			case n == 3:
				db.run("DELETE FROM stage")
			}
		}
		if gate.Conn != nil {
			gate.run("UNLOCK TABLES")
		}
		db.eventually("0", unended)
		assert.Equal(t, want, db.rows("SELECT * FROM final ORDER BY WPA_RowID"), "seed %d", seed)
		assert.Equal(t, "0", db.value("SELECT COUNT(*) FROM prism_system.activities WHERE state <> 'Success'"))
	}
}

func TestAFileThatKeepsItsSizeAndTimeIsStillSeenToChange(t *testing.T) {
	imports := t.TempDir()
	db := startServer(t, engine.Config{ImportDir: imports}).connect(t)
	db.run("CREATE TABLE t (id INT EXTERNAL ID, pay INT)", "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE FILE 'pay.csv' INCREMENTAL")
	root, err := os.OpenRoot(imports)
	require.NoError(t, err)
	defer root.Close()
	var changed time.Time
	for _, pay := range []string{"10", "20"} {
		for last := changed; changed.Equal(last); { // until the file system's clock has ticked
			require.NoError(t, root.WriteFile("pay.csv", []byte("id,pay\n1,"+pay+"\n"), 0o600))
			require.NoError(t, root.Chtimes("pay.csv", time.Time{}, time.Unix(1, 0)))
			listed, err := connectors.Glob(root, "pay.csv")
			require.NoError(t, err)
			changed = listed[0].Changed
			require.NotZero(t, changed)
		}
		db.run("RUN DATA CHANGE TASK k")
		require.Equal(t, pay, db.value("SELECT pay FROM t"))
	}
}
