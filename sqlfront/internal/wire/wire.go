// Package wire speaks MySQL's protocol: it accepts connections, logs them in,
// and hands their statements to go-mysql-server.
package wire

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"time"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/mend/heap"
	"github.com/prism/prism/sqlfront/internal/session"
)

// readSize is the most that is read from a client at once: several packets of an upload.
const readSize = 64 << 10

// Config is what a Server serves.
type Config struct {
	SQL *sqle.Engine
	// Ready is called with each statement just before it runs.
	Ready   func(*sql.Context, ast.Statement) error
	Engine  *engine.Engine
	Version string
	Account func(user string) *catalog.Account
	TLS     *tls.Config
	Log     *slog.Logger
}

// A Server serves the connections that are given to Handle.
type Server struct {
	server   *server.Server
	listener *listener
	handler  *handler
	stop     context.CancelCauseFunc
}

// Start returns a server that is ready.
func Start(config Config) (s *Server, err error) {
	s = &Server{listener: &listener{arrivals: make(chan net.Conn), closed: make(chan struct{})}}
	s.handler = &handler{sql: config.SQL, ready: config.Ready, logins: authenticator{config.Account, config.TLS != nil, config.Engine.LoginFailed}, log: config.Log, started: time.Now()}
	s.handler.crowd = newCrowd(heap.Limit())
	s.handler.stopping, s.stop = context.WithCancelCause(context.Background())
	newSession := func(ctx context.Context, c *mysql.Conn, address string) (sql.Session, error) {
		base, err := sql.BaseSessionFromConnection(ctx, c, address)
		if err != nil {
			return nil, err
		}
		current := session.New(base, config.Engine, c)
		c.ClientData = current
		return current, current.LogInWith(sql.CollationID(c.CharacterSet))
	}
	s.server, err = server.NewServerWithHandler(server.Config{
		Listener: s.listener, Version: config.Version, DisableConnectionWatcher: true, TLSConfig: config.TLS,
		ProtocolListenerFactory: func(c server.Config, l mysql.ListenerConfig, events server.ServerEventListener) (server.ProtocolListener, error) {
			l.AuthServer = s.handler.logins
			l.ConnReadBufferSize = readSize
			return server.MySQLProtocolListenerFactory(c, l, events)
		},
	}, config.SQL, sql.NewContext, newSession, nil, func(h mysql.Handler) (mysql.Handler, error) {
		s.handler.Handler = h
		return s.handler, nil
	})
	if err != nil {
		return nil, err
	}
	s.handler.sessions = s.server.SessionManager()
	go s.server.Listener.Accept()
	return s, nil
}

// Handle serves a connection, and closes it in the end.
func (s *Server) Handle(c net.Conn) {
	select {
	case s.listener.arrivals <- c:
	case <-s.listener.closed:
		_ = c.Close()
	}
}

// Close lets running statements end until ctx does, then interrupts them, and
// closes every connection. It returns once their transactions have ended.
func (s *Server) Close(ctx context.Context) error {
	err := s.server.Close()
	interrupt := func() {
		s.stop(catalog.Interrupted.Errorf("the server is shutting down"))
		for c := range s.listener.open.Range {
			if c, ok := c.(*conn); ok {
				_ = c.Close()
			}
		}
	}
	defer context.AfterFunc(ctx, interrupt)()
	s.handler.busy.Lock()
	interrupt()
	s.handler.busy.Unlock()
	s.handler.clients.Wait()
	return err
}
