package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

// draftTo takes a new draft with a source as far as its Review step.
func (p *person) draftTo(table string, source ...string) (draft string) {
	p.Helper()
	draft = p.startWizard()
	p.post(draft+"source", source...)
	p.post(draft+"options", "action", "next")
	p.post(draft+"target", "table", table, "operation", "INSERT")
	p.onToReview(draft)
	return draft
}

// pagesOf returns all that a draft's steps show after its source, whatever their status.
func (p *person) pagesOf(draft string) (text string) {
	for _, step := range []string{"options", "target?kind=new", "mapping", "settings", "review"} {
		text += p.send(p.client, "GET", draft+step, body{}).text()
	}
	return text
}

func TestADraftShowsOnlyWhatItsUserMayStillRead(t *testing.T) {
	// Only the last of ten rows has a bonus, so that it is not among those of the preview.
	const ten = "INSERT INTO payroll VALUES (1, 4242, NULL), (2, 0, NULL), (3, 0, NULL), (4, 0, NULL), (5, 0, NULL), " +
		"(6, 0, NULL), (7, 0, NULL), (8, 0, NULL), (9, 0, NULL), (10, 0, 7373)"
	table, query := []string{"kind", "catalog", "text", "payroll"}, []string{"kind", "query", "text", "SELECT * FROM shown ORDER BY id"}
	for name, test := range map[string]struct {
		source, loss   []string
		before, secret string
	}{
		"a table":         {table, []string{"REVOKE SELECT ON payroll FROM ann"}, "4242", "4242"},
		"a query":         {query, []string{"REVOKE SELECT ON shown FROM ann"}, "4242", "4242"},
		"a first row":     {query, []string{"CREATE OR REPLACE VIEW shown AS SELECT * FROM payroll WHERE id > 1"}, "4242", "4242"},
		"a later row":     {query, []string{"CREATE OR REPLACE VIEW shown AS SELECT * FROM payroll WHERE id < 10"}, "4242", "7373"},
		"a new mask":      {table, []string{"CREATE MASK m ON payroll (total) AS (NULL)"}, "4242", "4242"},
		"a new policy":    {table, []string{"CREATE ROW POLICY p ON payroll USING (id > 1)"}, "4242", "4242"},
		"a dropped table": {table, []string{"DROP TABLE payroll", "CREATE TABLE payroll (id INT)", "GRANT SELECT ON payroll TO ann"}, "4242", "4242"},
		"a connection": {
			[]string{"kind", "connection", "connection", "lake", "selector", "PATTERN", "text", "in/*.csv"},
			[]string{"REVOKE 'Prism: Manage Connection' FROM ann"}, "12.50", "12.50",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.withLake()
			s.sql("CREATE TABLE payroll (id INT, total INT, bonus INT)", ten, "CREATE VIEW shown AS SELECT * FROM payroll", "CREATE TABLE own (total DECIMAL(9,2), bonus INT)")
			s.user("ann", "SELECT ON payroll", "SELECT ON shown", "TABLE EDITOR ON own", "'Prism: Manage Connection'", "'Prism Datasets: Create'")
			p := s.person("ann")
			draft := p.draftTo("own", test.source...)
			assert.Contains(t, p.pagesOf(draft), test.before)
			s.sql(test.loss...)
			assert.NotContains(t, p.pagesOf(draft), test.secret)
		})
	}
}

func TestANewUserGetsNothingOfADroppedNamesake(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (a INT)")
	s.user("ann", "TABLE EDITOR ON t", uploads)
	p, old := s.person("ann"), s.script("ann")
	draft := p.startWizard()
	p.upload(draft+"source", "a\n4242\n")
	bucket, files := "/buckets/"+at(old.post("/buckets", old.bucketFor("t", "Insert")), "id"), "/fileContainers/"+at(old.post("/fileContainers", nil), "id")+"/files"
	old.post(bucket+"/files", gzipFile("a\n1\n"))
	old.post(files, gzipFile("a\n1\n"))

	s.sql("DROP USER ann")
	s.user("ann", "TABLE EDITOR ON t", uploads)
	assert.Contains(t, p.get(draft+"source").path, "/signin")
	old.refused(old.try("GET", "/tables", nil), http.StatusUnauthorized, "access token")
	assert.Equal(t, http.StatusUnauthorized, old.askToken().status)

	c := s.script("ann")
	c.refused(c.try("GET", bucket, nil), http.StatusNotFound, "no such bucket")
	c.refused(c.try("GET", files, nil), http.StatusNotFound, "no such file container")
	assert.Equal(t, http.StatusNotFound, s.send(s.person("ann").client, "GET", draft+"source", body{}).status)
}

func TestADraftDoesNotPassToALaterTableOfItsName(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (a INT)")
	p := s.person("root")
	draft := p.draftTo("t", "kind", "query", "text", "SELECT 1 AS a")
	s.sql("DROP TABLE t", "CREATE TABLE t (a INT)")
	back := p.try(draft+"review", "action", "run")
	assert.Equal(t, draft+"target", back.path)
	assert.Contains(t, back.text(), "has been dropped")
	assert.Empty(t, s.rows("SELECT * FROM t"))

	p.post(draft+"target", "table", "t", "operation", "INSERT")
	p.runUnsaved(draft)
	assert.Equal(t, "1", s.value("SELECT a FROM t"))
}

func TestADraftEndsWithItsTask(t *testing.T) {
	const create = "CREATE DATA CHANGE TASK sync INSERT INTO t SOURCE (SELECT 4242 AS a)"
	s := newSite(t)
	s.sql("CREATE TABLE t (a INT)", create)
	s.user("ann", "TABLE EDITOR ON t")
	p := s.person("ann")
	for _, loss := range [][]string{{"DROP DATA CHANGE TASK sync", create}, {"REVOKE TABLE EDITOR ON t FROM ann"}} {
		draft := p.startWizard("task", "sync")
		assert.Contains(t, p.get(draft+"source").text(), "4242")
		s.sql(loss...)
		ended := p.send(p.client, "GET", draft+"source", body{})
		assert.Equal(t, http.StatusNotFound, ended.status, loss)
		assert.NotContains(t, ended.text(), "4242", loss)
	}
}

func TestABucketGoesByItsOwnTableAndPresentRights(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (a INT)", "CREATE TABLE u (a INT)")
	s.user("ann", "TABLE EDITOR ON t", "TABLE EDITOR ON u", uploads)
	c := s.script("ann")
	stale := "/buckets/" + at(c.post("/buckets", c.bucketFor("t", "TruncateAndInsert")), "id")
	c.post(stale+"/files", gzipFile("a\n1\n"))
	s.sql("DROP TABLE t", "CREATE TABLE t (a INT)", "INSERT INTO t VALUES (7)", "GRANT TABLE EDITOR ON t TO ann")
	c.refused(c.try("POST", stale+"/complete", nil), http.StatusNotFound, "has been dropped")
	assert.Equal(t, [][]string{{"7"}}, s.rows("SELECT * FROM t"))

	loaded := "/buckets/" + at(c.load(c.bucketFor("u", "Insert"), "a\n1\n2\nclassified\n"), "id")
	assert.Contains(t, c.try("GET", loaded+"/errorFile", nil).body, "classified")
	assert.Equal(t, "2", at(c.get("/buckets"), "total"))
	s.sql("REVOKE TABLE EDITOR ON u FROM ann")
	c.refused(c.try("GET", loaded, nil), http.StatusNotFound, "no such bucket")
	c.refused(c.try("GET", loaded+"/errorFile", nil), http.StatusNotFound, "no such bucket")
	assert.Equal(t, "1", at(c.get("/buckets"), "total"), "the others are still listed")
}

func TestATaskHasNoneOfADroppedNamesakesRuns(t *testing.T) {
	const create = "CREATE DATA CHANGE TASK sync INSERT INTO t SOURCE (SELECT 1 AS a)"
	s := newSite(t)
	s.sql("CREATE TABLE t (a INT)", create, "RUN DATA CHANGE TASK sync")
	c := s.script("root")
	run := "/dataChanges/" + at(c.get("/dataChanges"), "data.0.id") + "/activities/1"
	c.get(run)
	s.sql("DROP DATA CHANGE TASK sync", create)
	c.refused(c.try("GET", run, nil), http.StatusNotFound, "no such activity")

	s.user("runner", "RUN ON DATA CHANGE TASK sync")
	p := s.person("runner")
	own := p.settle(p.post("/tasks/sync/run")).path
	for _, p := range []*person{p, s.person("root")} {
		page := p.get("/tasks/sync").body
		assert.Contains(t, page, `"`+own+`"`)
		assert.NotContains(t, page, `"/activities/1"`)
	}
}
