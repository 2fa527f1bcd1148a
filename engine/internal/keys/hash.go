package keys

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// Hash hashes each row of a batch, in the memory of hashes. Rows that a
// store finds equal have one hash.
func Hash(seed maphash.Seed, keys batch.Batch, hashes []uint64) []uint64 {
	hashes = slices.Grow(hashes[:0], keys.Len())[:keys.Len()]
	clear(hashes)
	for i := range keys {
		v := &keys[i]
		if v.Type.Collation != catalog.ByBytes {
			hashCollated(seed, v, hashes)
			continue
		}
		layout := batch.LayoutOf(v.Type)
		for row, hash := range hashes {
			var value uint64
			switch layout {
			case batch.Texts:
				value = maphash.Bytes(seed, v.Text(row))
			case batch.Ints:
				value = uint64(v.Ints[row])
			case batch.Wides:
				value = maphash.Comparable(seed, v.Wides[row])
			case batch.Floats:
				value = math.Float64bits(v.Floats[row] + 0) // which drops the sign of a zero
			}
			hashes[row] = maphash.Comparable(seed, [2]uint64{hash, value})
		}
	}
	return hashes
}

// hashCollated mixes the key of each text into its row's hash.
func hashCollated(seed maphash.Seed, texts *batch.Vector, hashes []uint64) {
	collator := texts.Type.Collation.Collator()
	var key []byte
	for row, hash := range hashes {
		key = collator.AppendKey(key[:0], texts.Text(row))
		hashes[row] = maphash.Comparable(seed, [2]uint64{hash, maphash.Bytes(seed, key)})
	}
}
