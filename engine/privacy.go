package engine

import (
	"context"
	"net/netip"

	"github.com/prism/prism/engine/internal/erase"
	"github.com/prism/prism/engine/internal/event"
	"github.com/prism/prism/engine/job"
)

// Erase removes rows from all that is kept of a table. The transaction must have no changes, and be rolled back after a failure.
func (t *Tx) Erase(ctx context.Context, request job.Erasure) (*job.Erased, error) {
	return erase.Do(ctx, t.tx, request)
}

// Events is the record of who did what.
func (t *Tx) Events() event.Handle { return event.In(t.tx) }

// LoginFailed records that someone at an address, which may be zero, has failed to log in under a name.
func (e *Engine) LoginFailed(user string, from netip.Addr) { e.logins.Failed(e.db, user, from) }
