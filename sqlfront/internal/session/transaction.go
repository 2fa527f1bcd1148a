package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A token stands for the session's Tx, which begins by itself when it is used.
// Writes are the session's to refuse.
type token struct{}

func (token) String() string   { return "transaction" }
func (token) IsReadOnly() bool { return false }

// StartTransaction implements sql.TransactionSession.
func (s *Session) StartTransaction(*sql.Context, sql.TransactionCharacteristic) (sql.Transaction, error) {
	return token{}, nil
}

// CommitTransaction implements sql.TransactionSession. go-mysql-server also calls
// it after any statement that binds a view, which it takes for DDL.
func (s *Session) CommitTransaction(ctx *sql.Context, _ sql.Transaction) error {
	if s.IsOn(autocommitVariable) && !s.GetIgnoreAutoCommit() || asksToCommit(ctx) {
		return s.commit(ctx)
	}
	return nil
}

func asksToCommit(ctx *sql.Context) bool {
	l := syntax.Lexer{Text: ctx.Query()}
	first := l.Next()
	if !first.Is("EXECUTE") {
		return slices.ContainsFunc([]string{"COMMIT", "BEGIN", "START"}, first.Is)
	}
	prepared, _ := ctx.GetPreparedQuery(l.Next().Value())
	switch prepared.(type) {
	case *ast.Commit, *ast.Begin:
		return true
	}
	return false
}

func (s *Session) commit(ctx *sql.Context) error {
	if s.locks.snapshot {
		return nil
	}
	err := s.Tx.Commit(ctx)
	if s.reset(); err != nil {
		s.leave()
	}
	return sqlerr.Convert(err)
}

// Rollback implements sql.TransactionSession.
func (s *Session) Rollback(*sql.Context, sql.Transaction) error {
	if !s.locks.snapshot {
		s.Tx.Rollback()
		s.reset()
	}
	return nil
}

// Chain commits or rolls back the transaction, and begins another like it.
func (s *Session) Chain(ctx *sql.Context, commit bool) error {
	if !commit {
		s.Tx.Rollback()
	}
	s.ReleaseTables()
	s.SetIgnoreAutoCommit(true)
	return s.commit(ctx)
}

func (s *Session) reset() {
	s.locks.forUpdate.Release()
	s.usedRows.Store(false)
	s.loss.forget()
	s.edits = 0
	clear(s.savepoint)
}

// leave ends what BEGIN started.
func (s *Session) leave() {
	s.usedRows.Store(false)
	s.SetIgnoreAutoCommit(false)
	s.SetTransaction(nil)
}

// Alone commits the open transaction, as DDL does, and then runs work as one of its own.
func (s *Session) Alone(ctx *sql.Context, work func() error) error {
	if err := s.checkWritable(); err != nil {
		return err
	}
	return s.Apart(ctx, work)
}

// Apart is Alone for work that writes nothing.
func (s *Session) Apart(ctx *sql.Context, work func() error) error {
	if s.locks.snapshot {
		return s.CheckUnlocked()
	}
	defer s.leave()
	if err := s.commit(ctx); err != nil {
		return err
	}
	defer s.Tx.Rollback()
	if err := work(); err != nil {
		return err
	}
	return s.Tx.Commit(ctx)
}

// Edited notes a change that the transaction has made.
func (s *Session) Edited(a *catalog.Activity) {
	s.Last = a.ID
	s.edits++
}

// CreateSavepoint implements sql.TransactionSession.
func (s *Session) CreateSavepoint(_ *sql.Context, _ sql.Transaction, name string) error {
	s.savepoint[strings.ToLower(name)] = s.edits
	return nil
}

// RollbackToSavepoint goes back to the start of the changes, or nowhere: the
// store has no savepoints.
func (s *Session) RollbackToSavepoint(_ *sql.Context, _ sql.Transaction, name string) error {
	switch edits, ok := s.savepoint[strings.ToLower(name)]; {
	case !ok:
		return noSavepoint(name)
	case edits == s.edits:
	case edits == 0:
		s.Tx.Rollback()
		s.edits = 0
		for later, at := range s.savepoint {
			if at > 0 {
				delete(s.savepoint, later)
			}
		}
	default:
		return sqlerr.Of(catalog.Unsupported.Errorf("Prism cannot roll back some of a transaction's changes and keep others; use ROLLBACK"))
	}
	return nil
}

// ReleaseSavepoint implements sql.TransactionSession.
func (s *Session) ReleaseSavepoint(_ *sql.Context, _ sql.Transaction, name string) error {
	if _, ok := s.savepoint[strings.ToLower(name)]; !ok {
		return noSavepoint(name)
	}
	delete(s.savepoint, strings.ToLower(name))
	return nil
}

func noSavepoint(name string) error {
	return sqlerr.New(1305, "42000", "SAVEPOINT %s does not exist", name)
}

// CommandBegin implements sql.LifecycleAwareSession.
func (s *Session) CommandBegin() error {
	s.idle.stop()
	s.Statement = Statement{}
	err := s.Tx.RequireAccount()
	if err != nil { // the name may by now be another user's
		s.Tx.Rollback()
		s.ReleaseTables()
	}
	return sqlerr.Convert(err)
}

// CommandEnd frees what a failed statement has left. go-mysql-server forgets
// such a transaction without rolling it back.
func (s *Session) CommandEnd() {
	s.views.needsDatabase = false
	defer func() {
		if s.GetTransaction() == nil {
			s.access = ""
		}
	}()
	if s.Affected != nil {
		s.GetLastQueryInfo().RowCount.Store(*s.Affected)
	}
	refused := s.loss.endStatement()
	if s.locks.snapshot {
		if s.Tx.Aborted() {
			s.loseSnapshot()
		}
		s.idle.start(s.checkIdle)
		return
	}
	autocommit, err := plan.IsSessionAutocommit(sql.NewContext(context.Background(), sql.WithSession(s)))
	lost := refused || s.conflict || s.edits > 0 && (s.Tx.Aborted() || !s.Tx.Changed())
	switch {
	case lost, (autocommit || err != nil) && !s.GetIgnoreAutoCommit():
		s.RolledBack = lost && cmp.Or(s.GetIgnoreAutoCommit(), !autocommit)
		s.Tx.Rollback()
		s.reset()
		s.leave()
	case !s.State().InTransaction, s.readsLatest(): // the next statement then sees the latest data
		s.Tx.Rollback()
		s.loss.forget()
	case s.Tx.Aborted():
		s.loseSnapshot()
	default:
		s.Tx.Unlock() // what a statement took and then did not use
		s.idle.start(s.checkIdle)
		return
	}
	if s.holds() {
		s.idle.start(s.checkIdle)
	}
}
