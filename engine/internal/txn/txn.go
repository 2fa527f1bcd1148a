// Package txn is a transaction over all that a data directory holds: rows,
// definitions and kept files. It knows nothing of users.
//
// Readers take no lock. A writer takes the locks of the names that it changes,
// in order of name, and holds them until its transaction ends. The lock of the
// definitions comes last, and nothing slow happens under it: work that loads
// rows or asks a service leaves to AtCommit whatever needs that lock.
package txn

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/keys"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/job"
)

const definitionsLock = "the definitions"

// A DB is an open data directory: what all of its transactions share.
type DB struct {
	State   *state.DB
	Local   *duckdb.Store // the directory's own store, whether or not the rows are in it
	Dir     *datadir.Dir
	Imports *os.Root // the only place that a FILE source reads from; nil for none
	Exports *os.Root // the only place that an export to a FILE writes to; nil for none
	Now     func() time.Time
	Log     *slog.Logger
	// Keys has the maps by which a few rows are found without a scan.
	Keys keys.Cache
	// Issued has, by table ID, the last number that AUTO_INCREMENT has given a statement, even one that was rolled back.
	Issued sync.Map
	// CompileCheck is the SQL layer's, and is set before any table with a CHECK is written.
	CompileCheck job.CheckCompiler
	// CompileRestriction is the SQL layer's too. Without it, nobody whom a policy or a mask binds reads its table.
	CompileRestriction func(context.Context, *Tx, job.Compilation) (*job.Compiled, error)
}

// A Tx is a transaction, for one goroutine at a time. It sees the data as it
// was at its first use, and starts afresh after Commit or Rollback.
type Tx struct {
	DB    *DB
	State *state.Tx

	atCommit []func() error
	// The kept files that a rollback, or a commit, leaves without a use.
	added, removed []string
}

// Begin returns a transaction. One that is never used costs nothing.
func (db *DB) Begin() *Tx { return &Tx{DB: db, State: db.State.Begin()} }

// Update runs work as a transaction of its own.
func (db *DB) Update(ctx context.Context, work func(*Tx) error) error {
	tx := db.Begin()
	defer tx.Rollback()
	if err := tx.State.OpenToWrite(ctx); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// Open fixes what the transaction sees, unless it has already been used.
func (t *Tx) Open(ctx context.Context) error { return t.State.Open(ctx) }

// Definitions returns those that the transaction sees.
func (t *Tx) Definitions() *state.Snapshot { return t.State.Definitions() }

// Store is the open transaction's way to rows.
func (t *Tx) Store() store.Tx { return t.State.Rows }

// Storage says where a table's rows are.
func (t *Tx) Storage(table *catalog.Table) *state.Storage { return t.Definitions().StorageOf(table) }

// SaveStorage records where a table's rows now are.
func (t *Tx) SaveStorage(s *state.Storage) error {
	return state.Storages.Put(t.State, state.IDKey(s.Table), s)
}

// Lock waits for some locks, in the order given, and then sees all that was
// committed under them. After a catalog.Conflict error it has rolled back.
func (t *Tx) Lock(ctx context.Context, names ...string) error {
	for _, name := range names {
		err := t.State.Lock(ctx, name)
		if errors.Is(err, catalog.Conflict) {
			t.Rollback()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LockDefinitions is for a transaction that will do nothing slow before it ends.
func (t *Tx) LockDefinitions(ctx context.Context) error { return t.Lock(ctx, definitionsLock) }

// HoldsDefinitions reports whether no other transaction can change a definition.
func (t *Tx) HoldsDefinitions() bool { return t.State.Holds(definitionsLock) }

// AtCommit has Commit take the lock of the definitions and then call finish,
// to which Definitions gives the latest. It may check and change them, but not
// read rows. Its failure fails the commit.
func (t *Tx) AtCommit(finish func() error) { t.atCommit = append(t.atCommit, finish) }

// Changed reports whether the transaction has anything to commit.
func (t *Tx) Changed() bool { return t.State.Touched() }

// Aborted reports whether a failure has left nothing to do but roll back.
func (t *Tx) Aborted() bool { return t.Store() != nil && t.Store().Aborted() }

// Commit makes the changes durable, or fails and makes none.
func (t *Tx) Commit(ctx context.Context) error {
	if err := t.finish(ctx); err != nil {
		t.Rollback()
		return err
	}
	err := t.State.Commit(ctx)
	if err == nil { // after a failure, which may yet be durable, the next start sweeps
		t.DB.Dir.Acknowledge(t.DB.State.LastCommit())
		t.discard(t.removed)
	}
	t.atCommit, t.added, t.removed = nil, nil, nil
	return err
}

func (t *Tx) finish(ctx context.Context) error {
	if len(t.atCommit) == 0 || !t.Changed() {
		return nil
	}
	if err := t.State.LockLatest(ctx, definitionsLock); err != nil {
		return err
	}
	for _, finish := range t.atCommit {
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

// Rollback discards the changes, and frees the locks.
func (t *Tx) Rollback() {
	t.State.Rollback()
	t.discard(t.added)
	t.atCommit, t.added, t.removed = nil, nil, nil
}

// Keep stores a file in the data directory, from which a rollback removes it.
func (t *Tx) Keep(name string, r io.Reader) (state.File, error) {
	blob, size, err := t.DB.Dir.Keep(r)
	if err != nil {
		return state.File{}, err
	}
	t.added = append(t.added, blob)
	return state.File{Name: name, Blob: blob, Size: size}, nil
}

// Remove has the commit remove a kept file.
func (t *Tx) Remove(f state.File) { t.removed = append(t.removed, f.Blob) }

func (t *Tx) discard(blobs []string) {
	for _, blob := range blobs {
		if err := os.Remove(t.DB.Dir.Blob(blob)); err != nil {
			t.DB.Log.Warn("cannot remove a file", "error", err)
		}
	}
}
