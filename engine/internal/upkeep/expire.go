package upkeep

import (
	"context"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/define"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// ExpiryKey names the timer of expiry, and is no task's key.
const ExpiryKey = "expiry"

const (
	expiryInterval = time.Hour
	day            = 24 * time.Hour
)

// ExpiryDue reports whether it is time for Expire.
func ExpiryDue(db *txn.DB) bool {
	last := db.State.Latest().Timers[ExpiryKey]
	return last == nil || db.Now().Sub(last.Since).Abs() >= expiryInterval
}

// Expire removes old versions, rejects, dropped tables and file containers that have had their time.
func Expire(ctx context.Context, db *txn.DB) error {
	definitions, now := db.State.Latest(), db.Now()
	problems := []error{rewriteErased(ctx, db)} // first, so that a store's upkeep below finds it committed
	for key := range definitions.Tables {
		problems = append(problems, whenFree(ctx, db, key, func(tx *txn.Tx) error { return expireTable(ctx, tx, tx.Definitions().Tables[key], now) }))
	}
	for key, dropped := range definitions.Dropped {
		problems = append(problems, whenFree(ctx, db, dropped.Lock(), func(tx *txn.Tx) error { return expireDropped(ctx, tx, key, now) }))
	}
	for key, set := range definitions.FileSets {
		if !set.Expires.IsZero() && !set.Expires.After(now) {
			problems = append(problems, whenFree(ctx, db, key, func(tx *txn.Tx) error { return expireFiles(tx, key, now) }))
		}
	}
	return errors.Join(append(problems, db.Update(ctx, func(tx *txn.Tx) error {
		if err := tx.Lock(ctx, state.LogLock); err != nil { // since two may expire at once
			return err
		}
		if err := expireOrphans(ctx, tx, now); err != nil {
			return err
		}
		if err := event.Expire(ctx, tx); err != nil {
			return err
		}
		if err := tx.State.Compact(ctx); err != nil {
			return err
		}
		return state.Timers.Put(tx.State, ExpiryKey, &state.Timer{Since: now})
	}))...)
}

// expireOrphans is for the activities that no DROP TABLE has reached, such as a
// run that failed for want of its table.
func expireOrphans(ctx context.Context, tx *txn.Tx, now time.Time) error {
	var tables []int64
	for _, table := range tx.Definitions().StoredTables() {
		tables = append(tables, table.ID)
	}
	return tx.State.Expire(ctx, state.On(tables...).Not().And(state.EndedBy(now.Add(-day))))
}

// whenFree does work under a lock, or leaves it for another time if that is busy.
func whenFree(ctx context.Context, db *txn.DB, name string, work func(*txn.Tx) error) error {
	return db.Update(ctx, func(tx *txn.Tx) error {
		patience, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if err := tx.Lock(patience, name); errors.Is(err, context.DeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		return work(tx)
	})
}

func expireFiles(tx *txn.Tx, key string, now time.Time) error {
	if set := tx.Definitions().FileSets[key]; set == nil || set.Expires.After(now) {
		return nil
	}
	return tx.ClearFiles(key)
}

// expireDropped purges a dropped table whose time is up. Until then its history ages like any other's.
func expireDropped(ctx context.Context, tx *txn.Tx, key string, now time.Time) error {
	switch dropped := tx.Definitions().Dropped[key]; {
	case dropped == nil:
		return nil
	case dropped.Expires().After(now):
		return expireTable(ctx, tx, &dropped.Table, now)
	default:
		return define.Purge(ctx, tx, dropped)
	}
}

func expireTable(ctx context.Context, tx *txn.Tx, table *catalog.Table, now time.Time) error {
	if table == nil { // it has been dropped meanwhile
		return nil
	}
	// Even where no old versions are kept, there must be time to read the rejects.
	if err := tx.State.Expire(ctx, state.On(table.ID).And(state.EndedBy(now.Add(-day*time.Duration(max(table.RetainDays, 1)))))); err != nil {
		return err
	}
	s := tx.Storage(table).Clone()
	for _, rows := range allRows(tx, s) {
		if changed, err := tx.Store().Tidy(ctx, rows); err != nil {
			return err
		} else if changed {
			tx.State.Touch()
		}
	}
	retainedFrom := now.Add(-day * time.Duration(table.RetainDays))
	if err := files.ExpireLog(tx, table, retainedFrom); err != nil {
		return err
	}
	horizon, err := tx.State.VersionAt(ctx, table.ID, retainedFrom)
	if err != nil {
		return err
	}
	horizon = tx.Definitions().Horizon(table.ID, horizon)
	moves := horizon > s.Horizon
	if moves {
		if err := apply.Expire(ctx, tx.Store(), s, horizon); err != nil {
			return err
		}
	}
	purges := s.Horizon != s.Purged && now.Sub(s.PurgedAt) >= day
	if purges {
		if err := purge(ctx, tx, s, now); err != nil {
			return err
		}
	}
	if !moves && !purges {
		return nil
	}
	return tx.SaveStorage(s)
}

// purge rewrites a table, if a version that has expired updated or deleted
// rows: until then the store only marks the old values as gone.
func purge(ctx context.Context, tx *txn.Tx, s *state.Storage, now time.Time) error {
	retiring, err := tx.State.Last(ctx, state.On(s.Table).And(state.Retiring(s.Purged, s.Horizon)))
	s.Purged = s.Horizon
	if err != nil || retiring == nil {
		return err
	}
	for _, rows := range s.All() {
		if err := tx.Store().Rewrite(ctx, rows); err != nil {
			return err
		}
	}
	s.PurgedAt = now
	return nil
}
