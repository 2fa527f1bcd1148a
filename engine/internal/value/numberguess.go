package value

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

const (
	narrowDigits = 18 // fit in 64 bits
	floatDigits  = 15 // always survive in a double
	spareDigits  = 4  // before the point, to grow into
	maxScale     = 30

	// maxReviewed is more different numbers than a list of codes has.
	maxReviewed = 1 << 18
)

// numberSurveys has a survey for each dialect, and then one for the number cells.
type numberSurveys []*numberSurvey

func newNumberSurveys(kind catalog.Kind, notations []Notation) (surveys numberSurveys) {
	for _, n := range append(slices.Clip(notations), Canonical()) {
		n.Round = false
		surveys = append(surveys, newNumberSurvey(catalog.Type{Kind: kind}, n))
	}
	return surveys
}

func (all numberSurveys) of(c *Cell) *numberSurvey {
	if c.Kind == source.Number {
		return all[len(all)-1]
	}
	return all[c.Dialect]
}

// extent returns the most digits before and after the point. It is not ok
// unless, in each dialect, one reading takes every cell.
func (all numberSurveys) extent() (whole, scale int, ok bool, d *doubt) {
	for _, s := range all {
		r, d := s.unanimous()
		if r == nil {
			return 0, 0, false, d
		}
		whole, scale = max(whole, r.whole), max(scale, r.scale)
	}
	return whole, scale, true, nil
}

// unanimous returns the reading that takes every cell, if there is one.
func (s *numberSurvey) unanimous() (*reading, *doubt) {
	if s.period.taken < s.numerals && s.comma.taken < s.numerals {
		return nil, nil
	}
	r, d := s.choose()
	if d != nil {
		return nil, d
	}
	if _, others := s.thousands(r); r.taken < s.numerals || others > 0 && s.reader.Thousands == nil {
		return nil, nil
	}
	return r, nil
}

// A numberGuess is the candidate for BIGINT, DECIMAL and DOUBLE.
type numberGuess struct {
	surveys    numberSurveys
	scientific bool
	overlong   bool // a cell has digits that a double would lose
	digitsOnly int  // cells

	// padding has, for each count of digits that a fraction needs, the set of
	// the counts that it is written with. Only where there are two can
	// different cells be one number, and only then is the column reviewed.
	padding   [maxScale + 1]uint32
	readings  []*reading        // by dialect
	seen      map[string]string // cells, by their value
	collision Inferred
}

func (g *numberGuess) takes(c *Cell) bool {
	survey, text := g.surveys.of(c), c.Text
	var written numeral
	ok := survey.weigh(&written, text)
	if countDigits(text) == len(text) {
		g.digitsOnly++
	}
	if !ok || c.Kind == source.Text && written.isCode(text) || written.symbol != nil || written.dressed && survey.reader.canonical {
		return false
	}
	g.scientific = g.scientific || written.scientific
	if !g.overlong && len(text) > floatDigits {
		var buf [64]byte
		g.overlong = !survivesAsDouble(written.significand(buf[:0]))
	}
	if places := len(written.fraction); c.Kind == source.Text && places <= maxScale {
		g.padding[len(bytes.TrimRight(written.fraction, "0"))] |= 1 << places
	}
	return !written.scientific || survey.reader.fits(&written)
}

// isCode tells zip codes, phone numbers and codes like 12E3 from amounts.
func (n *numeral) isCode(text []byte) bool {
	return len(n.whole) > 1 && n.whole[0] == '0' ||
		text[0] == '+' && len(n.fraction) == 0 ||
		n.dressed && len(n.fraction) == 0 && n.group == 0 ||
		n.scientific && !bytes.ContainsAny(text[1:], ".,+-")
}

// survivesAsDouble reports whether the nearest double gives the same digits back.
func survivesAsDouble(digits []byte, power int) bool {
	needed := bytes.TrimRight(digits, "0")
	if len(needed) <= floatDigits {
		return true
	}
	f, _ := strconv.ParseFloat(string(digits)+"e"+strconv.Itoa(power), 64) // one out of range differs too
	mantissa, _, _ := strings.Cut(strconv.FormatFloat(f, 'e', len(needed)-1, 64), "e")
	return strings.Replace(mantissa, ".", "", 1) == string(needed)
}

func (g *numberGuess) mayCollide() bool {
	return slices.ContainsFunc(g.padding[:], func(set uint32) bool { return set&(set-1) != 0 })
}

// review looks for accounts like 4000.1 and 4000.10. Zero is no account, and a
// ledger may well have both 0 and 0.00.
func (g *numberGuess) review(text []byte, dialect int) {
	if g.seen == nil {
		g.seen = map[string]string{}
		for _, s := range g.surveys {
			r, _ := s.unanimous()
			g.readings = append(g.readings, r)
		}
	}
	reading := g.readings[dialect]
	if g.collision.Note != "" || reading == nil {
		return
	}
	written, _ := scanNumeral(text, reading.point)
	var buf [64]byte
	digits, power := written.significand(buf[:0])
	needed := bytes.TrimRight(digits, "0")
	if len(needed) == 0 || written.scientific {
		return
	}
	key := fmt.Sprint(dialect, written.negative, string(needed), "e", power+len(digits)-len(needed))
	other, found := g.seen[key]
	if !found {
		if len(g.seen) < maxReviewed {
			g.seen[key] = string(text)
		}
		return
	}
	if first, _ := scanNumeral([]byte(other), reading.point); len(first.fraction) != len(written.fraction) {
		g.collision = because(fmt.Sprintf("%q and %q would be one number", other, text), string(text))
	}
}

func (g *numberGuess) result() (found Inferred, d *doubt) {
	whole, places, ok, d := g.surveys.extent()
	if !ok {
		return g.stray(), d
	}
	if g.collision.Note != "" {
		return g.collision, nil
	}
	switch scale := max(places, 2); {
	case g.scientific && !g.overlong:
		found.Type.Kind = catalog.Double
	case places == 0 && whole <= narrowDigits && !g.scientific:
		found.Type.Kind = catalog.BigInt
	case places == 0: // a long id
	case whole+spareDigits+scale <= narrowDigits:
		found.Type = catalog.Type{Kind: catalog.Decimal, Size: narrowDigits, Scale: scale}
	case whole+scale <= catalog.MaxPrecision && scale <= maxScale:
		found.Type = catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision, Scale: scale}
	}
	return found, nil
}

// stray names a cell that is spelled unlike the column's other numbers.
func (g *numberGuess) stray() Inferred {
	for _, s := range g.surveys {
		chosen, d := s.choose()
		if d != nil {
			continue
		}
		for _, w := range []*witnesses{&s.other(chosen).proof, &s.other(chosen).open} {
			if w.count > 0 {
				return because(fmt.Sprintf("%s is not spelled as the other numbers are", w), w.example)
			}
		}
	}
	return Inferred{}
}

// count is the number of cells that some reading takes.
func (g *numberGuess) count() (n int) {
	for _, s := range g.surveys {
		n += s.numerals
	}
	return n
}

// exactType holds every number of the column, whichever way a doubt is settled.
func (g *numberGuess) exactType() catalog.Type {
	var whole, scale int
	for _, s := range g.surveys {
		readings := []*reading{&s.period, &s.comma}
		if chosen, d := s.choose(); d == nil {
			readings = []*reading{chosen}
		}
		for _, r := range readings {
			whole, scale = max(whole, r.whole), max(scale, r.scale)
		}
	}
	if g.scientific && (scale > maxScale || whole+scale > catalog.MaxPrecision) {
		return catalog.Type{Kind: catalog.Double}
	}
	scale = min(scale, maxScale)
	return catalog.Type{Kind: catalog.Decimal, Size: min(max(whole, 1)+scale, catalog.MaxPrecision), Scale: scale}
}

// A currencyGuess is the candidate for CURRENCY.
type currencyGuess struct{ surveys numberSurveys }

func (g *currencyGuess) takes(c *Cell) bool {
	amount, code := cutCurrency(c.Text)
	// Ids like CAD001 and words like "top 10" hold a currency's code by chance.
	if code == "" || !bytes.Contains(c.Text, []byte(code)) || !bytes.ContainsAny(c.Text, " \u00a0") {
		return false
	}
	survey := g.surveys.of(c)
	var written numeral
	return survey.weigh(&written, amount) && (!written.dressed || !survey.reader.canonical)
}

func (g *currencyGuess) result() (found Inferred, d *doubt) {
	whole, scale, ok, d := g.surveys.extent()
	if ok && scale <= currencyScale && whole <= currencyDigits-currencyScale {
		found.Type.Kind = catalog.Currency
	}
	return found, d
}
