// Package storetest is the suite that every store passes.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/validate"
)

// Run tests a store that has no table.
func Run(t *testing.T, s store.Store) {
	t.Helper()
	for i, c := range []struct {
		name string
		test func(Fixture)
	}{
		{"a reader sees one commit", readerSeesOneCommit},
		{"a transaction sees the store as it began", beginFixesView},
		{"a rollback leaves nothing", rollbackLeavesNothing},
		{"every type stays exact", typesStayExact},
		{"columns come and go", columnsComeAndGo},
		{"a repeated query sees new data", repeatedQuerySeesNewData},
		{"a result outlives later statements", resultOutlivesLaterStatements},
		{"staged rows are numbered in order", stagedRowsAreNumberedInOrder},
		{"sifting keeps every match", siftingKeepsEveryMatch},
		{"spreading visits each row once", spreadingVisitsEachRowOnce},
		{"a feed's failure spares the transaction", feedFailureSparesTransaction},
		{"an aborted transaction does not claim to commit", abortedTransactionDoesNotCommit},
		{"a cancel changes nothing", cancelChangesNothing},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(New(t, s, int64(i))) })
	}
}

func constant(n int64) *query.Select {
	return &query.Select{Columns: []query.Column{{Name: N.Name, Expr: query.Int(n)}}}
}

func readerSeesOneCommit(f Fixture) {
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 1, 2) })
	early, writer := f.Begin(), f.Begin()
	assert.Equal(f, []string{"1", "2"}, f.Read(early))
	deleted, err := writer.Delete(f.Context(), f.Rows, N.Name, constant(1))
	require.NoError(f, errors.Join(err, f.Insert(writer, 3, 1)))
	assert.EqualValues(f, 1, deleted)
	assert.Equal(f, []string{"2", "3"}, f.Read(writer))
	assert.Equal(f, []string{"1", "2"}, f.Committed())
	require.NoError(f, writer.Commit(f.Context()))
	f.Commit(func(tx store.Tx) error { return tx.Rewrite(f.Context(), f.Rows) })
	f.Commit(func(tx store.Tx) error {
		_, err := tx.Tidy(f.Context(), f.Rows)
		return err
	})
	assert.Equal(f, []string{"2", "3"}, f.Committed())
	f.Commit(func(tx store.Tx) error { return tx.Drop(f.Context(), f.Rows) })
	assert.Equal(f, []string{"1", "2"}, f.Read(early))
}

func beginFixesView(f Fixture) {
	for round := range int64(4) { // a store may use a connection again
		reader := f.Begin()
		f.Commit(func(tx store.Tx) error {
			_, err := tx.Insert(f.Context(), f.Rows, constant(round))
			return err
		})
		assert.Len(f, f.Read(reader), int(round))
		reader.Rollback()
	}
}

func siftingKeepsEveryMatch(f Fixture) {
	tx := f.Begin()
	require.NoError(f, f.Insert(tx, 0, 5000))
	wanted := query.Test(query.Between, N, query.Int(1000), query.Int(3999))
	sifted, err := tx.Sift(f.Context(), f.Rows, []query.Ref{N}, &query.Select{Columns: query.Pick(N), From: f.Rows, Where: wanted}, 3000)
	require.NoError(f, err)
	kept, err := store.Int(f.Context(), tx, query.CountRows(), sifted, wanted)
	require.NoError(f, errors.Join(err, tx.Release(f.Context())))
	assert.EqualValues(f, 3000, kept)
}

func spreadingVisitsEachRowOnce(f Fixture) {
	tx := f.Begin()
	require.NoError(f, f.Insert(tx, 0, 5000))
	var sum, nulls atomic.Int64
	null := query.Column{Name: "nothing", Expr: query.Literal{Null: true, Type: N.Type}}
	require.NoError(f, tx.Spread(f.Context(), &query.Select{Columns: append(query.Pick(N), null), From: f.Rows}, func(b batch.Batch) {
		for row, n := range b[0].Ints {
			sum.Add(n)
			if b[1].Nulls[row] {
				nulls.Add(1)
			}
		}
	}))
	assert.EqualValues(f, 5000*4999/2, sum.Load())
	assert.EqualValues(f, 5000, nulls.Load())
}

func rollbackLeavesNothing(f Fixture) {
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 1, 1) })
	tx := f.Begin()
	_, err := tx.Delete(f.Context(), f.Rows, N.Name, constant(1))
	require.NoError(f, errors.Join(err, f.Insert(tx, 2, 1), tx.Drop(f.Context(), f.Rows)))
	tx.Rollback()
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 3, 1) })
	assert.Equal(f, []string{"1", "3"}, f.Committed())
}

func typesStayExact(f Fixture) {
	samples := []struct {
		catalog.Type
		low, high string
	}{
		{catalog.Type{Kind: catalog.TinyInt}, "-128", "127"},
		{catalog.Type{Kind: catalog.Int, Unsigned: true}, "0", "4294967295"},
		{catalog.Type{Kind: catalog.BigInt}, "-9223372036854775808", "9223372036854775807"},
		{catalog.Type{Kind: catalog.BigInt, Unsigned: true}, "0", "18446744073709551615"},
		{catalog.Type{Kind: catalog.Decimal, Size: 4, Scale: 4}, "-0.0001", "0.9999"},
		{catalog.Type{Kind: catalog.Decimal, Size: 38, Scale: 10}, "-9999999999999999999999999999.9999999999", "0.0000000001"},
		{catalog.Type{Kind: catalog.Double}, "-1.7976931348623157e+308", "5e-324"},
		{catalog.Type{Kind: catalog.Boolean}, "0", "1"},
		{catalog.Type{Kind: catalog.Date}, "1000-01-01", "9999-12-31"},
		{catalog.Type{Kind: catalog.DateTime, Scale: 6}, "1000-01-01 00:00:00.000001", "2024-03-10 02:30:59.999999"},
		{catalog.Type{Kind: catalog.Text}, "", " it's \"Zoë\"\\ 😀\x00\n-- "},
	}
	var columns []query.Ref
	var b batch.Batch
	constants := &query.Select{}
	for i, sample := range samples {
		c := query.Ref{Name: fmt.Sprint("f", i), Type: sample.Type}
		low, err := validate.One(c.Type, sample.low, time.UTC)
		require.NoError(f, err)
		low.AppendNull()
		columns, b = append(columns, c), append(b, *low)
		constants.Columns = append(constants.Columns, query.Column{Name: c.Name, Expr: query.Literal{Text: sample.high, Type: c.Type}})
	}
	rows := query.Rows{Table: f.Rows.Table, Generation: 1}
	tx := f.Begin()
	require.NoError(f, tx.Create(f.Context(), rows, columns))
	require.NoError(f, feed(f.Context(), tx, rows, columns, b, func() error { return io.EOF }))
	_, err := tx.Insert(f.Context(), rows, constants)
	require.NoError(f, err)
	for i, sample := range samples {
		s := &query.Select{Columns: query.Pick(columns[i]), From: rows, OrderBy: []query.Order{{Expr: columns[0]}}}
		assert.Equal(f, []string{"NULL", sample.low, sample.high}, f.texts(tx, s), sample.Type)
	}
}

func columnsComeAndGo(f Fixture) {
	word, day := query.Ref{Name: "f1", Type: catalog.Type{Kind: catalog.Text}}, query.Ref{Name: "f2", Type: catalog.Type{Kind: catalog.Date}}
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 1, 1) })
	tx := f.Begin()
	require.NoError(f, tx.AddColumn(f.Context(), f.Rows, word.Name, query.Int(7)))
	tx.Rollback()
	f.Commit(func(tx store.Tx) error {
		return tx.AddColumn(f.Context(), f.Rows, day.Name, query.Literal{Null: true, Type: day.Type})
	})
	assert.Equal(f, []string{"NULL 1"}, f.Committed(day))
	f.Commit(func(tx store.Tx) error {
		return tx.AddColumn(f.Context(), f.Rows, word.Name, query.Literal{Text: "it's", Type: word.Type})
	})
	early := f.Begin()
	assert.Equal(f, []string{"it's NULL 1"}, f.Read(early, word, day))
	tx = f.Begin()
	require.NoError(f, tx.DropColumn(f.Context(), f.Rows, day.Name))
	tx.Rollback()
	f.Commit(func(tx store.Tx) error { return tx.DropColumn(f.Context(), f.Rows, word.Name) })
	f.Commit(func(tx store.Tx) error { return f.Insert(tx, 2, 1) })
	assert.Equal(f, []string{"it's NULL 1"}, f.Read(early, word, day))
	assert.Equal(f, []string{"NULL 1", "NULL 2"}, f.Committed(day))
}

// A store may narrow keys and drop filters by the least and greatest values that it has seen.
func repeatedQuerySeesNewData(f Fixture) {
	grouped := &query.Select{Columns: query.Pick(N), From: f.Rows, GroupBy: []query.Expr{N}, OrderBy: []query.Order{{Expr: N}}}
	greatest := &query.Select{Columns: []query.Column{{Name: "n", Expr: query.Apply(query.Max, N)}}, From: f.Rows}
	var all []string
	for _, value := range []int64{1, 2, 1 << 20, 1 << 50} {
		f.Commit(func(tx store.Tx) error { return f.Insert(tx, value, 1) })
		all = append(all, fmt.Sprint(value))
		for range 2 {
			tx := f.Begin()
			assert.Equal(f, all, f.texts(tx, grouped))
			assert.Equal(f, all[len(all)-1:], f.texts(tx, greatest))
			tx.Rollback()
		}
	}
}

func resultOutlivesLaterStatements(f Fixture) {
	const count = 1_000_000 // more than a spool keeps in memory
	tx, all := f.Begin(), &query.Select{Columns: query.Pick(N), From: f.Rows}
	require.NoError(f, f.Insert(tx, 1<<40, count))
	r, err := tx.Query(f.Context(), all)
	require.NoError(f, err)
	defer r.Close()
	b, err := r.Next()
	require.NoError(f, err)
	_, err = tx.Delete(f.Context(), f.Rows, N.Name, all)
	var sum int64
	for ; err == nil; b, err = r.Next() {
		for _, n := range b[0].Ints {
			sum += n - 1<<40
		}
	}
	require.ErrorIs(f, err, io.EOF)
	assert.EqualValues(f, count*(count-1)/2, sum)
}

func stagedRowsAreNumberedInOrder(f Fixture) {
	const count = 500_000 // enough for several threads
	tx, number := f.Begin(), query.Ref{Name: "number", Type: N.Type}
	require.NoError(f, f.Insert(tx, 0, count))
	sorted := &query.Select{Columns: query.Pick(N), From: f.Rows, OrderBy: []query.Order{{Expr: N, Descending: true}}}
	numbered, n, err := tx.Number(f.Context(), &query.Select{Columns: query.Pick(N), From: sorted, Where: query.Test(query.Greater, N, query.Int(6))}, number)
	require.NoError(f, err)
	inPlace, err := store.Int(f.Context(), tx, query.CountRows(), numbered, query.Test(query.Equal, query.Apply(query.Add, N, number), query.Int(count-1)))
	require.NoError(f, err)
	assert.Equal(f, []int64{count - 7, count - 7}, []int64{n, inPlace})
}

func feedFailureSparesTransaction(f Fixture) {
	tx := f.Begin()
	require.ErrorContains(f, f.insert(f.Context(), tx, 0, 1, func() error { return errors.New("cut short") }), "cut short")
	panicked := f.insert(f.Context(), tx, 0, 1, func() error { panic("a bug") })
	require.ErrorContains(f, panicked, "a bug")
	require.ErrorIs(f, panicked, catalog.Internal)
	assert.False(f, tx.Aborted())
}

func abortedTransactionDoesNotCommit(f Fixture) {
	tx := f.Begin()
	require.NoError(f, f.Insert(tx, 0, 1))
	_, err := tx.Insert(f.Context(), f.Rows, &query.Select{Columns: []query.Column{{Name: "n", Expr: query.Literal{Text: "x", Type: N.Type}}}})
	require.ErrorIs(f, err, catalog.OutOfRange)
	require.ErrorIs(f, tx.Commit(f.Context()), store.ErrAborted)
	assert.Empty(f, f.Committed())
}

func cancelChangesNothing(f Fixture) {
	ctx, cancel := context.WithCancel(f.Context())
	tx := f.Begin()
	err := f.insert(ctx, tx, 0, 1, func() error {
		cancel()
		return context.Canceled
	})
	require.ErrorIs(f, err, context.Canceled)
	tx.Rollback()
	assert.Empty(f, f.Committed())
}
