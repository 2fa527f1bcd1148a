package session

import (
	"sync"
	"time"
)

const (
	// idleTimeout is how long a transaction may wait for its client's next statement.
	idleTimeout = 10 * time.Minute
	// idleInterval is how often one that waits is asked whether the store needs it to end.
	idleInterval = time.Second
)

// checkIdle frees what a transaction holds once it has been idle for too long, or the store is waiting for it.
// One that has written or locked is ended with its connection, so that its client does not go on as if it had the tables.
func (s *Session) checkIdle(idle time.Duration) (ended bool) {
	isObstacle := !s.holds() && s.Tx.Obstructs()
	switch {
	case idle < idleTimeout && !s.Tx.Aborted() && !isObstacle:
		return false
	case s.holds() && s.conn != nil:
		s.conn.Close()
	default:
		s.loseSnapshot()
	}
	return true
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
