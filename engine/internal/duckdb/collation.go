package duckdb

/*
void prismKey(void *info, void *input, void *output);
void prismFold(void *info, void *input, void *output);
*/
import "C"

import (
	"errors"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/dialect"
)

// DuckDB's threads call the very code that the server compares texts with, so the two cannot disagree.

func registerCollations(c *conn) error {
	return errors.Join(
		registerFunction(c, dialect.CollationFunctions[query.CollationKey], C.prismKey, duck.TypeVarchar, duck.TypeBigInt, duck.TypeVarchar),
		registerFunction(c, dialect.CollationFunctions[query.Fold], C.prismFold, duck.TypeVarchar, duck.TypeBigInt, duck.TypeVarchar))
}

//export prismKey
func prismKey(_, input, output unsafe.Pointer) {
	collate(duck.DataChunk{Ptr: input}, duck.Vector{Ptr: output}, (*catalog.Collator).AppendKey)
}

//export prismFold
func prismFold(_, input, output unsafe.Pointer) {
	collate(duck.DataChunk{Ptr: input}, duck.Vector{Ptr: output}, (*catalog.Collator).AppendFold)
}

// collate makes one text at a time, since a key may be many times as long as its text, and DuckDB counts only its own memory.
func collate(input duck.DataChunk, output duck.Vector, appendTo func(c *catalog.Collator, to, text []byte) []byte) {
	n := int(duck.DataChunkGetSize(input))
	if n == 0 {
		return
	}
	collator := catalog.Collations()[values[int64](duck.DataChunkGetVector(input, 0), 1)[0]].Collator()
	column := duck.DataChunkGetVector(input, 1)
	valid, texts, results := validityOf(column, n), values[text](column, n), values[text](output, n)
	if valid != nil {
		duck.VectorEnsureValidityWritable(output)
		copy(validityOf(output, n), valid)
	}
	var made []byte
	for i := range texts {
		if valid.isNull(i) {
			continue
		}
		made = appendTo(collator, made[:0], texts[i].bytes())
		if len(made) <= inlineSize {
			results[i].set(made)
		} else {
			duck.UnsafeVectorAssignStringElementLen(output, duck.IdxT(i), made)
		}
	}
}
