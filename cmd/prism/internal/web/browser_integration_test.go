//go:build integration

package web_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var screenshots = flag.String("screenshots", "", "a directory for a picture of each page")

// expectedInConsole matches what a browser logs of a refusal, or of a server that a test has stopped.
var expectedInConsole = regexp.MustCompile(`responded with a status of 4|net::ERR_(CONNECTION_|SOCKET_|EMPTY_RESPONSE)`)

// A tab is Chromium, which can resolve no name and so reaches only the site.
type tab struct {
	*site
	ctx       context.Context //nolint:containedctx // it is how chromedp names a tab
	downloads string
}

func (s *site) tab() *tab {
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("ignore-certificate-errors", s.secure != nil), // the site's is httptest's
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(2*time.Minute))...)
	ctx, closeTab := chromedp.NewContext(allocator)
	b := &tab{s, ctx, s.TempDir()}
	require.NoError(s, chromedp.Do(ctx, chromedp.EmulateViewport(desktop, 800)))
	messages, listened := chromedp.Console(ctx), make(chan struct{})
	go func() { // a script that fails, or anything that the policy blocks, shows here
		defer close(listened)
		for message, err := range messages {
			if err == nil && !expectedInConsole.MatchString(message.Text) {
				s.Errorf("the browser's console: %s", message.Text)
			}
		}
	}()
	s.Cleanup(func() {
		closeTab()
		stop()
		<-listened
	})
	_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads, EventsEnabled: new(true),
	})
	require.NoError(s, err)
	return b
}

func run[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
		b.Log(shown)
		b.shoot("failure")
	}
	require.NoError(b, err)
	return value
}

func (b *tab) visit(path string) { b.Helper(); run(b, chromedp.Navigate(b.url+path)) }

func (b *tab) click(css string) { b.Helper(); run(b, chromedp.Click(chromedp.CSS(css))) }

func (b *tab) keys(css, keys string) { b.Helper(); run(b, chromedp.SendKeys(chromedp.CSS(css), keys)) }

func (b *tab) text(css string) string { b.Helper(); return run(b, chromedp.Text(chromedp.CSS(css))) }

// onward does something that leads to another page, and waits for that.
func (b *tab) onward(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	run(b, chromedp.WaitEvent(page.LoadEventFired, nil, action))
}

func (b *tab) press(css string) { b.Helper(); b.onward(chromedp.Click(chromedp.CSS(css))) }

func choose(css, value string) chromedp.Action[chromedp.Void] {
	return chromedp.Evaluate[chromedp.Void](fmt.Sprintf(`{ const c = document.querySelector(%q); c.value = %q; c.dispatchEvent(new Event("change", {bubbles: true})) }`, css, value))
}

// await waits for the page's own script to make it say something.
func (b *tab) await(css, words string) {
	b.Helper()
	says := fmt.Sprintf(`!document.querySelector("[aria-busy]") && !!document.querySelector(%q)?.innerText.includes(%q)`, css, words)
	for deadline := time.Now().Add(time.Minute); !run(b, chromedp.Evaluate[bool](says)); time.Sleep(50 * time.Millisecond) {
		require.True(b, time.Now().Before(deadline), "%s never says %q: %s", css, words, b.text("main"))
	}
}

const desktop, phone = 1280, 390

// shoot keeps a picture of the whole page, wide and narrow, light and dark, if pictures are wanted.
func (b *tab) shoot(name string) {
	if *screenshots == "" {
		return
	}
	for _, look := range []struct {
		suffix, scheme string
		width          int64
	}{{"-narrow-dark", "dark", phone}, {"-narrow", "light", phone}, {"-dark", "dark", desktop}, {"", "light", desktop}} {
		scheme := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: scheme})
		require.NoError(b, errors.Join(err, chromedp.Do(b.ctx, chromedp.EmulateViewport(look.width, 800))))
		height, err := chromedp.Run(b.ctx, chromedp.Evaluate[int64]("document.documentElement.scrollHeight"))
		require.NoError(b, errors.Join(err, chromedp.Do(b.ctx, chromedp.EmulateViewport(look.width, height))))
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(b, errors.Join(err, chromedp.Do(b.ctx, chromedp.EmulateViewport(desktop, 800))))
		require.NoError(b, os.WriteFile(filepath.Join(*screenshots, name+look.suffix+".png"), picture, 0o600))
	}
}

// inspect checks that the page fits a phone with all its text legible, and keeps its pictures.
func (b *tab) inspect(name string) {
	b.Helper()
	b.shoot(name)
	run(b, chromedp.EmulateViewport(phone, 800))
	assert.Equal(b, phone, run(b, chromedp.Evaluate[int]("document.documentElement.scrollWidth")), "%s fits a phone", name)
	const tiny = `[...document.querySelectorAll("svg text, svg b")].filter((text) => text.getBoundingClientRect().height < 11).length`
	assert.Zero(b, run(b, chromedp.Evaluate[int](tiny)), "%s has no tiny labels", name)
	run(b, chromedp.EmulateViewport(desktop, 800))
}

// tabTo presses the Tab key until a control has the focus.
func (b *tab) tabTo(css string) {
	b.Helper()
	for presses := 0; !run(b, chromedp.Evaluate[bool](fmt.Sprintf("document.activeElement.matches(%q)", css))); presses++ {
		require.Less(b, presses, 200, "the Tab key never reaches %s", css)
		run(b, chromedp.KeyEvent("\t"))
	}
}

func (b *tab) signIn(user string) {
	b.visit("/")
	b.shoot("signin")
	b.keys("[name=user]", user)
	b.onward(chromedp.SendKeys(chromedp.CSS("[name=password]"), password+"\r"))
}

// withHistory gives a site half a year of loads.
func (s *site) withHistory() {
	s.sql("CREATE TABLE orders (order_id BIGINT EXTERNAL ID, total NUMERIC(12,2) REQUIRED, placed DATE FORMAT 'MM/dd/yyyy', channel TEXT DEFAULT 'web' COMMENT 'Where the order came in') DISPLAY NAME 'Orders' COMMENT 'One row for each order'",
		"CREATE TABLE workers (employee_id VARCHAR(20) EXTERNAL ID, name TEXT) DISPLAY NAME 'Workers' RETAIN 30 DAYS",
		"CREATE DATASET by_channel DISPLAY NAME 'Sales by channel' AS SELECT channel, SUM(total) AS total FROM orders GROUP BY channel",
		"CREATE DATA CHANGE TASK orders DISPLAY NAME 'Nightly orders' UPSERT INTO orders SOURCE FILE 'orders.csv' SCHEDULE '30 2 * * *'",
		"CREATE DATA CHANGE TASK roster DISPLAY NAME 'Monthly roster' UPSERT INTO workers SOURCE UPLOAD")
	random, id := rand.New(rand.NewPCG(1, 2)), 0
	s.pass(-175 * day)
	for i := range 175 {
		s.pass(day)
		file := []byte("order_id,total\n")
		for range (150 + 3*i + random.IntN(300)) / (1 + i%7/5*2) {
			id++
			file = fmt.Appendf(file, "%d,%d.50\n", id, random.IntN(900))
		}
		if i%9 == 1 {
			file = append(file, "0,n/a\n"...)
		} else if i%43 == 0 {
			file = []byte("order_id,total\n1,n/a\n")
		}
		require.NoError(s, os.WriteFile(filepath.Join(s.imports, "orders.csv"), file, 0o600))
		_, err := s.root.ExecContext(s.Context(), "RUN DATA CHANGE TASK orders")
		require.Equal(s, i%43 == 0 && i%9 != 1, err != nil, err)
		for n := range random.IntN(2 + i/90) {
			s.sql(fmt.Sprintf("INSERT INTO workers VALUES ('E%d-%d', 'New hire')", i, n))
		}
	}
}

func TestBrowserShowsEveryPage(t *testing.T) {
	s := newSite(t)
	s.withHistory()
	s.withLake()
	s.withPipeline()
	held := s.withHeldRun()
	s.sql("CREATE DATA CHANGE TASK rates INSERT INTO regions SOURCE FILE 'rates.csv' SCHEDULE '0 0 29 2 *' EXPECT EVERY '1h'")
	s.attempt("RUN DATA CHANGE TASK rates", "rates.csv")
	s.pass(2 * time.Hour)
	b := s.tab()
	b.signIn("root")
	for _, p := range []struct{ name, path, words string }{
		{"dashboard", "/", "Waiting for approval"},
		{"tables", "/tables", "Orders"},
		{"datasets", "/datasets", "Sales by channel"},
		{"tasks", "/tasks", "Nightly orders"},
		{"connections", "/connections", "lake"},
		{"table", "/tables/orders", "Where the order came in"},
		{"table-activities", "/tables/orders?tab=activities", "Next"},
		{"dataset", "/datasets/by_channel", "web"},
		{"task", "/tasks/orders", "SCHEDULE"},
		{"activities", "/activities?state=Failed", "Failed"},
		{"activity-failed", "/activities/1", "Every row was rejected"},
		{"activity-held", held, "waits for approval"},
		{"changes", held + "/changes", "would change"},
		{"lineage", "/lineage/mart", "load_sales"},
		{"missing", "/tables/nothing", "no such table"},
		{"search", "/tables?q=nothing", "Nothing matches"},
	} {
		b.visit(p.path)
		assert.Contains(t, b.text("main"), p.words)
		b.inspect(p.name)
	}
	b.visit("/tables")
	run(b, chromedp.KeyEvent("/"))
	assert.Equal(t, "q", run(b, chromedp.Evaluate[string]("document.activeElement.name")))
}
