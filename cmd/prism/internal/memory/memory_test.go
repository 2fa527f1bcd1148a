package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatementsGetWhatTheStoreLeaves(t *testing.T) {
	const usual = 100
	store, limit := int64(0), int64(usual)
	p := &Pool{total: 1536, usual: usual, current: usual, outside: func() int64 { return store }, limit: func(n int64) int64 {
		limit = n
		return 0
	}}

	assert.True(t, p.TryAcquire(96))
	assert.EqualValues(t, usual, limit, "a little changes nothing")
	assert.True(t, p.TryAcquire(1024-96))
	assert.False(t, p.TryAcquire(1))
	assert.EqualValues(t, 1344, limit)
	p.Release(1024)
	assert.EqualValues(t, usual, limit)

	store = 768
	assert.False(t, p.TryAcquire(513))
	assert.True(t, p.TryAcquire(512))
	assert.EqualValues(t, 672, limit)
	p.Release(512)

	store = 1400 // past its share
	assert.True(t, p.TryAcquire(256))
	assert.False(t, p.TryAcquire(1))
}
