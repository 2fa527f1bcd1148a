package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// A dice picks the parts of a task. It deals each list of parts in a shuffled order, so that a few tasks have them all.
type dice struct {
	*rand.Rand
	decks map[string][]string
}

func (d dice) pick(parts ...string) string {
	key := strings.Join(parts, "|")
	if len(d.decks[key]) == 0 {
		d.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		d.decks[key] = parts
	}
	part := d.decks[key][0]
	d.decks[key] = d.decks[key][1:]
	return part
}

// task spells a task from after its name. Its clauses go together, and are spelled in ways that a form tends to lose.
func (d dice) task() string {
	operation := d.pick("UPSERT INTO", "UPSERT INTO", "UPSERT INTO", "INSERT INTO", "TRUNCATE AND INSERT INTO", "UPDATE", "DELETE FROM")
	source := d.pick("UPLOAD", "FILE '*.csv'", "FILE '*.csv'", "FILE 'empty/{day:yyyy}/*.csv'", "CONNECTION lake PATTERN 'in/*.csv'",
		"TABLE shown", "DATASET derived", "(SELECT id,\r\n  v, -- as it is\n  `Paid on`, n FROM other WHERE v <> 'a\nb' AND @day IS NOT NULL)")
	isFiles := !strings.ContainsAny(source[:1], "TD(")
	clauses := []string{"PARAMETERS (day DATE DEFAULT CURDATE() -\n INTERVAL 1 DAY, region VARCHAR(2) DEFAULT 'EU')", operation, "t SOURCE", source}
	add := func(fits bool, parts ...string) {
		if fits {
			clauses = append(clauses, d.pick(parts...))
		}
	}
	add(isFiles, "", "OPTIONS (round = 1, list_separator = ' ', thousands_separator = '', trim = 'False', exact = true, encoding = 'ISO-8859-2') FIELDS (`paid_on` DATE FORMAT 'dd/MM/yyyy', gone TEXT)",
		"OPTIONS (header = 'FALSE', skip_lines = 1) FIELDS (id INT, v, `Paid on`, n INT)", "OPTIONS (header = 1, delimiter = ',') FIELDS (n INT, v VARCHAR(9))")
	add(operation != "DELETE FROM", "", "MAP ONLY (id = id, V = v)", "MAP (v = CONCAT(v, /* keep */\n  'a\r\nb') , paid = `paid_on`)", "MAP (n = n, id = ID)")
	add(true, "", "KEY (id)")
	add(true, "", "MAX ERRORS 2.5 PERCENT", "MAX ERRORS 0")
	add(true, "", "DUPLICATES KEEP FIRST", "DUPLICATES FAIL")
	add(true, "", "SKIP WHEN (v = 'skip' -- why\n OR v IS NULL)")
	add(true, "", "HOLD NEVER", "AUDIT `no gaps` (SELECT 1\nFROM t WHERE n < 0) AUDIT b (SELECT 1 FROM t WHERE v = '') HOLD ALWAYS")
	add(true, "", "ON NEW FIELD HOLD")
	switch operation {
	case "UPSERT INTO":
		add(true, "DELETE MISSING MAX 10 PERCENT", "DELETE MISSING WITHIN (v <> 'x'\n  AND n > 0) ALLOW EMPTY", "DELETE WHEN (v = 'x') DELETE MISSING MAX 5 WITHIN EACH (v, id)", "DELETE WHEN (v = 'x')")
		add(true, "", "IGNORE NULLS", "IGNORE NULLS (v, N)")
		add(true, "", "INCREMENTAL BY id", "INCREMENTAL BY id LOOKBACK '0s'", "INCREMENTAL BY `Paid on` LOOKBACK '90m'")
	case "INSERT INTO":
		add(isFiles, "INCREMENTAL ON CHANGED FILE APPEND", "LATEST FILE INCREMENTAL")
	case "TRUNCATE AND INSERT INTO":
		add(true, "ALLOW EMPTY", "WITHIN EACH (v)")
	}
	add(source != "UPLOAD", "", "SCHEDULE '30  2 * * *' TIME ZONE 'Europe/Paris' RETRY 3 EXPECT EVERY '90m' ON FAILURE NOTIFY hook",
		"AFTER ANY second, first RETRY 1", "AFTER first ON FAILURE NOTIFY hook")
	return strings.Join(clauses, " ")
}

// A knob is a control of a page that a person could change, with what a browser sends for it.
type knob struct {
	name          string
	values, other []string
}

// knobsOf lists the controls in a page's last form that are in sight, each with some other values to try.
func knobsOf(t *testing.T, page reply) (knobs []*knob) {
	t.Helper()
	document, err := html.Parse(strings.NewReader(page.body[strings.LastIndex(page.body, "<form"):]))
	require.NoError(t, err)
	for n := range document.Descendants() {
		name, _ := attribute(n, "name")
		kind, _ := attribute(n, "type")
		hidden := slices.ContainsFunc(slices.Collect(n.Ancestors()), func(a *html.Node) bool { _, is := attribute(a, "hidden"); return is })
		// What adds an option gives way to that option's own control.
		if name == "" || n.Data == "button" || kind == "hidden" || hidden || strings.HasPrefix(name, "another.") {
			continue
		}
		if len(knobs) == 0 || knobs[len(knobs)-1].name != name {
			knobs = append(knobs, &knob{name: name})
		}
		k := knobs[len(knobs)-1]
		value, isSent := sent(n)
		if isSent {
			k.values = append(k.values, value)
		}
		switch {
		case n.Data == "select":
			for option := range n.Descendants() {
				if value, isOption := attribute(option, "value"); isOption {
					k.other = append(k.other, value)
				}
			}
		case kind == "checkbox", kind == "radio":
			k.other = append(k.other, "", value)
		default:
			k.other = []string{"", "7", "v", "TEXT", "') nonsense"}
		}
	}
	return knobs
}

func (k *knob) pairs() []string {
	pairs := []string{k.name, ""}
	for _, value := range k.values {
		pairs = append(pairs, k.name, value)
	}
	return pairs
}

func editSite(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	s.withLake()
	s.serverFile("a.csv", "id,v,Paid on,n\n1,a,31/01/2026,5\n")
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, v TEXT, paid DATE, n INT)", "CREATE TABLE keyless (id INT, w TEXT)",
		"CREATE TABLE other (id INT EXTERNAL ID, v TEXT, `Paid on` DATE, n INT)", "CREATE VIEW shown AS SELECT * FROM other", "CREATE DATASET derived AS SELECT * FROM other",
		"CREATE CONNECTION hook TYPE WEBHOOK OPTIONS (url = 'http://127.0.0.1:1/never')",
		"CREATE DATA CHANGE TASK first INSERT INTO keyless SOURCE UPLOAD", "CREATE DATA CHANGE TASK second INSERT INTO keyless SOURCE UPLOAD")
	return s
}

// TestAnEditThatIsTakenBackChangesNothing walks tasks with every clause through the wizard. On each step it
// changes some controls, which may be refused, and changes them back. The task that it saves must be the same.
func TestAnEditThatIsTakenBackChangesNothing(t *testing.T) {
	s := editSite(t)
	p, d := s.person("root"), dice{rand.New(rand.NewPCG(25, 1)), map[string][]string{}}
	tasks := []string{
		"EXPORT TASK k DISPLAY NAME ' Pay ' CHANGES OF t TO CONNECTION lake 'o/{yyyy}.csv' OPTIONS (line_ending = 'lf', overwrite = 1, null = '') AFTER first",
		"DATA CHANGE TASK k AS MERGE INTO t USING other o ON t.id = o.id\nWHEN MATCHED THEN DELETE HOLD ALWAYS SCHEDULE '@daily' RETRY 2",
		"DATA CHANGE TASK k DELETE FROM keyless SOURCE (SELECT WPA_LoadID AS batch FROM keyless) KEY wpa_loadid MAP (wpa_loadid = batch)",
		"DATA CHANGE TASK k INSERT INTO t SOURCE LOCAL FILE 'mine.csv' ON NEW FIELD ADD",
	}
	s.sql("ALTER CONNECTION lake OPTIONS (writable = true)")
	for range 8 {
		tasks = append(tasks, "DATA CHANGE TASK k "+d.task())
	}
	for _, task := range tasks {
		s.sql("DROP DATA CHANGE TASK IF EXISTS k", "CREATE "+task)
		before, page := s.task("k"), p.post("/wizard", "task", "k")
		var tried []string
		for !strings.HasSuffix(page.path, "review") {
			step, knobs := page.path, knobsOf(t, page)
			// On the other steps, one change may take another's control off the page.
			count := 1
			if strings.HasSuffix(step, "settings") {
				count = 4
			}
			var changes, undoing []string
			for _, i := range d.Perm(len(knobs))[:min(count, len(knobs))] {
				k := knobs[i]
				changes, undoing = append(changes, k.name, k.other[d.IntN(len(k.other))]), append(undoing, k.pairs()...)
			}
			tried = append(tried, fmt.Sprintf("%q", changes))
			page = p.trySubmit(page, changes...)
			require.Less(t, page.status, 500, "%s, after %s", before, tried)
			if page.path != step {
				page = p.send(p.client, "GET", step, body{})
			}
			page = p.trySubmit(page, undoing...)
			require.NotEqual(t, step, page.path, "%s, after %s: %s", before, tried, page.text())
		}
		assert.Contains(t, page.text(), "Nothing: the task stays as it is", "after %s", tried)
		p.submit(page, "action", "save")
		require.Equal(t, before, s.task("k"), "after %s", tried)
	}
}

var changedClause = regexp.MustCompile(`<(?:ins|del)><span class="unseen">(\w)\w+: </span>([^<]*)`)

// editsOf gives the clauses that a Review says are added (A) and removed (R).
func editsOf(review reply) (edits []string) {
	for _, found := range changedClause.FindAllStringSubmatch(review.body, -1) {
		edits = append(edits, found[1]+" "+html.UnescapeString(found[2]))
	}
	return edits
}

func TestAControlChangesOnlyItsClause(t *testing.T) {
	const (
		reading  = "OPTIONS (`round` = '1') FIELDS (`gone` INT)"
		mapping  = "MAP ONLY (`id` = `id`, `n` = `gone`)"
		removing = "DELETE WHEN (v = 'x') DELETE MISSING MAX 10 PERCENT"
		schedule = "SCHEDULE '@daily' RETRY 2 ON FAILURE NOTIFY `hook`"
	)
	s := editSite(t)
	s.sql("CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE FILE '*.csv' " + reading + " " + mapping + " " + removing + " " + schedule)
	p := s.person("root")
	type form struct {
		step  string
		pairs []string
	}
	for name, test := range map[string]struct {
		forms []form
		want  []string
	}{
		"a schedule that is typed anew": {
			[]form{{"settings", []string{"action", "preview", "cron", ""}}, {"settings", []string{"cron", "@hourly"}}},
			[]string{"R " + schedule, "A " + strings.Replace(schedule, "@daily", "@hourly", 1)},
		},
		"a tick off and on": {[]form{{"settings", []string{"missing", ""}}, {"settings", []string{"missing", "1"}}}, nil},
		"another kind of source": {
			[]form{{"source?kind=connection&connection=lake", []string{"text", "in/*.csv"}}, {"options", nil}},
			[]string{"R SOURCE FILE '*.csv'", "A SOURCE CONNECTION `lake` PATTERN 'in/*.csv'"},
		},
		"another source, and back": {[]form{{"source?kind=catalog", []string{"text", "shown"}}, {"source?kind=server", nil}}, nil},
		"another operation": {
			[]form{{"target", []string{"operation", "UPDATE"}}},
			[]string{"R UPSERT INTO `t`", "A UPDATE `t`", "R DELETE WHEN (v = 'x')", "R DELETE MISSING MAX 10 PERCENT"},
		},
		"another table, and back": {
			[]form{{"target", []string{"table", "keyless", "operation", "DELETE"}}, {"target?kind=new", []string{"name", "made", "operation", "INSERT"}},
				{"target?kind=existing", []string{"table", "t", "operation", "UPSERT"}}}, nil,
		},
		"a table with the same fields": {[]form{{"target", []string{"table", "other"}}}, []string{"R UPSERT INTO `t`", "A UPSERT INTO `other`"}},
		"a wrong delimiter, and back": {
			[]form{{"options", []string{"type.v", "TEXT", "option.delimiter", "|"}}, {"options", []string{"option.delimiter", ""}}},
			[]string{"R FIELDS (`gone` INT)", "A FIELDS (`gone` INT, `v` TEXT)"},
		},
		"one field": {
			[]form{{"mapping", []string{"action", "preview", "map.v", "field:v"}}},
			[]string{"R " + mapping, "A MAP ONLY (`id` = `id`, `n` = `gone`, `v` = `v`)"},
		},
	} {
		draft := p.startWizard("task", "k")
		for _, f := range test.forms {
			p.fill(draft+f.step, f.pairs...)
		}
		assert.Equal(t, test.want, editsOf(p.review(draft)), name)
	}
}

func TestReviewActsOnlyOnWhatItShowed(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID)", "INSERT INTO t VALUES (1)", "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE (SELECT 2 AS id)")
	p, before := s.person("root"), s.task("k")
	draft := p.startWizard("task", "k")
	upsert := p.review(draft)
	p.fill(draft+"target", "operation", "TRUNCATE AND INSERT")
	for _, action := range []string{"run", "save", "save-run"} {
		refused := p.trySubmit(upsert, "action", action)
		assert.Equal(t, http.StatusConflict, refused.status)
		assert.Contains(t, refused.text(), "It replaces all of the rows of t")
	}
	assert.Equal(t, [][]string{{"1"}}, s.rows("SELECT * FROM t"))
	assert.Equal(t, before, s.task("k"))

	replace := p.review(draft)
	s.sql("ALTER DATA CHANGE TASK k SCHEDULE '@daily'")
	refused := p.trySubmit(replace, "action", "save")
	assert.Contains(t, refused.text(), "has changed since you read it, and was last saved by 'root'")
	assert.Contains(t, refused.text(), "Edit the newer one")
	assert.Equal(t, before+" SCHEDULE '@daily'", s.task("k"))
}

func TestAnIncrementalTaskIsEditedWithItsState(t *testing.T) {
	s := newSite(t)
	s.serverFile("a.csv", "id,v\n1,a\n2,b\n")
	s.sql("CREATE DATABASE hr", "CREATE TABLE hr.t (id INT, v TEXT)",
		"CREATE DATA CHANGE TASK hr.k INSERT INTO hr.t SOURCE FILE '*.csv' INCREMENTAL SCHEDULE '@daily' RETRY 2", "RUN DATA CHANGE TASK hr.k")
	s.serverFile("b.csv", "id,v\n3,c\n")
	p := s.person("root")
	p.post("/tasks/hr.k/suspend")
	draft := p.startWizard("task", "hr.k")
	p.post(draft+"mapping", "map.v", "expression", "expr.v", "UPPER(v)")
	review := p.review(draft)
	assert.Regexp(t, `Read 1 Inserted 1 .* id 3 v C `, review.text())
	assert.NotContains(t, review.text(), "Run Without Saving")
	assert.Contains(t, p.submit(review, "action", "save").text(), "Suspended")
	assert.NotContains(t, p.post("/tasks/hr.k/resume").text(), "Suspended")
	p.settle(p.post("/tasks/hr.k/run"))
	assert.Equal(t, [][]string{{"a"}, {"b"}, {"C"}}, s.rows("SELECT v FROM hr.t ORDER BY id"))

	require.NoError(t, os.Remove(filepath.Join(s.imports, "a.csv")))
	require.NoError(t, os.Remove(filepath.Join(s.imports, "b.csv")))
	before := s.task("hr.k")
	p.submit(p.fill(p.startWizard("task", "hr.k")+"settings", "cron", "@hourly"), "action", "save")
	assert.Equal(t, strings.Replace(before, "@daily", "@hourly", 1), s.task("hr.k"))
	assert.Equal(t, "/tasks", p.post("/tasks/hr.k/delete").path)
	assert.Empty(t, s.rows("SELECT * FROM prism_system.tasks"))
}

func TestAnEditOfTheScheduleDoesNotApproveTodaysFile(t *testing.T) {
	s := newSite(t)
	s.serverFile("a.csv", "id,dept\n1,Sales\n")
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, dept TEXT)", "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE FILE 'a.csv'", "RUN DATA CHANGE TASK k")
	s.serverFile("a.csv", "id,Org Unit\n2,Legal\n")
	p := s.person("root")
	draft := p.startWizard("task", "k")
	p.fill(draft+"settings", "label", "Roster")
	review := p.review(draft)
	assert.Contains(t, review.text(), "would be held")
	p.settle(p.submit(review, "action", "save-run"))
	assert.Equal(t, "Held", s.value("SELECT last_state FROM prism_system.tasks"))
}
