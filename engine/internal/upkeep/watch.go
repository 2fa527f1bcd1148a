package upkeep

import (
	"context"
	"time"

	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/internal/txn"
)

const (
	watchInterval = time.Second
	// The store is looked at for free space once it has had no commit for
	// quietTime, and under steady writing each busyTime.
	quietTime = 5 * time.Second
	busyTime  = time.Hour
	// restFactor times as long as a look has taken, with its compaction, passes before the next.
	restFactor = 50
)

// Watch looks after a server's directory until ctx ends. It notices when a full
// disk has room again, records the runs and logins that have failed, gives free
// space back, and clears the file of what has been erased.
func Watch(ctx context.Context, db *txn.DB, tracker *activity.Tracker, logins *event.Logins) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	space, erasures := spaceWatch{db: db, lookedAt: time.Now()}, erasureWatch{db: db}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if db.Local.Full() != nil && db.Local.Mend(ctx) != nil {
			continue
		}
		if err := recordFailures(ctx, db, tracker); err != nil && ctx.Err() == nil {
			db.Log.Error("cannot record a failed activity", "error", err)
		}
		if err := logins.Flush(ctx, db, time.Minute); err != nil && ctx.Err() == nil {
			db.Log.Error("cannot record failed logins", "error", err)
		}
		if err := erasures.tick(ctx); err != nil && ctx.Err() == nil {
			db.Log.Error("cannot compact the store after an erasure", "error", err)
		}
		if err := space.tick(ctx); err != nil && ctx.Err() == nil {
			db.Log.Error("cannot compact the store", "error", err)
		}
	}
}

// recordFailures records the runs whose own attempts to do so have failed.
func recordFailures(ctx context.Context, db *txn.DB, tracker *activity.Tracker) error {
	for _, a := range tracker.Unrecorded() {
		if a.Turn != nil { // it is still in its queue, and runs again
			continue
		}
		err := db.Update(ctx, func(tx *txn.Tx) error {
			if tx.Definitions().Running[state.IDKey(a.ID)] == nil {
				return nil
			}
			tx.State.Record(&a)
			return task.Ended(tx, &a)
		})
		if err != nil {
			return err
		}
		tracker.Recorded(a.ID)
	}
	return nil
}

// A spaceWatch decides when to look for free space, since a look takes a checkpoint.
type spaceWatch struct {
	db        *txn.DB
	commit    int64     // the last that it has seen
	changedAt time.Time // when it first saw that
	settled   bool      // it has looked since
	lookedAt  time.Time
	rest      time.Duration
}

func (w *spaceWatch) tick(ctx context.Context) (err error) {
	if commit := w.db.State.LastCommit(); commit != w.commit {
		w.commit, w.changedAt, w.settled = commit, time.Now(), false
	}
	since := time.Since(w.lookedAt)
	if w.settled || since < w.rest || time.Since(w.changedAt) < quietTime && since < busyTime {
		return nil
	}
	start := time.Now()
	w.settled, err = compactIfSparse(ctx, w.db)
	w.lookedAt, w.rest = time.Now(), restFactor*time.Since(start)
	if err != nil {
		w.rest = max(w.rest, busyTime)
	}
	return err
}
