package event

import (
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/txn"
)

// Anyone can fail to log in, so failures may neither fill the disk nor keep it busy.
const (
	// singlePerMinute failures get an event each. The rest of a minute's share one for each user.
	singlePerMinute = 30
	// keptFailures is how many of their events outlast the hourly expiry.
	keptFailures = 10_000
	// patience is how long a refusal waits for its event, as it must during a compaction.
	patience = 5 * time.Second
)

// Logins records failed logins. It is safe for concurrent use.
type Logins struct {
	mu      sync.Mutex
	minute  time.Time // in which singles have been counted
	singles int
	// pending counts by user the failures that have no event yet. The first of them came at pendingSince.
	pending      map[string]int64
	pendingSince time.Time
}

// Failed records a failed login from an address, which is zero if it is not known.
// A name that is no user's is left out, since it may be a password in the wrong box.
func (l *Logins) Failed(db *txn.DB, user string, from netip.Addr) {
	if a := db.State.Latest().Accounts[user]; user != catalog.Root && (a == nil || a.IsRole) {
		user = ""
	}
	if l.takeSingle(db.Now()) {
		detail := ""
		if from.IsValid() {
			detail = "from " + from.Unmap().String()
		}
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if commit(ctx, db, failure(user, detail)) == nil {
			return
		}
	}
	l.postpone(db.Now(), map[string]int64{user: 1})
}

func failure(user, detail string) catalog.Event {
	return catalog.Event{Action: catalog.FailedLogin, User: user, Object: catalog.Subject{Type: "USER", Name: catalog.Name{Name: user}}, Detail: detail}
}

func (l *Logins) takeSingle(now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.minute).Abs() >= time.Minute {
		l.minute, l.singles = now, 0
	}
	l.singles++
	return l.singles <= singlePerMinute
}

func (l *Logins) postpone(now time.Time, counts map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending, l.pendingSince = map[string]int64{}, now
	}
	for user, n := range counts {
		l.pending[user] += n
	}
}

// Flush records the failures that have no event yet, if the first of them has waited so long.
func (l *Logins) Flush(ctx context.Context, db *txn.DB, waited time.Duration) error {
	counts := l.takePending(db.Now(), waited)
	if counts == nil {
		return nil
	}
	var events []catalog.Event
	for _, user := range slices.Sorted(maps.Keys(counts)) {
		events = append(events, failure(user, fmt.Sprint("attempts not listed one by one: ", counts[user])))
	}
	err := commit(ctx, db, events...)
	if err != nil {
		l.postpone(db.Now(), counts)
	}
	return err
}

func (l *Logins) takePending(now time.Time, waited time.Duration) (counts map[string]int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.pendingSince).Abs() >= waited {
		counts, l.pending = l.pending, nil
	}
	return counts
}

// Expire removes the events of failed logins but for the newest.
func Expire(ctx context.Context, tx *txn.Tx) error {
	return tx.State.TrimEvents(ctx, catalog.FailedLogin, keptFailures)
}
