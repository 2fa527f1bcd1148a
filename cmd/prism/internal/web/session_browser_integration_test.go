//go:build integration

package web_test

import (
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBrowserSessionOverTLSEndsWithAWord(t *testing.T) {
	s := newSite(t, withTLS)
	s.serverFile("t.csv", "id\n1\nx\n")
	s.sql("CREATE TABLE t (id INT)", "RUN DATA CHANGE INSERT INTO t SOURCE FILE 't.csv'")
	b := s.tab()
	b.signIn("root")
	cookies := func() []*network.Cookie {
		jar, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
		require.NoError(t, err)
		return jar.Cookies
	}
	require.Len(t, cookies(), 1)
	cookie := cookies()[0]
	assert.Equal(t, "__Host-prism_session", cookie.Name)
	assert.True(t, cookie.Secure && cookie.HTTPOnly && cookie.SameSite == network.CookieSameSiteLax, "%+v", cookie)

	b.visit("/activities/1")
	for name, ask := range map[string]func(){
		"download": func() { b.press("#download") },
		"undo":     func() { b.click("#ask-undo"); b.press("#undo .danger") },
	} {
		s.pass(13 * time.Hour)
		ask()
		assert.Contains(t, b.text("main"), "Your session has ended", name)
		b.inspect("signin-ended")
		b.keys("[name=user]", "root")
		b.onward(chromedp.SendKeys(chromedp.CSS("[name=password]"), password+"\r"))
		assert.Contains(t, b.text("h1"), "Activity 1", name)
		assert.Contains(t, b.text("#notice"), "was not done", name)
	}
	saved, err := os.ReadDir(b.downloads)
	require.NoError(t, err)
	assert.Empty(t, saved)
	assert.Equal(t, "1", s.value("SELECT COUNT(*) FROM t"))

	b.press(".account button")
	assert.Empty(t, cookies())
}
