package sqlfront_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

// inFiles returns those of some texts that any file under a directory holds. A file may go while it is searched.
func inFiles(t *testing.T, dir string, texts ...string) (found []string) {
	t.Helper()
	var contents [][]byte
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			contents = append(contents, data)
		}
		return nil
	}))
	for _, text := range texts {
		if slices.ContainsFunc(contents, func(data []byte) bool { return bytes.Contains(data, []byte(text)) }) {
			found = append(found, text)
		}
	}
	return found
}

// Each place gets a text of its own, and the search must find every one in a compacted file before the erasure.
func TestNoFileHoldsWhatIsErased(t *testing.T) {
	imports := t.TempDir()
	s := startServer(t, engine.Config{Dir: t.TempDir(), ImportDir: imports})
	c := s.connect(t)
	load := func(table, clauses, rows string) error {
		require.NoError(t, os.WriteFile(filepath.Join(imports, "a.csv"), []byte("id,name,seq\n"+rows), 0o600))
		_, err := c.try("RUN DATA CHANGE UPSERT INTO " + table + " SOURCE FILE 'a.csv' " + clauses)
		return err
	}
	const create = "CREATE TABLE w (id TEXT EXTERNAL ID, name TEXT, seq INT) SEQUENCE BY (seq)"
	c.run(create, "INSERT INTO w VALUES ('QKEY7', 'Jdropped', 1)", "DROP TABLE w",
		create, "INSERT INTO w VALUES ('QKEY7', 'Kgeneration', 1)", "TRUNCATE w",
		"INSERT INTO w VALUES ('QKEY7', 'Vversion', 1), ('other', 'Ystays', 1)")
	require.NoError(t, load("w", "", "QKEY7,Xcurrent,2\n"))
	require.NoError(t, load("w", "", "other,Ystays,2\nQKEY7,"+strings.Repeat("é", 3000)+"Zpiece,x\n"))
	require.NoError(t, load("w", "DELETE WHEN (name = 'gone')", "QKEY8,gone,1\n"))
	require.ErrorContains(t, load("w", "MAX ERRORS 0", "QKEY7,,Bmessage\n"), "Bmessage")
	require.ErrorContains(t, load("w", "HOLD", "QKEY7,Fheld,9\n"), "Held")
	c.run("RUN DATA CHANGE UPSERT INTO w SOURCE (SELECT 'QKEY7' AS id, 'Gstatement' AS name, 0 AS seq)", "COMPACT")
	erased := []string{"QKEY7", "QKEY8", "Jdropped", "Kgeneration", "Vversion", "Xcurrent", "Zpiece", "Bmessage", "Fheld", "Gstatement"}
	require.Equal(t, erased, inFiles(t, s.config.Dir, erased...))

	c.run("RUN DATA CHANGE UPSERT INTO w SOURCE (SELECT 'QKEY7' AS id, 'Gstatement' AS name, 0 AS seq)",
		"ERASE FROM w WHERE id IN ('QKEY7', 'QKEY8') OR name = 'Hcondition'")
	var backup []byte
	for _, part := range c.rows("BACKUP") {
		backup = append(backup, part[0]...)
	}
	restored := filepath.Join(t.TempDir(), "restored")
	require.NoError(t, engine.Restore(restored, bytes.NewReader(backup)))
	c.run("COMPACT")
	for _, dir := range []string{s.config.Dir, restored} {
		assert.Equal(t, []string{"Ystays"}, inFiles(t, dir, append(erased, "Hcondition", "Ystays")...), dir)
	}
}

func TestAServerCompactsAfterAnErasureAndARestart(t *testing.T) {
	now := new(clock)
	now.set(t, "2025-01-01 00:00:00")
	s := startServer(t, engine.Config{Dir: t.TempDir(), Now: now.now})
	s.connect(t).run("CREATE TABLE w (name TEXT)", "INSERT INTO w VALUES ('Ana'), ('Zebulon')", "COMPACT", "ERASE FROM w WHERE name > 'Z'")
	s = s.restart(t)
	require.NotEmpty(t, inFiles(t, s.config.Dir, "Zebulon"))

	now.set(t, "2025-01-01 02:00:00")
	for deadline := time.Now().Add(time.Minute); inFiles(t, s.config.Dir, "Zebulon") != nil; time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "the server has not compacted")
	}
	assert.Equal(t, [][]string{{"Ana"}}, s.connect(t).rows("SELECT * FROM w"))
}

// Random changes are made to a table, and then one key is erased. Every version must be as
// it was but for that key, and so must each state through which undoing them all then leads.
func TestAnErasureLeavesTheOthersHistoryWhole(t *testing.T) {
	c := startServer(t, engine.Config{}).connect(t)
	for seed := range uint64(3) {
		random, table := rand.New(rand.NewPCG(seed, 1)), fmt.Sprint("t", seed)
		c.run("CREATE TABLE " + table + " (id INT EXTERNAL ID, n INT)")
		var activities []string
		states := [][][]string{nil}
		for step := range 10 {
			a, b := random.IntN(2), 2+random.IntN(2)
			rows := fmt.Sprintf("SOURCE (SELECT %d AS id, %d AS n UNION ALL SELECT %d, %[2]d)", a, step, b)
			c.run([]string{
				"RUN DATA CHANGE UPSERT INTO " + table + " " + rows,
				"RUN DATA CHANGE UPSERT INTO " + table + " " + rows,
				"RUN DATA CHANGE TRUNCATE AND INSERT INTO " + table + " " + rows,
				fmt.Sprintf("DELETE FROM %s WHERE id = %d", table, b),
			}[random.IntN(4)])
			activities = append(activities, c.rows("SHOW ACTIVITY LAST")[0][0])
			states = append(states, c.rows("SELECT *, WPA_RowID FROM "+table+" WHERE id <> 2 ORDER BY id"))
		}
		c.run("ERASE FROM " + table + " WHERE id = 2")
		for i, id := range activities {
			assert.Equal(t, states[i+1], c.rows("SELECT *, WPA_RowID FROM "+table+" AS OF "+id+" ORDER BY id"), "seed %d", seed)
		}
		for i, id := range slices.Backward(activities) {
			c.run("UNDO ACTIVITY " + id)
			assert.Equal(t, states[i], c.rows("SELECT *, WPA_RowID FROM "+table+" ORDER BY id"), "seed %d", seed)
			assert.Equal(t, fmt.Sprint(len(states[i])), c.value("SELECT COUNT(*) FROM "+table), "seed %d", seed)
		}
	}
}

func TestTheProcessListHidesAnErasuresCondition(t *testing.T) {
	s := startServer(t, engine.Config{})
	holder, eraser := s.connect(t), s.connect(t)
	holder.run("CREATE TABLE w (name TEXT)", "BEGIN", "INSERT INTO w VALUES ('Zebulon')")
	ended := make(chan error)
	go func() {
		_, err := eraser.try("ERASE FROM w WHERE name = 'Zebulon'")
		ended <- err
	}()
	var shown [][]string
	for ; shown == nil; time.Sleep(time.Millisecond) {
		shown = holder.rows("SELECT info FROM information_schema.processlist WHERE state LIKE 'Waiting%'")
	}
	assert.Equal(t, [][]string{{"ERASE …"}}, shown)
	holder.run("COMMIT")
	require.NoError(t, <-ended)
	assert.Empty(t, holder.rows("SELECT * FROM w"))
}
