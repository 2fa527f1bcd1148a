package value

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// Times are counted in microseconds from 1970.
const (
	second = 1_000_000
	day    = 24 * 60 * 60 * second

	firstDay = -719_162  // 0001-01-01
	lastDay  = 2_932_896 // 9999-12-31
)

// A calendarDay is a date as it is written, which may not exist.
type calendarDay struct{ year, month, day int }

// A moment is a date and time as they are written.
type moment struct {
	calendarDay
	hour, minute, second int
	nanos                int
	offset               int // seconds east of UTC
	hasOffset            bool
	weekday              int // from 1 for Monday; 0 if not written
}

// valid reports whether the calendar and the clock have such a moment.
func (m *moment) valid() bool { return m.validOn(m.calendarDay) }

// validOn is valid for the same time and weekday on another day.
func (m *moment) validOn(d calendarDay) bool {
	return d.year >= 1 && d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= daysIn(d.year, d.month) &&
		m.hour < 24 && m.minute < 60 && m.second < 60 &&
		(m.weekday == 0 || (d.days()-firstDay)%7 == int64(m.weekday-1))
}

func daysIn(year, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// days counts from 1970. Years start in March here, so that a leap day is last.
func (d calendarDay) days() int64 {
	year, month := d.year, d.month-3
	if month < 0 {
		year, month = year-1, month+12
	}
	return int64(year*365 + year/4 - year/100 + year/400 + (153*month+2)/5 + d.day - 719_469)
}

// A timeReader reads DATE, DATETIME and TIMESTAMP.
type timeReader struct {
	Notation
	typ         catalog.Type
	pattern     pattern // nil without a DateFormat
	usual       pattern // nil without a UsualFormat that gives the century
	isDate      bool
	unit        int   // nanoseconds in the last digit of a second
	first, last int64 // the range
}

func newTimeReader(t catalog.Type, n Notation) (r *timeReader, err error) {
	r = &timeReader{Notation: n, typ: t, isDate: t.Kind == catalog.Date, unit: int(math.Pow10(9 - t.Scale))}
	r.first, r.last = firstDay*day, (lastDay+1)*day-1
	if t.Kind == catalog.Timestamp {
		r.first, r.last = second, (math.MaxInt32+1)*second-1
	}
	if n.DateFormat != "" {
		r.pattern, err = compile(n.DateFormat)
	} else if strings.Contains(n.UsualFormat, "yyyy") && n.usualOrder == 0 {
		r.usual, err = compile(n.UsualFormat)
	}
	return r, err
}

func (r *timeReader) append(v *batch.Vector, text []byte) error {
	var m moment
	err := r.read(&m, text)
	switch {
	case err == nil && m.valid():
	case !r.canonical && isZeroDate(text):
		v.AppendNull()
		return nil
	case err != nil:
		return err
	default:
		return refusal{catalog.BadDate, "is not a real date or time"}.of(text, r.typ)
	}
	if m.offset != 0 && r.isDate && !r.insert && m.hour|m.minute|m.second|m.nanos == 0 {
		m.offset = 0 // its own midnight starts the date that is meant
	}
	micros := m.days()*day + int64((m.hour*60+m.minute)*60+m.second-m.offset)*second
	if r.zone != nil {
		var exists bool
		if micros, exists = r.fromZone(micros, m.hasOffset); !exists {
			return refusal{catalog.BadDate, "is a time that the clocks of " + r.zone.String() + " skip"}.of(text, r.typ)
		}
	}
	if m.nanos != 0 {
		if m.nanos%r.unit != 0 && !r.Round {
			return refusal{catalog.BadDate, fmt.Sprintf("has more digits of a second than the %d that fit", r.typ.Scale)}.of(text, r.typ)
		}
		micros += int64((m.nanos + r.unit/2) / r.unit * r.unit / 1000)
	}
	switch {
	case micros < r.first || micros > r.last:
		show := func(micros int64) string { return time.UnixMicro(micros).UTC().Format(time.DateTime) }
		return refusal{catalog.BadDate, fmt.Sprintf("is not from %s to %s UTC", show(r.first), show(r.last))}.of(text, r.typ)
	case !r.isDate:
		v.AppendInt(micros)
	case micros%day != 0 && !r.insert:
		return refusal{catalog.BadDate, "has a time other than midnight UTC, which would be lost"}.of(text, r.typ)
	default:
		v.AppendInt((micros-r.first)/day + firstDay)
	}
	return nil
}

func (r *timeReader) read(m *moment, text []byte) error {
	if r.pattern != nil {
		if !r.pattern.read(m, text) {
			return refusal{catalog.BadDate, fmt.Sprintf("does not have the format '%s'", r.DateFormat)}.of(text, r.typ)
		}
		return nil
	}
	if readISO(m, text) || r.usual != nil && r.usual.read(m, text) && m.valid() {
		return nil
	}
	problem := "is not a date, like 2024-12-31"
	var written writtenDate
	switch ok := written.scanAny(text); {
	case !ok, written.terse && !r.insert, r.canonical && !written.isSQL():
	case !r.settled && written.orders() != 0:
		return ErrUnsettled
	case written.read(m, r.order):
		return nil
	case written.orders() == 0:
		problem = "is not a real date or time"
	default:
		problem = "has a day and a month whose order its column does not show; write it like 2024-12-31, or give a FORMAT"
	}
	return refusal{catalog.BadDate, problem}.of(text, r.typ)
}

// isZeroDate reports whether text is a date of nothing but zeros, by which SAP,
// MySQL and others mean none: 00.00.0000, 0000-00-00 00:00:00 or 00000000.
func isZeroDate(text []byte) bool {
	if len(text) == 0 || text[0] != '0' {
		return false
	}
	date, clock, _ := bytes.Cut(bytes.Replace(text, []byte("T"), []byte(" "), 1), []byte(" "))
	if len(bytes.Trim(date, "0-/.")) > 0 || len(bytes.Trim(clock, "0:.Z")) > 0 {
		return false
	}
	parts := bytes.FieldsFunc(date, func(r rune) bool { return r != '0' })
	return len(parts) == 3 && len(date) >= len("0/0/00") || len(parts) == 1 && len(parts[0]) == len(date) && len(date) >= len("000000")
}

// readISO reads 2024-12-31, with or without a 24-hour time and an offset.
func readISO(m *moment, text []byte) bool {
	if len(text) < len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return false
	}
	century, year := twoDigits(text), twoDigits(text[2:])
	*m = moment{}
	m.year, m.month, m.day = century*100+year, twoDigits(text[5:]), twoDigits(text[8:])
	if century|year|m.month|m.day < 0 {
		return false
	}
	if len(text) == len(time.DateOnly) {
		return true
	}
	if len(text) < len(time.DateTime) || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return false
	}
	m.hour, m.minute, m.second = twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	c := cursor{text[len(time.DateTime):]}
	if len(c.rest) > 0 && (c.skip(".") && !c.fraction(m) || len(c.rest) > 0 && !c.zone(m)) {
		return false
	}
	return m.hour|m.minute|m.second >= 0 && len(c.rest) == 0
}

// twoDigits returns the number that text starts with, or -1.
func twoDigits(text []byte) int {
	if !isDigit(text[0]) || !isDigit(text[1]) {
		return -1
	}
	return int(text[0]-'0')*10 + int(text[1]-'0')
}
