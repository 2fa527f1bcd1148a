package lock_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/lock"
)

func TestADeadlockHasOneVictim(t *testing.T) {
	for round := range 50_000 {
		var table lock.Table
		a, b := table.NewOwner(), table.NewOwner()
		require.NoError(t, a.Acquire(t.Context(), "t", func() {}))
		require.NoError(t, b.Acquire(t.Context(), "u", func() {}))
		outcomes := make(chan error, 2)
		cross := func(o *lock.Owner, name string) {
			outcomes <- o.Acquire(t.Context(), name, func() {})
			o.Release()
		}
		a.Queue("u") // so that each sees the deadlock, unless the other has left
		b.Queue("t")
		go cross(a, "u")
		go cross(b, "t")
		require.ErrorIs(t, <-outcomes, catalog.Conflict)
		require.NoError(t, <-outcomes, "round %d", round)
	}
}
