package wire

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/diagnostics"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Statements run here and not in go-mysql-server's handler, which keeps a whole
// result in memory until its last row is sent, and forgets the types of errors.

// A request is a text to run, or its first statement if multi.
type request struct {
	text     string
	multi    bool
	prepared bool
	database string // in which it was prepared
	bindings map[string]*query.BindVariable
	send     mysql.ResultSpoolFn
}

// run returns what follows the statement that it ran.
func (h *handler) run(ctx context.Context, c *mysql.Conn, r request) (rest string, err error) {
	if len(r.text) > maxStatement {
		return "", sqlerr.New(1153, "08S01", "a statement has at most 64 MiB; load many rows from a file")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	sqlCtx, err := h.sessions.NewContextWithQuery(ctx, c, r.text)
	if err == nil {
		sqlCtx, err = sqlCtx.ProcessList.BeginQuery(sqlCtx, syntax.Redact(r.text))
	}
	if err != nil {
		return "", err
	}
	defer sqlCtx.ProcessList.EndQuery(sqlCtx)
	s := session.Of(sqlCtx)
	s.Diagnosed = diagnostics.Begin(s, r.text)
	if !s.Tx.IsAdmin() {
		sqlCtx.ProcessList = ownProcesses{sqlCtx.ProcessList, s.User()}
	}
	var last *sqltypes.Result
	func() {
		stop := watch(ctx, c, cancel)
		defer func() { stop() }()
		s.Unwatch = func() (resume func()) {
			stop()
			return func() { stop = watch(ctx, c, cancel) }
		}
		streamed, beside := r, false
		if r.prepared { // and so may have a cursor, with which vitess goes on reading once it has a part
			streamed.send = func(part *sqltypes.Result, more bool) error {
				stop()
				beside = true
				defer outletOf(c).expectFetches()()
				return r.send(part, more)
			}
		}
		err = sql.SessionCommandBegin(sqlCtx.Session)
		defer func() {
			if outletOf(c).status.Store(statusOf(sqlCtx)); !beside {
				outletOf(c).showStatus(c)
			}
		}()
		defer sql.SessionCommandEnd(sqlCtx.Session)
		if err == nil {
			last, rest, err = h.query(sqlCtx, streamed)
		}
	}()
	if err != nil { // as in MySQL, the statements after a failure do not run
		return "", err
	}
	return rest, r.send(last, rest != "")
}

// query sends all of a result but its end, which waits for the commit.
func (h *handler) query(ctx *sql.Context, r request) (last *sqltypes.Result, rest string, err error) {
	var statement ast.Statement
	bindings := make(map[string]ast.Expr, len(r.bindings))
	for name, variable := range r.bindings {
		value, err := sqltypes.BindVariableToValue(variable)
		if err == nil {
			bindings[name], err = ast.ExprFromValue(value)
		}
		if err != nil {
			return nil, "", err
		}
	}
	s := session.Of(ctx)
	defer visit(s, r.database)()
	if len(bindings) == 0 {
		if r.prepared {
			statement, r.text, rest, err = h.sql.Parser.ParseWithOptions(ctx, r.text, ';', false, sql.LoadSqlMode(ctx).ParserOptions())
		} else {
			statement, r.text, rest, err = h.sql.Parser.Parse(ctx, r.text, r.multi)
		}
		if err != nil {
			return nil, "", err
		}
		// A tree that was prepared from the same text may have names from another database.
		ctx.UnprepareQuery(r.text)
		ctx = ctx.WithQuery(r.text)
	} else {
		r.text = withDatabase(r.text, r.database)
		if statement, err = h.prepared(ctx, r.text); err != nil {
			return nil, "", err
		}
	}
	if execute, ok := statement.(*ast.Execute); ok {
		defer visit(s, s.PreparedIn[execute.Name])()
	}
	if err := h.ready(ctx, statement); err != nil {
		return nil, "", err
	}
	if limit := timeLimit(ctx, statement); limit > 0 {
		limited, cancel := context.WithTimeoutCause(ctx.Context, limit, errTimeLimit)
		defer cancel()
		defer func() {
			if err != nil && errors.Is(context.Cause(limited), errTimeLimit) {
				err = sqlerr.New(3024, "HY000", "%v", errTimeLimit)
			}
		}()
		ctx = ctx.WithContext(limited)
	}
	schema, rows, _, err := h.sql.QueryWithBindings(ctx, r.text, statement, bindings, nil)
	if err != nil {
		return nil, "", err
	}
	if prepare, ok := statement.(*ast.Prepare); ok {
		s.PreparedIn[prepare.Name] = s.GetCurrentDatabase()
	}
	last, err = sender{schema, func(part *sqltypes.Result) error { return r.send(part, rest != "") }, r.prepared}.stream(ctx, rows)
	return last, rest, err
}

// watch calls gone if the client leaves while its statement runs.
func watch(ctx context.Context, c *mysql.Conn, gone func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	finished := make(chan struct{})
	timer := time.AfterFunc(50*time.Millisecond, func() {
		defer close(finished)
		if err := c.WaitForClientActivity(ctx); err != nil && !errors.Is(err, mysql.ErrClientWroteWhileBusy) {
			gone()
		}
	})
	return sync.OnceFunc(func() {
		if cancel(); !timer.Stop() {
			<-finished
		}
	})
}
