// Package session ties a client's connection to a transaction of the engine.
package session

import (
	"context"
	"io"
	"math"
	"strings"
	"sync/atomic"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/mysql_db"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A Session is the state of one connection.
type Session struct {
	*sql.BaseSession
	Statement
	Engine *engine.Engine
	Tx     *engine.Tx
	// Last is the ID of the connection's last activity, or 0.
	Last int64
	// Repeated is that activity as it answered the connection's last run, if a label stopped that.
	Repeated *catalog.Activity
	// PreparedIn is the database that was current at each PREPARE, by its name.
	PreparedIn map[string]string
	// Fetcher is set by the parser.
	Fetcher Fetcher

	// These are set in the fork that computes a default.
	ownWarnings *sql.BaseSession
	keepsZone   bool

	conn       *mysql.Conn
	temporary  map[string]catalog.Name // by the key of the name that the client uses
	database   *string                 // set in a fork
	plain      bool                    // set in a fork that reads saved SQL, or that no client attends
	access     Access                  // of the open transaction
	nextAccess Access
	edits      int            // in this transaction
	savepoint  map[string]int // edits at each
	idle       *idleTimer
	locks      locks
	charsets   charsets
	usedRows   *atomic.Bool // the transaction, or a fork in it, has read or locked a table
	loss       *snapshotLoss
}

// New returns the session of a connection, or with a nil one of unattended work.
func New(base *sql.BaseSession, e *engine.Engine, conn *mysql.Conn) *Session {
	// information_schema shows only what a session has privileges on.
	base.SetPrivilegeSet(mysql_db.NewPrivilegeSetWithAllPrivileges(), 1)
	tx := e.Begin(base.Client().User)
	tx.SetConnection(base.ID())
	return &Session{
		BaseSession: base, Engine: e, Tx: tx, conn: conn, idle: new(idleTimer), usedRows: new(atomic.Bool), loss: new(snapshotLoss),
		locks:     locks{forUpdate: tx.NewLease(), tables: tx.NewLease()},
		temporary: map[string]catalog.Name{}, savepoint: map[string]int{}, PreparedIn: map[string]string{},
	}
}

// Of returns the session of a statement, or nil outside any.
func Of(ctx *sql.Context) *Session {
	if ctx == nil {
		return nil
	}
	s, _ := ctx.Session.(*Session)
	return s
}

// User is the name of the session's user.
func (s *Session) User() string { return s.Client().User }

// Fork returns the context for a query that is part of another statement. It
// has the session's variables, but a transaction and database of its own.
func (s *Session) Fork(ctx context.Context, tx *engine.Tx, database string) *sql.Context {
	fork := *s
	fork.Tx, fork.database, fork.views, fork.plain = tx, &database, expansions{}, s.conn == nil
	if !tx.Is(s.Tx) {
		fork.loss = new(snapshotLoss)
	}
	return sql.NewContext(ctx, sql.WithSession(&fork))
}

// GetCurrentDatabase implements sql.Session.
func (s *Session) GetCurrentDatabase() string {
	name := s.BaseSession.GetCurrentDatabase()
	if s.database != nil {
		name = *s.database
	}
	if name == "" && s.views.needsDatabase {
		return catalog.SystemDatabase
	}
	return name
}

// GetSessionVariable keeps the limit on what a client is sent from cutting
// short the rows that a statement writes. MySQL's own highest limit is stored as negative.
func (s *Session) GetSessionVariable(ctx *sql.Context, name string) (any, error) {
	if count, ok := s.Diagnosed.Variable(name); ok {
		return count, nil
	}
	if strings.EqualFold(name, "timestamp") {
		return float64(ctx.QueryTime().UnixMicro()) / 1e6, nil
	}
	if strings.EqualFold(name, "last_insert_id") {
		return s.GetLastQueryInfo().LastInsertId.Load(), nil
	}
	value, err := s.BaseSession.GetSessionVariable(ctx, name)
	if mode, ok := value.(string); ok && s.plain && strings.EqualFold(name, sql.SqlModeSessionVar) {
		return without(mode, sql.ANSI, sql.ANSIQuotes, sql.PipesAsConcat), nil
	}
	if s.plain && !s.keepsZone && strings.EqualFold(name, "time_zone") { // so that a task means the same whoever runs it
		return "+00:00", nil
	}
	if limit, _ := value.(int64); (s.database != nil || limit < 0) && strings.EqualFold(name, "sql_select_limit") {
		if variable, _, ok := sql.SystemVariables.GetGlobal(name); ok {
			return variable.GetDefault(), nil
		}
		return int64(math.MaxInt32), nil
	}
	return value, err
}

// Query streams a result from the session's transaction.
func (s *Session) Query(ctx *sql.Context, q *query.Select) (batch.Reader, error) {
	if err := s.checkSnapshot(ctx); err != nil {
		return nil, sqlerr.Of(err)
	}
	s.usedRows.Store(true)
	r, err := s.Tx.Read().Query(ctx, q)
	if err != nil {
		return nil, sqlerr.Of(err)
	}
	return reader{r}, nil
}

type reader struct{ batch.Reader }

func (r reader) Next() (batch.Batch, error) {
	b, err := r.Reader.Next()
	if err != nil && err != io.EOF {
		return nil, sqlerr.Of(err)
	}
	return b, err
}

// Temporary returns the name under which the session keeps a temporary table.
// No client can spell it.
func (s *Session) Temporary(name catalog.Name) catalog.Name {
	own := name.InSession(s.ID())
	s.temporary[name.Key()] = own
	return own
}

// Resolve returns the name of the table that a client's name means.
func (s *Session) Resolve(name catalog.Name) catalog.Name {
	if own, ok := s.temporary[name.Key()]; ok && s.Tx.Catalog().HasTable(own) {
		return own
	}
	return name
}

// SessionEnd implements sql.LifecycleAwareSession.
func (s *Session) SessionEnd() {
	ctx := context.Background()
	s.idle.stop()
	s.Tx.Rollback()
	s.reset()
	s.ReleaseTables()
	for _, name := range s.temporary {
		if s.Tx.Catalog().HasTable(name) && s.Tx.Define().DropTable(ctx, name) == nil {
			_ = s.Tx.Commit(ctx) // or else the next start drops it
		}
		s.Tx.Rollback()
	}
	clear(s.temporary)
}
