package value

import (
	"bytes"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// A Guess infers a type from all the cells of a column: one that loses nothing,
// rejects none of them and leaves room to grow.
type Guess struct {
	sample     string
	candidates []candidate // those that have taken every cell, the best first
	err        error
}

// A candidate is a kind of type that a column may have.
type candidate interface {
	// takes reports whether a cell, which is not blank, is of this kind.
	takes(text []byte) bool
	// result is the zero type if the cells together are not of this kind.
	result() (t catalog.Type, format string, d *doubt)
}

// NewGuess returns a guess for a column that is spelled in n.
func NewGuess(n Notation) *Guess {
	times, err := newTimeGuess(n)
	n.Round = false
	numbers := &numberGuess{survey: newNumberSurvey(catalog.Type{Kind: catalog.Double}, n)}
	amounts := &currencyGuess{newNumberSurvey(catalog.Type{Kind: catalog.Currency}, n)}
	g := &Guess{candidates: []candidate{&booleanGuess{}, numbers, times, amounts}, err: err}
	if n.DateFormat != "" { // under yyyyMMdd, a date is a number too
		g.candidates[1], g.candidates[2] = times, numbers
	}
	return g
}

// Add takes note of a cell that is not NULL.
func (g *Guess) Add(text []byte) {
	if text = trim(text); len(text) == 0 {
		return
	}
	if g.sample == "" {
		g.sample = string(text)
	}
	g.candidates = slices.DeleteFunc(g.candidates, func(c candidate) bool { return !c.takes(text) })
}

// Result returns the type, the FORMAT of dates that need one, and the first
// cell. It fails where [Survey.Settle] would.
func (g *Guess) Result(field string) (t catalog.Type, format, sample string, err error) {
	for _, c := range g.candidates {
		if g.err != nil || g.sample == "" {
			break
		}
		t, format, d := c.result()
		if d != nil {
			return t, "", g.sample, d.about(field)
		}
		if t.Kind != "" {
			return t, format, g.sample, nil
		}
	}
	return catalog.Type{Kind: catalog.Text}, "", g.sample, g.err
}

type booleanGuess struct {
	pair string
	seen [2]bool
}

func (g *booleanGuess) takes(text []byte) bool {
	value, pair := readBoolean(text)
	ok := pair != "" && pair != "1" && (g.pair == "" || g.pair == pair)
	g.pair, g.seen[value] = pair, true
	return ok
}

// result wants both words of a pair, since F or NO alone is likelier a code.
func (g *booleanGuess) result() (t catalog.Type, format string, d *doubt) {
	if g.pair == "true" || g.seen[0] && g.seen[1] {
		t.Kind = catalog.Boolean
	}
	return t, "", nil
}

const (
	narrowDigits = 18 // fit in 64 bits
	floatDigits  = 17 // tell any two doubles apart
	spareDigits  = 4  // before the point, to grow into
)

type numberGuess struct {
	survey     *numberSurvey
	scientific bool
	digits     int // the most that are significant
}

func (g *numberGuess) takes(text []byte) bool {
	written, ok := g.survey.weigh(text)
	// Zip codes, phone numbers and codes like 12E3 are not amounts.
	isCode := len(written.whole) > 1 && written.whole[0] == '0' ||
		text[0] == '+' && len(written.fraction) == 0 ||
		written.dressed && len(written.fraction) == 0 && written.group == 0 ||
		written.scientific && !bytes.ContainsAny(text[1:], ".,+-")
	if !ok || isCode || written.symbol != nil || written.dressed && g.survey.reader.canonical {
		return false
	}
	var buf [64]byte
	digits, _ := written.significand(buf[:0])
	g.scientific, g.digits = g.scientific || written.scientific, max(g.digits, len(bytes.TrimRight(digits, "0")))
	return !written.scientific || g.survey.reader.fits(&written)
}

func (g *numberGuess) result() (t catalog.Type, format string, d *doubt) {
	r, d := g.survey.unanimous()
	if r == nil {
		return t, "", d
	}
	switch scale := max(r.scale, 2); {
	case g.scientific && g.digits <= floatDigits:
		t.Kind = catalog.Double
	case r.scale == 0 && r.whole <= narrowDigits && !g.scientific:
		t.Kind = catalog.BigInt
	case r.scale == 0: // a long id
	case r.whole+spareDigits+scale <= narrowDigits:
		t = catalog.Type{Kind: catalog.Decimal, Size: narrowDigits, Scale: scale}
	case r.whole+scale <= catalog.MaxPrecision && scale <= 30:
		t = catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision, Scale: scale}
	}
	return t, "", nil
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

type currencyGuess struct{ survey *numberSurvey }

func (g *currencyGuess) takes(text []byte) bool {
	amount, code := cutCurrency(text)
	written, ok := g.survey.weigh(amount)
	// Ids like CAD001 and words like "top 10" hold a currency's code by chance.
	spaced := strings.Contains(strings.ReplaceAll(string(text), "\u00a0", " "), " ")
	return ok && spaced && bytes.Contains(text, []byte(code)) && (!written.dressed || !g.survey.reader.canonical)
}

func (g *currencyGuess) result() (t catalog.Type, format string, d *doubt) {
	r, d := g.survey.unanimous()
	if r != nil && r.scale <= currencyScale && r.whole <= currencyDigits-currencyScale {
		t.Kind = catalog.Currency
	}
	return t, "", d
}
