package web_test

import (
	"html"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheDashboardLeadsWithWhatNeedsSomeone(t *testing.T) {
	s := newSite(t)
	held := s.withHeldRun()
	s.serverFile("t.csv", "id\nx\n")
	s.sql("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK broken INSERT INTO t SOURCE FILE 't.csv'",
		"CREATE DATA CHANGE TASK feed INSERT INTO t SOURCE (SELECT 1 AS id) SCHEDULE '0 0 29 2 *' EXPECT EVERY '24h'")
	s.attempt("RUN DATA CHANGE TASK broken", "rejected")
	s.attempt("RUN DATA CHANGE INSERT INTO t SOURCE FILE 't.csv'", "rejected")

	p := s.person("root")
	page := p.get("/")
	assert.Regexp(t, "Waiting for approval 1 monthly_pay .*nothing fills dept.* Failed 2 broken .* t .* The last 180 days", page.text())
	assert.NotContains(t, page.text(), "Late")
	assert.Contains(t, page.text(), "Rows changed 40 Rows rejected 2")
	list := html.UnescapeString(regexp.MustCompile(`id="rejected" href="([^"]+)"`).FindStringSubmatch(page.body)[1])
	assert.Equal(t, []string{"#4", "#3"}, regexp.MustCompile(`#\d+`).FindAllString(p.get(list).text(), -1), "the tile and its list agree")

	s.user("stranger")
	assert.NotRegexp(t, "payroll|broken|feed|Load your first file", s.person("stranger").get("/").text())

	s.pass(2 * day)
	p = s.person("root")
	assert.Regexp(t, "Waiting for approval 1 .* Failed 1 broken .* Late 1 feed New rows were expected by", p.get("/").text())

	s.serverFile("t.csv", "id\n1\n")
	p.post(held + "/cancel")
	s.sql("RUN DATA CHANGE TASK broken", "RUN DATA CHANGE TASK feed")
	assert.Contains(t, p.get("/").text(), "No run waits for approval, no task is failing, and none is late")
}

func TestARunThatWaitsBehindAHeldOneIsLate(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)", "CREATE DATA CHANGE TASK k INSERT INTO t SOURCE (SELECT 1 AS id) HOLD ALWAYS SCHEDULE '0 0 29 2 *'")
	s.attempt("RUN DATA CHANGE TASK k", "Held")
	s.pass(4 * 366 * day)
	assert.Regexp(t, "Waiting for approval 1 .* Late 1 k Its run was due at 29 Feb .* It waits for APPROVE ACTIVITY 1", s.person("root").get("/").text())
}
