package session

import (
	"context"
	"errors"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// lockTimeout is how long a session that holds tables waits for another.
const lockTimeout = 50 * time.Second

// locks is the tables that a session holds besides those that it has changed.
type locks struct {
	forUpdate *engine.Lease // until the transaction ends
	tables    *engine.Lease // from LOCK TABLES to UNLOCK TABLES
	// snapshot stands in for the locks of LOCK TABLES … READ: the transaction cannot write, and no COMMIT or ROLLBACK ends it.
	snapshot bool
}

// holds reports whether others may be waiting for the session.
func (s *Session) holds() bool {
	return s.Tx.Changed() || !s.locks.forUpdate.Empty() || !s.locks.tables.Empty()
}

// await bounds a wait for a table, if others may in turn be waiting for the session.
func (s *Session) await(ctx context.Context, name catalog.Name, lock func(context.Context) error) error {
	if s.holds() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, lockTimeout,
			catalog.LockTimeout.Errorf("Lock wait timeout exceeded for %s; try restarting transaction", name))
		defer cancel()
	}
	if !name.IsTemporary() {
		s.loss.forget()
	}
	err := lock(ctx)
	s.conflict = errors.Is(err, catalog.Conflict)
	return err
}

// Lock readies the transaction to change a table.
func (s *Session) Lock(ctx context.Context, name catalog.Name) error {
	if err := s.checkWritable(); err != nil && (!name.IsTemporary() || s.locks.snapshot) {
		return err
	}
	s.usedRows.Store(true)
	return s.await(ctx, name, func(ctx context.Context) error { return s.Tx.Lock(ctx, name) })
}

// LockForUpdate keeps others from changing some tables until the transaction
// ends. There is nothing to keep for one that cannot go on to change them.
func (s *Session) LockForUpdate(ctx *sql.Context, noWait bool, names []catalog.Name) error {
	autocommit, err := plan.IsSessionAutocommit(ctx)
	if err != nil || len(names) == 0 || autocommit && !s.GetIgnoreAutoCommit() || s.isReadOnly() || s.locks.snapshot {
		return err
	}
	err = s.await(ctx, names[0], func(ctx context.Context) error { return s.locks.forUpdate.Add(ctx, noWait, names...) })
	if noWait && errors.Is(err, catalog.LockTimeout) {
		return sqlerr.New(3572, "HY000", "%v, and NOWAIT is set", err)
	}
	return err
}

// LockTables commits the open transaction, and keeps others from changing some
// tables, in place of any that it kept before.
func (s *Session) LockTables(ctx *sql.Context, names []catalog.Name) error {
	defer s.leave()
	s.ReleaseTables()
	err := s.commit(ctx)
	if err == nil {
		err = s.locks.tables.Add(ctx, false, names...)
	}
	if err != nil {
		s.ReleaseTables()
	}
	s.Tx.Rollback() // so that the next statement begins a transaction
	return err
}

// KeepSnapshot is LockTables for a session that only reads. It sees all tables as they are now, until it releases them.
func (s *Session) KeepSnapshot(ctx *sql.Context) error {
	if err := s.LockTables(ctx, nil); err != nil {
		return err
	}
	if err := s.Tx.Open(ctx); err != nil {
		return err
	}
	s.locks.snapshot = true
	return nil
}

// CheckNoSnapshot refuses a change under KeepSnapshot, even of a temporary table, since it would move the session on to newer data.
func (s *Session) CheckNoSnapshot() error {
	if !s.locks.snapshot {
		return nil
	}
	return sqlerr.New(1099, "HY000", "this connection has locked tables only for reading, and so can change nothing; use UNLOCK TABLES first")
}

func (s *Session) hasLockedTables() bool { return s.locks.snapshot || !s.locks.tables.Empty() }

// UnlockTables undoes LockTables, and commits if there was anything to undo.
func (s *Session) UnlockTables(ctx *sql.Context) error {
	if !s.hasLockedTables() {
		return nil
	}
	return s.LockTables(ctx, nil)
}

// ReleaseTables undoes LockTables, and does not commit.
func (s *Session) ReleaseTables() {
	s.locks.tables.Release()
	if s.locks.snapshot {
		s.locks.snapshot = false
		s.Tx.Rollback()
		s.reset()
	}
}

// CheckUnlocked refuses a statement that waits for a run. That has a transaction
// of its own, which might in turn wait for the session's tables.
func (s *Session) CheckUnlocked() error {
	if !s.hasLockedTables() {
		return nil
	}
	return sqlerr.New(1192, "HY000", "a run would wait for the tables that this connection has locked; use UNLOCK TABLES first")
}
