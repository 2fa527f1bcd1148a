package duckdb

/*
void prismMember(void *info, void *input, void *output);
void prismCell(void *info, void *input, void *output);
void prismUnquote(void *info, void *input, void *output);
*/
import "C"

import (
	"bytes"
	"errors"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
)

// A stored document is spelled as MySQL spells it, and so is each value within it.
// These functions cut that text out. DuckDB's own would respell its numbers and spaces.

func registerDocuments(c *conn) error {
	return errors.Join(
		registerFunction(c, "prism_member", C.prismMember, duck.TypeVarchar, duck.TypeVarchar, duck.TypeVarchar),
		registerFunction(c, "prism_cell", C.prismCell, duck.TypeVarchar, duck.TypeVarchar, duck.TypeBigInt),
		registerFunction(c, "prism_unquote", C.prismUnquote, duck.TypeVarchar, duck.TypeVarchar))
}

//export prismMember
func prismMember(_, input, output unsafe.Pointer) {
	cutDocuments(input, output, func(chunk duck.DataChunk) cutter {
		name := source.AppendJSONString(nil, values[text](duck.DataChunkGetVector(chunk, 1), 1)[0].bytes())
		return func(document []byte) []byte { return member(document, name) }
	})
}

//export prismCell
func prismCell(_, input, output unsafe.Pointer) {
	cutDocuments(input, output, func(chunk duck.DataChunk) cutter {
		place := values[int64](duck.DataChunkGetVector(chunk, 1), 1)[0]
		return func(document []byte) []byte { return cell(document, place) }
	})
}

//export prismUnquote
func prismUnquote(_, input, output unsafe.Pointer) {
	cutDocuments(input, output, func(duck.DataChunk) cutter { return unquoted })
}

// A cutter returns a part of a document, or nil if it has no such part.
type cutter func(document []byte) []byte

// cutDocuments cuts each document in the first column of a chunk. Any other column is a constant, for newCutter to read.
func cutDocuments(input, output unsafe.Pointer, newCutter func(duck.DataChunk) cutter) {
	chunk := duck.DataChunk{Ptr: input}
	n := int(duck.DataChunkGetSize(chunk))
	if n == 0 {
		return
	}
	column, cut, parts := duck.DataChunkGetVector(chunk, 0), newCutter(chunk), &batch.Vector{Type: textType}
	valid, documents := validityOf(column, n), values[text](column, n)
	for i := range documents {
		var part []byte
		if !valid.isNull(i) {
			part = cut(documents[i].bytes())
		}
		parts.AppendText(part)
		parts.Nulls[i] = part == nil
	}
	writeVector(duck.Vector{Ptr: output}, parts, 0, n)
}

// gap is the length of a comma or a colon, with its space.
const gap = len(", ")

// member finds the value of a name, which is given in quotes.
func member(document, name []byte) []byte {
	if document[0] != '{' {
		return nil
	}
	for at := 1; at < len(document)-1; {
		start := source.JSONValueEnd(document, at) + gap
		end := source.JSONValueEnd(document, start)
		if bytes.Equal(document[at:start-gap], name) {
			return document[start:end]
		}
		at = end + gap
	}
	return nil
}

// cell takes any value but an array for an array of itself.
func cell(document []byte, place int64) []byte {
	if document[0] != '[' && place == 0 {
		return document
	}
	for at := 1; document[0] == '[' && at < len(document)-1; place-- {
		end := source.JSONValueEnd(document, at)
		if place == 0 {
			return document[at:end]
		}
		at = end + gap
	}
	return nil
}

func unquoted(document []byte) []byte {
	if document[0] != '"' {
		return document
	}
	text, _ := source.UnquoteJSON(document) // the validator wrote it
	return text
}
