// Package engine keeps tables and changes their rows. Every change is an
// activity, which reads a source, validates it, applies it and records what it
// did, all in one transaction.
//
// This package only wires: it opens a data directory, and hands out the handles
// of the packages under internal, which do the work. An Engine is safe for
// concurrent use. It understands no SQL; what it needs of that it asks of a job.SQL.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/account"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/internal/run"
	"github.com/prism/prism/engine/internal/schedule"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/internal/upkeep"
	"github.com/prism/prism/engine/internal/validate"
)

// DefaultMemory is the memory that an engine aims to stay within unless told otherwise.
const DefaultMemory = 4 << 30

// ErrBusy is returned by Open when another process has the data directory.
var ErrBusy = datadir.ErrBusy

// Config says where an engine keeps its data, and what it may use.
type Config struct {
	Dir       string
	ImportDir string // the only place that a FILE source reads from; empty for none
	ExportDir string // the only place that an export to a FILE writes to; empty for none
	Memory    int64  // bytes
	// Store is the one that the directory has, or is made with. Left empty, a new directory has DuckDB.
	Store Store
	Trino Trino
	// NoSchedules starts no task by the clock. Those that follow a run still run.
	NoSchedules bool

	Now func() time.Time
	Log *slog.Logger
}

// leastMapped is the size of table from which DuckDB takes longer to scan the keys than to keep a map of them current.
const leastMapped = 50_000

// An Engine is an open data directory.
type Engine struct {
	db      *txn.DB
	store   store.Store
	tracker activity.Tracker

	logins event.Logins

	noSchedules bool
}

// Open opens a data directory, and makes it if need be. Runs that a crash cut
// off are recorded as failed.
func Open(ctx context.Context, config Config) (*Engine, error) { return open(ctx, config, false) }

func open(ctx context.Context, config Config, move bool) (*Engine, error) {
	now := config.Now
	if now == nil {
		now = time.Now
	}
	e := &Engine{noSchedules: config.NoSchedules, db: &txn.DB{
		Now: func() time.Time { return now().UTC().Truncate(time.Microsecond) },
		Log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
	}}
	if err := e.open(ctx, config, move); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) open(ctx context.Context, config Config, move bool) (err error) {
	db := e.db
	if db.Imports, err = openRoot(config.ImportDir); err != nil {
		return fmt.Errorf("--import-dir: %w", err)
	}
	if db.Exports, err = openRoot(config.ExportDir); err != nil {
		return fmt.Errorf("--export-dir: %w", err)
	}
	if db.Dir, err = datadir.Open(config.Dir); err != nil {
		return err
	}
	total := cmp.Or(config.Memory, DefaultMemory)
	e.tracker.Budget(total)
	memory := total / 4 * 3 // the rest is for blocks, batches and the SQL layer
	db.Keys.Budget = total / 16
	db.Keys.LeastRows = leastMapped
	duck, err := duckdb.Open(ctx, duckdb.Config{Path: db.Dir.Store(), TempDir: db.Dir.Temp(), Memory: memory, Log: db.Log})
	if err != nil {
		return err
	}
	e.store, db.Local = duck, duck
	if db.Dir.Fresh {
		if err := state.Create(ctx, duck); err != nil {
			return err
		}
		if err := duck.Checkpoint(ctx); err != nil { // so that the file is a store without its log
			return err
		}
		if err := db.Dir.Seal(); err != nil {
			return err
		}
	}
	if err := e.openStore(ctx, duck, config, move); err != nil {
		return err
	}
	if err := upkeep.Recover(ctx, db); err != nil {
		return err
	}
	if upkeep.ExpiryDue(db) { // for a directory that no server runs on for long
		if err := upkeep.Expire(ctx, db); err != nil {
			db.Log.Error("cannot remove what has expired", "error", err)
		}
	}
	return nil
}

// openRoot returns nil for no directory.
func openRoot(dir string) (*os.Root, error) {
	if dir == "" {
		return nil, nil
	}
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return os.OpenRoot(path)
}

// Restore makes a data directory, which must be new or empty, from a backup.
func Restore(dir string, backup io.Reader) error { return datadir.Restore(dir, backup) }

// TempDir is for spilled work. It is emptied at each start.
func (e *Engine) TempDir() string { return e.db.Dir.Temp() }

// Account returns the user who logs in under a name, or nil.
func (e *Engine) Account(user string) *catalog.Account { return account.Login(e.db, user) }

// ClientAccount returns the user as whom the holder of some credentials acts, or nil.
func (e *Engine) ClientAccount(given catalog.Credentials) *catalog.Account {
	return account.OfClient(e.db, given)
}

// Waits says, for each connection that is waiting for a lock, what for and for whom.
func (e *Engine) Waits() map[uint32]string {
	waits := map[uint32]string{}
	for _, w := range e.db.State.Waits() {
		waits[w.Waiter.Connection] = fmt.Sprintf("Waiting for %s, held by %s", w.Name, w.Holder)
	}
	return waits
}

// Schedule runs tasks when they are due, and looks after the directory, until
// ctx ends. Each run gets a new resolver, for the user who saved its task last.
func (e *Engine) Schedule(ctx context.Context, resolver func(user string) Resolver) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { upkeep.Watch(ctx, e.db, &e.tracker, &e.logins) })
	e.scheduler(resolver).Run(ctx)
}

// FollowChains is Schedule for a process that is no server: it runs only the tasks
// that follow others. Once last is closed, it returns when all the runs that this
// process has started have ended, with the failures of those that followed.
func (e *Engine) FollowChains(ctx context.Context, resolver func(user string) Resolver, last <-chan struct{}) error {
	return e.scheduler(resolver).FollowChains(ctx, last)
}

func (e *Engine) scheduler(resolver func(user string) Resolver) *schedule.Scheduler {
	s := schedule.New(e.db, &e.tracker, func(user string) run.Resolver { return e.adapt(resolver(user)) })
	s.NoSchedules = e.noSchedules
	return s
}

// Drain waits until no run is under way, or ctx ends.
func (e *Engine) Drain(ctx context.Context) { e.tracker.Drain(ctx) }

// Close fails the runs that are under way, and frees the data directory.
func (e *Engine) Close() (err error) {
	e.tracker.Close()
	if e.store != nil {
		err = errors.Join(e.logins.Flush(context.Background(), e.db, 0), e.store.Close())
	}
	if e.db.Imports != nil {
		err = errors.Join(err, e.db.Imports.Close())
	}
	if e.db.Exports != nil {
		err = errors.Join(err, e.db.Exports.Close())
	}
	if e.db.Dir != nil {
		err = errors.Join(err, e.db.Dir.Close())
	}
	return err
}

// ParseValue returns the value that an SQL change in a time zone would make of a text, as a vector's only row.
func ParseValue(t catalog.Type, text string, zone *time.Location) (*batch.Vector, error) {
	return validate.One(t, text, zone)
}
