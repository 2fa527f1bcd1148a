package duckdb

import (
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

func TestASortedResultIsInOrderAfterWorkInBulk(t *testing.T) {
	const rows = 500_000 // which DuckDB sorts in several parts
	tx, n := begin(t, open(t)), query.Ref{Name: "n", Type: catalog.Type{Kind: catalog.BigInt}}
	all := batch.New(n.Type)
	for i := range int64(rows) {
		all[0].AppendInt(i * 7919 % rows)
	}
	left := []batch.Batch{all}
	source := store.Serial([]query.Ref{n}, func() (b batch.Batch, err error) {
		if len(left) == 0 {
			return nil, io.EOF
		}
		b, left = left[0], nil
		return b, nil
	})
	source.Bulk = true
	feed, err := tx.Attach(t.Context(), source)
	require.NoError(t, err)
	staged, _, err := tx.Stage(t.Context(), &query.Select{Columns: query.Pick(n), From: feed})
	require.NoError(t, err)

	var got []int64
	require.NoError(t, store.EachBatch(t.Context(), tx, &query.Select{Columns: query.Pick(n), From: staged, OrderBy: []query.Order{{Expr: n}}}, func(b batch.Batch) error {
		got = append(got, b[0].Ints...)
		return nil
	}))
	assert.Len(t, got, rows)
	assert.True(t, slices.IsSorted(got))
}
