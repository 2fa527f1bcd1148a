package keys

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
)

func TestAMapFindsEachRowOfAKeyUntilItIsFull(t *testing.T) {
	keys := func(values ...int64) batch.Batch {
		b := batch.New(catalog.Type{Kind: catalog.Int})
		for _, n := range values {
			b[0].AppendInt(n)
		}
		return b
	}
	m := newMap(4)
	assert.True(t, m.Add(keys(10, 20, 30), []int64{1, 2, 3}))
	assert.False(t, m.Add(keys(20), []int64{4}), "the key has had a row")
	assert.Equal(t, []int64{1, 2, 4}, m.Find(keys(20, 10, 99)))
	assert.True(t, m.isWhole())
	assert.False(t, m.Add(keys(40), []int64{5}))
	assert.False(t, m.isWhole())
}

func TestMapsStayWithinTheirBudget(t *testing.T) {
	all := Cache{Budget: 100}
	indexOf := func(table *catalog.Table) *index { return all.index(table, query.Rows{Table: table.ID}) }
	a, b, c := &catalog.Table{ID: 1}, &catalog.Table{ID: 2}, &catalog.Table{ID: 3}
	first, second := indexOf(a), indexOf(b)
	all.reserve(first, 40)
	all.reserve(second, 40)
	assert.Same(t, first, indexOf(a))
	all.reserve(indexOf(c), 40)
	assert.Same(t, first, indexOf(a))
	assert.NotSame(t, second, indexOf(b), "the one that was asked longest ago makes room")
	assert.NotSame(t, first, indexOf(&catalog.Table{ID: 1}), "another definition drops the map")
	for id := range int64(2 * maxIndexes) {
		indexOf(&catalog.Table{ID: id})
	}
	assert.Len(t, all.recent, maxIndexes)
}
