package validate

import (
	"slices"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/keys"
)

// A screen enters the keys of a reading in a table's map, and so learns whether they are new.
type screen struct {
	known    *keys.Map
	columns  []int
	firstID  int64
	repeated atomic.Bool
}

// Screen makes the next reading add each staged row to a map, for AllNew. The row at
// position 0 is to get firstID. The plan must have an input for each of the key's fields.
func (v *Validator) Screen(known *keys.Map, key []catalog.Field, firstID int64) {
	v.screen = &screen{known: known, firstID: firstID}
	for _, f := range key {
		v.screen.columns = append(v.screen.columns, slices.IndexFunc(v.plan.Inputs, func(input Input) bool { return input.Target.ID == f.ID }))
	}
}

// AllNew reports whether the staged rows are known to differ in their keys from
// each other, and from all that the map had.
func (v *Validator) AllNew() bool { return v != nil && v.screen != nil && !v.screen.repeated.Load() }

func (s *screen) add(b batch.Batch, positions []int64) {
	ids := make([]int64, len(positions))
	for i, position := range positions {
		ids[i] = s.firstID + position
	}
	if !s.known.Add(b.Pick(s.columns), ids) {
		s.repeated.Store(true)
	}
}
