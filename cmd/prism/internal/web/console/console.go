// Package console serves the web console. Its pages are rendered here, and work
// without their script, which adds live previews and progress.
package console

import (
	"crypto/subtle"
	"log/slog"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/cmd/prism/internal/web/ticket"
	"github.com/prism/prism/sqlfront"
)

const (
	maxForm = 4 << 20
	// tokenField is the field, first in every form, that proves it came from a page of the session.
	tokenField = "csrf"
)

type console struct {
	server   *sqlfront.Server
	log      *slog.Logger
	now      func() time.Time
	pages    pages
	sessions *ticket.Book[*session]
	throttle ticket.Throttle
}

// routes has the handlers of one area of the console, by pattern.
type routes map[string]func(*visit) error

// A visit is a request. Its session and connection are nil until the user is known.
type visit struct {
	*http.Request
	*console
	w       http.ResponseWriter
	session *session
	db      *data.Conn
	// files is the rest of a form that has files.
	files *multipart.Reader
	// survey is the last that this request has made.
	survey *survey
}

// New returns the console's handler.
func New(server *sqlfront.Server, log *slog.Logger, now func() time.Time) http.Handler {
	c := &console{server: server, log: log, now: now, pages: parsePages(), sessions: ticket.NewBook[*session](sessionLife, now)}
	c.throttle.Now = now
	mux := http.NewServeMux()
	for _, area := range []routes{frameRoutes(), activityRoutes(), catalogRoutes(), taskRoutes()} {
		for route, handle := range area {
			mux.Handle(route, c.handler(signedIn(handle)))
		}
	}
	mux.Handle("GET /signin", c.handler(func(v *visit) error { return signInPage(v, "", nil) }))
	mux.Handle("POST /signin", c.handler(signIn))
	mux.HandleFunc("GET /static/{file...}", serveStatic)
	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(c.handler(func(*visit) error { return errForged }))
	return guard.Handler(mux)
}

func frameRoutes() routes {
	return routes{
		"GET /{$}":            dashboard,
		"GET /lineage/{name}": showLineage,
		"POST /signout":       signOut,
		"/":                   func(*visit) error { return data.NotFound("page") },
	}
}

var errForged = data.Refuse(http.StatusForbidden, "the form is from another site or an earlier session; reload the page, and try again")

func (c *console) handler(handle func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Request: r, console: c, w: w}
		if err := handle(v); err != nil {
			p := v.explain(err)
			_ = show(v, frame{Template: "problem", Title: http.StatusText(p.Status), status: p.Status}, p) // it has been logged
		}
	}
}

// explain logs an error that is Prism's own fault. Once the visitor has left, any error may come of that.
func (v *visit) explain(err error) *data.Problem {
	p := data.Explain(err)
	if p.Status == http.StatusInternalServerError && v.Context().Err() == nil {
		v.log.Error("a page failed", "route", v.Pattern, "error", err)
	}
	return p
}

func signedIn(handle func(*visit) error) func(*visit) error {
	return func(v *visit) error {
		if v.session = v.findSession(); v.session == nil {
			return v.askToSignIn()
		}
		v.db = data.Open(v.session.pass, v.Request)
		defer v.db.Close()
		if v.Method == http.MethodPost {
			token, err := v.readForm()
			if err != nil {
				return err
			} else if subtle.ConstantTimeCompare([]byte(token), []byte(v.session.token)) != 1 {
				return errForged
			}
		}
		return handle(v)
	}
}

// readForm reads a whole form, or of one that has files only the token.
func (v *visit) readForm() (token string, err error) {
	if !strings.HasPrefix(v.Header.Get("Content-Type"), "multipart/") {
		v.Body = http.MaxBytesReader(v.w, v.Body, maxForm)
		if v.ParseForm() != nil {
			return "", data.Refuse(http.StatusBadRequest, "the form is malformed, or larger than 4 MiB")
		}
		return v.PostForm.Get(tokenField), nil
	}
	if v.files, err = v.MultipartReader(); err == nil {
		if part, err := v.files.NextPart(); err == nil && part.FormName() == tokenField {
			return readShort(part), nil
		}
	}
	return "", nil
}

// field is a value of the form that was posted, without spaces around it.
func (v *visit) field(name string) string { return strings.TrimSpace(v.PostForm.Get(name)) }

func (v *visit) query(name string) string { return v.URL.Query().Get(name) }

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.Request, path, http.StatusSeeOther)
	return nil
}

// report goes to a page, which says that something was done, or why it was not.
func (v *visit) report(path, done string, err error) error {
	note := notice{Text: done}
	if err != nil {
		note = notice{v.explain(err).Message, true}
	}
	v.session.notice.Store(&note)
	return v.redirect(path)
}
