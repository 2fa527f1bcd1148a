// Package value is the one validator of text cells: it turns the text of a
// file, a query result or an INSERT into a value of a field's type, or says why
// it is none. Nothing is rounded, cut or guessed.
//
// Detection is lazy, so that a clean file pays nothing for it. A [Parser] whose
// [Notation] leaves something open reads the plain spellings, and returns
// [ErrUnsettled] for a cell that needs more. The caller then passes the whole
// column through a [Survey], and starts again with the notation that it
// settles. A [Guess] does the same for a column that has no type yet.
package value

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// ErrUnsettled is returned for a cell that only its whole column can tell how
// to read.
var ErrUnsettled = errors.New("the column's notation is not settled")

// Notation says how a source spells one field's values.
type Notation struct {
	Decimal    string  // "." or ","; empty to detect it
	Thousands  *string // empty for none; nil to detect it
	DateFormat string  // a Java-style pattern; empty to detect it
	List       string  // between the ids of a MULTI_INSTANCE; empty for ","
	// Round rounds extra digits half away from zero, in place of refusing them.
	Round bool
	// UsualFormat is how earlier files have spelled the dates. Without a
	// DateFormat, it decides what the column leaves in doubt.
	UsualFormat string
	// SwapDates says whether the date cells of a half converted column have
	// their day and month swapped. It is nil if nobody has said.
	SwapDates *bool

	zone         *time.Location // nil for UTC
	canonical    bool
	insert       bool
	settled      bool
	evidence     *Evidence // may be nil
	usualDecimal string    // of the column that this one is a part of
	symbol       string    // the currency sign that a column of numbers carries
	usualOrder   order
	order        order // of dates that are all digits

	feed               *catalog.Feed // may be nil
	remembered, proved catalog.Spelling
}

// Canonical returns the notation of [batch.Vector.Format] and of MySQL, which
// is settled.
func Canonical() Notation {
	return Notation{Decimal: ".", Thousands: new(""), canonical: true, settled: true}
}

// Insert returns the notation in which a strict MySQL's INSERT reads: it
// rounds, drops a DATE's time, and takes no blank for NULL.
func Insert() Notation { return Notation{Round: true, insert: true}.Typed() }

// Typed returns the canonical notation, which rounds as n does.
func (n Notation) Typed() Notation {
	typed := Canonical()
	typed.Round, typed.insert, typed.zone = n.Round, n.insert, n.zone
	return typed
}

// The spellings of dates are part of the data format.
var orderSpellings = map[order]string{dayFirst: "day first", monthFirst: "month first", yearFirst: "year first"}

// MixedSpellings is the spelling of a column whose files have different ones. It is part of the data format.
const MixedSpellings = "mixed"

// Spelling is what a Survey has found that a part of the column may not show.
func (n Notation) Spelling() string { return cmp.Or(orderSpellings[n.usualOrder], n.Decimal) }

// Assuming returns n for a part of a column that had a Spelling. It decides only
// what the part leaves in doubt.
func (n Notation) Assuming(spelling string) Notation {
	for o, name := range orderSpellings {
		if spelling == name {
			n.usualOrder = o
			return n
		}
	}
	n.usualDecimal = spelling
	return n
}

// Of returns n with what the files of a dialect show beyond any one column.
// The columns that are surveyed in it add to that evidence.
func (n Notation) Of(e *Evidence) Notation {
	n.evidence = e
	return n
}

// decimalBeside returns the decimal separator of what lies outside a column, if that shows one.
func (n Notation) decimalBeside(column *numberSurvey) string {
	if n.usualDecimal == MixedSpellings {
		return ""
	}
	if n.usualDecimal == "" && n.remembered.Decimal != "" {
		return cmp.Or(n.evidence.turned(column), n.remembered.Decimal)
	}
	return cmp.Or(n.usualDecimal, n.evidence.decimal(column))
}

// lacksCustom reports whether 1.200 is as likely thousands as not. Elsewhere the period is the default.
func (n Notation) lacksCustom() bool {
	return n.evidence.hasSemicolons() || n.usualDecimal == MixedSpellings
}

// A Parser reads the cells of one field. It is safe for concurrent use.
type Parser struct {
	read func(v *batch.Vector, text []byte) error
	// keepsSpaces is set for text and bytes, keepsBlank where a blank is not NULL.
	keepsSpaces, keepsBlank bool
	verbatim                int
}

// Verbatim returns the length in bytes below which any text is its own value,
// so that a caller may append it without the parser. It is 0 for most types.
func (p *Parser) Verbatim() int { return p.verbatim }

// NewParser returns a parser for values of type t that are spelled in n.
func NewParser(t catalog.Type, n Notation) (*Parser, error) {
	p := &Parser{keepsSpaces: t.IsText() || t.IsBytes(), keepsBlank: n.insert}
	switch {
	case t.Kind == catalog.Enum:
		p.read = newMemberReader(t, n).appendOne
	case t.Kind == catalog.Set:
		p.read = newMemberReader(t, n).appendSet
	case t.IsBytes():
		p.read = newBytesReader(t).append
	case t.Kind == catalog.JSON:
		p.read = newJSONReader(t, n).append
	case t.Kind == catalog.Time:
		p.read = newClockReader(t, n).append
	case t.Kind == catalog.Year:
		p.read = newYearReader(t, n).append
	case t.Kind == catalog.Bit:
		p.read = newBitReader(t, n).append
	case t.Kind == catalog.Char:
		p.read = newTextReader(t).appendUnpadded
	case t.IsText():
		p.read, p.verbatim = newTextReader(t).append, t.MaxLength()+1
	case t.IsNumber():
		p.read = newNumberReader(t, n).append
	case t.IsTime():
		r, err := newTimeReader(t, n)
		if err != nil {
			return nil, err
		}
		p.read = r.append
	case t.Kind == catalog.Boolean:
		p.read = appendBoolean
	case t.Kind == catalog.Currency:
		if n.canonical { // in SQL too an amount is text, and may be dressed as in a file
			n.canonical, n.Thousands = false, new(",")
		}
		p.read = newNumberReader(t, n).appendCurrency
	case t.Kind == catalog.Instance:
		p.read, p.keepsBlank = newTextReader(t).append, false
	case t.Kind == catalog.MultiInstance:
		p.read, p.keepsBlank = newListReader(t, n).append, false
	default:
		return nil, catalog.Unsupported.Errorf("there is no type %q", t.Kind)
	}
	return p, nil
}

// Spaces says what to make of the spaces around a text.
type Spaces int

// The ways with spaces.
const (
	SpacesKept Spaces = iota
	// BlankIsNull keeps them, unless they are all there is.
	BlankIsNull
	// SpacesDropped drops them, and makes NULL of a blank.
	SpacesDropped
)

// With returns a parser that treats the spaces around a text in another way.
func (p *Parser) With(spaces Spaces) *Parser {
	if spaces == SpacesKept {
		return p
	}
	with := *p
	with.verbatim = 0
	with.read = func(v *batch.Vector, text []byte) error {
		switch bare := bytes.Trim(text, " "); {
		case len(bare) == 0:
			v.AppendNull()
			return nil
		case spaces == SpacesDropped:
			return p.read(v, bare)
		}
		return p.read(v, text)
	}
	return &with
}

// Append adds the value of text, which is valid UTF-8, to v. On an error it
// adds nothing. Unless the type is text, spaces around the value are ignored
// and a blank is NULL, except that an INSERT refuses it as MySQL does.
func (p *Parser) Append(v *batch.Vector, text []byte) error {
	if !p.keepsSpaces {
		if text = trim(text); len(text) == 0 && !p.keepsBlank {
			v.AppendNull()
			return nil
		}
	}
	return p.read(v, text)
}

func trim(text []byte) []byte {
	if n := len(text); n > 0 && isGraphic(text[0]) && isGraphic(text[n-1]) {
		return text
	}
	return bytes.TrimSpace(text)
}

func isGraphic(c byte) bool { return ' ' < c && c < utf8.RuneSelf }

func isDigit(c byte) bool { return c-'0' <= 9 }

// countDigits returns the length of the run of digits that text starts with.
func countDigits(text []byte) int {
	for i, c := range text {
		if !isDigit(c) {
			return i
		}
	}
	return len(text)
}

// cutAny removes the first of the prefixes that text starts with.
func cutAny(text []byte, prefixes ...string) (rest []byte, found bool) {
	for _, prefix := range prefixes {
		if len(text) < len(prefix) || prefix != "" && text[0] != prefix[0] {
			continue
		}
		if len(prefix) <= 1 || string(text[:len(prefix)]) == prefix { // most are one byte, and are spared a call
			return text[len(prefix):], true
		}
	}
	return text, false
}

// quote shows a cell in a message.
func quote(text []byte) string {
	const most = 60
	if utf8.RuneCount(text) > most {
		return fmt.Sprintf("%.*q…", most, text)
	}
	return fmt.Sprintf("%q", text)
}

// A refusal is why a cell is not a value. Unlike an error it costs nothing to
// make, so a cell can be tried under several notations.
type refusal struct {
	reason  catalog.Reason
	problem string // to follow the cell
}

func (r refusal) refused() bool { return r.reason != "" }

func (r refusal) of(text []byte, t catalog.Type) error {
	return r.reason.Errorf("%s %s (%s)", quote(text), r.problem, t.Name())
}
