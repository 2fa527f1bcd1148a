// Package store is the seam between the engine and whatever keeps its rows.
// It is set-based: a store is told which rows to add or remove as a query,
// never row by row, and knows nothing of keys, versions or activities.
package store

import (
	"cmp"
	"context"
	"io"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
)

// ErrAborted is returned by a transaction that an earlier failure has ended.
var ErrAborted = catalog.StoreFailed.Errorf("the transaction was rolled back after an earlier failure")

// FirstTable is the least ID of a user's table. Those below it are Prism's own.
const FirstTable = 100

// A Store keeps rows durably.
type Store interface {
	Begin(ctx context.Context) (Tx, error)
	// Pace may hold a writer back for some seconds, so that upkeep can catch up.
	// While it waits it calls yield, which ends the writer's own transaction.
	Pace(ctx context.Context, yield func()) error
	Close() error
}

// A Tx sees the store as it was when it began, with its own changes.
// Only one at a time writes the rows of a table, and it has seen their last commit.
// One goroutine uses it at a time, but for Query and its results. After any failure it may be Aborted.
type Tx interface {
	// Create may store the columns that are named as unique in a way that suits them.
	Create(ctx context.Context, rows query.Rows, columns []query.Ref, unique ...string) error
	Drop(ctx context.Context, rows query.Rows) error
	// AddColumn gives the rows that are already stored the value fill.
	AddColumn(ctx context.Context, rows query.Rows, name string, fill query.Literal) error
	DropColumn(ctx context.Context, rows query.Rows, name string) error

	// Rewrite copies rows to a new place, which leaves behind what was deleted among them.
	Rewrite(ctx context.Context, rows query.Rows) error
	// Tidy does the upkeep that rows need now and then, and reports whether that must be committed.
	Tidy(ctx context.Context, rows query.Rows) (changed bool, err error)

	// Attach makes a relation of a feed, which one later call may read.
	Attach(ctx context.Context, feed Feed) (query.Temp, error)
	// Stage keeps the result of a query, and counts its rows.
	Stage(ctx context.Context, s *query.Select) (query.Temp, int64, error)
	// Number is Stage with one more column, which numbers the rows from 0 in their order.
	Number(ctx context.Context, s *query.Select, column query.Ref) (query.Relation, int64, error)
	// Sift leaves out of some rows most of those whose key none of count others has.
	Sift(ctx context.Context, rows query.Rows, key []query.Ref, among query.Relation, count int64) (query.Relation, error)
	// Release frees all that Attach, Stage and Sift have made.
	Release(ctx context.Context) error

	// Insert adds the result of a query to the columns of the same names.
	Insert(ctx context.Context, rows query.Rows, s *query.Select) (int64, error)
	// Delete removes the rows whose column holds one of the values of a query.
	Delete(ctx context.Context, rows query.Rows, column string, values *query.Select) (int64, error)
	// Check fails with catalog.Unsupported for a query that the store cannot run.
	Check(ctx context.Context, s *query.Select) error
	// Query streams a result. Later calls on the Tx do not change it.
	Query(ctx context.Context, s *query.Select) (batch.Reader, error)
	// Spread gives visit the batches of a result in no order, and on several threads at once if it can.
	Spread(ctx context.Context, s *query.Select, visit func(batch.Batch)) error

	// Export copies all that the transaction sees to a new file, and ends it.
	Export(ctx context.Context, path string) error

	// Obstructs reports whether the store is waiting for the transaction to end, to do its upkeep.
	Obstructs() bool
	Aborted() bool
	// Commit ends the transaction, whether or not it succeeds.
	Commit(ctx context.Context) error
	Rollback()
}

// A Feed is rows that are made while the store reads them.
// Its failure fails the call that reads it, which may have written some of
// its rows, but does not abort the transaction.
type Feed struct {
	Columns []query.Ref
	// Bulk says that speed matters more than storing the rows in their order.
	Bulk bool
	// Cursor is called once for each thread that will read.
	Cursor func() Cursor
}

// A Cursor returns a batch that is valid until its next call, or io.EOF.
type Cursor func() (batch.Batch, error)

// Hash is a number from 0 up, which is the same for equal keys.
func Hash(key []query.Ref) query.Expr {
	hash := query.Call{Op: query.Hash, Type: catalog.Type{Kind: catalog.BigInt}}
	for _, c := range key {
		hash.Args = append(hash.Args, c.Identity())
	}
	return hash
}

// EachBatch calls visit for every batch of a query's result.
func EachBatch(ctx context.Context, tx Tx, s *query.Select, visit func(batch.Batch) error) error {
	r, err := tx.Query(ctx, s)
	if err != nil {
		return err
	}
	return Drain(r, visit)
}

// InTurn is Spread on one thread.
func InTurn(ctx context.Context, tx Tx, s *query.Select, visit func(batch.Batch)) error {
	return EachBatch(ctx, tx, s, func(b batch.Batch) error {
		visit(b)
		return nil
	})
}

// Drain calls visit for every batch of a reader, and closes that.
func Drain(r batch.Reader, visit func(batch.Batch) error) error {
	defer r.Close()
	for {
		b, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = visit(b)
		}
		if err != nil {
			return err
		}
	}
}

// Each calls visit for every row of a query's result.
func Each(ctx context.Context, tx Tx, s *query.Select, visit func(b batch.Batch, row int) error) error {
	return EachBatch(ctx, tx, s, func(b batch.Batch) (err error) {
		for i := 0; i < b.Len() && err == nil; i++ {
			err = visit(b, i)
		}
		return err
	})
}

// Int returns the one value of a query for an integer; 0 for NULL or no row.
func Int(ctx context.Context, tx Tx, value query.Expr, from query.Relation, where query.Expr) (n int64, err error) {
	s := &query.Select{Columns: []query.Column{{Name: "n", Expr: value}}, From: from, Where: where, Limit: new(int64(1))}
	err = Each(ctx, tx, s, func(b batch.Batch, i int) error {
		if !b[0].Nulls[i] {
			n = b[0].Ints[i]
		}
		return nil
	})
	return n, err
}

// Copy creates some rows in one transaction as another has them.
func Copy(ctx context.Context, from, to Tx, rows query.Rows, columns []query.Ref) error {
	if err := to.Create(ctx, rows, columns); err != nil {
		return err
	}
	r, err := from.Query(ctx, &query.Select{Columns: query.Pick(columns...), From: rows})
	if err != nil {
		return err
	}
	defer r.Close()
	feed, err := to.Attach(ctx, Serial(columns, r.Next))
	if err == nil {
		_, err = to.Insert(ctx, rows, &query.Select{Columns: query.Pick(columns...), From: feed})
	}
	return cmp.Or(err, to.Release(ctx))
}
