package duckdb

/*
void prismSift(void *info, void *input, void *output);
*/
import "C"

import (
	"context"
	"fmt"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/bloom"
	"github.com/prism/prism/engine/internal/dialect"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// siftFunction asks a bloom.Filter, which it is given as a handle, about a hash.
const siftFunction = "prism_sift"

// Sift uses a filter of its own, which takes a twentieth of the memory that
// DuckDB would keep from the join that follows.
func (t *tx) Sift(ctx context.Context, rows query.Rows, key []query.Ref, among query.Relation, count int64) (query.Relation, error) {
	hash := store.Hash(key)
	filter := bloom.New(min(2*count, t.store.config.Memory/16))
	err := store.InTurn(ctx, t, &query.Select{Columns: []query.Column{{Expr: hash}}, From: among}, func(b batch.Batch) { filter.Add(b[0].Ints) })
	if err != nil {
		return nil, err
	}
	return t.view(ctx, nil, fmt.Sprintf("FROM %s WHERE %s(%d, %s)", standard.Rows(rows), siftFunction, lend(t, &filter), dialect.Expr(hash)))
}

func registerSift(c *conn) error {
	return registerFunction(c, siftFunction, C.prismSift, duck.TypeBoolean, duck.TypeBigInt, duck.TypeBigInt)
}

//export prismSift
func prismSift(_, input, output unsafe.Pointer) {
	chunk := duck.DataChunk{Ptr: input}
	n := int(duck.DataChunkGetSize(chunk))
	if n == 0 {
		return
	}
	filter := *lentArgument[bloom.Filter](chunk)
	filter.Test(values[int64](duck.DataChunkGetVector(chunk, 1), n), values[bool](duck.Vector{Ptr: output}, n))
}
