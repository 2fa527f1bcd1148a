package memory

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatementsGetWhatTheStoreLeaves(t *testing.T) {
	const usual = 100
	store, limit := int64(0), int64(usual)
	p := &Pool{total: 1024, usual: usual, current: usual, outside: func() int64 { return store }, limit: func(n int64) int64 {
		limit = n
		return 0
	}}

	assert.True(t, p.TryAcquire(64))
	assert.EqualValues(t, usual, limit, "a little changes nothing")
	assert.True(t, p.TryAcquire(768-64))
	assert.False(t, p.TryAcquire(1))
	assert.EqualValues(t, 1024, limit)
	p.Release(768)
	assert.EqualValues(t, usual, limit)

	store = 512
	assert.False(t, p.TryAcquire(385))
	assert.True(t, p.TryAcquire(384))
	assert.EqualValues(t, 512, limit)
	p.Release(384)

	store = 1000 // past its share
	assert.True(t, p.TryAcquire(192))
	assert.False(t, p.TryAcquire(1))
}
