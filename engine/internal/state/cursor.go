package state

import (
	"context"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// A Cursor gives the rows of a query as values.
type Cursor[T any] struct {
	rows   batch.Reader
	decode func(b batch.Batch, row int) (T, error)
	batch  batch.Batch
	row    int
}

func newCursor[T any](ctx context.Context, tx store.Tx, s *query.Select, decode func(batch.Batch, int) (T, error)) (*Cursor[T], error) {
	rows, err := tx.Query(ctx, s)
	if err != nil {
		return nil, err
	}
	return &Cursor[T]{rows: rows, decode: decode}, nil
}

// Next returns the next value, or io.EOF.
func (c *Cursor[T]) Next() (value T, err error) {
	for c.row == c.batch.Len() {
		c.row = 0
		if c.batch, err = c.rows.Next(); err != nil {
			return value, err
		}
	}
	c.row++
	return c.decode(c.batch, c.row-1)
}

// Close ends the query.
func (c *Cursor[T]) Close() error { return c.rows.Close() }
