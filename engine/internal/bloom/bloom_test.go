package bloom

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFilterMissesNoHashAndMistakesFew(t *testing.T) {
	const count = 500_000
	hashes, random := make([]int64, 2*count), rand.NewPCG(1, 2)
	for i := range hashes {
		hashes[i] = int64(random.Uint64() >> 1)
	}
	for size, oneIn := range map[int64]int{2: 800, 4: 25_000} {
		f, has := New(size*count), make([]bool, len(hashes))
		f.Add(hashes[:count])
		f.Test(hashes, has)
		assert.False(t, slices.Contains(has[:count], false))
		mistaken := slices.DeleteFunc(has[count:], func(has bool) bool { return !has })
		assert.Less(t, len(mistaken), count/oneIn, "with %d bytes for each", size)
	}
}
