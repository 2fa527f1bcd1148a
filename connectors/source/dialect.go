package source

import "bytes"

// A Dialect is what the files that were saved in one way have in common. One
// such file tells how another spells its numbers and dates, and a file of
// another dialect tells nothing.
type Dialect struct {
	Delimiter string // empty where the format has none
	// Decimal is the decimal separator that the first rows show, if they show one.
	Decimal string
}

// HasSemicolons reports whether the files have the delimiter that goes with a decimal comma.
func (d Dialect) HasSemicolons() bool { return d.Delimiter == ";" }

// IsNeutral reports whether the files have a delimiter, such as a tab, that goes with either decimal separator.
func (d Dialect) IsNeutral() bool {
	return d.Delimiter != "" && d.Delimiter != "," && !d.HasSemicolons()
}

// Votes counts the cells that show each decimal separator. They tell how to
// read a column like 1.200, which cannot show that itself.
type Votes struct {
	// Delimiter is the file's, if it has one. Commas go with a decimal period and
	// semicolons with a decimal comma; against that custom, 1,2 may be a list and
	// 1.2 a version, so only numbers with both separators count.
	Delimiter     string
	period, comma int
}

// Add takes note of a cell that is text. It counts if it is a number with only
// one reading: it has both separators, or other than three digits after its point.
func (v *Votes) Add(cell []byte) {
	last := bytes.LastIndexAny(cell, ".,")
	if last < 0 {
		return
	}
	const dress = " \u00a0+-()$€£"
	whole, point, fraction := bytes.TrimLeft(cell[:last], dress), cell[last], bytes.TrimRight(cell[last+1:], dress)
	votes, mark, foreign := &v.period, byte(','), ";"
	if point == ',' {
		votes, mark, foreign = &v.comma, '.', ","
	}
	plain := isDigits(whole) && len(fraction) != 3 && v.Delimiter != foreign
	if isDigits(fraction) && (plain || isGrouped(whole, mark)) {
		*votes++
	}
}

func isDigits(text []byte) bool {
	return len(text) > 0 && !bytes.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// isGrouped reports whether text is digits with a mark before each three.
func isGrouped(text []byte, mark byte) bool {
	first, rest, grouped := bytes.Cut(text, []byte{mark})
	for group := range bytes.SplitSeq(rest, []byte{mark}) {
		grouped = grouped && len(group) == 3 && isDigits(group)
	}
	return grouped && len(first) <= 3 && isDigits(first)
}

// Decimal returns "." or ",", or "" unless two cells show it and few the other.
// Beside semicolons, one decimal comma is enough.
func (v *Votes) Decimal() string {
	switch {
	case v.period > 1 && v.period > 4*v.comma:
		return "."
	case (v.comma > 1 || v.Delimiter == ";") && v.comma > 4*v.period:
		return ","
	}
	return ""
}
