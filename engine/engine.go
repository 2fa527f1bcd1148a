// Package engine keeps tables and changes their rows. Every change is an
// activity, which reads a source, validates it, applies it and records what it
// did, all in one transaction.
//
// An Engine is safe for concurrent use. Run and Undo are transactions of their
// own; all else happens in a Tx. Readers take no lock. A writer holds its
// table's lock, granted in order of arrival, until its transaction ends.
//
// The engine understands no SQL. What it needs of that it asks of a Resolver.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/duckdb"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// DefaultMemory is the memory that an engine aims to stay within unless told otherwise.
const DefaultMemory = 4 << 30

// ErrBusy is returned by Open when another process has the data directory.
var ErrBusy = datadir.ErrBusy

var errShutdown = catalog.Interrupted.Errorf("the server stopped before the run ended")

// Config says where an engine keeps its data, and what it may use.
type Config struct {
	Dir       string
	ImportDir string // the only place that a FILE source reads from; empty for none
	Memory    int64  // bytes
	// Store is the one that the directory has, or is made with. Left empty, a new directory has DuckDB.
	Store Store
	Trino Trino
	Now   func() time.Time
	Log   *slog.Logger
}

// An Engine is an open data directory.
type Engine struct {
	dir     *datadir.Dir
	store   store.Store
	db      *state.DB
	imports *os.Root
	now     func() time.Time
	log     *slog.Logger
	streaks streaks

	// unrecorded has, by ID, the failed runs that could not be recorded, as on a
	// full disk. The next start records them.
	unrecorded sync.Map

	runs sync.WaitGroup
	mu   sync.Mutex
	live map[int64]*liveRun // nil once the engine is closing
}

// Open opens a data directory, and makes it if need be. Runs that a crash cut
// off are recorded as failed.
func Open(ctx context.Context, config Config) (*Engine, error) { return open(ctx, config, false) }

func open(ctx context.Context, config Config, move bool) (*Engine, error) {
	now := config.Now
	if now == nil {
		now = time.Now
	}
	e := &Engine{
		now:  func() time.Time { return now().UTC().Truncate(time.Microsecond) },
		log:  cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		live: map[int64]*liveRun{},
	}
	if err := e.open(ctx, config, move); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

func (e *Engine) open(ctx context.Context, config Config, move bool) (err error) {
	if config.ImportDir != "" {
		path, err := filepath.Abs(config.ImportDir)
		if err == nil {
			e.imports, err = os.OpenRoot(path)
		}
		if err != nil {
			return fmt.Errorf("--import-dir: %w", err)
		}
	}
	if e.dir, err = datadir.Open(config.Dir); err != nil {
		return err
	}
	// The rest of the memory is for blocks, batches and the SQL layer.
	memory := cmp.Or(config.Memory, DefaultMemory) / 4 * 3
	e.streaks.budget = memory / 16
	duck, err := duckdb.Open(ctx, duckdb.Config{Path: e.dir.Store(), TempDir: e.dir.Temp(), Memory: memory})
	if err != nil {
		return err
	}
	if e.store = duck; e.dir.Fresh {
		if err := state.Create(ctx, e.store); err != nil {
			return err
		}
		if err := e.dir.Seal(); err != nil {
			return err
		}
	}
	if err := e.openStore(ctx, duck, config, move); err != nil {
		return err
	}
	if err := e.recover(ctx); err != nil {
		return err
	}
	e.maintain(ctx)
	return nil
}

// TempDir is for spilled work. It is emptied at each start.
func (e *Engine) TempDir() string { return e.dir.Temp() }

// recover clears up after the process that had the directory before.
func (e *Engine) recover(ctx context.Context) error {
	err := e.update(ctx, func(tx *Tx) error {
		for _, running := range tx.view().Running {
			a := *running
			a.State, a.Message = catalog.Failed, errShutdown.Error()
			if err := cmp.Or(tx.end(&a), tx.noteOutcome(&a)); err != nil {
				return err
			}
		}
		for _, t := range tx.view().Tables {
			if t.Session != 0 {
				if err := tx.drop(ctx, t); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return e.dir.Sweep(keptFiles(e.db.Latest()))
}

// update runs a transaction of the engine's own.
func (e *Engine) update(ctx context.Context, work func(*Tx) error) error {
	tx := e.Begin("")
	defer tx.Rollback()
	if err := tx.Open(ctx); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// Drain waits until no run is under way, or ctx ends.
func (e *Engine) Drain(ctx context.Context) {
	for ctx.Err() == nil {
		e.mu.Lock()
		runs := slices.Collect(maps.Values(e.live))
		e.mu.Unlock()
		if len(runs) == 0 {
			return
		}
		select {
		case <-runs[0].done:
		case <-ctx.Done():
		}
	}
}

// Close fails the runs that are under way, and frees the data directory.
func (e *Engine) Close() (err error) {
	e.mu.Lock()
	for _, run := range e.live {
		run.cancel(errShutdown)
	}
	e.live = nil
	e.mu.Unlock()
	e.runs.Wait()
	if e.store != nil {
		err = e.store.Close()
	}
	if e.imports != nil {
		err = errors.Join(err, e.imports.Close())
	}
	if e.dir != nil {
		err = errors.Join(err, e.dir.Close())
	}
	return err
}
