package sqlfront_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/prism/prism/engine"
)

const lastDay = 8

// subjects are in order, and look alike once their parts are joined.
var subjects = []subject{{"1", "2-3"}, {"1", "23"}, {"1-2", "3"}, {"12", "3"}}

// A delivery is one run's file.
type delivery struct {
	facts     []fact
	snapshots bool
}

// drawDelivery draws events, or the snapshots of some days. Its first row is valid, so that the run succeeds.
func drawDelivery(t *rapid.T, snapshots bool) delivery {
	days := rapid.IntRange(1, lastDay)
	if snapshots {
		days = rapid.SampledFrom(rapid.SliceOfN(days, 1, 3).Draw(t, "days"))
	}
	facts := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) fact {
		return fact{
			subject: rapid.SampledFrom(subjects).Draw(t, "subject"),
			day:     days.Draw(t, "day"),
			value:   rapid.SampledFrom([]string{"1", "2", deleted, "1", "NULL", unreadable}).Draw(t, "value"),
		}
	}), 2, 9).Draw(t, "facts")
	if facts[0].value == unreadable {
		facts[0].value = "1"
	}
	return delivery{facts, snapshots}
}

func (d delivery) file() []byte {
	text := []byte("a,b,value,since,week,weekday,op\n")
	for _, f := range d.facts {
		week, weekday := sequenceOf(f.day)
		value := strings.NewReplacer("NULL", "", deleted, "").Replace(f.value)
		text = fmt.Appendf(text, "%s,%s,%s,%s,%s,%s,%s\n", f.subject[0], f.subject[1], value, dateOf(f.day), week, weekday, f.value)
	}
	return text
}

// A loaded is a run that stands, with the history that it met and the one that it left.
type loaded struct {
	activity      string
	before, after history
}

// A timeTrial does the same to the table t and to a model.
type timeTrial struct {
	*rapid.T
	db      client
	imports string
	dated   bool // or else t has a sequence

	history    history
	deliveries []delivery
	standing   []loaded
}

func (t *timeTrial) load(d delivery) {
	require.NoError(t, os.WriteFile(filepath.Join(t.imports, "facts.csv"), d.file(), 0o600))
	statement := "RUN DATA CHANGE UPSERT INTO t SOURCE FILE 'facts.csv' OPTIONS (skip_footer = 0) MAX ERRORS 100 DELETE WHEN (op = 'deleted')"
	after := t.history.withEvents(d.facts)
	if d.snapshots {
		statement, after = statement+" DELETE MISSING", t.history.withSnapshots(d.facts)
	}
	if _, err := t.db.try(statement); err != nil { // which must then change nothing
		require.True(t, d.snapshots, err)
		require.ErrorContains(t, err, "hardly any key of one date is on the next")
		return
	}
	activity := t.db.rows("SHOW ACTIVITY LAST")[0][0]
	t.deliveries, t.standing = append(t.deliveries, d), append(t.standing, loaded{activity, t.history, after})
	t.history = after
}

// undo takes back a run. Any but the last may be refused, and must then change nothing.
func (t *timeTrial) undo(i int) {
	run := t.standing[i]
	if _, err := t.db.try("UNDO ACTIVITY " + run.activity); err != nil {
		require.Less(t, i, len(t.standing)-1, err)
		require.ErrorContains(t, err, "undo that one first")
		return
	}
	if rapid.Bool().Draw(t.T, "redo") {
		t.db.run("UNDO ACTIVITY LAST")
		return
	}
	t.history, t.standing = t.history.without(run.before, run.after), slices.Delete(t.standing, i, i+1)
}

func (t *timeTrial) step() {
	switch action := rapid.SampledFrom([]string{"events", "snapshots", "snapshots", "events", "rerun", "undo"}).Draw(t.T, "action"); {
	case action == "rerun" && len(t.deliveries) > 0:
		t.load(rapid.SampledFrom(t.deliveries).Draw(t.T, "delivery"))
	case action == "undo" && len(t.standing) > 0:
		t.undo(rapid.IntRange(0, len(t.standing)-1).Draw(t.T, "run"))

	default:
		t.load(drawDelivery(t.T, action == "snapshots" && t.dated))
	}
}

func (t *timeTrial) compare(want history, asOf string) {
	if !t.dated {
		require.Equal(t, want.newest(), t.db.rows("SELECT * FROM t "+asOf+" ORDER BY a, b"), asOf)
		return
	}
	require.Equal(t, want.versions(), t.db.rows("SELECT * FROM t "+asOf+" ORDER BY a, b, since"), asOf)
	day := rapid.IntRange(1, lastDay).Draw(t.T, "day")
	require.Equal(t, want.inEffect(day), t.db.rows("SELECT a, b, value FROM t "+asOf+" EFFECTIVE ON ? ORDER BY a, b", dateOf(day)), asOf)
}

// TestAnyOrderAndBatchingAgreesWithAModel loads events and snapshots in any order, with reruns and
// undos. The model depends on their order only where two of them share a subject and a day.
func TestAnyOrderAndBatchingAgreesWithAModel(t *testing.T) {
	for name, definition := range map[string]string{
		"sequence":  "week INT, weekday INT, EXTERNAL ID (a, b)) SEQUENCE BY (week, weekday)",
		"effective": "since DATE, until DATE, EXTERNAL ID (a, b)) EFFECTIVE DATED (since, until)",
	} {
		t.Run(name, func(t *testing.T) {
			checks, steps := 3, 8
			if *onTrino { // where a run takes many seconds
				checks, steps = 1, 4
			}
			seeded(t, checks)
			imports := t.TempDir()
			db := startServer(t, engine.Config{ImportDir: imports}).connect(t)
			rapid.Check(t, func(t *rapid.T) {
				db.t = t
				db.run("DROP TABLE IF EXISTS t", "CREATE TABLE t (a VARCHAR(3), b VARCHAR(3), value INT, "+definition)
				trial := &timeTrial{T: t, db: db, imports: imports, dated: name == "effective", history: history{}}
				for range steps {
					trial.step()
					trial.compare(trial.history, "")
				}
				require.Equal(t, db.value("SELECT COUNT(DISTINCT WPA_RowID) FROM t"), db.value("SELECT row_count FROM prism_system.tables"))
				for _, run := range trial.standing {
					trial.compare(run.after, "AS OF "+run.activity)
				}
			})
		})
	}
}
