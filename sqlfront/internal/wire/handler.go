package wire

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/sqlfront/internal/functions"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A handler stands around go-mysql-server's. It keeps a panic to its statement,
// lets the server stop one, and has the last word on errors.
type handler struct {
	mysql.Handler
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
		err = h.finish(c, err)
	}()
	if err := context.Cause(h.stopping); err != nil {
		return err
	}
	return run(ctx)
}

func (h *handler) finish(c *mysql.Conn, err error) error {
	failure, ok := errors.AsType[*mysql.SQLError](err)
	if err == nil || ok && failure == nil {
		return nil
	}
	failure = sqlerr.Of(err)
	sqlerr.Mend(failure)
	if cause, stack, ok := strings.Cut(failure.Message, "\ngoroutine "); ok && strings.HasPrefix(cause, "panic") {
		h.log.Error("a statement panicked", "panic", cause, "stack", stack)
		failure.Message = "internal error: " + cause
	}
	if s, ok := c.ClientData.(*session.Session); ok && s.RolledBack {
		failure.Message += "; the transaction was rolled back"
		c.StatusFlags &^= mysql.ServerInTransaction
	}
	return failure
}

func (h *handler) ComQuery(ctx context.Context, c *mysql.Conn, text string, send mysql.ResultSpoolFn) error {
	return h.guard(ctx, c, func(ctx context.Context) error { return h.Handler.ComQuery(ctx, c, text, functions.Respelling(send)) })
}

func (h *handler) ComMultiQuery(ctx context.Context, c *mysql.Conn, text string, send mysql.ResultSpoolFn) (rest string, err error) {
	err = h.guard(ctx, c, func(ctx context.Context) (err error) {
		rest, err = h.Handler.ComMultiQuery(ctx, c, text, functions.Respelling(send))
		return err
	})
	if err != nil { // as in MySQL, the statements after a failure do not run
		return "", err
	}
	return rest, nil
}

func (h *handler) ComPrepare(ctx context.Context, c *mysql.Conn, text string, p *mysql.PrepareData) (fields []*query.Field, err error) {
	err = h.guard(ctx, c, func(ctx context.Context) (err error) {
		fields, err = h.Handler.ComPrepare(ctx, c, text, p)
		return err
	})
	return fields, err
}

func (h *handler) ComStmtExecute(ctx context.Context, c *mysql.Conn, p *mysql.PrepareData, send func(*sqltypes.Result) error) error {
	respelled := func(result *sqltypes.Result) error { return send(functions.Respelled(result)) }
	return h.guard(ctx, c, func(ctx context.Context) error { return h.Handler.ComStmtExecute(ctx, c, p, respelled) })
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
