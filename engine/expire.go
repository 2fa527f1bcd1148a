package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

const (
	// maintenanceKey is the timer of expiry, and no task's key.
	maintenanceKey      = "expiry"
	maintenanceInterval = time.Hour
	day                 = 24 * time.Hour
)

func (e *Engine) maintenanceDue() bool {
	last := e.db.Latest().Timers[maintenanceKey]
	return last == nil || e.now().Sub(last.Since).Abs() >= maintenanceInterval
}

// maintain serves a directory that no server runs on for long.
func (e *Engine) maintain(ctx context.Context) {
	if e.maintenanceDue() {
		if err := e.expire(ctx); err != nil {
			e.log.Error("cannot remove what has expired", "error", err)
		}
	}
}

// expire removes old versions, rejects and file containers that have had their time.
func (e *Engine) expire(ctx context.Context) error {
	view, now := e.db.Latest(), e.now()
	var problems []error
	for _, table := range view.Tables {
		problems = append(problems, e.whenFree(ctx, table.Name.Key(), func(tx *Tx) error { return tx.expire(ctx, table.Name, now) }))
	}
	for key, shelf := range view.Shelves {
		if !shelf.Expires.IsZero() && !shelf.Expires.After(now) {
			problems = append(problems, e.whenFree(ctx, key, func(tx *Tx) error {
				if current := tx.view().Shelves[key]; current != nil && !current.Expires.After(now) {
					return tx.clearShelf(key)
				}
				return nil
			}))
		}
	}
	return errors.Join(append(problems, e.update(ctx, func(tx *Tx) error {
		return cmp.Or(tx.state.Compact(ctx), state.Timers.Put(tx.state, maintenanceKey, &state.Timer{Since: now}))
	}))...)
}

// whenFree does work under a lock, or leaves it for another time if that is busy.
func (e *Engine) whenFree(ctx context.Context, lock string, work func(*Tx) error) error {
	return e.update(ctx, func(tx *Tx) error {
		patience, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if err := tx.lock(patience, lock); errors.Is(err, context.DeadlineExceeded) {
			return nil
		} else if err != nil {
			return err
		}
		return work(tx)
	})
}

func (t *Tx) expire(ctx context.Context, name catalog.Name, now time.Time) error {
	table := t.view().Tables[name.Key()]
	if table == nil {
		return nil
	}
	// Even where no old versions are kept, there must be time to read the rejects.
	if err := t.state.ExpireRejects(ctx, table.ID, now.Add(-day*time.Duration(max(table.RetainDays, 1)))); err != nil {
		return err
	}
	s := t.storage(table).Clone()
	for _, rows := range s.All() {
		if changed, err := t.state.Rows.Tidy(ctx, rows); err != nil {
			return err
		} else if changed {
			t.state.Touch()
		}
	}
	horizon, err := t.state.VersionAt(ctx, table.ID, now.Add(-day*time.Duration(table.RetainDays)))
	moves := horizon > s.Horizon
	if err == nil && moves {
		err = apply.Expire(ctx, t.state.Rows, s, horizon)
	}
	if err != nil || s.Horizon == s.Purged || !moves && now.Sub(s.PurgedAt) < day {
		return err
	}
	if now.Sub(s.PurgedAt) >= day {
		err = t.purge(ctx, s, now)
	}
	return cmp.Or(err, t.saveStorage(s))
}

// purge rewrites a table, if a version that has expired updated or deleted
// rows: until then the store only marks the old values as gone.
func (t *Tx) purge(ctx context.Context, s *state.Storage, now time.Time) error {
	retiring, err := t.state.Last(ctx, state.On(s.Table).And(state.Retiring(s.Purged, s.Horizon)))
	if s.Purged = s.Horizon; err != nil || retiring == nil {
		return err
	}
	for _, rows := range s.All() {
		if err := t.state.Rows.Rewrite(ctx, rows); err != nil {
			return err
		}
	}
	s.PurgedAt = now
	return nil
}
