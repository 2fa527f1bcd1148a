package keys

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

const (
	wordSize = 8
	// tileRows is how many rows are hashed at a time, so that their words stay in the processor's cache.
	tileRows = 128
)

// A Hasher hashes each row of a batch. It is one thread's, and its result is valid until its next call.
type Hasher struct {
	words  []byte // a word for each value, row after row
	hashes []uint64
	key    []byte
}

// Keys gives one hash to the rows that a store finds equal, as it does texts by their collation.
func (h *Hasher) Keys(seed maphash.Seed, b batch.Batch) []uint64 { return h.rows(seed, b, true) }

// Values also tells apart the spellings of a text.
func (h *Hasher) Values(seed maphash.Seed, b batch.Batch) []uint64 { return h.rows(seed, b, false) }

func (h *Hasher) rows(seed maphash.Seed, b batch.Batch, collated bool) []uint64 {
	width := len(b) * wordSize
	h.words = slices.Grow(h.words[:0], tileRows*width)
	h.hashes = h.hashes[:0]
	for start := 0; start < b.Len(); start += tileRows {
		end := min(start+tileRows, b.Len())
		words := h.words[:(end-start)*width]
		for c := range b {
			h.column(seed, &b[c], start, end, collated, words[c*wordSize:], width)
		}
		for row := range slices.Chunk(words, width) {
			h.hashes = append(h.hashes, maphash.Bytes(seed, row))
		}
	}
	return h.hashes
}

// column writes a word for each of a vector's values from start up to end, stride bytes apart.
func (h *Hasher) column(seed maphash.Seed, v *batch.Vector, start, end int, collated bool, words []byte, stride int) {
	put := func(row int, word uint64) { binary.LittleEndian.PutUint64(words[row*stride:], word) }
	switch layout := batch.LayoutOf(v.Type); {
	case collated && v.Type.Collation != catalog.ByBytes:
		collator := v.Type.Collation.Collator()
		for row := range end - start {
			h.key = collator.AppendKey(h.key[:0], v.Text(start+row))
			put(row, maphash.Bytes(seed, h.key))
		}
	case layout == batch.Texts:
		from := v.Start(start)
		for row, to := range v.Ends[start:end] {
			put(row, maphash.Bytes(seed, v.Bytes[from:to]))
			from = to
		}
	case layout == batch.Ints:
		for row, n := range v.Ints[start:end] {
			put(row, uint64(n))
		}
	case layout == batch.Wides:
		for row, n := range v.Wides[start:end] {
			put(row, maphash.Comparable(seed, n))
		}
	case layout == batch.Floats:
		for row, f := range v.Floats[start:end] {
			put(row, math.Float64bits(f+0)) // which drops the sign of a zero
		}
	}
	// The word of a NULL is as secret as the seed, and is the hash of no text, since texts are UTF-8.
	null := maphash.String(seed, "\xffNULL")
	for row, isNull := range v.Nulls[start:end] {
		if isNull {
			put(row, null)
		}
	}
}
