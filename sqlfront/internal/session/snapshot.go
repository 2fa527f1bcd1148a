package session

import (
	"slices"
	"sync"
	"time"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// A transaction loses its snapshot when a query fails in the store, or when it is idle and the store needs the snapshot back.
// It then takes a new one. If the tables that it has read are the same in that, it is as if it had begun later.
// If they are not, what it reads next might not agree with what it has read, and it fails.

// leftOpenAfter is how long a transaction without BEGIN must have read nothing, to be taken for one
// that its client does not know of. Many tools turn autocommit off, and never commit.
const leftOpenAfter = time.Minute

// A snapshotLoss is what a transaction remembers of the snapshots that it has lost. Forks in the transaction share it.
type snapshotLoss struct {
	mu   sync.Mutex
	lost bool
	seen []engine.SeenTable // in those snapshots
	// refused says that a query has failed for the loss, which ends the transaction.
	refused bool

	reading  bool      // the present statement has read rows
	lastRead time.Time // the end of the last one that did
}

// forget is for a transaction that has ended, or that moves to the latest data because it writes or locks.
func (l *snapshotLoss) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lost, l.seen, l.refused = false, nil, false
}

// endStatement reports whether the statement was refused.
func (l *snapshotLoss) endStatement() (refused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.reading {
		l.reading, l.lastRead = false, time.Now()
	}
	return l.refused
}

// loseSnapshot frees the snapshot of a transaction that has no changes, and goes on.
func (s *Session) loseSnapshot() {
	s.loss.mu.Lock()
	defer s.loss.mu.Unlock()
	s.loss.lost = true
	for _, table := range s.Tx.Seen() {
		if !slices.Contains(s.loss.seen, table) {
			s.loss.seen = append(s.loss.seen, table)
		}
	}
	s.Tx.Rollback()
}

// checkSnapshot refuses to read rows that might not agree with those that the transaction has read.
func (s *Session) checkSnapshot(ctx *sql.Context) error {
	if err := s.Tx.Open(ctx); err != nil {
		return err
	}
	l := s.loss
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reading = true
	if l.lost && s.locks.snapshot {
		return catalog.Conflict.Errorf("the data as it was at LOCK TABLES is no longer kept, since the connection was idle or a query failed; lock the tables again")
	}
	changed := slices.IndexFunc(l.seen, func(table engine.SeenTable) bool { return !s.Tx.StillSees(table) })
	if changed < 0 {
		return nil
	}
	name := l.seen[changed].Name
	if !s.GetIgnoreAutoCommit() && time.Since(l.lastRead) >= leftOpenAfter {
		l.lost, l.seen = false, nil
		ctx.Warn(sqlerr.Of(catalog.Conflict).Num, "the transaction that was left open has ended, and %s has changed since it was read", name)
		return nil
	}
	l.refused = true
	return catalog.Conflict.Errorf("%s has changed since this transaction read it, and the earlier data is no longer kept, "+
		"since the transaction was idle or a query failed; try restarting the transaction", name)
}
