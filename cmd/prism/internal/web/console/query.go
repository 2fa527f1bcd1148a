package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

const maxStatements = 100

func queryPath(sql string) string { return "/query?sql=" + url.QueryEscape(sql) }

// queries has a way to cancel each script that is running. A script lasts no longer than its request.
type queries struct {
	mu      sync.Mutex
	cancels map[editor]context.CancelFunc
}

// An editor is one copy of the query page.
type editor struct {
	session *session
	id      string
}

func newQueries() *queries { return &queries{cancels: map[editor]context.CancelFunc{}} }

// begin refuses a second script from one editor, which is what a double click sends.
func (q *queries) begin(v *visit) (ctx context.Context, end func(), err error) {
	e := editor{v.session, v.field("editor")}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.cancels[e] != nil {
		return nil, nil, data.Refuse(http.StatusConflict, "this page's last statement is still running")
	}
	ctx, cancel := context.WithCancel(v.Context())
	q.cancels[e] = cancel
	return ctx, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		delete(q.cancels, e)
		cancel()
	}, nil
}

func (q *queries) cancel(v *visit) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if cancel := q.cancels[editor{v.session, v.field("editor")}]; cancel != nil {
		cancel()
	}
	v.w.WriteHeader(http.StatusNoContent)
	return nil
}

type queryPage struct {
	SQL, Database, Editor string
	Databases             []string
	Answers               []data.Answer
	// Skipped counts the statements that a failure or a cancel has kept from running.
	Skipped int
	// RolledBack says that the script has left a transaction open.
	RolledBack bool
}

// serve shows the editor. Only a post runs anything, so a link cannot.
func (q *queries) serve(v *visit) (err error) {
	page := queryPage{SQL: v.query("sql"), Database: cmp.Or(v.field("database"), catalog.DefaultDatabase), Editor: cmp.Or(v.field("editor"), rand.Text())}
	var refusal error
	if v.Method == http.MethodPost {
		page.SQL = v.typed("sql")
		var sent bool
		if sent, refusal = q.act(v, &page); sent {
			return nil
		}
	}
	if page.Databases, err = v.db.Databases(v.Context()); err != nil && page.Answers == nil { // a script may have ended its own session
		return err
	}
	return show(v, frame{Template: "query", Title: "Query", Section: "query"}.failing(v, refusal), page)
}

// act runs what is in the editor, or sends its rows as a file.
func (q *queries) act(v *visit, page *queryPage) (sent bool, err error) {
	statements, err := statementsOf(page.SQL)
	if err != nil {
		return false, err
	}
	ctx, end, err := q.begin(v)
	if err != nil {
		return false, err
	}
	defer end()
	if err := v.db.Use(ctx, page.Database); err != nil {
		return false, err
	}
	if export, found := data.ExportAs(v.field("download")); found {
		err := v.download(ctx, statements, export)
		return err == nil, err
	}
	if page.Answers, err = v.db.Run(ctx, statements); err != nil {
		return false, err
	}
	page.Skipped, page.RolledBack = len(statements)-len(page.Answers), leavesTransaction(page.Answers)
	return false, nil
}

func statementsOf(sql string) (statements []script.Statement, err error) {
	for s := range script.Statements(sql) {
		if _, _, _, _, local := s.LocalFile(); local {
			return nil, data.Invalid("sql", "line %d: a page cannot reach a LOCAL FILE; load one with New task, and save rows with Download", s.Line)
		}
		if len(statements) == maxStatements {
			return nil, data.Invalid("sql", "this page runs up to %d statements at a time; run a longer script with prism sql", maxStatements)
		}
		statements = append(statements, s)
	}
	if len(statements) == 0 {
		return nil, data.Invalid("sql", "type a statement first")
	}
	return statements, nil
}

func (v *visit) download(ctx context.Context, statements []script.Statement, export data.Export) error {
	if len(statements) > 1 || !slices.ContainsFunc([]string{"SELECT", "WITH", "("}, statements[0].Begins) {
		return data.Invalid("sql", "a download takes one SELECT, with no other statement")
	}
	query, err := v.expression("sql")
	if err != nil {
		return err
	}
	return v.db.ServeExport(ctx, v.w, query, export)
}

// leavesTransaction reports whether something that may be a change came after the start of a transaction that was never ended.
func leavesTransaction(answers []data.Answer) bool {
	var manual, open, changed bool
	for _, a := range answers {
		switch {
		case a.Failure != "":
		case a.Begins("BEGIN"), a.Begins("START TRANSACTION"):
			open, changed = true, false
		case a.Begins("COMMIT"), a.Begins("ROLLBACK") && !a.Begins("ROLLBACK TO"):
			open, changed = false, false
		case a.Begins("SET") && strings.Contains(strings.ToLower(a.Text), "autocommit"):
			manual = true
		case a.Rows == nil && !a.Begins("SET"):
			changed = changed || open || manual
		}
	}
	return changed
}
