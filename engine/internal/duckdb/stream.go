package duckdb

import (
	"cmp"
	"context"
	"io"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/dialect"
	"github.com/prism/prism/engine/internal/spool"
)

// A stream is a result that DuckDB computes while it is read. A connection
// has room for one, so another statement makes it spill its remaining rows.
type stream struct {
	ctx     context.Context //nolint:containedctx // a batch.Reader lives within the call that made it
	tx      *tx
	result  *duck.Result // nil once finished
	current batch.Batch
	spilled *spool.Reader[batch.Batch]
	err     error // what Next returns after the last row
}

func (t *tx) Query(ctx context.Context, s *query.Select) (batch.Reader, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.ready(ctx); err != nil {
		return nil, err
	}
	sql, args := dialect.Select(s)
	result, err := t.conn.run(ctx, duck.ExecutePreparedStreaming, sql, args)
	if err != nil {
		t.aborted = true
		return nil, err
	}
	t.stream = &stream{ctx: ctx, tx: t, result: result, current: batch.New(s.Types()...)}
	return t.stream, nil
}

func (s *stream) Next() (batch.Batch, error) {
	s.tx.mu.Lock()
	defer s.tx.mu.Unlock()
	if s.spilled != nil {
		var b batch.Batch
		if err := s.spilled.Next(&b); err != io.EOF {
			return b, err
		}
	}
	if !s.fetch(s.current) {
		return nil, s.err
	}
	return s.current, nil
}

func (s *stream) fetch(into batch.Batch) bool {
	if s.result == nil {
		return false
	}
	stop := s.tx.conn.watch(s.ctx)
	chunk := duck.FetchChunk(*s.result)
	stop()
	if chunk.Ptr == nil {
		err := io.EOF
		if message := duck.ResultError(s.result); message != "" {
			s.tx.aborted, err = true, s.tx.conn.failure(s.ctx, message)
		}
		s.finish(err)
		return false
	}
	defer duck.DestroyDataChunk(&chunk)
	into.Reset()
	for i := range into {
		readVector(&into[i], duck.DataChunkGetVector(chunk, duck.IdxT(i)), int(duck.DataChunkGetSize(chunk)))
	}
	return true
}

func (s *stream) spill() {
	rest := spool.New[batch.Batch](s.tx.store.config.TempDir)
	b := make(batch.Batch, len(s.current)) // the reader may still hold s.current
	for i := range b {
		b[i].Type = s.current[i].Type
	}
	for s.fetch(b) {
		if err := rest.Add(b); err != nil {
			s.finish(err)
		}
	}
	s.spilled = rest.Drain()
}

func (s *stream) finish(err error) {
	if s.result != nil {
		duck.DestroyResult(s.result)
		s.result, s.tx.stream = nil, nil
	}
	s.err = cmp.Or(s.err, err)
}

func (s *stream) Close() error {
	s.tx.mu.Lock()
	defer s.tx.mu.Unlock()
	s.finish(io.EOF)
	if s.spilled != nil {
		return s.spilled.Close()
	}
	return nil
}
