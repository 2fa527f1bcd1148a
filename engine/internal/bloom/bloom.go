// Package bloom is a Bloom filter of 64-bit hashes, in which a hash is one bit
// in each word of one cache line.
package bloom

import "math/bits"

// A Filter has all that was added to it, and seems to have a few more: one in
// 1,000 when it takes two bytes for each, and one in 50,000 when it takes four.
// Test may be called from many goroutines, while nothing is being added.
type Filter [][8]uint64

// New returns an empty filter of about some bytes.
func New(size int64) Filter { return make(Filter, size/64+1) }

// Add enters some hashes.
func (f Filter) Add(hashes []int64) {
	// So short a loop lets the processor wait for many lines at once.
	for _, hash := range hashes {
		f.line(hash)[0] |= bit(hash, 0)
	}
	for _, hash := range hashes {
		line := f.line(hash)
		for i := range line {
			line[i] |= bit(hash, i)
		}
	}
}

// Test tells, for each hash, whether it may have been added.
func (f Filter) Test(hashes []int64, has []bool) {
	for row, hash := range hashes {
		has[row] = f.line(hash)[0]&bit(hash, 0) != 0
	}
	for row, hash := range hashes {
		if has[row] {
			line, unset := f.line(hash), uint64(0)
			for i := range line {
				unset |= bit(hash, i) &^ line[i]
			}
			has[row] = unset == 0
		}
	}
}

func (f Filter) line(hash int64) *[8]uint64 {
	at, _ := bits.Mul64(uint64(hash)*0x9e3779b97f4a7c15, uint64(len(f))) // which depends on all the bits
	return &f[at]
}

func bit(hash int64, word int) uint64 { return 1 << (hash >> (6 * word & 63) & 63) }
