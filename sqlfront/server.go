// Package sqlfront serves an engine over the MySQL protocol: MySQL's own
// statements, as far as they make sense, and those that Prism adds.
package sqlfront

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"time"

	sqle "github.com/dolthub/go-mysql-server"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"golang.org/x/sync/semaphore"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/hooks"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/schema"
	"github.com/prism/prism/sqlfront/internal/statement"
	"github.com/prism/prism/sqlfront/internal/wire"
)

// Config says what a server serves.
type Config struct {
	Engine *engine.Engine
	Log    *slog.Logger
	// TLS, unless nil, is offered to clients, and required of those beyond loopback.
	TLS *tls.Config
	// OnRootPassword, unless nil, is told when a statement has changed it.
	OnRootPassword func(password string) error
	// Private makes a server for its own process alone: every user's password
	// is then the one that Password returns, and not the stored one.
	Private bool
	// Memory, unless nil, bounds what statements keep of the rows that the store does not compute.
	Memory Memory
}

// Memory is bytes that statements share. A statement that is refused some spills, or fails.
type Memory interface {
	TryAcquire(bytes int64) bool
	Release(bytes int64)
}

// Root is the user who may do everything.
const Root = catalog.Root

// A Server serves connections from sockets and from its own process.
type Server struct {
	config   Config
	parser   *statement.Parser
	wire     *wire.Server
	password string
}

// New returns a server that does not yet listen. It first upgrades the SQL that an earlier release has saved.
func New(ctx context.Context, config Config) (s *Server, err error) {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s = &Server{config: config, parser: &statement.Parser{OnRootPassword: config.OnRootPassword}}
	overrides := sql.EngineOverrides{Builder: sql.BuilderOverrides{Parser: s.parser}}
	a := analyzer.NewBuilder(schema.Provider{FunctionProvider: functions.New()}).AddOverrides(overrides).Build()
	memory := cmp.Or[Memory](config.Memory, semaphore.NewWeighted(math.MaxInt64))
	if err := hooks.Install(a, memory, config.Engine.TempDir()); err != nil {
		return nil, err
	}
	s.parser.Analyzer = a
	config.Engine.CompileChecksWith(s.parser.CheckCompiler(config.Engine))
	config.Engine.PlanRestrictionsWith(s.parser.RestrictionPlanner(config.Engine))
	if err := s.parser.UpgradeViews(ctx, config.Engine, config.Log); err != nil {
		return nil, fmt.Errorf("cannot upgrade the stored views: %w", err)
	}
	account := config.Engine.Account
	if config.Private {
		s.password = rand.Text()
		account = func(string) *catalog.Account { return &catalog.Account{Verifiers: wire.Verifiers(s.password)} }
	}
	s.wire, err = wire.Start(wire.Config{
		SQL: sqle.New(a, nil), Ready: statement.Ready, Engine: config.Engine, Version: hooks.Version, Account: account, TLS: config.TLS, Log: config.Log,
	})
	return s, err
}

// Password is the password on a Private server.
func (s *Server) Password() string { return s.password }

// SetPassword stores a user's password.
func (s *Server) SetPassword(ctx context.Context, user, password string) error {
	tx := s.config.Engine.Begin(catalog.Root)
	defer tx.Rollback()
	if err := tx.Accounts().SetPassword(ctx, user, wire.Verifiers(password)); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// Serve takes a listener's connections and runs scheduled tasks, until ctx
// ends. It closes the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) {
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	go func() {
		for {
			c, err := listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // such as too many open files, which passes
				s.config.Log.Warn("cannot accept a connection", "error", err)
				time.Sleep(100 * time.Millisecond)
			default:
				s.wire.Handle(c)
			}
		}
	}()
	s.config.Engine.Schedule(ctx, s.resolver)
	_ = listener.Close()
}

// FollowChains does for a server that does not Serve what engine.FollowChains says.
func (s *Server) FollowChains(ctx context.Context, last <-chan struct{}) error {
	return s.config.Engine.FollowChains(ctx, s.resolver, last)
}

func (s *Server) resolver(user string) engine.Resolver {
	return s.parser.Resolver(s.config.Engine, user)
}

// Dial returns a connection that needs no socket.
func (s *Server) Dial() net.Conn {
	client, server := net.Pipe()
	s.wire.Handle(server)
	return client
}

// Close lets running statements end until ctx does, then interrupts them, and
// closes every connection. It leaves the engine open.
func (s *Server) Close(ctx context.Context) error { return s.wire.Close(ctx) }
