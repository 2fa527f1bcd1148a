//go:build integration

package web_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/cmd/prism/internal/web"
)

// retype replaces what a control has, as a person does who selects it all first.
func (b *tab) retype(css, text string) {
	b.Helper()
	b.tabTo(css) // which selects an input's text
	run(b, chromedp.KeyEvent(text))
}

func (b *tab) enter() { b.Helper(); b.onward(chromedp.KeyEvent("\r")) }

// TestBrowserMendsRejectsAndApprovesByKeyboard uses no pointer.
func TestBrowserMendsRejectsAndApprovesByKeyboard(t *testing.T) {
	s := newSite(t)
	const long = "Asked to be paid on the first of the month from now on, and not on the last"
	s.serverFile("claims.csv", "id,claimant,amount,note\n1,Ada,10.50,\n2,Bo,a lot,\"two\r\nlines\"\n3,Cy,n/a,\""+long+"\"\n4,Di,4.00,\n")
	s.sql("CREATE TABLE claims (id INT EXTERNAL ID, claimant TEXT, amount DECIMAL(9,2), note TEXT)", "RUN DATA CHANGE UPSERT INTO claims SOURCE FILE 'claims.csv'")
	held := s.withHeldRun()
	b := s.tab()
	b.signIn("root")

	b.tabTo("#activity-1")
	b.enter()
	assert.NotContains(t, b.text("#rejects"), long)
	b.tabTo("#rejects tr:last-child summary")
	run(b, chromedp.KeyEvent("\r"))
	b.await("#rejects", long)
	b.inspect("activity-rejects")
	b.tabTo("#mend")
	b.enter()
	b.retype(`[name="row.0.2"]`, "20.25")
	b.retype(`[name="row.1.2"]`, "thirty")
	b.inspect("mending")
	b.enter()
	b.await("h1", "Warning")
	b.await("#rejects", "thirty")
	b.inspect("activity-correction")
	b.tabTo("#mend")
	b.enter()
	b.retype(`[name="row.0.2"]`, "30")
	b.enter()
	b.await("h1", "Success")
	b.await("#facts", "Rejects still open: 0")
	assert.Equal(t, [][]string{{"20.25", "two\r\nlines"}, {"30.00", long}}, s.rows("SELECT amount, note FROM claims WHERE id IN (2, 3) ORDER BY id"))

	b.tabTo(`nav [href="/"]`)
	b.enter()
	b.tabTo(`#waiting [href="` + held + `"]`)
	b.enter()
	b.tabTo("#approve")
	b.enter()
	assert.Equal(t, "19900000.00", s.value("SELECT SUM(pay) FROM payroll"))
	b.tabTo("#ask-undo")
	run(b, chromedp.KeyEvent("\r"))
	b.tabTo("#undo .danger")
	b.enter()
	assert.Equal(t, "199000.00", s.value("SELECT SUM(pay) FROM payroll"))
}

// withOutages moves the site to a server that hangs up on every request while it is down.
func (s *site) withOutages() (down *atomic.Bool) {
	down = new(atomic.Bool)
	handler := web.Handler(s.config)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, r)
	}))
	s.Cleanup(server.Close)
	s.url = server.URL
	return down
}

func TestBrowserKeepsALivePageTruthful(t *testing.T) {
	s := newSite(t)
	s.sql("CREATE TABLE t (id INT)")
	down := s.withOutages()
	b := s.tab()
	b.signIn("root")
	release := s.hold("INSERT INTO t VALUES (0)")
	queued := "/activities/" + s.value("RUN DATA CHANGE INSERT INTO t SOURCE (SELECT 1 AS id) ASYNC")
	b.visit(queued)
	b.inspect("activity-queued")

	// The page offers nothing that is refused, so its form is sent to what will be.
	b.onward(chromedp.Evaluate[chromedp.Void](`{ const { form } = document.getElementById("cancel"); form.action = "` + queued + `/approve"; form.submit() }`))
	b.await("#notice", "is not held")

	down.Store(true)
	b.await("#unreachable", "Prism does not answer")
	assert.NotContains(t, b.text("main"), "Waiting for the table")
	b.shoot("unreachable")
	down.Store(false)
	b.await("main", "Waiting for the table")

	release()
	b.await("h1", "Success")
	assert.Contains(t, b.text("#notice"), "is not held", "no refresh has wiped the refusal")
}
