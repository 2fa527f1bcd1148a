package duckdb

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/prism/prism/catalog"
)

// DuckDB empties its log at a commit that takes it past 16 MiB, but not while a
// transaction has made, changed or dropped a table, nor until those that were
// open at its commit have ended. Replaces under steady reading leave no such
// moment, unless writers pause.
const (
	longLog = 32 << 20
	// Writers wait a second for each logPerSecond bytes, so that the log grows
	// only until their patience outlasts the transactions in the way.
	logPerSecond  = 8 << 20
	retryInterval = 20 * time.Millisecond
	// Past tooLongLog, the transactions in the way are asked to end.
	tooLongLog = 2 * longLog
)

var errCheckpointBlocked = catalog.StoreFailed.Errorf("store: open transactions are in the way of a checkpoint")

// Checkpoint leaves all that is committed in the file itself, and nothing in its log.
// It is never interrupted, since one that fails midway invalidates the database.
func (s *Store) Checkpoint(ctx context.Context) error {
	if !s.replacing.TryRLock() {
		return errCheckpointBlocked
	}
	defer s.replacing.RUnlock()
	_, err := s.exec(context.WithoutCancel(ctx), "CHECKPOINT")
	return err
}

// needsCheckpoint reports whether the log is long, and there is hope of emptying it.
func (s *Store) needsCheckpoint() bool { return s.logSize() >= longLog && s.Full() == nil }

func (s *Store) logSize() int64 { return fileSize(s.config.Path + ".wal") }

// fileSize is 0 for a file that is not there, as an empty log is not.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// A checkpoint also vacuums: it copies rows into fewer groups, without those that were deleted. That can take
// longer than the load which it follows, and is better done once for several. Most bulk loads therefore
// leave it to a later checkpoint, such as that of the hourly upkeep.
const loadsPerVacuum = 4

// commitBulk commits a transaction that has loaded many rows, or much text.
func (t *tx) commitBulk(ctx context.Context) error {
	settings := map[string]string{}
	if t.store.bulkLoads.Add(1)%loadsPerVacuum != 0 {
		settings["max_vacuum_tasks"] = "0"
	}
	// DuckDB counts a text of any length as 16 bytes. It would copy them all to the log,
	// 2,048 rows at a time in memory, and leave the checkpoint to the next commit, however small.
	if t.fed.Load() >= longLog && t.store.Full() == nil {
		settings["checkpoint_threshold"] = "1B"
	}
	for name, value := range settings {
		if err := t.execf(ctx, "SET %s = '%s'", name, value); err != nil {
			return err
		}
		defer t.store.exec(ctx, "RESET "+name) //nolint:errcheck // it fails only on a store that must be opened again
	}
	return t.execf(ctx, "COMMIT")
}

// Pace implements store.Store. It waits for a checkpoint of a long log, unless
// a transaction has been open for so long that it is unlikely to end in time.
func (s *Store) Pace(ctx context.Context, yield func()) error {
	for start := time.Now(); s.needsCheckpoint(); {
		patience := time.Duration(s.logSize()/logPerSecond) * time.Second
		if max(s.oldest(), time.Since(start)) > patience {
			return nil
		}
		if err := s.Checkpoint(ctx); !errors.Is(err, errCheckpointBlocked) {
			return err
		}
		yield()
		select {
		case <-time.After(retryInterval):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// oldest returns the age of the oldest transaction that is open on the present file.
func (s *Store) oldest() (age time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c, since := range s.busy {
		if c.opening == s.openings {
			age = max(age, time.Since(since))
		}
	}
	return age
}

// Obstructs reports whether the transaction keeps a log that is too long from being emptied.
func (t *tx) Obstructs() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.store
	return t.conn != nil && t.conn.reshapes != s.reshapes.Load() && s.logSize() >= tooLongLog && !s.isReplaced(t.conn)
}
