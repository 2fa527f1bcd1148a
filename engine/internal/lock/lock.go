// Package lock queues writers by name, in order of arrival, and refuses the
// wait that would complete a deadlock.
package lock

import (
	"context"
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
)

// A Table is a set of named locks. Its zero value is ready to use.
type Table struct {
	mu     sync.Mutex
	queues map[string][]*ticket // the first of each holds the lock
}

type ticket struct {
	owner   *Owner
	name    string
	granted chan struct{}
	leases  []*Lease
}

// An Owner holds locks until it releases them all. One goroutine uses it at a time.
type Owner struct {
	table   *Table
	tickets []*ticket
}

// NewOwner returns an owner that holds nothing.
func (t *Table) NewOwner() *Owner { return &Owner{table: t} }

// Queue takes a place in line for a lock, without waiting for it.
func (o *Owner) Queue(name string) { o.queue(name) }

func (o *Owner) queue(name string) *ticket {
	t := o.table
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(o.tickets, func(k *ticket) bool { return k.name == name }); i >= 0 {
		return o.tickets[i]
	}
	if t.queues == nil {
		t.queues = map[string][]*ticket{}
	}
	k := &ticket{owner: o, name: name, granted: make(chan struct{})}
	if len(t.queues[name]) == 0 {
		close(k.granted)
	}
	t.queues[name], o.tickets = append(t.queues[name], k), append(o.tickets, k)
	return k
}

// Acquire waits for a lock. If it fails, the owner loses its place in line.
func (o *Owner) Acquire(ctx context.Context, name string) error {
	k, terms := o.queue(name), termsOf(ctx)
	if err := o.wait(ctx, k, terms.noWait); err != nil {
		o.leave(k)
		return err
	}
	k.lease(terms.lease)
	return nil
}

func (o *Owner) wait(ctx context.Context, k *ticket, noWait bool) error {
	select {
	case <-k.granted:
		return nil
	default:
	}
	if noWait {
		return catalog.LockTimeout.Errorf("%s is locked by another transaction", k.name)
	}
	if o.table.deadlocked(o) {
		return catalog.Conflict.Errorf("deadlock found while waiting to write %s; try restarting the transaction", k.name)
	}
	select {
	case <-k.granted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// deadlocked reports whether o waits, through other owners, for itself.
func (t *Table) deadlocked(o *Owner) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen := map[*Owner]bool{}
	var reaches func(from *Owner) bool
	reaches = func(from *Owner) bool {
		seen[from] = true
		for _, k := range from.tickets {
			queue := t.queues[k.name]
			for _, ahead := range queue[:slices.Index(queue, k)] {
				if ahead.owner == o || !seen[ahead.owner] && reaches(ahead.owner) {
					return true
				}
			}
		}
		return false
	}
	return reaches(o)
}

// Release gives up every place in line, and every lock that is not under a lease.
func (o *Owner) Release() {
	for _, k := range slices.Clone(o.tickets) {
		if !k.isLeased() {
			o.leave(k)
		}
	}
}

func (o *Owner) leave(k *ticket) {
	t := o.table
	t.mu.Lock()
	defer t.mu.Unlock()
	isThis := func(other *ticket) bool { return other == k }
	held := t.queues[k.name][0] == k
	o.tickets = slices.DeleteFunc(o.tickets, isThis)
	queue := slices.DeleteFunc(t.queues[k.name], isThis)
	if len(queue) == 0 {
		delete(t.queues, k.name)
		return
	}
	if t.queues[k.name] = queue; held {
		close(queue[0].granted)
	}
}
