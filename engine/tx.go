package engine

import (
	"context"
	"io"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/account"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/dataset"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/load"
	"github.com/prism/prism/engine/internal/lock"
	"github.com/prism/prism/engine/internal/read"
	"github.com/prism/prism/engine/internal/run"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/internal/upkeep"
	"github.com/prism/prism/engine/job"
)

// A Tx is one user's transaction, for one goroutine at a time. It sees the
// data as it was at its first use, and starts afresh after Commit or Rollback.
//
// Its work is done through handles, whose methods check the user's rights.
type Tx struct {
	engine *Engine
	tx     *access.Tx
}

// A Resolver returns the SQL layer as it works in one transaction.
type Resolver func(*Tx) job.SQL

// Begin returns a transaction of the account that has a name now. One that is never used costs nothing.
func (e *Engine) Begin(user string) *Tx {
	return &Tx{e, access.Begin(e.db, access.User(e.db, user))}
}

// SetConnection says which client the transaction serves, for those who wait for it.
func (t *Tx) SetConnection(id uint32) { t.tx.State.Owner().SetParty(lock.Party{Connection: id}) }

// Beside returns a new transaction that has the same rights.
func (t *Tx) Beside() *Tx { return &Tx{t.engine, t.tx.Beside()} }

// Is reports whether another Tx is the same transaction, with whatever rights.
func (t *Tx) Is(other *Tx) bool { return t.tx.Tx == other.tx.Tx }

// AsAuthor returns the same transaction as a view reads in it: with the rights of whoever saved it last.
func (t *Tx) AsAuthor(view *catalog.View) *Tx { return &Tx{t.engine, t.tx.AsAuthor(view)} }

// AsEditor returns the same transaction with the rights of whoever saved a task last.
func (t *Tx) AsEditor(task *catalog.Task) *Tx { return &Tx{t.engine, t.tx.AsEditor(task).Recording()} }

// Open fixes what the transaction sees, unless it has already been used.
func (t *Tx) Open(ctx context.Context) error { return t.tx.Open(ctx) }

// Lock waits until the transaction alone may write the named tables, and sees
// their latest rows. After a catalog.Conflict error it has been rolled back.
func (t *Tx) Lock(ctx context.Context, names ...catalog.Name) error {
	return t.tx.LockTables(ctx, names...)
}

// Unlock frees the locks of a transaction that has only read.
func (t *Tx) Unlock() {
	if !t.Changed() {
		t.tx.State.Unlock()
	}
}

// Changed reports whether the transaction has anything to commit.
func (t *Tx) Changed() bool { return t.tx.Changed() }

// Aborted reports whether a failure has left nothing to do but roll back.
func (t *Tx) Aborted() bool { return t.tx.Aborted() }

// Commit makes the changes durable, or fails and makes none.
func (t *Tx) Commit(ctx context.Context) error { return t.tx.Commit(ctx) }

// Rollback discards the changes.
func (t *Tx) Rollback() { t.tx.Rollback() }

// RequireAccount fails once the user has been dropped.
func (t *Tx) RequireAccount() error { return t.tx.RequireAccount() }

// IsAdmin reports whether the user may do everything.
func (t *Tx) IsAdmin() bool { return t.tx.IsAdmin() }

// RequireAdmin fails unless the user may do everything.
func (t *Tx) RequireAdmin(what string) error { return t.tx.RequireAdmin(what) }

// Catalog has the definitions that the user may see.
func (t *Tx) Catalog() access.Catalog { return t.tx.Catalog() }

// AllDefinitions has everyone's definitions, for planning. It has no way to rows.
func (t *Tx) AllDefinitions() access.Catalog { return t.tx.As(access.System()).Catalog() }

// Read is the one way to rows, counts, old versions and rejects.
func (t *Tx) Read() read.Gate { return read.In(t.tx) }

// Define makes, changes and drops databases, tables and views.
func (t *Tx) Define() define.Handle { return define.In(t.tx) }

// Accounts has users, roles, grants and API clients.
func (t *Tx) Accounts() account.Handle { return account.In(t.tx) }

// Tasks changes and drops saved tasks.
func (t *Tx) Tasks() task.Handle { return task.In(t.tx) }

// Connections has the outside services.
func (t *Tx) Connections() connection.Handle { return connection.In(t.tx) }

// Containers has the user's file containers.
func (t *Tx) Containers() files.Containers { return files.In(t.tx) }

// Activities finds, awaits and cancels activities.
func (t *Tx) Activities() activity.Handle { return activity.In(t.tx, &t.engine.tracker) }

// Load changes rows within this transaction.
func (t *Tx) Load() load.Handle { return load.In(t.tx) }

// Requests runs, explains and saves changes, and reads their sources.
func (t *Tx) Requests(resolver Resolver) run.Handle {
	return run.In(t.tx, t.engine.adapt(resolver), &t.engine.tracker)
}

// Datasets imports into base datasets, and publishes.
func (t *Tx) Datasets(resolver Resolver) dataset.Handle { return dataset.In(t.tx, resolver(t)) }

// Backup writes an archive of the whole data directory, for an administrator.
func (t *Tx) Backup(ctx context.Context, w io.Writer) error { return upkeep.Backup(ctx, t.tx, w) }

func (e *Engine) adapt(resolver Resolver) run.Resolver {
	return func(tx *access.Tx) job.SQL { return resolver(&Tx{e, tx}) }
}
