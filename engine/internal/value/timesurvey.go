package value

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
)

const centuryNote = "two-digit years as 1950 to 2049"

// A timeSurvey weighs a column's evidence for the order of day and month.
type timeSurvey struct {
	notation Notation
	typ      catalog.Type
	clear    int // cells whose spelling shows the order
	// Evidence is kept by separator: 24.12.2024 says nothing about 03/04/2024.
	styles           []*dateStyle
	named, shortYear bool
}

// A dateStyle is the evidence of the dates that share a separator.
type dateStyle struct {
	first                writtenDate
	cells                int
	day, month, year     witnesses                // real in that order alone
	open                 witnesses                // real both day first and month first, as different dates
	shifty               witnesses                // real year first too, as a different date
	unreal               [yearFirst + 1]witnesses // by order, the cells that are no date in it
	leadingAndLastValues [2][2]uint64             // the sets of the numbers seen in those places
}

func (s *timeSurvey) add(text []byte) { s.weigh(new(writtenDate), text) }

// weigh reads into an empty w the date that text is, in some order.
func (s *timeSurvey) weigh(w *writtenDate, text []byte) bool {
	w.clock.present = len(text) > len(time.DateOnly)
	if !readISO(&w.moment, text) && !w.scan(text) {
		return false
	}
	orders := w.orders()
	if orders == 0 {
		return false
	}
	s.named, s.shortYear = s.named || w.named, s.shortYear || w.shortYear
	if w.candidates == 0 {
		s.clear++
		return true
	}
	i := slices.IndexFunc(s.styles, func(style *dateStyle) bool { return style.first.separator == w.separator })
	if i < 0 {
		i, s.styles = len(s.styles), append(s.styles, &dateStyle{first: *w})
	}
	s.styles[i].add(text, w, orders)
	return true
}

func (s *dateStyle) add(text []byte, w *writtenDate, orders order) {
	s.cells++
	for o := dayFirst; o <= yearFirst; o <<= 1 {
		if orders&o == 0 {
			s.unreal[o].add(text)
		}
	}
	switch yearLast := orders &^ yearFirst; {
	case yearLast == 0:
		s.year.add(text)
	case yearLast == dayFirst:
		s.day.add(text)
	case yearLast == monthFirst:
		s.month.add(text)
	case w.differs(yearLast):
		s.open.add(text)
	}
	if orders&yearFirst == 0 {
		return
	}
	if w.differs(orders) {
		s.shifty.add(text)
	}
	for i, n := range [...]int{w.parts[0], w.parts[2]} {
		s.leadingAndLastValues[i][n/64] |= 1 << (n % 64)
	}
}

// mayBeYearFirst reports whether 24/01/05 is as likely 2024 as 2005. A short
// year is last by custom, except with hyphens, or where the first number varies
// less than the last, as years do beside days.
func (s *dateStyle) mayBeYearFirst() bool {
	distinct := func(set [2]uint64) int { return bits.OnesCount64(set[0]) + bits.OnesCount64(set[1]) }
	leading, last := distinct(s.leadingAndLastValues[0]), distinct(s.leadingAndLastValues[1])
	return s.unreal[yearFirst].count == 0 && s.shifty.count > 0 && (leading < last || leading == last && s.first.separator == "-")
}

// settle returns the order that the style proves, which is none if it needs none.
func (s *dateStyle) settle() (order, *doubt) {
	switch {
	case s.unreal[yearFirst].count == 0 && s.year.count > 0 && !isStray(s.year.count, s.cells-s.year.count):
		return yearFirst, nil
	case s.day.count > 0 && s.month.count > 0:
		return 0, s.doubt(fmt.Sprintf("%s has the day first but %s the month", &s.day, &s.month), monthFirst, dayFirst)
	case s.day.count+s.month.count == 0 && s.open.count > 0:
		var w writtenDate
		w.scan([]byte(s.open.example))
		show := func(d calendarDay) string { return fmt.Sprint(d.day, " ", time.Month(d.month)) }
		return 0, s.doubt(fmt.Sprintf("%s could be %s or %s", &s.open, show(w.in(monthFirst)), show(w.in(dayFirst))), monthFirst, dayFirst)
	case s.mayBeYearFirst():
		return 0, s.doubt(fmt.Sprintf("%s could start or end with its year", &s.shifty), yearFirst, dayFirst)
	case s.day.count > 0:
		return dayFirst, nil
	case s.month.count > 0:
		return monthFirst, nil
	}
	return 0, nil
}

// settleBeside is settle for dates that usually have some order. That decides
// what they leave open, and gives way where they prove another.
func (s *dateStyle) settleBeside(usual order) (order, *doubt) {
	proven, d := s.settle()
	switch against := &s.unreal[usual]; {
	case usual == 0:
		return proven, d
	case against.count == 0, d != nil && isStray(against.count, s.cells-against.count):
		return usual, nil
	case d == nil && against.count*20 <= s.cells:
		problem := fmt.Sprintf("%s is not like %s, as earlier dates were, but nearly all the others could be", against, s.first.pattern(usual))
		return 0, s.doubt(problem, usual, proven)
	}
	return proven, d
}

// usualOrderOf returns the order that dates of some style have had before, if any.
func (n Notation) usualOrderOf(s *dateStyle) order {
	date := s.first
	date.clock = clock{}
	for o := dayFirst; o <= yearFirst && n.usualOrder == 0; o <<= 1 {
		if strings.HasPrefix(n.UsualFormat+" ", date.pattern(o)+" ") {
			return o
		}
	}
	return n.usualOrder
}

func (s *dateStyle) doubt(problem string, a, b order) *doubt {
	return &doubt{problem: problem, patterns: []string{s.first.pattern(a), s.first.pattern(b)}}
}

func (s *timeSurvey) settle() (n Notation, findings []string, d *doubt) {
	n = s.notation
	var proven *dateStyle
	n.UsualFormat = ""
	for _, style := range s.styles {
		o, d := style.settleBeside(s.notation.usualOrderOf(style))
		switch {
		case d != nil && len(s.styles) == 1 && isStray(style.cells, s.clear):
			// With no order, only the cells that are in doubt are rejected.
		case d != nil:
			d.typ = s.typ
			return n, nil, d
		case o != 0 && proven != nil && o != n.order:
			a, b := proven.first.pattern(n.order), style.first.pattern(o)
			return n, nil, &doubt{fmt.Sprintf("some dates are like %s but others like %s", a, b), s.typ, []string{a, b}}
		case o != 0:
			n.order, proven = o, style
		}
	}
	switch {
	case proven != nil:
		date := proven.first
		date.clock = clock{}
		n.usualOrder, n.proved.Dates = n.order, date.pattern(n.order)
		findings = append(findings, "dates as "+proven.first.pattern(n.order))
	case len(s.styles) > 0:
		// 03/03/24 reads the same day first and month first.
		if !slices.ContainsFunc(s.styles, func(style *dateStyle) bool { _, d := style.settle(); return d != nil }) {
			n.order = dayFirst
		}
	}
	if s.named {
		findings = append(findings, "month names")
	}
	if s.shortYear {
		findings = append(findings, centuryNote)
	}
	n.settled = true
	return n, findings, nil
}

// pattern returns the format of a date that is all digits, in one order.
func (w *writtenDate) pattern(o order) string {
	year := "yyyy"
	if w.shortYear {
		year = "yy"
	}
	parts := map[order][]string{dayFirst: {"dd", "MM", year}, monthFirst: {"MM", "dd", year}, yearFirst: {year, "MM", "dd"}}
	return strings.Join(parts[o], w.separator) + w.clock.pattern()
}

func (c clock) pattern() string {
	when := func(present bool, text string) string {
		if present {
			return text
		}
		return ""
	}
	return when(c.present && !c.meridiem, " HH:mm") + when(c.meridiem, " hh:mm") + when(c.seconds, ":ss") +
		when(c.fraction, ".SSS") + when(c.meridiem, " a") + when(c.zone, "[ ]XXX")
}
