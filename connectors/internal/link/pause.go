package link

import (
	"context"
	"math/rand/v2"
	"time"
)

// Jitter returns between half of a pause and all of it, which keeps clients out of step.
func Jitter(pause time.Duration) time.Duration {
	return pause/2 + rand.N(pause/2+1) //nolint:gosec // it guards nothing
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}
