// Package batch holds rows by column, as they pass between the validator,
// a store and the SQL layer.
package batch

import (
	"math/big"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
)

// A Batch is a run of rows: one vector a column, all of one length.
type Batch []Vector

// New returns an empty batch with columns of the given types.
func New(types ...catalog.Type) Batch {
	b := make(Batch, len(types))
	for i, t := range types {
		b[i].Type = t
	}
	return b
}

// Len is the number of rows.
func (b Batch) Len() int {
	if len(b) == 0 {
		return 0
	}
	return len(b[0].Nulls)
}

// Reset empties the batch and keeps its memory.
func (b Batch) Reset() {
	for i := range b {
		b[i].Reset()
	}
}

// Pick returns some of the columns, which share their memory with the batch.
func (b Batch) Pick(columns []int) Batch {
	picked := make(Batch, len(columns))
	for i, c := range columns {
		picked[i] = b[c]
	}
	return picked
}

// Remove takes out the rows that are marked in drop.
func (b Batch) Remove(drop []bool) {
	if !slices.Contains(drop, true) {
		return
	}
	for i := range b {
		b[i].Remove(drop)
	}
}

// A Reader gives batches in turn, and then io.EOF. A batch is valid until the
// next call.
type Reader interface {
	Next() (Batch, error)
	Close() error
}

// A Layout says which of a vector's slices holds its values.
type Layout int

// The layouts.
const (
	// Ints holds integers, booleans, days or microseconds, and the digits of
	// decimals that have at most 18.
	Ints Layout = iota
	// Wides holds the digits of longer decimals, BIGINT UNSIGNED and BIT(64).
	Wides
	// Floats holds DOUBLE.
	Floats
	// Texts holds whatever has the form catalog.AsText.
	Texts
)

// LayoutOf returns the layout of a type's values.
func LayoutOf(t catalog.Type) Layout { return layoutOf(&t) }

// layoutOf spares the work on each value a copy of the type.
func layoutOf(t *catalog.Type) Layout {
	switch form := t.Kind.Form(); {
	case form == catalog.AsText:
		return Texts
	case form == catalog.AsDouble:
		return Floats
	case form == catalog.AsDecimal && t.Size > 18, t.Unsigned && t.Kind == catalog.BigInt, t.Size == 64 && t.Kind == catalog.Bit:
		return Wides
	}
	return Ints
}

// A Vector is the values of one column. A NULL takes a place in both Nulls
// and the slice of the type's layout.
type Vector struct {
	Type   catalog.Type
	Nulls  []bool
	Ints   []int64
	Wides  []Int128
	Floats []float64
	Ends   []int // where each text ends in Bytes
	Bytes  []byte
}

// Reset empties the vector and keeps its memory.
func (v *Vector) Reset() {
	v.Nulls, v.Ints, v.Wides, v.Floats = v.Nulls[:0], v.Ints[:0], v.Wides[:0], v.Floats[:0]
	v.Ends, v.Bytes = v.Ends[:0], v.Bytes[:0]
}

// AppendInt adds a value to a vector of Ints.
func (v *Vector) AppendInt(n int64) { v.Ints, v.Nulls = append(v.Ints, n), append(v.Nulls, false) }

// AppendWide adds a value to a vector of Wides.
func (v *Vector) AppendWide(n Int128) { v.Wides, v.Nulls = append(v.Wides, n), append(v.Nulls, false) }

// AppendFloat adds a value to a vector of Floats.
func (v *Vector) AppendFloat(f float64) {
	v.Floats, v.Nulls = append(v.Floats, f), append(v.Nulls, false)
}

// AppendText adds a value to a vector of Texts.
func (v *Vector) AppendText(text []byte) {
	v.Bytes = append(v.Bytes, text...)
	v.Ends, v.Nulls = append(v.Ends, len(v.Bytes)), append(v.Nulls, false)
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull() {
	switch layoutOf(&v.Type) {
	case Ints:
		v.AppendInt(0)
	case Wides:
		v.AppendWide(Int128{})
	case Floats:
		v.AppendFloat(0)
	case Texts:
		v.AppendText(nil)
	}
	v.Nulls[len(v.Nulls)-1] = true
}

// Start is where row i's text starts in Bytes.
func (v *Vector) Start(i int) int {
	if i == 0 {
		return 0
	}
	return v.Ends[i-1]
}

// Text returns row i of a vector of Texts.
func (v *Vector) Text(i int) []byte { return v.Bytes[v.Start(i):v.Ends[i]] }

// Time returns row i of a vector of dates or times, in UTC.
func (v *Vector) Time(i int) time.Time {
	if v.Type.Kind == catalog.Date {
		return time.Unix(v.Ints[i]*24*60*60, 0).UTC()
	}
	return time.UnixMicro(v.Ints[i]).UTC()
}

// Remove takes out the rows that are marked in drop.
func (v *Vector) Remove(drop []bool) {
	v.Nulls, v.Ints = remove(v.Nulls, drop), remove(v.Ints, drop)
	v.Wides, v.Floats = remove(v.Wides, drop), remove(v.Floats, drop)
	start, size := 0, 0
	for i, end := range v.Ends {
		if !drop[i] {
			size += copy(v.Bytes[size:], v.Bytes[start:end])
		}
		start, v.Ends[i] = end, size
	}
	v.Ends, v.Bytes = remove(v.Ends, drop), v.Bytes[:size]
}

func remove[T any](values []T, drop []bool) []T {
	kept := values[:0]
	for i, value := range values {
		if !drop[i] {
			kept = append(kept, value)
		}
	}
	return kept
}

// An Int128 is a 128-bit integer in two's complement.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Big returns n as a big integer.
func (n Int128) Big() *big.Int {
	b := big.NewInt(n.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(n.Lo))
}
