package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hiddenMark is in every value that is hidden from ann. Tokens and IDs, which are random, cannot have it.
var hiddenMark = regexp.MustCompile(`(?i)hush\W|\b8675309\b`)

// withHiddenRows makes the table staff, of which ann sees the rows of org a without their pay and note. It has a
// history, rejects and a held run, and a task has copied from it. Ann may run the task sync, which loads it.
func withHiddenRows(t *testing.T) *site {
	t.Helper()
	s := newSite(t)
	const header, rejected = "id,org,name,pay,note\n", "3,a,Cy,hush!,hush!\n4,hush!,hush!,hush!,hush!\n"
	s.serverFile("1.csv", header+"1,a,Alma,8675309,hush!\n2,a,Bo,1,hush!\n8675309,hush!,hush!,1,hush!\n"+rejected)
	s.serverFile("2.csv", header+"1,a,Almut,2,hush?\n2,hush!,hush!,1,hush!\n8675309,hush!,hush?,8675309,hush!\n"+rejected)
	s.sql("CREATE TABLE staff (id BIGINT AUTO_INCREMENT EXTERNAL ID, org TEXT, name TEXT, pay BIGINT, note TEXT)",
		"CREATE DATA CHANGE TASK sync UPSERT INTO staff SOURCE FILE '1.csv'", "RUN DATA CHANGE TASK sync", "RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '2.csv'",
		"CREATE TABLE small (id TINYINT, name TEXT)", "CREATE SQL SECURITY INVOKER VIEW staff_view AS SELECT * FROM staff",
		"CREATE DATA CHANGE TASK shrink INSERT INTO small SOURCE (SELECT id, name, pay FROM staff WHERE name <> 'hush!')", "RUN DATA CHANGE TASK shrink")
	s.attempt("RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '1.csv' HOLD", "Held")
	s.attempt("RUN DATA CHANGE UPSERT INTO staff SOURCE FILE '1.csv' MAX ERRORS 0", "hush!")
	s.user("ann", "TABLE EDITOR ON staff", "TABLE EDITOR ON small", "SELECT ON staff_view", "RUN ON DATA CHANGE TASK sync", "'Prism: Tables Create'", uploads)
	s.sql("CREATE ROW POLICY own ON staff USING (org = 'a')", "CREATE MASK no_pay ON staff (pay) AS (NULL)", "CREATE MASK no_note ON staff (note) AS ('-')")
	return s
}

// crawl gives every page to which links lead from some paths, but for a table's sorts, which multiply.
func (p *person) crawl(paths ...string) map[string]reply {
	pages, links := map[string]reply{}, regexp.MustCompile(`href="([/?][^"#]*)`)
	for ; len(paths) > 0; paths = paths[1:] {
		path := paths[0]
		if _, seen := pages[path]; seen || strings.HasPrefix(path, "/static/") || strings.Contains(path, "sort=") {
			continue
		}
		page := p.send(p.client, "GET", path, body{})
		require.Less(p, page.status, http.StatusInternalServerError, path)
		pages[path] = page
		here, err := url.Parse(page.path)
		require.NoError(p, err)
		for _, link := range links.FindAllStringSubmatch(page.body, -1) {
			there, err := here.Parse(html.UnescapeString(link[1]))
			require.NoError(p, err)
			paths = append(paths, there.RequestURI())
		}
	}
	return pages
}

func TestTheConsoleShowsNoHiddenValue(t *testing.T) {
	s := withHiddenRows(t)
	ann := s.person("ann")
	const rows, history = "/tables/staff?tab=rows", "/tables/staff?tab=history"
	paths := []string{"/", "/tasks/sync", "/tasks/shrink", "/lineage/staff", "/lineage/small", "/views/staff_view", filtered(history, "id", "is not null", "")}
	for _, id := range s.rows("SELECT activity_id FROM prism_system.activities") {
		for _, part := range []string{"", "/changes", "/changes.csv", "/errors.csv", "/rejects"} {
			paths = append(paths, "/activities/"+id[0]+part)
		}
	}
	pages := ann.crawl(paths...)
	for path, page := range pages {
		assert.NotRegexp(t, hiddenMark, page.body, path)
	}
	for _, path := range []string{rows, "/activities/2/changes", "/activities/4/changes.csv", filtered(history, "id", "is not null", "")} {
		assert.Contains(t, pages[path].body, "Almut", path)
	}
	assert.Regexp(t, hiddenMark, s.person("root").get("/activities/1/errors.csv").body, "the owner does get the marked values")

	for _, guess := range [][]string{{"pay", "is", "2"}, {"note", "is", "hush?"}, {"id", "is", "8675309"}} {
		assert.NotContains(t, ann.get(filtered(rows, guess...)).text(), "Almut", guess)
		assert.NotRegexp(t, "Almut|Updated|Inserted", ann.get(filtered(history, guess...)).text(), guess)
	}
	for _, statement := range []string{"SELECT * FROM staff", "SELECT * FROM staff_view AS OF 1", "SHOW CHANGES FOR ACTIVITY 2", "SHOW HISTORY OF staff WHERE TRUE"} {
		for _, download := range []string{"", "csv"} {
			assert.NotRegexp(t, hiddenMark, ann.query(statement, "download", download).body, statement)
		}
	}
	assert.Contains(t, ann.query("SELECT * FROM staff", "download", "csv").body, "1,a,Almut,,")

	// Under the masks alone she gets the rejects, without the masked cells.
	s.sql("DROP ROW POLICY own ON staff")
	assert.Contains(t, ann.get("/activities/1/errors.csv").body, "3,a,Cy,BAD_VALUE")
	assert.Contains(t, ann.get("/activities/1").text(), "source 3 a Cy 6")
	assert.NotContains(t, ann.get("/activities/1").text(), "Mend")
}

func TestTheWizardShowsNoHiddenValue(t *testing.T) {
	s := withHiddenRows(t)
	ann := s.person("ann")
	for _, source := range [][]string{{"kind", "catalog", "text", "staff"}, {"kind", "query", "text", "SELECT * FROM staff_view"}} {
		draft := ann.draftTo("small", source...)
		assert.Contains(t, ann.review(draft).text(), "Almut")
		assert.NotRegexp(t, hiddenMark, ann.pagesOf(draft))
	}
	assert.NotRegexp(t, hiddenMark, ann.try("/wizard", "task", "shrink").body)
}

func TestAHiddenCountIsNotShownAsZero(t *testing.T) {
	s := withHiddenRows(t)
	s.sql("REVOKE TABLE EDITOR ON small FROM ann")
	ann, c := s.person("ann"), s.script("ann")
	assert.Contains(t, ann.get("/").text(), "Runs 4 Rows changed Hidden Rows rejected Hidden")
	assert.Contains(t, ann.get("/tables/staff").text(), "Rows Hidden")
	assert.Contains(t, ann.get("/activities/1").text(), "Its counts are hidden")

	table := c.get("/tables/" + c.tableID("staff") + "?format=full")
	assert.NotContains(t, table, "stats")
	assert.NotContains(t, table, "empty")
}

func TestRESTShowsNoHiddenValue(t *testing.T) {
	s := withHiddenRows(t)
	c := s.script("ann")
	task := "/dataChanges/" + at(c.get("/dataChanges?name=sync"), "data.0.id")
	own := at(c.post(task+"/activities", nil), "id")
	s.sql("WAIT FOR ACTIVITY " + own)
	assert.Equal(t, "5", at(c.get(task+"/activities/"+own), "stats.totalRowCount"), "she gets the counts of her own run")
	c.refused(c.try("GET", task+"/activities/1", nil), http.StatusNotFound, "may not see")
	for _, path := range []string{"/tables?type=full", "/dataChanges?type=full", task + "/validate", task + "/activities/" + own, task + "/activities/" + own + "/errorFile"} {
		answer := c.try("GET", path, nil)
		assert.Equal(t, http.StatusOK, answer.status, path)
		assert.NotRegexp(t, hiddenMark, answer.body, path)
	}
	c.refused(c.try("POST", "/buckets", c.bucketFor("staff", "Upsert")), http.StatusForbidden, "")
}

func TestTheConsoleOffersNoUndoOfAnErasure(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1), (2)", "ERASE FROM t WHERE id = 2")
	p := s.person("root")
	assert.Contains(t, p.get("/activities/1").body, "/undo")
	assert.NotContains(t, p.get("/activities/2").body, "/undo")
	assert.Contains(t, p.try("/activities/2/undo").text(), "cannot be undone")
}
