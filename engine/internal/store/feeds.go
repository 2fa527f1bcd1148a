package store

import (
	"io"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/spool"
)

// Serial returns a feed that one thread alone reads.
func Serial(columns []query.Ref, next Cursor) Feed {
	var taken atomic.Bool
	return Feed{Columns: columns, Cursor: func() Cursor {
		if taken.Swap(true) {
			return func() (batch.Batch, error) { return nil, io.EOF }
		}
		return next
	}}
}

// Shared lets several threads take turns at a serial feed whose batches are each in memory of their own.
func Shared(serial Feed) Feed {
	var mu sync.Mutex
	next := serial.Cursor()
	inTurn := func() (batch.Batch, error) {
		mu.Lock()
		defer mu.Unlock()
		return next()
	}
	return Feed{Columns: serial.Columns, Cursor: func() Cursor { return inTurn }}
}

// Spooled returns a feed of the batches in a spool.
func Spooled(columns []query.Ref, list *spool.List[batch.Batch]) Feed {
	batches := list.Values()
	return Serial(columns, func() (b batch.Batch, err error) {
		err = batches.Next(&b)
		return b, err
	})
}

// FeedOf returns a feed of some batches.
func FeedOf(columns []query.Ref, batches []batch.Batch) Feed {
	return Serial(columns, func() (b batch.Batch, _ error) {
		if len(batches) == 0 {
			return nil, io.EOF
		}
		b, batches = batches[0], batches[1:]
		return b, nil
	})
}
