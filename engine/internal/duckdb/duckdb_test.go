package duckdb

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

var (
	numbers = query.Rows{Table: 1}
	n       = query.Ref{Name: "n", Type: catalog.Type{Kind: catalog.BigInt}}
)

func begin(t *testing.T, s *Store) store.Tx {
	t.Helper()
	tx, err := s.Begin(t.Context())
	require.NoError(t, err)
	t.Cleanup(tx.Rollback)
	return tx
}

func open(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), Config{Path: filepath.Join(t.TempDir(), "test.duckdb"), TempDir: t.TempDir(), Memory: 256 << 20})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	tx := begin(t, s)
	require.NoError(t, tx.Create(t.Context(), numbers, []query.Ref{n}))
	require.NoError(t, tx.Commit(t.Context()))
	return s
}

// insert feeds count numbers from first on, and then calls end for the feed's last word.
func insert(ctx context.Context, tx store.Tx, first, count int64, end func() error) error {
	var taken atomic.Bool
	feed, err := tx.Attach(ctx, store.Feed{Columns: []query.Ref{n}, Cursor: func() store.Cursor {
		return func() (batch.Batch, error) {
			if taken.Swap(true) {
				return nil, end()
			}
			b := batch.New(n.Type)
			for i := range count {
				b[0].AppendInt(first + i)
			}
			return b, nil
		}
	}})
	if err == nil {
		_, err = tx.Insert(ctx, numbers, &query.Select{Columns: query.Pick(n), From: feed})
	}
	return err
}

func eof() error { return io.EOF }

func read(t *testing.T, r batch.Reader) (values []int64) {
	t.Helper()
	for {
		b, err := r.Next()
		if err == io.EOF {
			require.NoError(t, r.Close())
			return values
		}
		require.NoError(t, err)
		values = append(values, b[0].Ints...)
	}
}

// DuckDB narrows keys and drops filters by the least and greatest values that it has seen.
func TestAKeptStatementSeesNewData(t *testing.T) {
	s := open(t)
	grouped := &query.Select{Columns: query.Pick(n), From: numbers, GroupBy: []query.Expr{n}, OrderBy: []query.Order{{Expr: n}}}
	greatest := &query.Select{Columns: []query.Column{{Name: "n", Expr: query.Apply(query.Max, n)}}, From: numbers}
	var all []int64
	for _, value := range []int64{1, 2, 1 << 20, 1 << 50} {
		tx := begin(t, s)
		require.NoError(t, insert(t.Context(), tx, value, 1, eof))
		require.NoError(t, tx.Commit(t.Context()))
		for range 2 {
			tx = begin(t, s)
			for q, want := range map[*query.Select][]int64{grouped: append(all, value), greatest: {value}} {
				r, err := tx.Query(t.Context(), q)
				require.NoError(t, err)
				assert.Equal(t, want, read(t, r))
			}
			tx.Rollback()
		}
		all = append(all, value)
	}
}

func TestAResultOutlivesLaterStatements(t *testing.T) {
	const count = 1_000_000 // more than a spool keeps in memory
	tx := begin(t, open(t))
	require.NoError(t, insert(t.Context(), tx, 1<<40, count, eof))
	all := &query.Select{Columns: query.Pick(n), From: numbers}
	r, err := tx.Query(t.Context(), all)
	require.NoError(t, err)
	first, err := r.Next()
	require.NoError(t, err)
	_, err = tx.Delete(t.Context(), numbers, n.Name, all)
	require.NoError(t, err)
	assert.EqualValues(t, 1<<40, first[0].Ints[0])
	assert.Len(t, read(t, r), count-first.Len())
}

func TestStagedRowsAreNumberedWithoutGaps(t *testing.T) {
	const count = 500_000 // enough for several threads
	tx, number := begin(t, open(t)), query.Ref{Name: "number", Type: n.Type}
	require.NoError(t, insert(t.Context(), tx, 0, count, eof))
	staged, _, err := tx.Stage(t.Context(), &query.Select{Columns: query.Pick(n), From: numbers, Where: query.Test(query.Greater, n, query.Int(6))})
	require.NoError(t, err)
	numbered, err := tx.Number(t.Context(), staged, number)
	require.NoError(t, err)
	inPlace, err := store.Int(t.Context(), tx, query.CountRows(), numbered, query.Test(query.Equal, n, query.Apply(query.Add, number, query.Int(7))))
	require.NoError(t, err)
	assert.EqualValues(t, count-7, inPlace)
}

func TestAFeedsFailureSparesTheTransaction(t *testing.T) {
	tx := begin(t, open(t))
	require.ErrorContains(t, insert(t.Context(), tx, 0, 1, func() error { return errors.New("cut short") }), "cut short")
	require.ErrorContains(t, insert(t.Context(), tx, 0, 1, func() error { panic("a bug") }), "a bug")
	assert.False(t, tx.Aborted())
}

func TestAnAbortedTransactionDoesNotClaimToCommit(t *testing.T) {
	tx := begin(t, open(t))
	require.NoError(t, insert(t.Context(), tx, 0, 1, eof))
	_, err := tx.Insert(t.Context(), numbers, &query.Select{Columns: []query.Column{{Name: "n", Expr: query.Literal{Text: "x", Type: n.Type}}}})
	require.Error(t, err)
	assert.ErrorIs(t, tx.Commit(t.Context()), store.ErrAborted)
}

func TestTheStoreReachesNoOtherFile(t *testing.T) {
	s := open(t)
	for _, sql := range []string{"COPY t1_0 TO '" + filepath.Join(t.TempDir(), "out.csv") + "'", "SET enable_external_access = true"} {
		_, err := s.idle[0].exec(t.Context(), sql)
		assert.ErrorContains(t, err, "configuration", sql)
	}
}
