package web_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/tls"
	"database/sql"
	"io"
	"log/slog"
	"mime/multipart"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/cmd/prism/internal/web"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront"
)

const (
	password = "correct horse"
	uploads  = "'Prism: Manage File Containers'"
)

// A site is a whole server on loopback, with a clock that a test can move.
type site struct {
	*testing.T
	url, dir, imports string
	store             engine.Store
	trino             engine.Trino
	secure            *tls.Config
	transport         http.RoundTripper
	skew              atomic.Int64
	config            web.Config
	root              *sql.DB
	stop              func()
}

func newSite(t *testing.T, options ...func(*site)) *site {
	t.Helper()
	s := &site{T: t, dir: t.TempDir(), imports: t.TempDir(), transport: &http.Transport{}}
	for _, option := range options {
		option(s)
	}
	s.start()
	t.Cleanup(func() { s.stop() })
	return s
}

// withTLS borrows httptest's certificate, and the client that trusts it.
func withTLS(s *site) {
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	s.secure, s.transport = &tls.Config{Certificates: lender.TLS.Certificates}, lender.Client().Transport
}

func (s *site) now() time.Time { return time.Now().Add(time.Duration(s.skew.Load())) }

func (s *site) pass(d time.Duration) { s.skew.Add(int64(d)) }

// Write fails the test on anything that is logged as an error.
func (s *site) Write(line []byte) (int, error) {
	s.Errorf("logged: %s", line)
	return len(line), nil
}

func (s *site) start() {
	ctx, log := context.Background(), slog.New(slog.NewTextHandler(s, &slog.HandlerOptions{Level: slog.LevelError}))
	e, err := engine.Open(ctx, engine.Config{Dir: s.dir, ImportDir: s.imports, Store: s.store, Trino: s.trino, Now: s.now, Log: log})
	require.NoError(s, err)
	server, err := sqlfront.New(ctx, sqlfront.Config{Engine: e, Log: log})
	require.NoError(s, err)
	require.NoError(s, server.SetPassword(ctx, sqlfront.Root, password))
	login := mysql.NewConfig()
	login.User, login.Passwd, login.DBName, login.Logger = sqlfront.Root, password, "prism", &mysql.NopLogger{}
	login.DialFunc = func(context.Context, string, string) (net.Conn, error) { return server.Dial(), nil }
	connector, err := mysql.NewConnector(login)
	require.NoError(s, err)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	require.NoError(s, err)
	s.root, s.config = sql.OpenDB(connector), web.Config{Server: server, Engine: e, Log: log, Now: s.now}
	s.url = "http://" + listener.Addr().String()
	if s.secure != nil {
		s.url = "https://" + listener.Addr().String()
	}
	stop := web.Serve(s.config, listener, s.secure)
	s.stop = func() {
		(&http.Client{Transport: s.transport}).CloseIdleConnections()
		stop(ctx)
		assert.NoError(s, s.root.Close())
		assert.NoError(s, server.Close(ctx))
		assert.NoError(s, e.Close())
	}
}

// sql runs statements as root.
func (s *site) sql(statements ...string) {
	s.Helper()
	for _, statement := range statements {
		_, err := s.root.ExecContext(s.Context(), statement)
		require.NoError(s, err, statement)
	}
}

// rows gives a result as text, with NULL spelled out.
func (s *site) rows(statement string) (all [][]string) {
	s.Helper()
	rows, err := s.root.QueryContext(s.Context(), statement)
	require.NoError(s, err, statement)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(s, err)
	for rows.Next() {
		cells, targets, row := make([]*string, len(columns)), make([]any, len(columns)), make([]string, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		require.NoError(s, rows.Scan(targets...))
		for i, cell := range cells {
			row[i] = "NULL"
			if cell != nil {
				row[i] = *cell
			}
		}
		all = append(all, row)
	}
	require.NoError(s, rows.Err())
	return all
}

func (s *site) value(statement string) string {
	s.Helper()
	return s.rows(statement)[0][0]
}

func (s *site) user(name string, grants ...string) {
	s.Helper()
	s.sql("CREATE USER " + name + " IDENTIFIED BY '" + password + "'")
	for _, grant := range grants {
		s.sql("GRANT " + grant + " TO " + name)
	}
}

// serverFile puts a file where SOURCE FILE finds it.
func (s *site) serverFile(name, content string) {
	s.Helper()
	require.NoError(s, os.WriteFile(filepath.Join(s.imports, name), []byte(content), 0o600))
}

// attempt runs a statement whose activity does not succeed, and returns the path of that activity's page.
func (s *site) attempt(statement, why string) string {
	s.Helper()
	_, err := s.root.ExecContext(s.Context(), statement)
	require.ErrorContains(s, err, why)
	return s.newestActivity()
}

func (s *site) newestActivity() (path string) {
	s.Helper()
	return "/activities/" + s.value("SELECT MAX(activity_id) FROM prism_system.activities")
}

// hold locks a table, so that runs on it stay queued until release.
func (s *site) hold(insert string) (release func()) {
	tx, err := s.root.BeginTx(s.Context(), nil)
	require.NoError(s, err)
	_, err = tx.ExecContext(s.Context(), insert)
	require.NoError(s, err)
	return func() { require.NoError(s, tx.Rollback()) }
}

// A reply is a response that has been read.
type reply struct {
	status     int
	header     http.Header
	path, body string
}

type body struct {
	kind    string
	content []byte
}

func (s *site) send(client *http.Client, method, path string, b body, headers ...string) reply {
	s.Helper()
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, bytes.NewReader(b.content))
	require.NoError(s, err)
	request.Header.Set("Content-Type", b.kind)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	require.NoError(s, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s, err)
	return reply{response.StatusCode, response.Header, response.Request.URL.RequestURI(), string(text)}
}

// plain is a client with no cookies, that follows no redirect.
func (s *site) plain() *http.Client {
	return &http.Client{Transport: s.transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// A part is a file of a form, or a value if it has no file name.
type part struct{ name, file, content string }

func multipartOf(parts ...part) body {
	var buffer bytes.Buffer
	w := multipart.NewWriter(&buffer)
	for _, p := range parts {
		if p.file == "" {
			_ = w.WriteField(p.name, p.content)
		} else if file, err := w.CreateFormFile(p.name, p.file); err == nil {
			_, _ = io.WriteString(file, p.content)
		}
	}
	_ = w.Close()
	return body{w.FormDataContentType(), buffer.Bytes()}
}

func zipped(text string) string {
	var buffer bytes.Buffer
	w := gzip.NewWriter(&buffer)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return buffer.String()
}
