package lock

import (
	"context"
	"slices"
)

// A Lease keeps locks through their owner's Release, and so from one transaction
// to the next. It is for the owner's goroutine.
type Lease struct{ used, ended bool }

type termsKey struct{}

type terms struct {
	lease  *Lease
	noWait bool
}

// Covering returns a context in which the locks that are acquired come under the lease.
// With noWait, one that is not free is refused with catalog.LockTimeout.
func (l *Lease) Covering(ctx context.Context, noWait bool) context.Context {
	return context.WithValue(ctx, termsKey{}, terms{l, noWait})
}

// Empty reports whether no lock has come under the lease.
func (l *Lease) Empty() bool { return !l.used }

// End lets the owner's next Release free the locks.
func (l *Lease) End() { l.ended = true }

func termsOf(ctx context.Context) terms {
	t, _ := ctx.Value(termsKey{}).(terms)
	return t
}

func (k *ticket) lease(l *Lease) {
	if l != nil && !slices.Contains(k.leases, l) {
		k.leases, l.used = append(k.leases, l), true
	}
}

func (k *ticket) isLeased() bool {
	k.leases = slices.DeleteFunc(k.leases, func(l *Lease) bool { return l.ended })
	return len(k.leases) > 0
}
