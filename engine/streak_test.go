package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
)

func TestStreaksStayWithinTheirBudget(t *testing.T) {
	all := streaks{budget: 100}
	a, b, c := &catalog.Table{ID: 1}, &catalog.Table{ID: 2}, &catalog.Table{ID: 3}
	first, second := all.of(a, 7), all.of(b, 7)
	all.reserve(first, 40)
	all.reserve(second, 40)
	assert.Same(t, first, all.of(a, 7))
	all.reserve(all.of(c, 7), 40)
	assert.Same(t, first, all.of(a, 7))
	assert.NotSame(t, second, all.of(b, 7), "the one that had an INSERT longest ago makes room")
	assert.NotSame(t, first, all.of(a, 8), "another change ends a streak")
	for id := range int64(2 * maxStreaks) {
		all.of(&catalog.Table{ID: id}, 7)
	}
	assert.Len(t, all.recent, maxStreaks)
}
