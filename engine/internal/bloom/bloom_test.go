package bloom

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFilterMissesNoHashAndMistakesFew(t *testing.T) {
	const count = 500_000
	hashes, random := make([]uint64, 2*count), rand.NewPCG(1, 2)
	for i := range hashes {
		hashes[i] = random.Uint64()
	}
	for size, oneIn := range map[int64]int{2: 800, 4: 25_000} {
		f, has := New(size*count), make([]bool, len(hashes))
		assert.True(t, f.Add(hashes[0]))
		for _, hash := range hashes[:count] {
			f.Add(hash)
		}
		assert.False(t, slices.ContainsFunc(hashes[:count], f.Add))
		f.Test(hashes, has)
		assert.False(t, slices.Contains(has[:count], false))
		mistaken := slices.DeleteFunc(has[count:], func(has bool) bool { return !has })
		assert.Less(t, len(mistaken), count/oneIn, "with %d bytes for each", size)
	}
}
