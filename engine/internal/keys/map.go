// Package keys finds a table's rows by their external ID, although no store has an index.
//
// A table that is asked for a few keys time after time has all of its keys read once, into a
// map in memory from each key's hash to its WPA_RowID. Stores skip to a WPA_RowID quickly,
// since rows are stored roughly in its order.
//
// A map only ever gains entries, and whoever uses it still compares the keys. An entry whose row
// has been deleted, undone or rolled back therefore does no harm, and all that must be proved is
// that none is lacking. Every row that is written is born in a new version of its table, so a
// map that has the rows of one version is made complete for any later one by reading those born
// since. Nothing is stored, and so there is nothing to distrust after a crash.
package keys

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"

	"github.com/prism/prism/catalog/batch"
)

// An entry is a WPA_RowID, which is never 0, below 24 bits of its key's hash.
const (
	idBits = 40
	maxID  = 1<<idBits - 1
	// entrySize is the bytes that a map takes for each entry, with a fifth of its slots left free.
	entrySize = 10
)

// A Map leads from keys to the rows that may have them. It is safe for concurrent use.
type Map struct {
	seed maphash.Seed

	mu     sync.Mutex
	slots  []uint64
	room   int64
	lacks  bool // an entry did not fit
	hasher Hasher
}

func newMap(room int64) *Map {
	return &Map{seed: maphash.MakeSeed(), slots: make([]uint64, room*entrySize/8+1), room: room}
}

// Add enters the rows of a batch of keys under their WPA_RowIDs, and reports whether each key is certain to be new.
func (m *Map) Add(keys batch.Batch, ids []int64) (allNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	allNew = true
	hashes := m.hasher.Keys(m.seed, keys)
	for row, id := range ids {
		if !m.add(hashes[row], uint64(id)) {
			allNew = false
		}
	}
	return allNew
}

func (m *Map) add(hash, id uint64) (isNew bool) {
	if m.room == 0 || id > maxID {
		m.lacks = true
		return false
	}
	entry, slot, isNew := hash<<idBits|id, home(hash, len(m.slots)), true
	for ; m.slots[slot] != 0; slot = after(slot, len(m.slots)) {
		if m.slots[slot] == entry {
			return false
		}
		if m.slots[slot]^entry <= maxID {
			isNew = false
		}
	}
	m.slots[slot] = entry
	m.room--
	return isNew
}

// Find returns, in order, the WPA_RowID of each row that has one of a batch of keys, and of a few others.
func (m *Map) Find(keys batch.Batch) (ids []int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, hash := range m.hasher.Keys(m.seed, keys) {
		for slot := home(hash, len(m.slots)); m.slots[slot] != 0; slot = after(slot, len(m.slots)) {
			if id := m.slots[slot] ^ hash<<idBits; id <= maxID {
				ids = append(ids, int64(id))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// isWhole reports whether the map has all that was added to it.
func (m *Map) isWhole() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return !m.lacks
}

// home is the first of some slots that a hash may be in. It depends on the high bits, which its entry does not keep.
func home(hash uint64, slots int) int {
	slot, _ := bits.Mul64(hash, uint64(slots))
	return int(slot)
}

func after(slot, slots int) int {
	if slot+1 == slots {
		return 0
	}
	return slot + 1
}
