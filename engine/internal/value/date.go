package value

import "bytes"

// An order says which of a date's three numbers is which. Orders combine as a set.
type order uint8

const (
	dayFirst order = 1 << iota
	monthFirst
	yearFirst
)

// A writtenDate is a date in any everyday spelling, with its time.
type writtenDate struct {
	moment
	// candidates is empty when the spelling itself shows which part is which.
	// Otherwise the date is in parts, and not yet in moment.
	candidates order
	parts      [3]int
	separator  string
	shortYear  bool
	named      bool // the month is a word
	compact    bool // 20241231
	zoned      bool // 2024-12-31+01:00
	terse      bool // 8:5:3, which only an INSERT takes
	clock      clock
}

// A clock is how the time after a date is written.
type clock struct{ present, seconds, fraction, meridiem, zone bool }

// scan reads a date that has no pattern.
func (w *writtenDate) scan(text []byte) bool { return w.scanAny(text) && !w.terse }

// scanAny also reads one that is terse.
func (w *writtenDate) scanAny(text []byte) bool {
	c, weekday := cursor{text}, 0
	if c.name(&weekday, weekdayNames) {
		c.skip(",", ".")
		c.skipSpaces()
	}
	afresh := func() *writtenDate {
		*w = writtenDate{}
		w.weekday = weekday
		return w
	}
	rest, ok := scanNumeric(afresh(), c.rest)
	if !ok {
		rest, ok = scanCompact(afresh(), c.rest)
	}
	if !ok {
		rest, ok = scanNamed(afresh(), c.rest)
	}
	return ok && w.scanClock(rest)
}

// scanCompact reads 20241231, which may go on as 235959 or T235959.
func scanCompact(w *writtenDate, text []byte) (rest []byte, ok bool) {
	c := cursor{text}
	if size := countDigits(text); size != 8 && size != 14 {
		return nil, false
	}
	// Earlier years are likelier to be the day and month of 01122024.
	w.compact = c.number(&w.year, 4, 4) && c.number(&w.month, 2, 2) && c.number(&w.day, 2, 2) && w.year > 1231
	if clock := (cursor{bytes.TrimPrefix(c.rest, []byte("T"))}); countDigits(clock.rest) == 6 {
		w.clock.present = clock.number(&w.hour, 2, 2) && clock.number(&w.minute, 2, 2) && clock.number(&w.second, 2, 2)
		if c = clock; c.skip(".") && !c.fraction(&w.moment) || len(c.rest) > 0 && !c.zone(&w.moment) {
			return nil, false
		}
		return nil, w.compact && len(c.rest) == 0
	}
	return c.rest, w.compact
}

// scanNumeric reads three numbers with the same separator between them.
func scanNumeric(w *writtenDate, text []byte) (rest []byte, ok bool) {
	leading, first := leadingNumber(text, 4)
	if first == 0 || first == len(text) {
		return nil, false
	}
	w.parts[0], w.separator = leading, dateSeparator(text[first:])
	second := w.separator
	if second == "年" {
		second = "月"
	}
	c := cursor{text[first+len(w.separator):]}
	if w.separator == "" || !c.number(&w.parts[1], 1, 2) || !c.skip(second) {
		return nil, false
	}
	last := countDigits(c.rest)
	c.number(&w.parts[2], 1, 4)
	switch {
	case first == 4 && (last == 1 || last == 2):
		w.year, w.month, w.day = w.parts[0], w.parts[1], w.parts[2]
		c.skip("日")
	case first > 2 || second == "月":
		return nil, false
	case last == 4:
		w.candidates = dayFirst | monthFirst
	case last == 2 && first == 2:
		w.candidates, w.shortYear = dayFirst|monthFirst|yearFirst, true
	case last == 2:
		w.candidates, w.shortYear = dayFirst|monthFirst, true
	default:
		return nil, false
	}
	return c.rest, true
}

// dateSeparator returns the one that text, which is not empty, starts with, if any.
func dateSeparator(text []byte) string {
	switch {
	case text[0] == '/':
		return "/"
	case text[0] == '-':
		return "-"
	case text[0] == '.' && len(text) > 1 && text[1] == ' ':
		return ". "
	case text[0] == '.':
		return "."
	case bytes.HasPrefix(text, []byte("年")):
		return "年"
	}
	return ""
}

// scanNamed reads 31 Dec 2024, 31-Dec-24, December 31st, 2024 and 2024-Dec-31.
func scanNamed(w *writtenDate, text []byte) (rest []byte, ok bool) {
	c := cursor{text}
	gap := func() bool {
		c.skip(".")
		c.skip(",", "-", "/", " de ", " of ")
		c.skipSpaces()
		return true
	}
	month := func() bool { return c.name(&w.month, monthNames) }
	day := func() bool {
		ok := countDigits(c.rest) <= 2 && c.number(&w.day, 1, 2)
		c.skipWord("st", "nd", "rd", "th", "er")
		return ok
	}
	year := func() bool {
		if w.shortYear = countDigits(c.rest) == 2; !w.shortYear {
			return c.number(&w.year, 4, 4)
		}
		c.number(&w.year, 2, 2)
		w.year = fullYear(w.year)
		return true
	}
	switch countDigits(text) {
	case 0:
		w.named = month() && gap() && day() && gap() && year()
	case 4:
		w.named = year() && gap() && month() && gap() && day()
	default:
		w.named = day() && gap() && month() && gap() && year()
	}
	return c.rest, w.named
}

// scanClock reads all that follows the date.
func (w *writtenDate) scanClock(text []byte) bool {
	if len(text) == 0 {
		return true
	}
	if w.candidates == 0 && w.separator == "-" && isDateOffset(text) {
		w.zoned = true
		return true
	}
	c := cursor{text}
	if marked := c.skip("T", "t", ",", " at "); !c.skipSpaces() && !marked || !c.number(&w.hour, 1, 2) {
		return false
	}
	minutes := c.skip(":")
	if minutes && !w.sixtieths(&c, &w.minute) {
		return false
	}
	if w.clock.seconds = minutes && c.skip(":"); w.clock.seconds && !w.sixtieths(&c, &w.second) {
		return false
	}
	if w.clock.fraction = w.clock.seconds && c.skip(".", ","); w.clock.fraction && !c.fraction(&w.moment) {
		return false
	}
	c.skipSpaces()
	if afternoon, ok := c.meridiem(); ok {
		if w.hour < 1 || w.hour > 12 {
			return false
		}
		w.hour, w.clock.meridiem = w.hour%12+afternoon, true
		c.skipSpaces()
	}
	w.clock.present, w.clock.zone = true, len(c.rest) > 0
	return (minutes || w.clock.meridiem) && (!w.clock.zone || c.zone(&w.moment)) && len(c.rest) == 0
}

// sixtieths reads minutes or seconds.
func (w *writtenDate) sixtieths(c *cursor, into *int) bool {
	w.terse = w.terse || countDigits(c.rest) == 1
	return c.number(into, 1, 2)
}

// isDateOffset reports whether text is the zone that XML may put after a date,
// as in 2024-03-05-08:00. One that no place has is likelier a time of day.
func isDateOffset(text []byte) bool {
	const hour, quarter = 60 * 60, 15 * 60
	var m moment
	c := cursor{text}
	shaped := string(text) == "Z" || len(text) == len("+01:00") && text[3] == ':'
	return shaped && c.zone(&m) && len(c.rest) == 0 && m.offset >= -12*hour && m.offset <= 14*hour && m.offset%quarter == 0
}

// isSQL reports whether MySQL takes this spelling.
func (w *writtenDate) isSQL() bool {
	return w.candidates == 0 && !w.named && !w.zoned && w.weekday == 0 && !w.clock.meridiem
}

// in returns the day that the parts make in one order.
func (w *writtenDate) in(o order) (d calendarDay) {
	switch p := &w.parts; o & w.candidates {
	case dayFirst:
		d.day, d.month, d.year = p[0], p[1], p[2]
	case monthFirst:
		d.month, d.day, d.year = p[0], p[1], p[2]
	case yearFirst:
		d.year, d.month, d.day = p[0], p[1], p[2]
	default:
		return w.calendarDay
	}
	if w.shortYear {
		d.year = fullYear(d.year)
	}
	return d
}

// orders returns those in which the date is real.
func (w *writtenDate) orders() (valid order) {
	if w.candidates == 0 && w.valid() {
		return dayFirst | monthFirst | yearFirst
	}
	for o := dayFirst; o <= yearFirst; o <<= 1 {
		if w.candidates&o != 0 && w.validOn(w.in(o)) {
			valid |= o
		}
	}
	return valid
}

// read gives the date in its column's order. If the column has none, it gives
// the date that every order agrees on.
func (w *writtenDate) read(m *moment, column order) (ok bool) {
	*m = w.moment
	if column != 0 || w.candidates == 0 {
		m.calendarDay = w.in(column)
		return true
	}
	m.calendarDay, ok = w.agreed(w.orders())
	return ok
}

// agreed returns the day that the parts make in each of some orders, if that is one and the same.
func (w *writtenDate) agreed(orders order) (d calendarDay, ok bool) {
	for o := dayFirst; o <= yearFirst; o <<= 1 {
		if orders&o == 0 {
			continue
		}
		if ok && d != w.in(o) {
			return d, false
		}
		d, ok = w.in(o), true
	}
	return d, ok
}

// differs reports whether the parts make different days in some orders.
func (w *writtenDate) differs(orders order) bool {
	_, ok := w.agreed(orders)
	return !ok
}
