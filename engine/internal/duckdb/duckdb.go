// Package duckdb is the default store: one embedded DuckDB file.
//
// It uses DuckDB's C interface and not the database/sql driver, which holds a
// whole result in memory and copies values one at a time.
package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// maxIdle is how many connections are kept for later transactions.
const maxIdle = 16

var errClosed = catalog.Interrupted.Errorf("the server is shutting down")

// Config says where a store keeps its data.
type Config struct {
	Path    string
	TempDir string
	Memory  int64 // bytes that DuckDB may use before it spills to TempDir
	Log     *slog.Logger
}

// A Store is an open DuckDB file.
type Store struct {
	config    Config
	temps     atomic.Int64
	reshapes  atomic.Int64 // how many transactions have made, changed or dropped a table
	bulkLoads atomic.Int64 // how many have been committed
	weights   weightCache

	// replacing is held by Compact, and keeps checkpoints from a file whose log is about to be another's.
	replacing sync.RWMutex
	// full is the failure that has shown the disk to be full, until Mend finds room.
	full atomic.Pointer[error]

	mu sync.Mutex
	db duck.Database
	// openings counts the times that the file has been opened. A connection of
	// an earlier opening is to the file that Compact has replaced.
	openings int
	idle     []*conn
	busy     map[*conn]time.Time // since when
	// broken is set once DuckDB has invalidated the database, as a full disk
	// during a checkpoint makes it do. Reopening mends it.
	broken bool
	closed bool
}

// Open opens the file, and creates it if need be.
func Open(ctx context.Context, config Config) (*Store, error) {
	s := &Store{config: config, busy: map[*conn]time.Time{}, weights: weightCache{tables: map[string]weights{}}}
	return s, s.open(ctx)
}

// OpenBeside opens another file, with the same limits.
func (s *Store) OpenBeside(ctx context.Context, path string) (*Store, error) {
	config := s.config
	config.Path, config.TempDir = path, filepath.Join(config.TempDir, fmt.Sprint("beside", s.temps.Add(1)))
	if err := os.Mkdir(config.TempDir, 0o700); err != nil {
		return nil, catalog.StoreFailed.Default(err)
	}
	return Open(ctx, config)
}

// Has reports whether some rows have been created.
func (s *Store) Has(ctx context.Context, rows query.Rows) (bool, error) {
	n, err := s.exec(ctx, "SELECT count(*) FROM duckdb_tables() WHERE table_name = ?", standard.Rows(rows))
	return n > 0, err
}

func (s *Store) exec(ctx context.Context, sql string, args ...string) (int64, error) {
	c, err := s.take(ctx)
	if err != nil {
		return 0, err
	}
	defer s.give(c, true)
	return c.exec(ctx, sql, args...)
}

// Begin implements store.Store.
func (s *Store) Begin(ctx context.Context) (store.Tx, error) {
	c, err := s.take(ctx)
	if err != nil {
		return nil, err
	}
	t := &tx{store: s, conn: c, weights: map[string]weights{}, weightsAsOf: s.weights.now(), reweighed: map[string]bool{}}
	if _, err := t.exec(ctx, "BEGIN"); err != nil {
		t.Rollback()
		return nil, err
	}
	c.snapshot()
	return t, nil
}

func (s *Store) take(ctx context.Context) (c *conn, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return nil, errClosed
	case s.broken && len(s.busy) > 0:
		return nil, cmp.Or(catalog.ReasonOf(s.Full()), catalog.StoreFailed).Errorf("the store is recovering from a failed write, once open transactions end; is the disk full?")
	case s.broken:
		s.shut()
		if err := s.open(ctx); err != nil {
			return nil, err
		}
	}
	if n := len(s.idle); n > 0 {
		c, s.idle = s.idle[n-1], s.idle[:n-1]
	} else if c, err = connect(s.db); err != nil {
		return nil, err
	}
	if reshapes := s.reshapes.Load(); c.reshapes != reshapes {
		c.forget()
		c.reshapes = reshapes
	}
	c.opening, s.busy[c] = s.openings, time.Now()
	return c, nil
}

func (s *Store) give(c *conn, reusable bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.busy, c)
	current := c.opening == s.openings
	if current {
		s.noteFailures(c)
	}
	if reusable && current && !s.closed && len(s.idle) < maxIdle {
		s.idle = append(s.idle, c)
	} else {
		c.close()
	}
}

// noteFailures takes over from a connection those that concern the whole store.
func (s *Store) noteFailures(c *conn) {
	if c.full != nil && s.full.CompareAndSwap(nil, new(c.full)) {
		s.config.Log.Error("the disk is full", "error", c.full)
	}
	if c.fatal != nil && !s.broken {
		s.config.Log.Error("the store must be opened again", "error", c.fatal)
		s.broken = true
	}
	c.full = nil
}

func (s *Store) isBroken() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken
}

// Close implements store.Store. The file closes with its last transaction.
func (s *Store) Close() error {
	_ = s.Checkpoint(context.Background()) // or else the next start reads the log
	s.Abandon()
	return nil
}

// Abandon closes the store, and leaves its file and its log as they are.
func (s *Store) Abandon() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.shut()
}

func (s *Store) shut() {
	for _, c := range s.idle {
		c.close()
	}
	s.idle = nil
	duck.Close(&s.db)
}
