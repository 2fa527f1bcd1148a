package wire

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/functions"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Statements run here and not in go-mysql-server's handler, which keeps a whole
// result in memory until its last row is sent, and forgets the types of errors.

// sendSize is about how many bytes of rows are sent at a time. Until the first
// are, a failure can still be reported; after that it ends the connection.
const sendSize = 1 << 20

// A request is a text to run, or its first statement if multi.
type request struct {
	text     string
	multi    bool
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
		err = sql.SessionCommandBegin(sqlCtx.Session)
		defer setStatus(sqlCtx, c)
		defer sql.SessionCommandEnd(sqlCtx.Session)
		if err == nil {
			last, rest, err = h.query(sqlCtx, r)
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
	if len(bindings) == 0 {
		if statement, r.text, rest, err = h.sql.Parser.Parse(ctx, r.text, r.multi); err != nil {
			return nil, "", err
		}
		// A tree that was prepared from the same text may have names from another database.
		ctx.UnprepareQuery(r.text)
		ctx = ctx.WithQuery(r.text)
	}
	schema, rows, _, err := h.sql.QueryWithBindings(ctx, r.text, statement, bindings, nil)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = cmp.Or(err, rows.Close(ctx)) }()
	last, err = stream(ctx, schema, rows, func(part *sqltypes.Result) error { return r.send(part, rest != "") })
	return last, rest, err
}

func stream(ctx *sql.Context, schema sql.Schema, rows sql.RowIter, send func(*sqltypes.Result) error) (*sqltypes.Result, error) {
	part := &sqltypes.Result{}
	if !types.IsOkResultSchema(schema) {
		part.Fields = fields(ctx, schema)
	}
	var text []byte // holds many values, to spare an allocation for each
	for size := 0; ; {
		row, err := rows.Next(ctx)
		if err == io.EOF {
			return functions.Respelled(part), nil
		} else if err != nil {
			return nil, err
		}
		if len(part.Fields) == 0 {
			noteOutcome(part, row)
			continue
		}
		values := make([]sqltypes.Value, len(schema))
		for i, column := range schema {
			if cap(text) < 64 {
				text = make([]byte, 0, 8<<10)
			}
			if row[i] != nil {
				if values[i], err = column.Type.SQL(ctx, text, row[i]); err != nil {
					return nil, err
				}
			}
			n := values[i].Len()
			text, size = text[min(n, cap(text)):min(n, cap(text))], size+n+32
		}
		if part.Rows = append(part.Rows, values); size >= sendSize {
			if err := cmp.Or(ctx.Err(), send(functions.Respelled(part))); err != nil {
				return nil, err
			}
			part, size = &sqltypes.Result{Fields: part.Fields}, 0
		}
	}
}

func noteOutcome(result *sqltypes.Result, row sql.Row) {
	if types.IsOkResult(row) {
		ok := types.GetOkResult(row)
		if result.RowsAffected, result.InsertID = ok.RowsAffected, ok.InsertID; ok.Info != nil {
			result.Info = ok.Info.String()
		}
	}
}

// watch calls gone if the client leaves while its statement runs.
func watch(ctx context.Context, c *mysql.Conn, gone func()) (stop func()) {
	if c.StatusFlags&mysql.ServerCursorExists != 0 { // then vitess goes on reading
		return func() {}
	}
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
