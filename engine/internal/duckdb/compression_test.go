package duckdb

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

func TestOnlyShortVariedTextsStayUncompressed(t *testing.T) {
	s, ctx, rows := open(t), t.Context(), query.Rows{Table: store.FirstTable}
	columns := []query.Ref{{Name: "code", Type: textType}, {Name: "status", Type: textType}, {Name: "essay", Type: textType}}
	b := batch.New(textType, textType, textType)
	for i := range 2000 {
		b[0].AppendText(fmt.Append(nil, "C-", i))
		b[1].AppendText(fmt.Append(nil, "S-", i%5))
		b[2].AppendText(fmt.Append(nil, strings.Repeat("word ", 10), i))
	}
	writer := begin(t, s)
	require.NoError(t, writer.Create(ctx, rows, columns))
	feed := store.FeedOf(columns, []batch.Batch{b})
	feed.Bulk = true
	fed, err := writer.Attach(ctx, feed)
	require.NoError(t, err)
	n, err := writer.Insert(ctx, rows, &query.Select{Columns: query.Pick(columns...), From: fed})
	require.NoError(t, err)
	assert.EqualValues(t, 2000, n, "the batch that was looked at is loaded too")
	require.NoError(t, writer.Rewrite(ctx, rows))
	require.NoError(t, writer.Commit(ctx))
	require.NoError(t, s.Compact(ctx))

	definition, err := begin(t, s).(*tx).definition(ctx, rows)
	require.NoError(t, err)
	assert.Regexp(t, `^\(code VARCHAR USING COMPRESSION \S+, status VARCHAR, essay VARCHAR\)`, definition)
}
