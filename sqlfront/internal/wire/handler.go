package wire

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/server"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A handler runs statements, and leaves sessions to go-mysql-server's. It keeps a
// panic to its statement, lets the server stop one, and has the last word on errors.
type handler struct {
	mysql.Handler
	sql      *sqle.Engine
	sessions *server.SessionManager
	log      *slog.Logger
	stopping context.Context //nolint:containedctx // it ends every statement
	busy     sync.RWMutex    // read-locked by each statement and each goodbye
}

func (h *handler) guard(ctx context.Context, c *mysql.Conn, run func(context.Context) error) (err error) {
	h.busy.RLock()
	defer h.busy.RUnlock()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(h.stopping, func() { cancel(context.Cause(h.stopping)) })()
	defer func() {
		if p := recover(); p != nil {
			h.log.Error("a statement panicked", "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", p)
		}
		err = finish(c, err)
	}()
	if err := context.Cause(h.stopping); err != nil {
		return err
	}
	return run(ctx)
}

func finish(c *mysql.Conn, err error) error {
	if err == nil {
		return nil
	}
	failure := sqlerr.Of(err)
	if s, ok := c.ClientData.(*session.Session); ok && s.RolledBack {
		failure.Message += "; the transaction was rolled back"
	}
	return failure
}

func (h *handler) serve(ctx context.Context, c *mysql.Conn, r request) (rest string, err error) {
	err = h.guard(ctx, c, func(ctx context.Context) (err error) {
		rest, err = h.run(ctx, c, r)
		return err
	})
	return rest, err
}

func (h *handler) ComQuery(ctx context.Context, c *mysql.Conn, text string, send mysql.ResultSpoolFn) error {
	_, err := h.serve(ctx, c, request{text: text, send: send})
	return err
}

func (h *handler) ComMultiQuery(ctx context.Context, c *mysql.Conn, text string, send mysql.ResultSpoolFn) (string, error) {
	return h.serve(ctx, c, request{text: text, multi: true, send: send})
}

func (h *handler) ComStmtExecute(ctx context.Context, c *mysql.Conn, p *mysql.PrepareData, send func(*sqltypes.Result) error) error {
	_, err := h.serve(ctx, c, request{text: p.PrepareStmt, bindings: p.BindVars, send: func(r *sqltypes.Result, _ bool) error { return send(r) }})
	return err
}

func (h *handler) ComPrepare(ctx context.Context, c *mysql.Conn, text string, p *mysql.PrepareData) (fields []*query.Field, err error) {
	err = h.guard(ctx, c, func(ctx context.Context) (err error) {
		fields, err = h.Handler.ComPrepare(ctx, c, text, p)
		return err
	})
	return fields, err
}

func (h *handler) ConnectionAuthenticated(c *mysql.Conn) error {
	socket := c.Conn
	if secure, ok := socket.(*tls.Conn); ok {
		socket = secure.NetConn()
	}
	if own, ok := socket.(*conn); ok {
		own.login.Stop()
	}
	return h.Handler.ConnectionAuthenticated(c)
}

func (h *handler) ComResetConnection(c *mysql.Conn) error {
	if s, ok := c.ClientData.(*session.Session); ok {
		s.SessionEnd()
	}
	return h.Handler.ComResetConnection(c)
}

func (h *handler) ConnectionClosed(c *mysql.Conn) {
	h.busy.RLock()
	defer h.busy.RUnlock()
	h.Handler.ConnectionClosed(c)
}
