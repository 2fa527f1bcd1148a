package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withHeldRun loads a payroll, and then one whose pay is in cents and whose departments have another heading.
func (s *site) withHeldRun() (held string) {
	s.Helper()
	s.sql("CREATE TABLE payroll (employee_id VARCHAR(10) EXTERNAL ID, name TEXT, dept TEXT, pay DECIMAL(12,2), bonus CURRENCY) DISPLAY NAME 'Payroll'",
		"CREATE DATA CHANGE TASK monthly_pay TRUNCATE AND INSERT INTO payroll SOURCE FILE 'payroll.csv'")
	month := func(deptHeading string, scale, raise int) {
		file := "employee_id,name," + deptHeading + ",pay,bonus\n"
		for i := range 40 {
			dept := []string{"Sales", "Finance", "Support"}[i%3]
			file += fmt.Sprintf("E%d,Worker %d,%s,%d,%d EUR\n", 101+i, i, dept, (4000+50*i)*scale, 200+raise*(i%2))
		}
		s.serverFile("payroll.csv", file)
	}
	month("dept", 1, 0)
	s.sql("RUN DATA CHANGE TASK monthly_pay")
	month("Org Unit", 100, 20)
	return s.attempt("RUN DATA CHANGE TASK monthly_pay", "Held")
}

// offers lists the controls of an activity's page that change something.
func (p *person) offers(path string) string {
	p.Helper()
	var ids []string
	for _, found := range regexp.MustCompile(`id="(cancel|ask-discard|approve|ask-undo|mend)"`).FindAllStringSubmatch(p.get(path).body, -1) {
		ids = append(ids, strings.TrimPrefix(found[1], "ask-"))
	}
	return strings.Join(ids, " ")
}

func TestAHeldRunSaysWhyAndWhatItWouldChange(t *testing.T) {
	s := newSite(t)
	held := s.withHeldRun()
	s.user("viewer", "TABLE VIEWER ON payroll")
	s.user("editor", "TABLE EDITOR ON payroll")
	root, viewer, editor := s.person("root"), s.person("viewer"), s.person("editor")

	page := root.get(held).text()
	for _, words := range []string{
		"nothing fills dept", "File payroll.csv",
		"pay changes in 40 rows Total ×100 Before 199,000.00 After 19,900,000.00",
		"dept changes in 40 rows Rows without a value Before 0 After 40",
		"bonus changes in 20 rows Total EUR +5.0% Before 8,000.00 After 8,400.00",
		"E101 Updated dept Sales null E101 Updated pay 4000.00 400000.00",
	} {
		assert.Contains(t, page, words)
	}
	last := root.get(held + "/changes?page=2").text()
	assert.Contains(t, last, "E140 Updated bonus")
	assert.Contains(t, last, "51 to 100")
	assert.Equal(t, 101, strings.Count(root.get(held+"/changes.csv").body, "\n"))
	assert.Contains(t, viewer.get(held).text(), "Task Not shown")
	assert.Empty(t, viewer.offers(held))
	assert.Equal(t, "discard approve", editor.offers(held))

	assert.Contains(t, editor.post(held+"/cancel").text(), "Canceled by editor")
	assert.Equal(t, "199000.00", s.value("SELECT SUM(pay) FROM payroll"))
	again := s.attempt("RUN DATA CHANGE TASK monthly_pay", "Held")
	approved := editor.post(again + "/approve").text()
	assert.Contains(t, approved, "Approved by editor")
	assert.Contains(t, approved, "After 19,900,000.00", "a committed activity shows its changes too")
	assert.Equal(t, "19900000.00", s.value("SELECT SUM(pay) FROM payroll"))
}

func TestATotalIsComparedOnlyWhereARatioMeansSomething(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, n INT)", "INSERT INTO t VALUES (1, NULL)")
	p := s.person("root")
	for _, step := range [][2]string{
		{"-123456", "Total Before none After -123,456"},
		{"1000", "Total Before -123,456 After 1,000"},
		{"880", "Total −12% Before 1,000 After 880"},
		{"8", "Total ÷110 Before 880 After 8"},
		{"0", "Total Before 8 After 0"},
	} {
		s.sql("UPDATE t SET n = " + step[0])
		assert.Contains(t, p.get(s.newestActivity()).text(), step[1])
	}
}

func TestAnActivityOffersOnlyWhatWillBeAllowed(t *testing.T) {
	s, _ := withUsers(t)
	s.user("clerk", "TABLE EDITOR ON payroll") // who may not upload
	s.sql("CREATE DATA CHANGE TASK doubled UPSERT INTO payroll SOURCE UPLOAD MAP (pay = pay * 2)")
	root := s.person("root")
	computed := root.settle(root.upload("/tasks/doubled/run", "id,pay\n5,5\nsix,6\n")).path
	release := s.hold("INSERT INTO payroll VALUES (0, 0)")
	queued := root.upload("/tasks/sync/run", "id,pay\n7,7\n").path
	for user, want := range map[string][3]string{
		"root": {"undo mend", "undo mend", "cancel"}, "editor": {"undo mend", "undo", "cancel"}, "clerk": {"undo", "undo", "cancel"}, "viewer": {},
	} {
		p := s.person(user)
		assert.Equal(t, want, [3]string{p.offers("/activities/1"), p.offers(computed), p.offers(queued)}, user)
	}
	assert.Contains(t, s.person("editor").post(queued+"/cancel").text(), "The run was canceled by editor")
	release()

	s.sql("CREATE TABLE brief (id INT) RETAIN 0 DAYS", "INSERT INTO brief VALUES (1)")
	assert.Empty(t, root.offers(s.newestActivity()), "nothing is kept to undo it with")
	assert.Contains(t, root.get(s.newestActivity()).text(), "They cannot be shown")
}

func TestARunSaysThatItsUserLostTheirRights(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE TABLE src (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE TABLE src")
	for user, lost := range map[string]string{"ann": "INSERT ON t", "bo": "SELECT ON src"} {
		s.user(user, "INSERT ON t", "SELECT ON src")
		release := s.hold("INSERT INTO t VALUES (0)")
		run := s.person(user).post("/tasks/k/run")
		s.sql("REVOKE " + lost + " FROM " + user)
		release()
		assert.Regexp(t, "Its user lost (the )?rights", s.person("root").settle(run).text(), lost)
	}
}

func TestAnActivityNamesItsFilesToThoseWhoMayKnowThem(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE FILE '*.csv'")
	for i := range 22 {
		s.serverFile(fmt.Sprintf("part%02d.csv", i), "id\n1\n")
	}
	s.user("runner", "RUN ON DATA CHANGE TASK k")
	runner := s.person("runner")
	run := runner.settle(runner.post("/tasks/k/run"))
	assert.NotContains(t, run.body, "part00")
	root := s.person("root")
	assert.Regexp(t, "Files part00.csv part01.csv .* part19.csv and 2 more", root.get(run.path).text())

	undone := root.post(run.path + "/undo")
	assert.Contains(t, undone.body, `<a href="/activities/2">Activity 2</a> has put the rows back`)
	assert.Contains(t, root.get("/activities/2").body, `Undoes <a href="/activities/1">activity 1</a>`)
}

func TestActivitiesAreFiltered(t *testing.T) {
	s := newSite(t)
	s.serverFile("a.csv", "id\n1\n")
	s.user("ann", "INSERT ON prism.*")
	s.sql("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE (SELECT 0 AS id)", "RUN DATA CHANGE TASK k", "DROP DATA CHANGE TASK k",
		"CREATE DATA CHANGE TASK k INSERT INTO t SOURCE (SELECT 1 AS id)", "INSERT INTO t VALUES (2)", "UNDO ACTIVITY 2")
	ann := s.person("ann")
	ann.settle(ann.post("/tasks/k/run"))
	s.attempt("RUN DATA CHANGE INSERT INTO t SOURCE (SELECT 1.5 AS id)", "rejected")
	s.sql("CREATE DATASET d SOURCE FILE 'a.csv'")
	p := s.person("root")
	for query, want := range map[string]string{
		"kind=change": "#5#4#1", "kind=sql": "#2", "kind=undo": "#3", "kind=import": "#6", "kind=export": "",
		"task=K": "#4", "task=other": "", "user=+Ann": "#4", "table=d": "#6", "rejects=1": "#5", "kind=change&user=root&table=t": "#5#1",
	} {
		assert.Equal(t, want, strings.Join(regexp.MustCompile(`#\d+`).FindAllString(p.get("/activities?"+query).text(), -1), ""), query)
	}
	assert.Equal(t, http.StatusBadRequest, s.send(p.client, "GET", "/activities?kind=x", body{}).status)
}

func TestAnEndedSessionSaysWhatWasNotDone(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)")
	for method, target := range map[string]string{"POST": "/activities/1/undo", "GET": "/activities/1/errors.csv"} {
		p := s.person("root")
		s.pass(13 * time.Hour)
		signIn := s.send(p.client, method, target, body{formType, []byte("csrf=" + p.token)}, "Referer", s.url+path.Dir(target))
		assert.Contains(t, signIn.text(), "Your session has ended, so what you asked for was not done")
		back := p.try(signIn.path, "user", "root", "password", password)
		assert.Equal(t, "/activities/1", back.path)
		assert.Contains(t, back.text(), "was not done")
	}
	assert.Equal(t, "1", s.value("SELECT COUNT(*) FROM t"))

	odd := "/tables/" + url.PathEscape("é+q=1")
	asked, err := url.Parse(s.send(s.plain(), "GET", odd, body{}).header.Get("Location"))
	require.NoError(t, err)
	assert.Equal(t, odd, s.signIn(asked.String(), "root", password).header.Get("Location"))
}

func TestRunsAreCanceledAndUndone(t *testing.T) { newSite(t).cancelAndUndo() }

// cancelAndUndo is run on each store.
func (s *site) cancelAndUndo() {
	s.sql("CREATE TABLE t (id INT EXTERNAL ID, pay INT)", "INSERT INTO t VALUES (1, 10), (2, 20)", "CREATE DATA CHANGE TASK k UPSERT INTO t SOURCE UPLOAD")
	p, before := s.person("root"), s.rows("SELECT * FROM t ORDER BY id")

	release := s.hold("INSERT INTO t VALUES (0, 0)")
	queued := p.upload("/tasks/k/run", "id,pay\n1,99\n").path
	assert.Contains(s, p.post(queued+"/cancel").text(), "canceled by root")
	release()

	// This run has its table, and reads for as long as it is let.
	endless := "/activities/" + s.value("RUN DATA CHANGE UPSERT INTO t SOURCE (SELECT id, SLEEP(600) AS pay FROM t) ASYNC")
	for strings.Contains(p.get(endless).text(), "Queued") {
		time.Sleep(10 * time.Millisecond)
	}
	assert.Contains(s, p.post(endless+"/cancel").text(), "canceled by root")
	assert.Equal(s, before, s.rows("SELECT * FROM t ORDER BY id"))

	run := p.settle(p.upload("/tasks/k/run", "id,pay\n2,25\n3,30\n"))
	assert.Contains(s, run.text(), "Before 30 After 65")
	assert.Contains(s, run.text(), "2 Updated pay 20 25 3 Inserted pay 30")
	assert.Contains(s, p.post(run.path+"/undo").text(), "Undone by")
	assert.Equal(s, before, s.rows("SELECT * FROM t ORDER BY id"))
}

func TestAnActivityHidesWhatAPolicyDoes(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE `pay/2026 #1?` (id INT EXTERNAL ID, `net pay` INT)", "INSERT INTO `pay/2026 #1?` VALUES (1, 111), (2, 4242)",
		"CREATE ROW POLICY first ON `pay/2026 #1?` USING (id = 1)")
	s.user("viewer", "SELECT ON `pay/2026 #1?`")
	p := s.person("viewer")
	assert.Contains(t, p.get("/activities?table="+url.QueryEscape("pay/2026 #1?")).text(), "The counts are hidden")
	page := p.get("/activities/1")
	assert.Contains(t, page.text(), "Its counts are hidden")
	assert.Contains(t, page.body, `href="/tables/pay%2F2026%20%231%3F"`)
	changes := p.get("/activities/1/changes").text()
	assert.Contains(t, changes, "1 Inserted net pay 111")
	assert.NotRegexp(t, "4,?242|4,?353", changes)
	p.get("/lineage/pay%2F2026%20%231%3F")
}
