package grid

import (
	"bytes"
	"regexp"

	"golang.org/x/text/currency"
)

var (
	// setOff is how a row of units marks a cell in a column of any kind.
	setOff = regexp.MustCompile(`^(\[[^\[\]"]*\]|\(\D[^()]*\)|[-–=]+|(?i:units?|einheit(en)?|unités?|unidad(es?)?|unità|eenheid))$`)
	unit   = regexp.MustCompile(`^(in )?(?:[^\d\s]{0,3}[°%‰\p{Sc}µ²³Ω]\S{0,6}|` +
		`(?:[kMGmcdnh]?(?:m[23]?|g|s|l|L|A|V|W|Wh|J|N|Pa|Hz|bar|B|mol)|t|h|K|min|sec|ft|in|lbs?|oz|mph|rpm|psi|ppm|dB|pcs|Stk\.?|deg[CF]?|FTE|` +
		`(?i:hours|hrs|days|years|months|count|percent|[dmy]{2,4}[-./][dmy]{2,3}[-./][dmy]{2,4}|hh:mm(?::ss)?))(?:/\pL{1,5}[23]?)?)$`)
)

// isUnits reports whether a table's first row gives the units of its columns.
// A row with a bad value is no such row, since it also names someone.
func isUnits(row *Row, body columns) bool {
	units := 0
	for i, c := range body {
		switch cell := row.trimmed(i); {
		case len(cell) == 0, setOff.Match(cell) && !c.isTyped():
		case !c.isTyped() || kindOf(cell) == c.kind:
			return false
		case isUnit(cell):
			units++
		case row.fills(0): // without a name, any word may be a unit beside a known one
			return false
		}
	}
	// In one column, a dash is as likely to be a missing value.
	return units > 0 && (len(body) > 1 || kindOf(row.trimmed(0)) == word)
}

// namesUnit spares most tables the description that isUnits needs.
func namesUnit(row *Row) bool {
	for i := range row.Cells {
		if isUnit(row.trimmed(i)) {
			return true
		}
	}
	return false
}

func isUnit(cell []byte) bool { return setOff.Match(cell) || unit.Match(cell) || isCurrency(cell) }

func isCurrency(cell []byte) bool {
	name, _, _ := bytes.Cut(bytes.TrimPrefix(cell, []byte("in ")), []byte("/"))
	_, err := currency.ParseISO(string(name))
	return err == nil && bytes.Equal(name, bytes.ToUpper(name))
}
