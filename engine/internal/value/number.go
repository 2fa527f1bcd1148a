package value

import (
	"bytes"
	"fmt"
	"math"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// A numberReader reads integers, decimals, doubles and the amounts of CURRENCY.
type numberReader struct {
	Notation
	typ    catalog.Type
	layout batch.Layout
	point  byte
	scale  int
	// wary is set where even a plain 1.234 may be a number of thousands.
	wary bool
	// The largest magnitudes, in units of the last digit.
	maxPositive, maxNegative uint128
	tooPrecise, outOfRange   refusal
}

// A number is a value of a numberReader's type.
type number struct {
	negative  bool
	magnitude uint128
	float     float64
}

func newNumberReader(t catalog.Type, n Notation) *numberReader {
	r := &numberReader{Notation: n, typ: t, layout: batch.LayoutOf(t), point: n.points()[0], scale: t.Scale}

	digits := t.Size
	if t.Kind == catalog.Currency {
		digits, r.scale = currencyDigits, currencyScale
	}
	usual := n.decimalBeside(nil)
	r.wary = !n.settled && len(n.points()) > 1 && (usual == "," || usual == "" && (n.lacksCustom() || r.doubtsThousandths()))
	r.outOfRange = refusal{catalog.OutOfRange, "is out of range"}
	switch width := t.Bits(); {
	case width > 0 && t.Unsigned:
		r.maxPositive.lo = math.MaxUint64 >> (64 - width)
		r.outOfRange.problem = fmt.Sprintf("is not from 0 to %d", r.maxPositive.lo)
	case width > 0:
		r.maxPositive.lo, r.maxNegative.lo = 1<<(width-1)-1, 1<<(width-1)
		r.outOfRange.problem = fmt.Sprintf("is not from -%d to %d", r.maxNegative.lo, r.maxPositive.lo)
	case t.Kind != catalog.Double:
		for range digits {
			r.maxPositive = r.maxPositive.mulAdd(10, 9)
		}
		if !t.Unsigned {
			r.maxNegative = r.maxPositive
			r.outOfRange.problem = fmt.Sprintf("is out of range: at most %d digits fit before the point", digits-r.scale)
		}
	}
	r.tooPrecise = refusal{catalog.BadValue, "is not a whole number"}
	if r.scale > 0 {
		r.tooPrecise.problem = fmt.Sprintf("has more digits after the point than the %d that fit", r.scale)
	}
	return r
}

func (r *numberReader) holdsThousandths() bool {
	return r.scale >= 3 || r.typ.Kind == catalog.Double || r.Round
}

// doubtsThousandths reports whether neither the file's delimiter nor the field's type speaks for reading 1.200 as 1.2.
// Only a type of exactly three decimals does: one that has more, or a DOUBLE, is as likely to hold whole amounts.
func (r *numberReader) doubtsThousandths() bool {
	return r.evidence.isNeutral() && r.scale != 3
}

// points returns the decimal separators that n allows, the plain one first.
func (n Notation) points() string {
	switch {
	case n.Decimal != "":
		return n.Decimal
	case n.Thousands != nil && *n.Thousands == ".":
		return ","
	case n.Thousands != nil && *n.Thousands == ",":
		return "."
	}
	return ".,"
}

// groupsBy reports whether n has mark as its thousands separator, or there is no mark.
func (n Notation) groupsBy(mark byte) bool {
	return mark == 0 || n.Thousands != nil && *n.Thousands == string(rune(mark))
}

func (r *numberReader) append(v *batch.Vector, text []byte) error {
	n, plain := r.readPlain(text)
	if !plain {
		var err error
		if n, err = r.read(text, text); err != nil {
			return err
		}
	}
	switch {
	case r.layout == batch.Floats:
		v.AppendFloat(n.float)
	case r.layout == batch.Wides:
		v.AppendWide(n.magnitude.signed(n.negative))
	case n.negative:
		v.AppendInt(-int64(n.magnitude.lo))
	default:
		v.AppendInt(int64(n.magnitude.lo))
	}
	return nil
}

// readPlain is a short cut for the numbers of a clean file. It leaves all else,
// and every refusal, to read.
func (r *numberReader) readPlain(text []byte) (n number, ok bool) {
	if n.negative = len(text) > 0 && text[0] == '-'; n.negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > 19 || r.scale > 18 {
		return n, false
	}
	var digits uint64
	pointed, places := false, 0
	for i, c := range text {
		switch {
		case isDigit(c):
			digits = digits*10 + uint64(c-'0')
		case c == r.point && !pointed && i > 0:
			pointed, places = true, len(text)-1-i
			if r.wary && places == 3 {
				return n, false
			}
		default:
			return n, false
		}
	}
	if r.layout == batch.Floats {
		// Both operands are exact, so the quotient is correctly rounded.
		n.float = float64(digits) / math.Pow10(places)
		if n.negative && digits > 0 {
			n.float = -n.float
		}
		return n, digits < 1<<53 && !r.typ.Unsigned
	}
	for n.magnitude.lo = digits; places < r.scale; places++ {
		n.magnitude = n.magnitude.mulAdd(10, 0)
	}
	return n, places == r.scale && r.inRange(n)
}

func (r *numberReader) inRange(n number) bool {
	if n.negative {
		return !n.magnitude.above(r.maxNegative)
	}
	return !n.magnitude.above(r.maxPositive)
}

// read returns the number that text spells. Its errors show the whole cell.
func (r *numberReader) read(text, cell []byte) (n number, err error) {
	why := refusal{catalog.BadValue, "is not a number"}
	written, ok := scanNumeral(text, r.point)
	if r.wary && len(written.fraction) == 3 && r.fitsWith(text, ',') {
		return n, ErrUnsettled
	}
	if ok && r.groupsBy(written.group) && (written.symbol == nil || string(written.symbol) == r.symbol) && (!written.dressed || !r.canonical) {
		if n, why = r.convert(&written); !why.refused() {
			return n, nil
		}
	} else if r.spelledOtherwise(text) {
		why.problem = fmt.Sprintf("is not a number as this column spells them, like %s", r.example())
	}
	if !r.settled && r.fitsOtherwise(text) {
		return n, ErrUnsettled
	}
	return n, why.of(cell, r.typ)
}

func (r *numberReader) spelledOtherwise(text []byte) bool {
	_, period := scanNumeral(text, '.')
	_, comma := scanNumeral(text, ',')
	return period || comma
}

func (r *numberReader) example() string {
	group := ""
	if r.Thousands != nil {
		group = *r.Thousands
	}
	if r.scale == 0 && r.layout != batch.Floats {
		return "1" + group + "234"
	}
	return fmt.Sprintf("1%s234%c5", group, r.point)
}

// fitsOtherwise reports whether text is a value under a notation that a survey
// may yet settle on.
func (r *numberReader) fitsOtherwise(text []byte) bool {
	for _, point := range []byte(r.points()) {
		if r.fitsWith(text, point) {
			return true
		}
	}
	return false
}

func (r *numberReader) fitsWith(text []byte, point byte) bool {
	written, ok := r.scanOpen(text, point)
	return ok && r.fits(&written)
}

// scanOpen reads a numeral with any thousands separator that is not ruled out.
func (r *numberReader) scanOpen(text []byte, point byte) (numeral, bool) {
	written, ok := scanNumeral(text, point)
	return written, ok && (r.Thousands == nil || r.groupsBy(written.group)) &&
		(written.symbol == nil || r.typ.Kind != catalog.Currency)
}

func (r *numberReader) fits(written *numeral) bool {
	_, why := r.convert(written)
	return !why.refused()
}

func (r *numberReader) convert(written *numeral) (number, refusal) {
	var buf [64]byte
	digits, power := written.significand(buf[:0])
	if r.layout == batch.Floats {
		return r.toFloat(written.negative, digits, power)
	}
	n := number{negative: written.negative}
	if len(digits) == 0 {
		return n, refusal{}
	}
	if power > 0 && r.scale == 0 && !r.canonical && !r.Round {
		// A spreadsheet saves the id 123456789012 as 1.23457E+11.
		return n, refusal{catalog.BadValue, "has an exponent in place of its last digits; write the number in full"}
	}
	size := len(digits) + power + r.scale
	if size > catalog.MaxPrecision {
		return n, r.outOfRange
	}
	for i := range size {
		n.magnitude = n.magnitude.mulAdd(10, 0)
		if i < len(digits) {
			n.magnitude = n.magnitude.mulAdd(1, uint64(digits[i]-'0'))
		}
	}
	switch extra := digits[min(max(size, 0), len(digits)):]; {
	case len(bytes.TrimLeft(extra, "0")) == 0:
	case !r.Round:
		return n, r.tooPrecise
	case size >= 0 && extra[0] >= '5':
		n.magnitude = n.magnitude.mulAdd(1, 1)
	}
	if !r.inRange(n) {
		return n, r.outOfRange
	}
	return n, refusal{}
}

func (r *numberReader) toFloat(negative bool, digits []byte, power int) (n number, why refusal) {
	if len(digits) == 0 {
		return n, why
	}
	f, err := strconv.ParseFloat(string(strconv.AppendInt(append(digits, 'e'), int64(power), 10)), 64)
	if err != nil || f == 0 || negative && r.typ.Unsigned {
		return n, r.outOfRange
	}
	if negative {
		f = -f
	}
	return number{float: f}, why
}
