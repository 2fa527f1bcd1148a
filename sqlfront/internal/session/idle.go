package session

import (
	"sync"
	"time"
)

// idleTimeout is how long a transaction may wait for its client's next statement.
const idleTimeout = 10 * time.Minute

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

// An idleTimer runs a function between a session's statements, or not at all.
type idleTimer struct {
	mu    sync.Mutex
	timer *time.Timer
}

func (t *idleTimer) start(expire func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(idleTimeout, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.timer == timer {
			expire()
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
