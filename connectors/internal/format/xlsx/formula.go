package xlsx

import (
	"bytes"
	"io"
	"math"
	"regexp"
	"strconv"

	"github.com/prism/prism/connectors/internal/format/grid"
)

var rangeSum = regexp.MustCompile(`^(?:SUM\(|(SUBTOTAL)\(\d+, ?)([$A-Z\d]+:[$A-Z\d]+)\)$`)

// A sum is a formula that adds up cells of its own column. It has its claim if they are above it.
type sum struct {
	claim  grid.Claim
	bottom int64 // the last row that it adds
}

// sumOf returns the sum that a formula is. A running total is none, since it adds up another column.
func sumOf(formula []byte, column int) (s sum, ok bool) {
	if !bytes.HasPrefix(formula, []byte("SU")) {
		return s, false
	}
	parts := rangeSum.FindSubmatch(formula)
	if parts == nil {
		return s, false
	}
	a := parseArea(string(parts[2]))
	s = sum{claim: grid.Sums, bottom: a.bottom}
	if parts[1] != nil {
		s.claim = grid.Totals
	}
	return s, a.left == column && a.right == column
}

// lacksResult reports whether the formula that has just been read, in a cell of
// the given type, was saved without its result.
func (p *piece) lacksResult(kind string) (bool, error) {
	switch {
	case len(p.stored.text) == 0:
		return kind != "str" || !p.stored.hasValue, nil
	case !p.book.Calculation.Pending || !isZero(p.stored.text):
		return false, nil
	}
	o := p.outline
	o.checkZeros.Do(func() { o.standInZeros, o.err = p.book.hasOnlyZeros(o.part) })
	return o.standInZeros, o.err
}

func isZero(stored []byte) bool { return len(bytes.Trim(stored, "0.")) == 0 }

// hasOnlyZeros reports whether no formula of a sheet has a result but 0. Programs
// that cannot compute formulas save that, and ask Excel to compute them.
func (w *workbook) hasOnlyZeros(part string) (bool, error) {
	s, err := w.stream(part)
	if err != nil {
		return false, err
	}
	defer s.Close()
	for c := new(contents); !c.hasFormula || isZero(c.text); {
		if _, err := s.next("c", "sheetData"); err == io.EOF {
			return true, nil
		} else if err != nil {
			return false, err
		}
		if err := s.read(c, "c"); err != nil {
			return false, err
		}
	}
	return false, nil
}

// withoutNoise returns a formula's result as its format shows it, if the two
// differ only by what binary arithmetic leaves of a subtraction. Without a set
// number of decimals, a tiny number is shown as it is.
func (s style) withoutNoise(f float64) float64 {
	const noise, usualDecimals = 1e-9, 6
	shown, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', max(s.decimals, usualDecimals), 64), 64)
	switch {
	case math.Abs(f-shown) > noise, shown == 0 && !s.fixed:
		return f
	case shown == 0:
		return 0 // and not -0
	}
	return shown
}
