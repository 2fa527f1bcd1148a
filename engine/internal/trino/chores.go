package trino

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"
)

// choreTime is the longest that one piece of clearing up may take.
const choreTime = time.Minute

// chores clears up in the background, once no transaction can need what goes.
// What it fails to do is left for the next start.
type chores struct {
	log     *slog.Logger
	running sync.WaitGroup
	serial  sync.Mutex // keeps chores from crowding out the work

	mu      sync.Mutex
	tickets int64
	open    []int64 // the transactions' tickets, oldest first
	waiting []chore
	written map[string]int64 // by table, the last ticket given out before its last commit
	failed  bool
}

type chore struct {
	after int64 // the last ticket that may need what it removes
	do    func(context.Context) error
}

func newChores(log *slog.Logger) *chores { return &chores{log: log, written: map[string]int64{}} }

// enter returns a ticket for a transaction that is about to begin.
func (c *chores) enter() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tickets++
	c.open = append(c.open, c.tickets)
	return c.tickets
}

// leave ends a transaction, and starts the chores that waited for it.
func (c *chores) leave(ticket int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = slices.DeleteFunc(c.open, func(t int64) bool { return t == ticket })
	c.waiting = slices.DeleteFunc(c.waiting, func(w chore) bool {
		if c.needs(w.after) {
			return false
		}
		c.start(w.do)
		return true
	})
}

func (c *chores) needs(ticket int64) bool { return len(c.open) > 0 && c.open[0] <= ticket }

// whenUnseen does a chore once every transaction that is now open has left.
func (c *chores) whenUnseen(do func(context.Context) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = append(c.waiting, chore{c.tickets, do})
}

func (c *chores) start(do func(context.Context) error) {
	c.running.Go(func() {
		c.serial.Lock()
		defer c.serial.Unlock()
		c.run(do)
	})
}

func (c *chores) run(do func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), choreTime)
	defer cancel()
	if err := do(ctx); err != nil {
		c.log.Warn("cannot clear up in Trino until the next start", "error", err)
		c.miss()
	}
}

// miss notes that something has been left over.
func (c *chores) miss() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failed = true
}

// wrote notes a table's commit.
func (c *chores) wrote(table string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.written[table] = c.tickets
}

// readsEarlier reports whether a transaction other than the given one may be reading an earlier snapshot of a table.
func (c *chores) readsEarlier(table string, ticket int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.open, func(t int64) bool { return t != ticket && t <= c.written[table] })
}

// close waits for the chores that have started, and reports whether all are done.
func (c *chores) close() bool {
	c.running.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.failed && len(c.open) == 0
}
