package duckdb

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

func TestSiftingKeepsEverySpellingOfAKey(t *testing.T) {
	ctx, tx := t.Context(), begin(t, open(t))
	for i, c := range []struct {
		collation    catalog.Collation
		stored, sent string
	}{
		{"utf8mb4_0900_ai_ci", "Zoë of the Straße", "ZOE OF THE STRASSE"},
		{"utf8mb4_general_ci", "kim", "KIM "},
		{"utf8mb4_bin", "kim ", "kim"},
	} {
		key := query.Ref{Name: "k", Type: catalog.Type{Kind: catalog.Text, Collation: c.collation}}
		row := func(text string) *query.Select {
			return &query.Select{Columns: []query.Column{{Name: key.Name, Expr: query.Literal{Text: text, Type: key.Type}}}}
		}
		rows := query.Rows{Table: store.FirstTable + int64(i)}
		require.NoError(t, tx.Create(ctx, rows, []query.Ref{key}))
		_, err := tx.Insert(ctx, rows, row(c.stored))
		require.NoError(t, err)
		sifted, err := tx.Sift(ctx, rows, []query.Ref{key}, row(c.sent), 1000)
		require.NoError(t, err)
		kept, err := store.Int(ctx, tx, query.CountRows(), sifted, nil)
		require.NoError(t, err)
		assert.EqualValues(t, 1, kept, c.collation)
	}
	require.NoError(t, tx.Release(ctx))
}
