package engine

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/lock"
)

// A Hold keeps tables locked for a Tx until it is released, whatever is committed,
// rolled back or unlocked meanwhile.
type Hold struct {
	tx    *Tx
	lease *lock.Lease // nil while it has no table
}

// NewHold returns one that has no table.
func (t *Tx) NewHold() *Hold { return &Hold{tx: t} }

// Add is Lock for those of the tables that the user may change, and ignores the rest.
// With noWait, a table that another has is refused with catalog.LockTimeout.
func (h *Hold) Add(ctx context.Context, noWait bool, names ...catalog.Name) error {
	names = slices.DeleteFunc(slices.Clone(names), func(name catalog.Name) bool { return !h.tx.mayChange(name) })
	if len(names) == 0 {
		return nil
	}
	if h.lease == nil {
		h.lease = new(lock.Lease)
	}
	return h.tx.Lock(h.lease.Covering(ctx, noWait), names...)
}

// Empty reports whether it has no table.
func (h *Hold) Empty() bool { return h.lease == nil || h.lease.Empty() }

// Release frees the tables: at once, or with the end of a transaction that has changes.
func (h *Hold) Release() {
	if h.lease != nil {
		h.lease.End()
		h.lease = nil
		h.tx.Unlock()
	}
}
