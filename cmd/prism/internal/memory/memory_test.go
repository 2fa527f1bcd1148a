package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatementsGetWhatTheStoreLeaves(t *testing.T) {
	const usual = 100
	store, limit, sweeps := int64(0), int64(usual), 0
	p := &Pool{total: 1536, usual: usual, current: usual, outside: func() int64 { return store }, limit: func(n int64) int64 {
		limit = n
		return 0
	}, sweep: func() { sweeps++ }}

	assert.True(t, p.TryAcquire(48))
	assert.EqualValues(t, usual, limit, "a little changes nothing")
	assert.True(t, p.TryAcquire(1024-48))
	assert.False(t, p.TryAcquire(1))
	assert.EqualValues(t, 1344, limit)
	p.Release(1024)
	assert.EqualValues(t, usual, limit)
	assert.Equal(t, 1, sweeps)

	store = 768
	assert.False(t, p.TryAcquire(513))
	assert.True(t, p.TryAcquire(512))
	assert.EqualValues(t, 672, limit)
	p.Release(512)

	store = 1400 // past its share
	assert.True(t, p.TryAcquire(256))
	assert.False(t, p.TryAcquire(1))
}
