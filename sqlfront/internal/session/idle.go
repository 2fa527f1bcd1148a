package session

import (
	"sync"
	"time"

	"github.com/prism/prism/catalog"
)

const (
	// idleTimeout is how long a transaction may wait for its client's next statement.
	idleTimeout = 10 * time.Minute
	// idleInterval is how often one that waits is asked whether the store needs it to end.
	idleInterval = time.Second
)

var errOutdated = catalog.Conflict.Errorf("the data that this transaction was reading is no longer kept, " +
	"since it was idle while tables were replaced or the store failed; try restarting the transaction")

// checkIdle ends a transaction that has been idle for too long, or that the store is waiting for.
func (s *Session) checkIdle(idle time.Duration) (ended bool) {
	switch {
	case idle >= idleTimeout:
		s.outdated.Store(s.locks.snapshot)
	case s.Tx.Aborted(), !s.holds() && s.Tx.Obstructs():
		// A client that has said BEGIN counts on one snapshot. Many that have only left autocommit off never end theirs.
		s.outdated.Store(s.GetIgnoreAutoCommit() || s.locks.snapshot)
	default:
		return false
	}
	s.abandon()
	return true
}

// watchSnapshot ends a statement under LOCK TABLES … READ. Once the snapshot is lost, no rows are read until the tables are released.
func (s *Session) watchSnapshot() {
	if s.Tx.Aborted() || s.outdated.Load() {
		s.outdated.Store(true)
		s.Tx.Rollback()
		return
	}
	s.idle.start(s.checkIdle)
}

// checkCurrent refuses to read rows in a transaction that has lost its snapshot.
func (s *Session) checkCurrent() error {
	if !s.outdated.Load() {
		return nil
	}
	if s.locks.snapshot {
		return catalog.Conflict.Errorf("the data as it was at LOCK TABLES is no longer kept, since the connection was idle or a query failed; lock the tables again")
	}
	s.conflict = true
	return errOutdated
}

// abandon frees what an idle transaction holds. One that has only read moves on
// to newer data; one that has written or locked is ended with its connection,
// so that its client does not go on as if it had the tables.
func (s *Session) abandon() {
	if s.holds() && s.conn != nil {
		s.conn.Close()
	} else {
		s.Tx.Rollback()
	}
}

// An idleTimer calls a function now and then between a session's statements, and never during one.
type idleTimer struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (t *idleTimer) start(check func(idle time.Duration) (ended bool)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	since := time.Now()
	var timer *time.Timer
	timer = time.AfterFunc(idleInterval, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.timer == timer && !check(time.Since(since)) {
			timer.Reset(idleInterval)
		}
	})
	t.timer = timer
}

func (t *idleTimer) stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}
