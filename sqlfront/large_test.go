package sqlfront_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prism/prism/engine"
)

// A large table finds its rows by a map of keys, and passes over a snapshot's unchanged rows by
// their hashes. A small one does neither. These tests do the same to the rows of part 0 in one
// of each, and the large table's other rows must make no difference.

const fillerRows = 50_100

// keySpellings pairs a type with the ways to spell a key of it, which are all equal for one number.
var keySpellings = [][]string{
	{"INT", "%d", "%d.0", "'%d'"},
	{"BIGINT UNSIGNED", "184467440737095515%d"},
	{"VARCHAR(20)", "'key %d'"},
	{"VARCHAR(20) COLLATE utf8mb4_0900_ai_ci", "'clé %d'", "'CLE %d'"},
	{"VARCHAR(20) COLLATE utf8mb4_general_ci", "'k%d'", "'K%d'"},
	{"DECIMAL(5,2)", "%d.5", "%d.500"},
	{"DECIMAL(30,2)", "-%d.25"},
	{"DATE", "'2024-02-%d'"},
	{"DATETIME(3)", "'2024-02-29 12:00:00.0%d'"},
}

func drawKey(t *rapid.T, spelling []string) string {
	return fmt.Sprintf(rapid.SampledFrom(spelling[1:]).Draw(t, "spelling"), rapid.IntRange(10, 15).Draw(t, "key"))
}

// fillerFile spells the rows of parts 1 and up, under no header.
func fillerFile(spelling []string, parts int) string {
	var file strings.Builder
	key := strings.Trim(fmt.Sprintf(spelling[1], 10), "'")
	for part := 1; part <= parts; part++ {
		fmt.Fprintf(&file, "%s,%d,1,x,N\n", key, part)
	}
	return file.String()
}

const snapshotHeader = "k,part,v,note,gone\n"

// startFilled makes the table t anew, with some rows beside those of part 0.
func startFilled(db client, dir string, spelling []string, filler string) {
	require.NoError(db.t, os.WriteFile(filepath.Join(dir, "filler.csv"), []byte(snapshotHeader+filler), 0o600))
	db.run("DROP DATA CHANGE TASK IF EXISTS sync", "DROP TABLE IF EXISTS t",
		"CREATE TABLE t (k "+spelling[0]+", part INT, v INT CHECK (v < 3), note VARCHAR(9), PRIMARY KEY (part, k))",
		"RUN DATA CHANGE INSERT INTO t SOURCE FILE 'filler.csv'")
}

const partZero = "SELECT k, v, note FROM t WHERE part = 0 ORDER BY k"

func TestALargeTableFindsTheRowsThatAScanDoes(t *testing.T) {
	seeded(t, 6)
	dir := t.TempDir()
	server := startServer(t, engine.Config{ImportDir: dir})
	connections := []client{server.connect(t), server.connect(t)}
	const byKey = " WHERE part = 0 AND k = %s"
	writes := []string{
		"BEGIN", "COMMIT", "ROLLBACK", "UNDO ACTIVITY LAST",
		"INSERT INTO t VALUES (%s, 0, 0, 'new')", "INSERT INTO t VALUES (%s, 0, 0, 'one'), (%s, 0, 0, 'two')",
		"REPLACE INTO t VALUES (%s, 0, 1, 'replaced')", "INSERT INTO t VALUES (%s, 0, 0, 'new') ON DUPLICATE KEY UPDATE v = v + 1",
		"UPDATE t SET v = v + 1" + byKey, "UPDATE t SET k = %s" + byKey, "DELETE FROM t" + byKey, "DELETE FROM t WHERE part = 0",
		"RUN DATA CHANGE UPSERT INTO t SOURCE (SELECT %s AS k, 0 AS part, 2 AS v)",
	}
	reads := []string{
		"SELECT k, v, note FROM t" + byKey, "SELECT COUNT(*) FROM t WHERE part IN (0, -1) AND k IN (%s, %s)",
		"SELECT a.v, b.v FROM t a LEFT JOIN t b ON b.part = 0 AND b.k = %s WHERE a.part = 0 AND a.k = %s",
	}
	rapid.Check(t, func(t *rapid.T) {
		spelling := rapid.SampledFrom(keySpellings).Draw(t, "type")
		draw := func(statements []string) string {
			statement := rapid.SampledFrom(statements).Draw(t, "statement")
			for strings.Contains(statement, "%s") {
				statement = strings.Replace(statement, "%s", drawKey(t, spelling), 1)
			}
			return statement
		}
		// The second connection only reads, at times within a transaction that the first has left behind.
		var script [][2]string
		for range 20 {
			script = append(script, [2]string{draw(writes), draw(append(reads, "BEGIN"))}, [2]string{draw(reads), draw(reads)})
		}
		play := func(parts int) (outcomes []string) {
			connections[0].t, connections[1].t = t, t
			startFilled(connections[0], dir, spelling, fillerFile(spelling, parts))
			connections[0].run("INSERT INTO t VALUES (" + fmt.Sprintf(spelling[1], 10) + ", 0, 0, 'first')")
			for _, step := range script {
				for i, statement := range step {
					rows, err := connections[i].outcome(statement)
					if !strings.HasPrefix(statement, "SELECT") {
						rows = "" // which would name an activity
					}
					outcomes = append(outcomes, fmt.Sprint(statement, ": ", rows, err != nil))
				}
			}
			connections[1].run("COMMIT")
			connections[0].run("COMMIT")
			return append(outcomes, fmt.Sprint(connections[0].rows(partZero)))
		}
		require.Equal(t, play(1), play(fillerRows))
	})
}

func TestAKeyThatAStatementBringsIsFoundAfterPlainUpdates(t *testing.T) {
	dir := t.TempDir()
	db := startServer(t, engine.Config{ImportDir: dir}).connect(t)
	startFilled(db, dir, keySpellings[0], fillerFile(keySpellings[0], fillerRows))
	const plain = "UPDATE t SET v = 1 - v WHERE part = 1 AND k = 10"
	for key, statement := range map[int]string{
		11: "UPDATE t SET k = 11 WHERE part = 2 AND k = 10",
		12: "MERGE INTO t USING (SELECT 12 AS k) s ON t.k = s.k WHEN NOT MATCHED THEN INSERT (k, part) VALUES (s.k, 2)",
		13: "INSERT INTO t (k, part) SELECT 13, part FROM t WHERE part = 2 LIMIT 1",
	} {
		db.run(plain, plain, plain, statement, "UPDATE t SET v = 1 - v WHERE part BETWEEN 5 AND 6")
		require.Equal(t, "1", db.value(fmt.Sprint("SELECT COUNT(*) FROM t WHERE part = 2 AND k = ", key)), statement)
	}
}

func TestALargeSnapshotLoadsAsASmallOneDoes(t *testing.T) {
	seeded(t, 8)
	dir := t.TempDir()
	db := startServer(t, engine.Config{ImportDir: dir}).connect(t)
	clauses := []string{
		"DELETE MISSING", "DELETE MISSING DUPLICATES KEEP FIRST", "DELETE MISSING IGNORE NULLS", "DELETE MISSING SKIP WHEN (gone = 'Y')",
		"DELETE MISSING HOLD ALWAYS", "DELETE WHEN (gone = 'Y')", "DELETE WHEN (gone = 'Y') HOLD ALWAYS", "HOLD ALWAYS",
	}
	rapid.Check(t, func(t *rapid.T) {
		db.t = t
		spelling, clause := rapid.SampledFrom(keySpellings).Draw(t, "type"), rapid.SampledFrom(clauses).Draw(t, "clause")
		if !strings.Contains(clause, "HOLD") {
			clause += " HOLD NEVER"
		}
		line := rapid.Custom(func(t *rapid.T) string {
			// Of these values, 3 breaks the table's rule and x is no number.
			values := rapid.SampledFrom([]string{"1,a,N", "1,a,N", "1,a,N", "1,a,N", "1,a,Y", "1,A,N", "1,,N", ",a,N", "0,a,N", "3,a,N", "x,a,N"})
			return strings.Trim(drawKey(t, spelling), "'") + ",0," + values.Draw(t, "values") + "\n"
		})
		files := rapid.SliceOfN(rapid.SliceOfN(line, 4, 9), 4, 4).Draw(t, "files")
		play := func(parts int) (outcomes []string) {
			filler := fillerFile(spelling, parts)
			startFilled(db, dir, spelling, filler)
			db.run("CREATE DATA CHANGE TASK sync UPSERT INTO t SOURCE FILE 'today.csv' " + clause)
			for _, lines := range files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, "today.csv"), []byte(snapshotHeader+strings.Join(lines, "")+filler), 0o600))
				_, err := db.try("RUN DATA CHANGE TASK sync")
				id := db.value("SELECT MAX(activity_id) FROM prism_system.activities")
				if !strings.Contains(clause, "HOLD ALWAYS") {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, "Held")
					if !strings.Contains(clause, "MISSING") { // so that the approval must match the rows that were unchanged
						db.run("UPDATE t SET note = 'meanwhile' WHERE part <= 1")
					}
					db.run("APPROVE ACTIVITY " + id)
				}
				counts := db.rows("SELECT rows_read - " + strconv.Itoa(parts) + ", rows_unchanged - " + strconv.Itoa(parts) +
					", rows_inserted, rows_updated, rows_deleted, rows_skipped, rows_rejected FROM prism_system.activities WHERE activity_id = " + id)
				outcomes = append(outcomes, fmt.Sprint(counts, db.rows("SHOW REJECTED ROWS FOR ACTIVITY "+id), db.rows(partZero)))
				require.Equal(t, strconv.Itoa(parts), db.value("SELECT COUNT(*) FROM t WHERE part > 0 AND note = 'x'"))
			}
			return outcomes
		}
		require.Equal(t, play(20), play(fillerRows))
	})
}
