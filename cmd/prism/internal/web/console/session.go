package console

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/cmd/prism/internal/web/ticket"
	"github.com/prism/prism/sqlfront"
)

const sessionLife = 12 * time.Hour

// A session is one browser's sign-in.
type session struct {
	pass   *sqlfront.Pass
	token  string
	notice atomic.Pointer[notice] // for the next page

	mu     sync.Mutex
	drafts []*draft
}

type notice struct {
	Text   string
	Failed bool
}

// cookie is Secure wherever the browser uses TLS, if only as far as a proxy. A
// client that forges the header can harm only its own session.
func (v *visit) cookie(value string) *http.Cookie {
	c := &http.Cookie{Name: "prism_session", Value: value, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if v.TLS != nil || v.Header.Get("X-Forwarded-Proto") == "https" {
		c.Name, c.Secure = "__Host-"+c.Name, true
	}
	return c
}

func (v *visit) sessionTicket() string {
	if c, err := v.Cookie(v.cookie("").Name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) findSession() *session {
	if s, found := v.sessions.Find(v.sessionTicket()); found && s.pass.Holds(data.From(v.Request)) {
		return s
	}
	return nil
}

// ownPath matches the addresses that no browser takes for another site's.
var ownPath = regexp.MustCompile(`^(/[\w.%$&+=:@~-]+)+(\?[\w.%&=+~*-]*)?$`)

// askToSignIn sends a visitor who has no session to sign in, and from there to the page that was
// wanted. A form or a download is no page, so the visitor goes back to where it was, and is told.
func (v *visit) askToSignIn() error {
	if v.URL.Path == "/signout" {
		return v.redirect("/signin")
	}
	query, wanted := url.Values{}, v.URL.RequestURI()
	if v.Method == http.MethodPost || isDownload(v.Pattern) {
		wanted = "/"
		if from, err := url.Parse(v.Referer()); err == nil && from.Path != "" {
			wanted = from.RequestURI()
		}
		query.Set("ended", "1")
	}
	if ownPath.MatchString(wanted) {
		query.Set("next", wanted)
	}
	return v.redirect((&url.URL{Path: "/signin", RawQuery: query.Encode()}).String())
}

func isDownload(pattern string) bool { return path.Ext(pattern) == ".csv" }

func (v *visit) next() string {
	if next := v.query("next"); ownPath.MatchString(next) {
		return next
	}
	return "/"
}

func signInPage(v *visit, user string, err error) error {
	return show(v, frame{Template: "signin", Title: "Sign in"}.failing(v, err), struct {
		User, Next string
		Ended      bool
	}{user, v.next(), v.query("ended") != ""})
}

func signIn(v *visit) error {
	if _, err := v.readForm(); err != nil {
		return err
	}
	var pass *sqlfront.Pass
	user, from := v.PostForm.Get("user"), data.From(v.Request)
	tried := v.throttle.Try(from, user, func() bool {
		pass = v.server.SignIn(user, v.PostForm.Get("password"), from)
		return pass != nil
	})
	if !tried {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(ticket.Window.Seconds())))
		return signInPage(v, user, data.Refuse(http.StatusTooManyRequests, "too many attempts have failed; wait a minute, and try again"))
	} else if pass == nil {
		return signInPage(v, user, data.Refuse(http.StatusForbidden, "the user name or the password is wrong"))
	}
	v.sessions.Revoke(v.sessionTicket())
	s := &session{pass: pass, token: rand.Text()}
	if v.query("ended") != "" {
		s.notice.Store(&notice{"Your session had ended, so what you last asked for was not done. Please ask for it again.", true})
	}
	http.SetCookie(v.w, v.cookie(v.sessions.Issue(user, s)))
	return v.redirect(v.next())
}

func signOut(v *visit) error {
	v.sessions.Revoke(v.sessionTicket())
	gone := v.cookie("") //nolint:gosec // it has the attributes of the one that it ends
	gone.MaxAge = -1
	http.SetCookie(v.w, gone)
	return v.redirect("/signin")
}
