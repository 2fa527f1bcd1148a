package validate

import (
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/bloom"
)

// KeySetBytes is what a KeySet takes for each key that it has room for.
const KeySetBytes = 4

// A KeySet proves that keys are new.
type KeySet struct {
	seed maphash.Seed

	mu     sync.Mutex
	filter bloom.Filter
	room   int64
	hashes []uint64
}

// NewKeySet returns an empty set with room for some keys.
func NewKeySet(room int64) *KeySet {
	return &KeySet{seed: maphash.MakeSeed(), filter: bloom.New(room * KeySetBytes), room: room}
}

// Room is how many more keys the set can take before it errs more often.
func (s *KeySet) Room() int64 { return s.room }

// Add adds the keys that are the rows of a batch, and reports whether each is
// certain to be new.
func (s *KeySet) Add(keys batch.Batch) (allNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hashes, allNew = hashKeys(s.seed, keys, s.hashes), true
	for _, hash := range s.hashes {
		if s.filter.Add(hash) {
			s.room--
		} else {
			allNew = false
		}
	}
	return allNew
}

// A screen passes the keys of a reading through a KeySet.
type screen struct {
	set      *KeySet
	columns  []int
	repeated atomic.Bool
}

// Screen makes the next reading add the key of each staged row to a set, for
// AllNew. The plan must have an input for each of the key's fields.
func (v *Validator) Screen(set *KeySet, key []catalog.Field) {
	v.screen = &screen{set: set}
	for _, f := range key {
		v.screen.columns = append(v.screen.columns, slices.IndexFunc(v.plan.Inputs, func(input Input) bool { return input.Target.ID == f.ID }))
	}
}

// AllNew reports whether the staged rows are known to differ in their keys from
// each other, and from all that the set had.
func (v *Validator) AllNew() bool { return v != nil && v.screen != nil && !v.screen.repeated.Load() }

func (s *screen) add(b batch.Batch) {
	if !s.set.Add(pick(b, s.columns)) {
		s.repeated.Store(true)
	}
}
