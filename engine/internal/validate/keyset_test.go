package validate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

func TestAKeySetMissesNoKeyAndMistakesFew(t *testing.T) {
	const room = 200_000
	set, key := NewKeySet(room), batch.New(catalog.Type{Kind: catalog.BigInt})
	countNew := func() (n int) {
		for i := range int64(room) {
			key.Reset()
			if key[0].AppendInt(i); set.Add(key) {
				n++
			}
		}
		return n
	}
	added := countNew()
	assert.Greater(t, added, room-20)
	assert.Zero(t, countNew())
	assert.EqualValues(t, room-added, set.Room())
}
