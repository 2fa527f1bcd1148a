package value

import (
	"bytes"
	"strings"
	"unicode"
)

// A cursor reads the parts of a date or time from the front of a text.
type cursor struct{ rest []byte }

// skip passes the first of the choices that comes next.
func (c *cursor) skip(choices ...string) (found bool) {
	c.rest, found = cutAny(c.rest, choices...)
	return found
}

func (c *cursor) skipSpaces() bool {
	before := len(c.rest)
	for len(c.rest) > 0 && c.rest[0] == ' ' {
		c.rest = c.rest[1:]
	}
	if len(c.rest) > 0 && !isGraphic(c.rest[0]) {
		c.rest = bytes.TrimLeftFunc(c.rest, unicode.IsSpace)
	}
	return len(c.rest) < before
}

// skipWord passes the first of the ASCII words that comes next, in any case.
func (c *cursor) skipWord(words ...string) bool {
	for _, word := range words {
		if len(c.rest) >= len(word) && strings.EqualFold(string(c.rest[:len(word)]), word) {
			c.rest = c.rest[len(word):]
			return true
		}
	}
	return false
}

// number reads from least to most digits.
func (c *cursor) number(dst *int, least, most int) bool {
	n, size := leadingNumber(c.rest, most)
	if size < least {
		return false
	}
	*dst, c.rest = n, c.rest[size:]
	return true
}

// leadingNumber reads at most so many digits from the start of text.
func leadingNumber(text []byte, most int) (n, size int) {
	for ; size < min(len(text), most) && isDigit(text[size]); size++ {
		n = n*10 + int(text[size]-'0')
	}
	return n, size
}

// fraction reads the digits of a second after the point.
func (c *cursor) fraction(m *moment) bool {
	size := countDigits(c.rest)
	if !c.number(&m.nanos, 1, 9) {
		return false
	}
	for range 9 - size {
		m.nanos *= 10
	}
	if size > 9 {
		if len(bytes.TrimLeft(c.rest[:size-9], "0")) > 0 {
			m.nanos |= 1 // too fine to hold, but it must not pass for exact
		}
		c.rest = c.rest[size-9:]
	}
	return true
}

// zone reads Z, UTC, GMT or an offset. Names such as CST stand for several zones.
func (c *cursor) zone(m *moment) bool {
	m.hasOffset = true // or else the text is no time
	if c.skip("Z", "z") {
		return true
	}
	named, sign := c.skipWord("UTC", "GMT"), 1
	if c.skip("-") {
		sign = -1
	} else if !c.skip("+") {
		return named
	}
	var hours, minutes int
	if !c.number(&hours, 2, 2) && (!named || !c.number(&hours, 1, 1)) {
		return false
	}
	if (c.skip(":") || countDigits(c.rest) > 0) && !c.number(&minutes, 2, 2) {
		return false
	}
	m.offset = sign * (hours*60 + minutes) * 60
	return hours <= 18 && minutes < 60
}

// meridiem reads AM or PM, and returns the hours that it adds.
func (c *cursor) meridiem() (hours int, ok bool) {
	if len(c.rest) == 0 {
		return 0, false
	}
	if c.skipWord("pm", "p.m.", "p. m.") {
		return 12, true
	}
	return 0, c.skipWord("am", "a.m.", "a. m.")
}

// name reads a name from the table, or its first three letters or more, as its
// place from 1. A short form that fits two places is no name.
func (c *cursor) name(dst *int, table []string) bool {
	if len(c.rest) == 0 || isDigit(c.rest[0]) {
		return false
	}
	size := len(c.rest) - len(bytes.TrimLeftFunc(c.rest, unicode.IsLetter))
	if size < 3 {
		return false
	}
	word, found := " "+strings.ToLower(string(c.rest[:size])), 0
	for i, names := range table {
		if strings.Contains(names, word) {
			if found > 0 {
				return false
			}
			found = i + 1
		}
	}
	if found > 0 {
		*dst, c.rest = found, c.rest[size:]
	}
	return found > 0
}

// monthNames are in English, German, French, Spanish, Italian, Portuguese and
// Dutch. A space precedes each.
var monthNames = []string{
	" january januar jänner janvier enero gennaio janeiro januari",
	" february februar février fevrier febrero febbraio fevereiro februari",
	" march märz mrz mars marzo março maart mrt",
	" april avril abril aprile",
	" may mai mayo maggio maio mei",
	" june juni juin junio giugno junho",
	" july juli juillet julio luglio julho",
	" august août aout agosto augustus",
	" september septembre septiembre settembre setembro",
	" october oktober octobre octubre ottobre outubro",
	" november novembre noviembre novembro",
	" december dezember décembre diciembre dicembre dezembro",
}

var weekdayNames = []string{" monday", " tuesday", " wednesday", " thursday", " friday", " saturday", " sunday"}

// fullYear puts a year of two digits between 1950 and 2049.
func fullYear(year int) int {
	if year < 50 {
		return 2000 + year
	}
	return 1900 + year
}
