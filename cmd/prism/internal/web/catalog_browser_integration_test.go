//go:build integration

package web_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func labelled(link string) string { return `[aria-label="` + link + `"]` }

func TestBrowserMakesEditsAndRestoresATable(t *testing.T) {
	s := newSite(t)
	s.sql(everyAttribute)
	b := s.tab()
	b.signIn("root")
	b.visit("/tables")
	b.press("#new")
	b.keys(named("name"), "workers")
	b.keys(named("label"), "Workers (2026)")
	b.keys(named("name.0"), "id\tWorker ID\tINT\t\t\t\t ")
	b.keys(named("name.1"), "name\tFull name")
	b.keys(named("name.2"), "pay\t\tDECIMAL(9,2)\t\t0\t ")
	b.inspect("new-table")
	b.press("#submit")
	assert.Contains(t, s.definition("workers"), "`pay` decimal(9,2) NOT NULL DEFAULT '0.00',\n  PRIMARY KEY (`id`)")

	s.sql("INSERT INTO workers WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60) SELECT i, CONCAT('Worker ', i), 1000 + i * 7.25 FROM n",
		"UPDATE workers SET pay = 2500, name = 'Ada Lindqvist' WHERE id = 58")
	b.visit("/tables/workers?tab=rows")
	b.press("[rel=next]")
	b.inspect("rows")
	run(b, choose("#field", "name"))
	b.onward(chromedp.SendKeys(chromedp.CSS("#value"), "lindq\r"))
	b.inspect("rows-filtered")
	b.press(labelled("History of this row"))
	assert.Regexp(t, `pay\s+1420.50\s+2500.00`, b.text("#revisions"))
	b.inspect("row-history")

	b.visit("/tables/workers")
	b.press("#drop")
	b.inspect("drop-table")
	b.press("#submit")
	b.onward(chromedp.SendKeys(chromedp.CSS("[name=q]"), "2026 work\r"))
	b.press(`.tabs [href^="/dropped"]`)
	b.inspect("dropped")
	b.press(labelled("Bring back Workers (2026)"))
	b.press("#submit")
	assert.Equal(t, "60", b.text("#rows"))

	// A browser respells line breaks, and no save may take that for an edit.
	want := s.definition("t")
	for _, form := range []string{"settings", "field?name=id", "field?name=code", "check?kind=CHECK&name=sane", "key"} {
		b.visit("/tables/t/" + form)
		b.inspect("edit-" + form[:3])
		b.press("#submit")
		assert.Contains(t, b.text("#notice"), "Nothing was changed", form)
	}
	assert.Equal(t, want, s.definition("t"))
	b.inspect("rules")
	b.visit("/tables/t")
	b.inspect("fields")
}

func TestBrowserRunsCancelsAndDownloadsAQuery(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT, name TEXT)", "INSERT INTO t VALUES (1, '<b>Émile</b>'), (2, NULL)")
	b := s.tab()
	b.signIn("root")
	b.visit("/query")
	release := s.hold("INSERT INTO t (id) VALUES (0)")
	b.keys("#sql", "SELECT * FROM t ORDER BY id;\nDELETE FROM t WHERE id < 111")
	b.click("#run")
	s.awaitStatements("< 111", "1")
	b.click("#cancel")
	b.await("#answers", "error 1317")
	release()
	assert.Contains(t, b.text("#answers"), "<b>Émile</b>")
	b.inspect("query")

	run(b, choose("#sql", "SELECT * FROM t ORDER BY id"))
	done := func(e browser.EventDownloadProgress) bool { return e.State == browser.DownloadProgressStateCompleted }
	run(b, chromedp.WaitEvent(browser.DownloadProgress, done, chromedp.Click(chromedp.CSS("#csv"))))
	file, err := os.ReadFile(filepath.Join(b.downloads, "query.csv"))
	require.NoError(t, err)
	assert.Equal(t, "\uFEFFid,name\n1,<b>Émile</b>\n2,\n", string(file))

	s.pass(day)
	b.click("#run")
	b.await("#answers", "Nothing has run")
	assert.Equal(t, "SELECT * FROM t ORDER BY id", run(b, chromedp.Value(chromedp.CSS("#sql"))))
}

func TestBrowserMakesAConnectionAndGivesAccess(t *testing.T) {
	s := newSite(t)
	endpoint, _ := s.serveTenant()
	s.sql("CREATE TABLE pay (region TEXT, amount INT) DISPLAY NAME 'Payroll'", "CREATE VIEW totals AS SELECT SUM(amount) AS total FROM pay", "CREATE ROLE payroll",
		"CREATE MASK hidden ON pay (amount) EXCEPT payroll AS (NULL)")
	b := s.tab()
	b.signIn("root")
	b.visit("/connections")
	b.press("#new")
	b.inspect("connection-types")
	b.press(`[href$="WORKDAY_REPORT"]`)
	b.keys(named("name"), "wd\t"+endpoint+"\tacme\tisu\t"+tenantPassword)
	b.press("#submit")
	b.press("#edit")
	b.keys(named("option.reports"), "Staff")
	b.inspect("connection-form")
	b.press("#submit")
	b.press("#test")
	assert.Contains(t, b.text("#notice"), "works")
	b.onward(chromedp.SendKeys(chromedp.CSS("#report"), "Staff\r"))
	assert.Contains(t, b.text("#prompts"), "Orgs!WID")
	b.inspect("connection")

	b.press("#new-task")
	b.visit(strings.TrimPrefix(run(b, chromedp.Location()), s.url) + "?kind=connection&connection=wd")
	b.keys(named("text"), "Staff")
	b.press("#show-prompts")
	b.keys(named("prompt.Since"), "CURRENT_DATE")
	b.inspect("prompts")
	b.press("#reset-prompts")
	assert.Empty(t, run(b, chromedp.Value(chromedp.CSS(named("prompt.Since")))))

	b.visit("/access")
	b.press("#new-user")
	b.onward(chromedp.SendKeys(chromedp.CSS(named("name")), "ann\t"+password+"\t"+password+"\r"))
	b.press("#give-role")
	run(b, choose(named("role"), "payroll"))
	b.press("#submit")
	b.visit("/tables/pay/share")
	b.keys(named("grantee"), "ann\t ")
	b.inspect("share")
	b.press("#submit")
	b.press("#add-policy")
	b.keys(named("name"), "europe\tregion = 'EU'\tann")
	b.inspect("policy")
	b.press("#submit")
	assert.Contains(t, b.text("#policies"), "region = 'EU'")
	b.inspect("table-access")
	for name, path := range map[string]string{"accounts": "/access", "account": "/access/account?name=ann", "view": "/views/totals", "catalog-search": "/tables?q=pay"} {
		b.visit(path)
		b.inspect(name)
	}
	assert.Contains(t, s.person("ann").get("/access").text(), "Role payroll Read pay")
}
