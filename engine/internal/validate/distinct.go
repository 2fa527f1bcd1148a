package validate

import (
	"encoding/binary"
	"hash/maphash"
	"io"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/keys"
	"github.com/prism/prism/engine/internal/spool"
)

const (
	hashSize  = 8
	chunkSize = 1024 * hashSize
)

// A keyHashes proves that keys are distinct, at a tenth of the cost of asking a
// store. It deals their hashes into parts, each of which can be checked within
// a core's cache, and holds only a chunk of each in memory.
type keyHashes struct {
	seed    maphash.Seed
	columns []int

	mu     sync.Mutex
	parts  [256]part
	chunks *spool.Buffer
}

type part struct {
	last   []byte
	chunks []int64 // where they start
}

// NoteKeys makes the next reading note the keys of its rows, for Distinct.
// Those are the inputs that are marked as keys, and those for the given fields.
func (v *Validator) NoteKeys(tempDir string, key ...catalog.Field) {
	v.ForgetKeys()
	s := &keyHashes{seed: maphash.MakeSeed(), chunks: spool.NewBuffer(tempDir)}
	for i, input := range v.plan.Inputs {
		if input.Key || slices.ContainsFunc(key, func(f catalog.Field) bool { return f.ID == input.Target.ID }) {
			s.columns = append(s.columns, i)
		}
	}
	if len(s.columns) > 0 {
		v.keys = s
	}
}

// Distinct reports whether the rows that were staged are known to differ in a key.
func (v *Validator) Distinct(key []catalog.Field) (bool, error) {
	if v == nil || v.keys == nil {
		return false, nil
	}
	defer v.ForgetKeys()
	for _, c := range v.keys.columns {
		if !slices.ContainsFunc(key, func(f catalog.Field) bool { return f.ID == v.plan.Inputs[c].Target.ID }) {
			return false, nil
		}
	}
	return v.keys.distinct()
}

// ForgetKeys is for when rows have been staged beside the reading's. Distinct then knows nothing.
func (v *Validator) ForgetKeys() {
	if v.keys != nil {
		_ = v.keys.chunks.Close() // it is temporary
		v.keys = nil
	}
}

// add notes a batch's keys.
func (s *keyHashes) add(b batch.Batch, hasher *keys.Hasher) error {
	hashes := hasher.Keys(s.seed, b.Pick(s.columns))
	s.mu.Lock()
	defer s.mu.Unlock()
	for row, hash := range hashes {
		if b[s.columns[0]].Nulls[row] { // a row to be inserted has no WPA_RowID
			continue
		}
		p := &s.parts[byte(hash)]
		if p.last = binary.LittleEndian.AppendUint64(p.last, hash); len(p.last) == chunkSize {
			p.chunks = append(p.chunks, s.chunks.Size())
			if _, err := s.chunks.Write(p.last); err != nil {
				return err
			}
			p.last = p.last[:0]
		}
	}
	return nil
}

// distinct checks a few parts at a time, each of which it holds in memory.
func (s *keyHashes) distinct() (bool, error) {
	var work errgroup.Group
	var taken atomic.Int64
	var repeated atomic.Bool
	chunks := s.chunks.Reader()
	for range min(runtime.GOMAXPROCS(0), 4) {
		work.Go(func() (err error) {
			var all []byte
			var slots []uint64
			for i := taken.Add(1) - 1; i < int64(len(s.parts)) && !repeated.Load(); i = taken.Add(1) - 1 {
				if all, err = s.parts[i].read(chunks, all); err != nil {
					return err
				}
				size := 2 << bits.Len(uint(len(all)/hashSize))
				slots = slices.Grow(slots[:0], size)[:size]
				clear(slots)
				if repeats(all, slots) {
					repeated.Store(true)
				}
			}
			return nil
		})
	}
	err := work.Wait()
	return err == nil && !repeated.Load(), err
}

// read returns a part's hashes, in the memory of all.
func (p *part) read(chunks io.ReaderAt, all []byte) ([]byte, error) {
	all = slices.Grow(all[:0], len(p.chunks)*chunkSize)[:len(p.chunks)*chunkSize]
	for n, start := range p.chunks {
		if _, err := chunks.ReadAt(all[n*chunkSize:][:chunkSize], start); err != nil {
			return nil, err
		}
	}
	return append(all, p.last...), nil
}

// repeats enters one part's hashes in an empty table, whose size is a power of two.
func repeats(hashes []byte, slots []uint64) bool {
	mask := uint64(len(slots) - 1)
	for ; len(hashes) > 0; hashes = hashes[hashSize:] {
		hash := binary.LittleEndian.Uint64(hashes) | 1 // never 0, and the part tells the low bits
		slot := hash >> 8 & mask
		for ; slots[slot] != 0; slot = (slot + 1) & mask {
			if slots[slot] == hash {
				return true
			}
		}
		slots[slot] = hash
	}
	return false
}
