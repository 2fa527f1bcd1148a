package engine

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/lock"
)

// A Lease keeps tables locked for a Tx until it is released, whatever is committed,
// rolled back or unlocked meanwhile.
type Lease struct {
	tx    *Tx
	lease *lock.Lease // nil while it has no table
}

// NewLease returns one that has no table.
func (t *Tx) NewLease() *Lease { return &Lease{tx: t} }

// MayLock reports whether a Lease takes a table, as it does those that the user may change.
func (t *Tx) MayLock(name catalog.Name) bool { return t.tx.MayChange(name) }

// Add is Lock for those of the tables that the user may change, and ignores the rest.
// With noWait, a table that another has is refused with catalog.LockTimeout.
func (l *Lease) Add(ctx context.Context, noWait bool, names ...catalog.Name) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name catalog.Name) bool { return !l.tx.MayLock(name) })
	if len(names) == 0 {
		return nil
	}
	if l.lease == nil {
		l.lease = new(lock.Lease)
	}
	return l.tx.Lock(l.lease.Covering(ctx, noWait), names...)
}

// Empty reports whether it has no table.
func (l *Lease) Empty() bool { return l.lease == nil || l.lease.Empty() }

// Release frees the tables: at once, or with the end of a transaction that has changes.
func (l *Lease) Release() {
	if l.lease != nil {
		l.lease.End()
		l.lease = nil
		l.tx.Unlock()
	}
}
