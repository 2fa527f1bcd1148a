package catalog

import (
	"iter"
	"slices"
)

// A Correction is what one run has mended of another's rejects.
type Correction struct {
	Activity int64 `json:"activity"`
	// Rejects counts them from 0, in source order.
	Rejects []Range `json:"rejects,omitempty"`
	Undone  bool    `json:"undone,omitempty"`
}

// Add notes a reject as mended. It must come after those that were added before.
func (c *Correction) Add(reject int64) {
	if last := len(c.Rejects) - 1; last >= 0 && c.Rejects[last][1] == reject {
		c.Rejects[last][1]++
		return
	}
	c.Rejects = append(c.Rejects, Range{reject, reject + 1})
}

// Renumber accounts for rejects that have been taken out from among the others. Their numbers are in order.
func (c *Correction) Renumber(removed []int64) {
	now := func(number int64) int64 {
		earlier, _ := slices.BinarySearch(removed, number)
		return number - int64(earlier)
	}
	var left []Range
	for _, r := range c.Rejects {
		if r = (Range{now(r[0]), now(r[1])}); r[0] < r[1] {
			left = append(left, r)
		}
	}
	c.Rejects = left
}

// Corrected yields the activity's rejects that a standing correction has mended.
func (a *Activity) Corrected() iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for _, c := range a.Corrections {
			for _, r := range c.Rejects {
				if !c.Undone && !yield(r) {
					return
				}
			}
		}
	}
}

// OpenRejects is how many of the activity's rejects no correction has mended.
func (a *Activity) OpenRejects() int64 {
	open := a.Counts.Rejected - a.ErasedRejects
	for r := range a.Corrected() {
		open -= r[1] - r[0]
	}
	return open
}
