package duckdb

/*
void prismVisit(void *info, void *input, void *output);
*/
import "C"

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/cgo"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// visitFunction hands its arguments to a visitor, which it is given as a handle.
// DuckDB calls a function on all of its threads, whereas a result reaches only one.
const visitFunction = "prism_visit"

type visitor struct {
	visit   func(batch.Batch)
	batches sync.Pool
	log     *slog.Logger
	err     atomic.Pointer[error]
}

func (t *tx) Spread(ctx context.Context, s *query.Select, visit func(batch.Batch)) error {
	switch heavy, err := t.weighQuery(ctx, s); {
	case err != nil:
		return err
	case heavy != nil:
		return store.InTurn(ctx, t, s, visit)
	}
	rows := render(s)
	v := &visitor{visit: visit, log: t.store.config.Log}
	v.batches.New = func() any { return new(batch.New(rows.types...)) }
	handle := cgo.NewHandle(v)
	defer handle.Delete()
	names := make([]string, len(rows.types))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	sql := fmt.Sprintf("SELECT count(%s(%d, %s)) FROM (%s) AS r(%[3]s)", visitFunction, handle, strings.Join(names, ", "), rows.sql)
	if _, err := t.exec(ctx, sql, rows.args...); err != nil {
		return err
	}
	if err := v.err.Load(); err != nil {
		return *err
	}
	return nil
}

func registerVisit(c *conn) error {
	return registerFunction(c, visitFunction, C.prismVisit, duck.TypeBoolean, duck.TypeBigInt, duck.TypeAny)
}

//export prismVisit
func prismVisit(_, input, output unsafe.Pointer) {
	chunk := duck.DataChunk{Ptr: input}
	n := int(duck.DataChunkGetSize(chunk))
	if n == 0 {
		return
	}
	clear(values[bool](duck.Vector{Ptr: output}, n))
	v := lentArgument[visitor](chunk)
	defer func() { // a panic must not unwind through C
		if p := recover(); p != nil {
			v.err.Store(new(catalog.Recovered(v.log, fmt.Sprint(p))))
		}
	}()
	b, _ := v.batches.Get().(*batch.Batch)
	b.Reset()
	for i := range *b {
		readVector(&(*b)[i], duck.DataChunkGetVector(chunk, duck.IdxT(i+1)), 0, n)
	}
	v.visit(*b)
	v.batches.Put(b)
}
