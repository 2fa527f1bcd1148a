package value

import (
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// A timeGuess is the candidate for DATE and DATETIME.
type timeGuess struct {
	surveys []timeSurvey // by dialect
	orders  []order      // by dialect, those in which every cell is real
	given   *timeReader  // nil without a DateFormat
	// formats are the readings of the first text that every text has matched.
	formats []dateFormat
	texts   int
	dates   int  // cells that are dates, if only to one who knows that they must be
	zeros   bool // some cell is a date of nothing but zeros
	timed   bool
	scale   int
}

type dateFormat struct {
	order   order
	text    string
	pattern pattern
}

func newTimeGuess(notations []Notation) (g *timeGuess, err error) {
	g = &timeGuess{}
	for _, n := range notations {
		g.surveys, g.orders = append(g.surveys, timeSurvey{notation: n}), append(g.orders, dayFirst|monthFirst|yearFirst)
	}
	if n := notations[0]; n.DateFormat != "" {
		g.given, err = newTimeReader(catalog.Type{Kind: catalog.DateTime}, n)
	}
	return g, err
}

func (g *timeGuess) takes(c *Cell) bool {
	survey := &g.surveys[c.Dialect]
	if c.Kind != source.Date && !survey.notation.canonical && isZeroDate(c.Text) {
		g.zeros = true
		return countDigits(c.Text) < len(c.Text) || g.given != nil // 00000000 is likelier a code
	}
	var w writtenDate
	if !g.read(&w, c) {
		return false
	}
	g.dates++
	g.timed = g.timed || w.clock.present || w.hour|w.minute|w.second|w.nanos|w.offset != 0
	if w.nanos != 0 {
		g.scale = 6
	}
	// An offset can carry the first or the last year out of range.
	year := w.in(dayFirst).year
	atEdge := w.offset != 0 && (year == 1 || year == 9999)
	if w.compact || w.isOutline(c.Text) || atEdge || w.nanos%1000 != 0 || survey.notation.canonical && !w.isSQL() {
		return false
	}
	if c.Kind != source.Date {
		g.orders[c.Dialect] &= w.orders()
		g.narrowFormats(&w, c.Text)
	}
	return true
}

func (g *timeGuess) read(w *writtenDate, c *Cell) bool {
	switch {
	case c.Kind == source.Date:
		w.clock.present = len(c.Text) > len(time.DateOnly)
		return readISO(&w.moment, c.Text) && w.valid()
	case g.given != nil:
		return g.given.pattern.read(&w.moment, c.Text) && w.valid()
	}
	return g.surveys[c.Dialect].weigh(w, c.Text)
}

// isOutline reports whether the date is like 1.2.10, and so as likely a version
// or a number in an outline.
func (w *writtenDate) isOutline(text []byte) bool {
	return w.isDottedAndShort() && len(text) < len("01.02.10")
}

func (w *writtenDate) isDottedAndShort() bool {
	return w.separator == "." && w.shortYear && !w.clock.present
}

func (g *timeGuess) narrowFormats(w *writtenDate, text []byte) {
	if g.texts++; g.texts == 1 {
		for o := dayFirst; o <= yearFirst; o <<= 1 {
			if p, err := compile(w.pattern(o)); err == nil && w.candidates&o != 0 {
				g.formats = append(g.formats, dateFormat{o, w.pattern(o), p})
			}
		}
	}
	g.formats = slices.DeleteFunc(g.formats, func(f dateFormat) bool { return !f.pattern.read(new(moment), text) })
}

func (g *timeGuess) valueType() catalog.Type {
	if g.timed {
		return catalog.Type{Kind: catalog.DateTime, Scale: g.scale}
	}
	return catalog.Type{Kind: catalog.Date}
}

func (g *timeGuess) result() (Inferred, *doubt) {
	found := Inferred{Type: g.valueType()}
	if g.given != nil {
		found.Format = g.given.DateFormat
		return found, nil
	}
	var proven order // in any dialect
	for i := range g.surveys {
		survey := &g.surveys[i]
		// Nobody writes a date with dots, a short year and the month first.
		if slices.ContainsFunc(survey.styles, func(s *dateStyle) bool { return s.first.isDottedAndShort() && s.month.count > 0 }) {
			return Inferred{}, nil
		}
		survey.typ = found.Type
		n, _, d := survey.settle()
		if d != nil || len(survey.styles) > 0 && g.orders[i]&n.order == 0 {
			return Inferred{}, d
		}
		if survey.shortYear {
			found.Note = centuryNote
		}
		proven |= n.usualOrder
	}
	// A format outlives this file, so it is kept only where the column proves it.
	for _, f := range g.formats {
		if f.order == proven {
			found.Format, found.Learned = f.text, true
		}
	}
	return found, nil
}
