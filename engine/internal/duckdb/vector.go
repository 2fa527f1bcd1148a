package duckdb

import (
	"encoding/binary"
	"slices"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// This file copies between batches and the memory of DuckDB's vectors, a
// column at a time: a call into C for each value would cost more than the load.

// A text is DuckDB's string_t: a length, and then either up to inlineSize
// bytes padded with zeros, or four bytes and the address of them all.
type text [16]byte

const inlineSize = 12

func (t *text) bytes() []byte {
	size := binary.NativeEndian.Uint32(t[:])
	if size <= inlineSize {
		return t[4 : 4+size]
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&t[8])), size)
}

// set points t at value, which must be in DuckDB's memory unless it is short.
func (t *text) set(value []byte) {
	*t = text{}
	binary.NativeEndian.PutUint32(t[:], uint32(len(value)))
	copy(t[4:], value)
	if len(value) > inlineSize {
		binary.NativeEndian.PutUint64(t[8:], uint64(uintptr(unsafe.Pointer(&value[0]))))
	}
}

func values[T any](v duck.Vector, n int) []T {
	return unsafe.Slice((*T)(duck.VectorGetData(v)), n)
}

// physical returns the DuckDB type whose memory a type's values share.
func physical(t catalog.Type) duck.Type {
	t = t.Stored()
	switch decimal := t.Kind == catalog.Decimal; {
	case t.Kind == catalog.Boolean:
		return duck.TypeBoolean
	case t.Kind == catalog.Double:
		return duck.TypeDouble
	case t.Kind == catalog.Date:
		return duck.TypeDate
	case t.IsTime():
		return duck.TypeTimestamp
	case decimal && t.Size > 18:
		return duck.TypeHugeInt
	case t.Bits() == 64, decimal && t.Size > 9:
		return signed(t, duck.TypeBigInt, duck.TypeUBigInt)
	case t.Bits() > 16, decimal && t.Size > 4:
		return signed(t, duck.TypeInteger, duck.TypeUInteger)
	case t.Bits() == 16, decimal:
		return signed(t, duck.TypeSmallInt, duck.TypeUSmallInt)
	case t.Bits() == 8:
		return signed(t, duck.TypeTinyInt, duck.TypeUTinyInt)
	}
	return duck.TypeVarchar
}

func signed(t catalog.Type, signed, unsigned duck.Type) duck.Type {
	if t.Unsigned && t.Kind != catalog.Decimal {
		return unsigned
	}
	return signed
}

func logicalType(t catalog.Type) duck.LogicalType {
	if t.Kind == catalog.Decimal {
		return duck.CreateDecimalType(uint8(t.Size), uint8(t.Scale))
	}
	return duck.CreateLogicalType(physical(t))
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32
}

// An intCodec moves a vector of batch.Ints in and out of one of DuckDB's widths.
type intCodec interface {
	read(to []int64, from duck.Vector, start int)
	write(to duck.Vector, from []int64)
}

type ints[T integer] struct{}

func (ints[T]) read(to []int64, from duck.Vector, start int) {
	for i, n := range values[T](from, start+len(to))[start:] {
		to[i] = int64(n)
	}
}

func (ints[T]) write(to duck.Vector, from []int64) {
	out := values[T](to, len(from))
	for i, n := range from {
		out[i] = T(n)
	}
}

func codecOf(t duck.Type) intCodec {
	switch t {
	case duck.TypeBoolean, duck.TypeTinyInt:
		return ints[int8]{}
	case duck.TypeSmallInt:
		return ints[int16]{}
	case duck.TypeInteger, duck.TypeDate:
		return ints[int32]{}
	case duck.TypeUTinyInt:
		return ints[uint8]{}
	case duck.TypeUSmallInt:
		return ints[uint16]{}
	case duck.TypeUInteger:
		return ints[uint32]{}
	default:
		return ints[int64]{}
	}
}

// validity has a bit for each row that is not NULL, or is nil where none is.
type validity []uint64

func validityOf(v duck.Vector, n int) validity {
	mask := duck.VectorGetValidity(v)
	if mask == nil {
		return nil
	}
	return unsafe.Slice((*uint64)(mask), (n+63)/64)
}

func (v validity) isNull(row int) bool { return v != nil && v[row/64]>>(row%64)&1 == 0 }

// textBytes sums the lengths of n texts.
func textBytes(from duck.Vector, n int) (sum int) {
	valid, texts := validityOf(from, n), values[text](from, n)
	for i := range texts {
		if !valid.isNull(i) {
			sum += int(binary.NativeEndian.Uint32(texts[i][:]))
		}
	}
	return sum
}

// readVector fills an empty vector with the rows from start up to end.
func readVector(to *batch.Vector, from duck.Vector, start, end int) {
	n := end - start
	to.Nulls = slices.Grow(to.Nulls, n)[:n]
	clear(to.Nulls)
	if valid := validityOf(from, end); valid != nil {
		for i := range n {
			to.Nulls[i] = valid.isNull(start + i)
		}
	}
	switch t := physical(to.Type); t {
	case duck.TypeVarchar:
		texts := values[text](from, end)[start:]
		for i := range texts {
			if !to.Nulls[i] {
				to.Bytes = append(to.Bytes, texts[i].bytes()...)
			}
			to.Ends = append(to.Ends, len(to.Bytes))
		}
	case duck.TypeDouble:
		to.Floats = append(to.Floats, values[float64](from, end)[start:]...)
	case duck.TypeHugeInt:
		to.Wides = append(to.Wides, values[batch.Int128](from, end)[start:]...)
	case duck.TypeUBigInt:
		for _, value := range values[uint64](from, end)[start:] {
			to.Wides = append(to.Wides, batch.Int128{Lo: value})
		}
	default:
		to.Ints = slices.Grow(to.Ints, n)[:n]
		codecOf(t).read(to.Ints, from, start)
	}
}

// writeVector copies the rows from start up to end.
func writeVector(to duck.Vector, from *batch.Vector, start, end int) {
	n := end - start
	switch t := physical(from.Type); t {
	case duck.TypeVarchar:
		writeTexts(to, from, start, end)
	case duck.TypeDouble:
		copy(values[float64](to, n), from.Floats[start:])
	case duck.TypeHugeInt:
		copy(values[batch.Int128](to, n), from.Wides[start:])
	case duck.TypeUBigInt:
		out := values[uint64](to, n)
		for i := range out {
			out[i] = from.Wides[start+i].Lo
		}
	default:
		codecOf(t).write(to, from.Ints[start:end])
	}
	if nulls := from.Nulls[start:end]; slices.Contains(nulls, true) {
		duck.VectorEnsureValidityWritable(to)
		valid := validityOf(to, n)
		for i, null := range nulls {
			if null {
				valid[i/64] &^= 1 << (i % 64)
			}
		}
	}
}

// writeTexts hands DuckDB all the bytes as one value, and then points each row
// at its part of DuckDB's copy.
func writeTexts(to duck.Vector, from *batch.Vector, start, end int) {
	base := from.Start(start)
	all := from.Bytes[base:from.Ends[end-1]]
	out := values[text](to, end-start)
	if len(all) > inlineSize {
		duck.UnsafeVectorAssignStringElementLen(to, 0, all)
		all = out[0].bytes()
	}
	at := 0
	for i, stop := range from.Ends[start:end] {
		out[i].set(all[at : stop-base])
		at = stop - base
	}
}
