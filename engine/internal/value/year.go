package value

import (
	"fmt"
	"math"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// The range of a YEAR, besides 0000.
const (
	firstYear = 1901
	lastYear  = 2155
)

// newNumberedReader reads a YEAR or a BIT as a whole number up to some limit. No notation has a say in those.
func newNumberedReader(t catalog.Type, n Notation, most uint64, limits string) *numberReader {
	r := newNumberReader(t.Stored(), n.Typed())
	r.typ, r.maxPositive, r.maxNegative = t, uint128{lo: most}, uint128{}
	r.outOfRange.problem = "is not " + limits
	return r
}

// A yearReader reads a YEAR.
type yearReader struct{ *numberReader }

func newYearReader(t catalog.Type, n Notation) yearReader {
	return yearReader{newNumberedReader(t, n, lastYear, fmt.Sprintf("a year from %d to %d", firstYear, lastYear))}
}

// append guesses the century of two digits only for an INSERT, as MySQL does.
func (r yearReader) append(v *batch.Vector, text []byte) error {
	n, err := r.read(text, text)
	if err != nil {
		return err
	}
	year := int64(n.magnitude.lo)
	switch {
	case year >= firstYear, year == 0 && (!r.insert || string(text) == "0000"):
	case r.insert && year < 70:
		year += 2000
	case r.insert && year < 100:
		year += 1900
	default:
		return r.outOfRange.of(text, r.typ)
	}
	v.AppendInt(year)
	return nil
}

// A bitReader reads a BIT as a number, and a single bit also as a BOOLEAN.
type bitReader struct{ *numberReader }

func newBitReader(t catalog.Type, n Notation) bitReader {
	most := uint64(math.MaxUint64) >> (64 - t.Size)
	return bitReader{newNumberedReader(t, n, most, fmt.Sprintf("from 0 to %d", most))}
}

func (r bitReader) append(v *batch.Vector, text []byte) error {
	if truth, pair := readBoolean(text); pair != "" && r.typ.Size == 1 {
		v.AppendInt(truth)
		return nil
	}
	return r.numberReader.append(v, text)
}
