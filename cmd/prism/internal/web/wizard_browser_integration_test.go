//go:build integration

package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors/filestoretest"
	spell "github.com/prism/prism/sqlfront/script"
)

const semicolons = `Worker ID;Full name;Team;Salary;Hired
E101;Ada Lindqvist;Engineering;121.500,50;14.03.2019
E102;<script>document.title = 'run'</script>;Finance;98.000,00;01.11.2020
E103;Chidi Okafor;Support;a lot;23.06.2021
E104;Dana Whitfield;Engineering;104.250,00;31.02.2022
E105;` + "\xc9" + `mile Roux;Sales
E106;Farah Haddad;Finance;87.300,75;17.01.2023
E107;Gus Petrakis;Sales;76.000,00;28.08.2023
`

func named(name string) string { return fmt.Sprintf("[name=%q]:not([type=hidden])", name) }

// set gives a control a value, and waits for the preview that this may start.
func (b *tab) set(name, value string) {
	b.Helper()
	run(b, choose(named(name), value))
	b.await("main", "")
}

// arrive is await for a page that the one before it goes to by itself, which may cut a look at it short.
func (b *tab) arrive(css, words string) {
	b.Helper()
	says := chromedp.Evaluate[bool](fmt.Sprintf(`document.readyState === "complete" && !!document.querySelector(%q)?.innerText.includes(%q)`, css, words))
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		arrived, err := chromedp.Run(b.ctx, says)
		if err == nil && arrived {
			return
		}
		require.True(b, time.Now().Before(deadline), "%s never says %q (%v)", css, words, err)
	}
}

func (b *tab) tick(name string) {
	b.Helper()
	b.click(named(name))
	b.await("main", "")
}

func TestBrowserLoadsAFileAndUndoesIt(t *testing.T) {
	s := newSite(t)
	s.user("ann", "'Prism Datasets: Create'", uploads)
	file := filepath.Join(t.TempDir(), "workers.csv")
	require.NoError(t, os.WriteFile(file, []byte(semicolons), 0o600))
	b := s.tab()
	b.signIn("ann")
	b.press("#new-task")
	b.onward(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	assert.Contains(t, b.text("#files"), "workers.csv")
	b.inspect("wizard-source")
	b.press("#next")

	assert.Contains(t, b.text("#encodings"), "Émile Roux")
	b.inspect("wizard-encodings")
	b.press(`[name="use-encoding"][value="windows-1252"]`)
	b.keys(named("type.Salary"), "NUMERIC(12,2)\r")
	b.set("option.delimiter", "|")
	b.await("#rows thead", "Worker ID;Full name")
	b.set("option.delimiter", ";")
	b.await("#rows", "expected 5 fields")
	assert.Contains(t, b.text("#rows"), "<script>document.title = 'run'</script>")
	b.set("format.Hired", "dd.MM.yyyy")
	b.click("summary")
	b.inspect("wizard-options")
	b.press("#next")

	b.keys(named("name"), "workers")
	b.keys(named("label"), "Workers")
	b.tick("key.Worker+ID")
	b.click("[value=UPSERT]")
	b.inspect("wizard-new-table")
	b.press("#next")

	b.set("map.Team", "")
	b.await("#mapping", "directly: Team")
	b.set("map.Full_name", "expression")
	run(b, chromedp.WaitVisible(chromedp.CSS(named("expr.Full_name"))))
	b.inspect("wizard-mapping")
	b.press("#reset")
	assert.NotContains(t, b.text("#mapping"), "Not filled")
	b.press("#next")
	b.keys(named("label"), "Monthly roster")
	b.press("#next")

	assert.Equal(t, []string{"4", "3"}, []string{b.text("#inserted"), b.text("#rejected")})
	assert.Contains(t, b.text("#definition"), "DISPLAY NAME 'Monthly roster'")
	b.inspect("wizard-review")
	b.press("#save-run")
	b.await("#activity", "Warning")
	assert.Equal(t, [][]string{{"4", "382801.25", "2019-03-14"}}, s.rows("SELECT COUNT(*), SUM(Salary), MIN(Hired) FROM workers"))

	done := func(e browser.EventDownloadProgress) bool { return e.State == browser.DownloadProgressStateCompleted }
	run(b, chromedp.WaitEvent(browser.DownloadProgress, done, chromedp.Click(chromedp.CSS("#download"))))
	activity := strings.TrimPrefix(run(b, chromedp.Location()), s.url)
	rejects, err := os.ReadFile(filepath.Join(b.downloads, "activity-"+filepath.Base(activity)+"-errors.csv"))
	require.NoError(t, err)
	assert.Regexp(t, `^\x{FEFF}Worker ID,.*\nE103,.*BAD_VALUE.*\nE104,.*BAD_VALUE.*\nE105,Émile.*FIELD_COUNT.*\n$`, string(rejects))

	b.visit("/tables/workers?tab=rows")
	assert.Contains(t, b.text("#sample"), "<script>document.title = 'run'</script>")
	assert.Equal(t, "Workers · Prism", run(b, chromedp.Title()))
	assert.Empty(t, run(b, chromedp.Evaluate[string]("document.cookie")))

	b.visit(activity)
	b.click("#ask-undo")
	b.press("#undo .danger")
	assert.Contains(t, b.text("#undone"), "Undone by")
	assert.Empty(t, s.rows("SELECT * FROM workers"))
}

// TestBrowserEditsATaskByKeyboard uses no pointer. A real browser respells what it is shown, and none of that may reach the task.
func TestBrowserEditsATaskByKeyboard(t *testing.T) {
	s := newSite(t)
	s.serverFile("staff.csv", "id,name,dept,pay\n1,Ada Lindqvist,Legal,5200\n3,Chidi Okafor,Support,3900\n")
	s.sql("CREATE TABLE staff (id INT EXTERNAL ID, name TEXT, dept TEXT, pay DECIMAL(9,2))",
		"INSERT INTO staff VALUES (1, 'Ada Lindqvist', 'Sales', 5000), (2, 'Bo Chen', 'Sales', 4100)",
		"CREATE CONNECTION chat TYPE WEBHOOK OPTIONS (url = 'http://127.0.0.1:1/never')",
		"CREATE DATA CHANGE TASK sync DISPLAY NAME 'Nightly staff' PARAMETERS (site TEXT DEFAULT 'Paris') UPSERT INTO staff SOURCE FILE 'staff.csv' "+
			"OPTIONS (round = 1, list_separator = ' ', header = 'TRUE') MAP ONLY (id = id, dept = dept, name = TRIM( -- as sent\r\n  name)) "+
			"DELETE MISSING MAX 60 PERCENT SKIP WHEN (dept = 'a\rb') SCHEDULE '@daily' RETRY 2 ON FAILURE NOTIFY chat")
	before := s.task("sync")
	b := s.tab()
	b.signIn("root")
	b.visit("/tasks/sync")
	b.inspect("task")
	b.tabTo("#edit")
	b.enter()
	for _, step := range []string{"source", "options", "target", "mapping"} {
		b.inspect("wizard-edit-" + step)
		b.tabTo("#next")
		b.enter()
	}
	b.retype(named("cron"), "30 2 * * *")
	b.tabTo(named("missing"))
	for _, shown := range []bool{false, true} {
		run(b, chromedp.KeyEvent(" "))
		b.await("main", "")
		assert.Equal(t, shown, strings.Contains(b.text("#groups"), "Fail if that is more than"))
	}
	b.inspect("wizard-settings")
	b.tabTo("#next")
	b.enter()
	b.await("#changed-rows", "Bo Chen")
	assert.Contains(t, b.text("#unfilled"), "pay")
	b.inspect("wizard-edit-review")
	b.tabTo("#save")
	b.enter()
	assert.Equal(t, strings.Replace(before, "@daily", "30 2 * * *", 1), s.task("sync"))

	b.tabTo("#ask-run")
	run(b, chromedp.KeyEvent("\r"))
	assert.Contains(t, b.text("#run"), "it deletes the rows that its source lacks")
	b.shoot("task-run")
}

// connect makes the connection far, to a store of files at an address.
func (s *site) connect(store filestoretest.Store, address string) {
	var options []string
	for name, value := range store.Options(address) {
		options = append(options, name+" = "+spell.Text(value))
	}
	s.sql("CREATE OR REPLACE CONNECTION far TYPE " + store.Type + " OPTIONS (" + strings.Join(options, ", ") + ")")
}

// startPostgres starts a PostgreSQL that trusts whoever reaches it on loopback. It returns its port, and a way to run SQL there.
func startPostgres(t *testing.T) (port string, psql func(sql string) string) {
	t.Helper()
	programs := "" // Debian keeps them off the path
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		programs = filepath.Dir(slices.Max(found))
	}
	dir, err := os.MkdirTemp("", "prism-postgres-") //nolint:usetesting // another user must reach it
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var owner syscall.SysProcAttr
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root
		const nobody = 65534
		owner.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		require.NoError(t, os.Chown(dir, nobody, nobody))
	}
	finish := func(program string, args ...string) string {
		c := exec.CommandContext(context.WithoutCancel(t.Context()), filepath.Join(programs, program), args...)
		c.Dir, c.Env, c.SysProcAttr = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}, &owner
		output, err := c.CombinedOutput()
		require.NoError(t, err, "%s: %s", program, output)
		return strings.TrimSpace(string(output))
	}
	finish("initdb", "-D", "data", "-U", "owner", "-E", "UTF8", "--locale=C", "--auth=trust", "--no-sync")
	probe, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, port, _ = net.SplitHostPort(probe.Addr().String())
	require.NoError(t, probe.Close())
	finish("pg_ctl", "start", "-w", "-t", "300", "-D", "data", "-l", "log", "-o", "-h 127.0.0.1 -p "+port+" -k "+dir+" --fsync=off")
	t.Cleanup(func() { finish("pg_ctl", "stop", "-D", "data", "-m", "immediate") })
	return port, func(sql string) string {
		return finish("psql", "-XAtq", "-h", dir, "-p", port, "-U", "owner", "-d", "postgres", "-c", sql)
	}
}

// toReviewFrom takes a new draft from one of the objects of the connection far to a Review of its upsert into orders.
func (b *tab) toReviewFrom(selector, object string) {
	b.Helper()
	b.press("#new-task")
	b.press(`[href="?kind=connection"]`)
	b.onward(choose("#connection", "far"))
	b.set("selector", selector)
	query := run(b, chromedp.Evaluate[string](fmt.Sprintf(`[...document.getElementById("object").options].find((o) => o.text.includes(%q)).value`, object)))
	run(b, choose("#object", query))
	b.inspect("wizard-connection")
	b.press("#next")
	assert.Contains(b, b.text("#rows"), "12.50")
	b.press("#next")
	b.set("table", "orders")
	b.click("[value=UPSERT]")
	for range 3 {
		b.press("#next")
	}
	b.await("#changed-rows", "12.50")
}

const createOrders = "CREATE TABLE orders (id INT EXTERNAL ID, total DECIMAL(9,2))"

func TestBrowserLoadsFromAStoreOfFiles(t *testing.T) {
	s := newSite(t)
	s.sql(createOrders)
	b := s.tab()
	b.signIn("root")
	for _, store := range []filestoretest.Store{filestoretest.S3(t), filestoretest.SFTP(t, "password")} {
		require.NoError(t, store.Put("orders.csv", []byte("id,total\n1,12.50\n2,7.00\n")))
		s.sql("TRUNCATE orders")
		s.connect(store, store.Address)
		b.toReviewFrom("PATTERN", "orders.csv")

		for name, value := range store.Wrong {
			s.sql("ALTER CONNECTION far OPTIONS (" + name + " = " + spell.Text(value) + ")")
		}
		b.press("#run")
		b.arrive("#notice", "your draft is as you left it")
		b.await("#dry-run", "This run would fail")
		b.inspect("wizard-failed")
		assert.Empty(t, s.rows("SELECT * FROM orders"), store.Type)

		s.connect(store, store.Address)
		b.press("#again")
		b.await("#changed-rows", "12.50")
		b.press("#run")
		b.arrive("#activity", "Success")
		assert.Equal(t, "19.50", s.value("SELECT SUM(total) FROM orders"), store.Type)
	}
}

func TestBrowserCancelsALoadFromPostgres(t *testing.T) {
	port, psql := startPostgres(t)
	psql(`CREATE TABLE pace AS SELECT 0 AS seconds;
		CREATE VIEW sales AS SELECT 1 AS id, 12.50::numeric(9,2) AS total FROM pace, pg_sleep(seconds)`)
	s := newSite(t)
	s.sql(createOrders, "CREATE CONNECTION far TYPE POSTGRES OPTIONS (host = '127.0.0.1', port = "+port+", database = 'postgres', user = 'owner', password = 'unchecked', tls = 'off')")
	b := s.tab()
	b.signIn("root")
	b.toReviewFrom("QUERY", "sales")

	// Only the run is to be slow, so it waits for the table while the source is slowed.
	release := s.hold("INSERT INTO orders VALUES (0, 0)")
	b.press("#run")
	psql("UPDATE pace SET seconds = 600")
	release()
	awaitSleepers := func(n string) {
		for deadline := time.Now().Add(time.Minute); psql("SELECT COUNT(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") != n; time.Sleep(50 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "PostgreSQL never has %s queries asleep", n)
		}
	}
	awaitSleepers("1")
	psql("UPDATE pace SET seconds = 0")
	b.inspect("wizard-running")
	b.click("#cancel")
	b.arrive("#notice", "was canceled")
	awaitSleepers("0")
	assert.Empty(t, s.rows("SELECT * FROM orders"))

	b.await("#changed-rows", "12.50")
	b.press("#save-run")
	b.await("#activity", "Success")
	assert.Equal(t, [][]string{{"1", "12.50"}}, s.rows("SELECT * FROM orders"))
}

func TestBrowserMakesAnExportThatTellsAWebhook(t *testing.T) {
	delivered := make(chan []byte, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		message, _ := io.ReadAll(r.Body) // one that is cut short is no JSON
		select {
		case delivered <- message:
		default:
		}
	}))
	t.Cleanup(hook.Close)
	s := newSite(t)
	s.withLake()
	s.sql("ALTER CONNECTION lake OPTIONS (writable = true)", createOrders, "CREATE CONNECTION chat TYPE WEBHOOK OPTIONS (url = '"+hook.URL+"')",
		"CREATE DATA CHANGE TASK fill UPSERT INTO orders SOURCE (SELECT 1 AS id, 12.50 AS total)")
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		s.config.Server.Serve(ctx, listener) // which also runs the tasks that follow others
	}()
	t.Cleanup(func() {
		stop()
		<-stopped
	})

	b := s.tab()
	b.signIn("root")
	b.press("#new-task")
	b.press("#new-export")
	b.press(`[href="?kind=query"]`)
	b.keys(named("text"), "SELECT * FROM orders")
	b.inspect("wizard-query")
	b.press("#next")
	b.set("connection", "lake")
	b.set("file", "in/orders.csv") // which is there already
	b.inspect("wizard-file")
	b.press("#next")
	b.set("trigger", "after")
	b.tick("after")
	b.set("notify", "chat")
	b.inspect("wizard-export-settings")
	b.press("#next")
	b.press("#save")
	assert.Contains(t, b.text("#definition"), "AFTER `fill` ON FAILURE NOTIFY `chat`")

	b.visit("/tasks/fill")
	b.click("#ask-run")
	b.press("#run-now")
	var notice struct {
		State string `json:"state"`
		Task  string `json:"task_name"`
	}
	select {
	case message := <-delivered:
		require.NoError(t, json.Unmarshal(message, &notice))
	case <-time.After(time.Minute):
		require.FailNow(t, "the webhook is never told")
	}
	assert.Equal(t, []string{"Failed", "export_query"}, []string{notice.State, notice.Task})
}
