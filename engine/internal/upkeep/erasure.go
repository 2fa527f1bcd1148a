package upkeep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// An erasure only deletes, and a store keeps the bytes of what is deleted. Its commit leaves two
// notes, which outlast a restart: Storage.Erased has the next expiry rewrite the table, and a
// record among the Erasures has a server compact the file.
const (
	// erasureDelay lets one compaction serve all the erasures of a sitting.
	erasureDelay = time.Hour
	// A compaction for an erasure waits erasurePatience for writers, and is tried again after erasureRetry.
	erasurePatience = 30 * time.Second
	erasureRetry    = 15 * time.Minute
)

// allRows lists the stored rows of a table, and those of its held runs.
func allRows(tx *txn.Tx, s *state.Storage) []query.Rows {
	all := s.All()
	for _, held := range tx.Definitions().Holds {
		if held.TableID == s.Table {
			all = slices.AppendSeq(all, maps.Keys(apply.Kept{Hold: held}.All()))
		}
	}
	return all
}

// rewriteErased rewrites the tables that rows have been erased from.
func rewriteErased(ctx context.Context, db *txn.DB) error {
	definitions := db.State.Latest()
	var problems []error
	for _, table := range definitions.StoredTables() {
		if !definitions.StorageOf(table).Erased {
			continue
		}
		lock := lockOf(definitions, table.ID)
		problems = append(problems, whenFree(ctx, db, lock, func(tx *txn.Tx) error {
			if lockOf(tx.Definitions(), table.ID) != lock { // it has been dropped or renamed meanwhile
				return nil
			}
			s := tx.Storage(table).Clone()
			for _, rows := range allRows(tx, s) {
				if err := tx.Store().Rewrite(ctx, rows); err != nil {
					return err
				}
			}
			s.Erased = false
			return tx.SaveStorage(s)
		}))
	}
	return errors.Join(problems...)
}

// lockOf names the lock that guards a table's rows, unless the table is gone.
func lockOf(definitions *state.Snapshot, id int64) string {
	if dropped := definitions.Dropped[state.IDKey(id)]; dropped != nil {
		return dropped.Lock()
	}
	for key, table := range definitions.Tables {
		if table.ID == id {
			return key
		}
	}
	return ""
}

// forgetErasures notes that the file no longer holds the bytes of some.
func forgetErasures(ctx context.Context, db *txn.DB, done state.Set[time.Time]) error {
	if len(done) == 0 {
		return nil
	}
	return db.Update(ctx, func(tx *txn.Tx) error {
		for key := range done {
			if err := state.Erasures.Delete(tx.State, key); err != nil {
				return err
			}
		}
		return nil
	})
}

// An erasureWatch compacts the store some time after an erasure.
type erasureWatch struct {
	db      *txn.DB
	triedAt time.Time
}

func (w *erasureWatch) tick(ctx context.Context) error {
	now := w.db.Now()
	due := func(at *time.Time) bool { return now.Sub(*at).Abs() >= erasureDelay }
	if now.Sub(w.triedAt).Abs() < erasureRetry || !slices.ContainsFunc(w.db.State.Latest().Erasures.Sorted(), due) {
		return nil
	}
	w.triedAt = now
	_, err := compact(ctx, w.db, func(ctx context.Context) (func(), error) {
		patience, cancel := context.WithTimeout(ctx, erasurePatience)
		defer cancel()
		admit, err := w.db.State.Exclude(patience)
		if err != nil {
			return nil, fmt.Errorf("there was no moment without writers: %w", err)
		}
		return admit, nil
	})
	return err
}
