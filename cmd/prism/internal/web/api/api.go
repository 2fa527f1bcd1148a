// Package api serves the routes of version 3 of Workday's Prism REST API, so
// that a script which was written for it can load this server.
package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/cmd/prism/internal/web/ticket"
	"github.com/prism/prism/sqlfront"
)

const (
	base    = "/api/prismAnalytics/v3/{tenant}"
	maxJSON = 4 << 20
)

type api struct {
	server  *sqlfront.Server
	log     *slog.Logger
	now     func() time.Time
	tokens  *ticket.Book[*sqlfront.Pass]
	buckets inUse
}

// A call is a request that has a good token.
type call struct {
	*http.Request
	w  http.ResponseWriter
	db *data.Conn
}

// A resource is what each method does at one path.
type resource map[string]func(*call) error

// New returns the handler of /api/ and /ccx/.
func New(server *sqlfront.Server, log *slog.Logger, now func() time.Time) http.Handler {
	a := &api{server: server, log: log, now: now, tokens: ticket.NewBook[*sqlfront.Pass](tokenLife, now)}
	a.buckets.uploads = map[bucketKey]int{}
	const get, post = http.MethodGet, http.MethodPost
	mux := http.NewServeMux()
	for path, methods := range map[string]resource{
		"/tables":                            {get: ok(listTables), post: created(createTable)},
		"/tables/{id}":                       {get: ok(getTable), http.MethodPut: ok(putTable), http.MethodPatch: ok(patchTable)},
		"/buckets":                           {get: ok(listBuckets), post: created(a.createBucket)},
		"/buckets/{id}":                      {get: ok(getBucket)},
		"/buckets/{id}/files":                {post: created(a.fillBucket)},
		"/buckets/{id}/complete":             {post: created(a.completeBucket)},
		"/buckets/{id}/errorFile":            {get: bucketErrors},
		"/dataChanges":                       {get: ok(listChanges)},
		"/dataChanges/{id}":                  {get: ok(getChange)},
		"/dataChanges/{id}/validate":         {get: ok(validateChange)},
		"/dataChanges/{id}/activities":       {post: created(startActivity)},
		"/dataChanges/{id}/activities/{aid}": {get: ok(getActivity)},
		"/dataChanges/{id}/cancel/{aid}":     {post: ok(cancelActivity)},
		"/fileContainers":                    {post: created(createContainer)},
		"/fileContainers/{id}/files":         {get: ok(listFiles), post: created(fillContainer)},

		"/dataChanges/{id}/activities/{aid}/errorFile": {get: activityErrors},
	} {
		mux.Handle(base+path, a.serve(methods))
	}
	mux.HandleFunc("/ccx/oauth2/{tenant}/token", a.token)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		a.fail(w, r, data.Refuse(http.StatusNotFound, "there is no such route; the API is under %s", base))
	})
	return mux
}

func (a *api) serve(methods resource) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		pass, err := a.bearer(r)
		if err != nil {
			a.fail(w, r, err)
			return
		}
		c := &call{r, w, data.Open(pass, r)}
		defer c.db.Close()
		if handle := methods[r.Method]; handle != nil {
			err = handle(c)
		} else {
			err = wrongMethod(w, slices.Sorted(maps.Keys(methods))...)
		}
		if err != nil {
			a.fail(w, r, err)
		}
	}
}

func wrongMethod(w http.ResponseWriter, allowed ...string) error {
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return data.Refuse(http.StatusMethodNotAllowed, "this route takes %s", strings.Join(allowed, " or "))
}

func ok[T any](handle func(*call) (T, error)) func(*call) error { return answer(http.StatusOK, handle) }

func created[T any](handle func(*call) (T, error)) func(*call) error {
	return answer(http.StatusCreated, handle)
}

func answer[T any](status int, handle func(*call) (T, error)) func(*call) error {
	return func(c *call) error {
		body, err := handle(c)
		if err == nil {
			write(c.w, status, body)
		}
		return err
	}
}

func write[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) //nolint:errchkjson // it fails only when the client has left
}

type failure struct {
	Error  string   `json:"error"`
	Errors []detail `json:"errors"`
}

type detail struct {
	Error string `json:"error"`
	Code  string `json:"code"`
	Field string `json:"field"`
}

func codeOf(status int) string {
	return strings.ToUpper(strings.ReplaceAll(cmp.Or(http.StatusText(status), "Canceled"), " ", "_"))
}

func (a *api) fail(w http.ResponseWriter, r *http.Request, err error) {
	p := data.Explain(err)
	switch p.Status {
	case http.StatusInternalServerError:
		a.log.Error("a request failed", "route", r.Pattern, "error", err)
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", `Bearer realm="prism"`)
	}
	write(w, p.Status, failure{p.Message, []detail{{p.Message, codeOf(p.Status), p.Field}}})
}

// decode reads a JSON body, and passes over the keys that it has no use for.
// No body at all is an empty object.
func decode[T any](c *call) (body T, err error) {
	text, err := io.ReadAll(http.MaxBytesReader(c.w, c.Body, maxJSON))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return body, data.Refuse(http.StatusRequestEntityTooLarge, "a JSON body holds at most 4 MiB")
	}
	if err == nil && len(text) > 0 {
		err = json.Unmarshal(text, &body)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return body, data.Invalid(wrong.Field, "%s cannot be a JSON %s", cmp.Or(wrong.Field, "the body"), wrong.Value)
	} else if err != nil {
		return body, data.Invalid("", "the body is not the JSON that this route takes: %v", err)
	}
	return body, nil
}
