package value

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
)

// A numberSurvey weighs a column's evidence for each decimal separator.
type numberSurvey struct {
	reader        *numberReader
	period, comma reading
	cells         int
	numerals      int // cells that either reading takes
	symbol        string
	symbols       int // cells that carry symbol
}

// A reading is what a column looks like with one decimal separator.
type reading struct {
	point   byte
	allowed bool // by the notation
	// proof is the cells that only this reading takes, like 10.5 or 1,234,567.
	proof witnesses
	// open is the cells like 1.234, whose point may be a thousands separator.
	// Of those, the type holds fitHere as decimals and fitGrouped as thousands.
	open                witnesses
	fitHere, fitGrouped int
	// grouped counts cells by thousands separator, leaving out the open ones.
	grouped [len(groupMarks)]int
	// The cells that it takes, and their most digits before and after the point.
	taken, whole, scale int
}

// witnesses counts cells, and keeps the first as an example.
type witnesses struct {
	count   int
	example string
}

func (w *witnesses) add(text []byte) {
	if w.count++; w.count == 1 {
		w.example = string(text)
	}
}

func (w *witnesses) String() string { return quote([]byte(w.example)) }

func newNumberSurvey(t catalog.Type, n Notation) *numberSurvey {
	s := &numberSurvey{reader: newNumberReader(t, n), period: reading{point: '.'}, comma: reading{point: ','}}
	s.period.allowed, s.comma.allowed = strings.Contains(n.points(), "."), strings.Contains(n.points(), ",")
	if n.evidence != nil {
		n.evidence.columns = append(n.evidence.columns, s)
	}
	return s
}

func (s *numberSurvey) add(text []byte) {
	if s.reader.typ.Kind == catalog.Currency {
		text, _ = cutCurrency(text)
	}
	s.weigh(new(numeral), text)
}

// weigh reads into an empty numeral what text is, under some reading.
func (s *numberSurvey) weigh(written *numeral, text []byte) (ok bool) {
	s.cells++
	if point, plain := written.scanPlain(text); plain {
		return s.weighPlain(written, text, point)
	}
	*written, ok = s.weighBothWays(text)
	return ok
}

// weighPlain is a short cut, for a number that only the reading with its point takes, or both if it has none.
func (s *numberSurvey) weighPlain(written *numeral, text []byte, point byte) bool {
	isPeriod := point != ',' && s.period.take(written)
	isComma := point != '.' && s.comma.take(written)
	switch {
	case isPeriod && isComma:
	case isPeriod:
		s.period.proof.add(text)
	case isComma:
		s.comma.proof.add(text)
	default:
		return false
	}
	s.numerals++
	return true
}

func (s *numberSurvey) weighBothWays(text []byte) (written numeral, ok bool) {
	period, isPeriod := s.scan(text, &s.period)
	comma, isComma := s.scan(text, &s.comma)
	switch {
	case isPeriod && isComma && period.group == comma.group:
		s.period.group(period.group)
		s.comma.group(comma.group)
	case isPeriod && isComma && comma.group == '.':
		s.addOpen(&s.period, text, &period, &comma)
	case isPeriod && isComma:
		s.addOpen(&s.comma, text, &comma, &period)
	case isPeriod:
		s.period.proof.add(text)
		s.period.group(period.group)
	case isComma:
		s.comma.proof.add(text)
		s.comma.group(comma.group)
		period = comma
	default:
		return written, false
	}
	s.numerals++
	if s.symbol == "" {
		s.symbol = string(period.symbol)
	}
	if period.symbol != nil && string(period.symbol) == s.symbol {
		s.symbols++
	}
	return period, true
}

func (s *numberSurvey) scan(text []byte, r *reading) (numeral, bool) {
	written, ok := s.reader.scanOpen(text, r.point)
	ok = ok && r.take(&written)
	return written, ok
}

// take counts a numeral, unless the notation rules the reading out.
func (r *reading) take(written *numeral) bool {
	if !r.allowed {
		return false
	}
	whole, scale := written.extent()
	r.taken, r.whole, r.scale = r.taken+1, max(r.whole, whole), max(r.scale, scale)
	return true
}

func (s *numberSurvey) addOpen(r *reading, text []byte, here, grouped *numeral) {
	r.open.add(text)
	if s.reader.fits(here) {
		r.fitHere++
	}
	if s.reader.fits(grouped) {
		r.fitGrouped++
	}
}

func (r *reading) group(mark byte) {
	if i := strings.IndexByte(groupMarks, mark); i >= 0 {
		r.grouped[i]++
	}
}

func (r *reading) groupedBy(mark byte) int { return r.grouped[strings.IndexByte(groupMarks, mark)] }

func (s *numberSurvey) settle() (n Notation, findings []string, d *doubt) {
	n = s.reader.Notation
	chosen, d := s.choose()
	if d != nil {
		return n, nil, d
	}
	if chosen.point == ',' && n.Decimal == "" && s.comma.proof.count+s.comma.open.count+s.period.open.count > 0 {
		findings = append(findings, "decimal comma")
	}
	if n.Thousands == nil {
		mark, _ := s.thousands(chosen)
		n.Thousands = &mark
		if mark != "" {
			findings = append(findings, fmt.Sprintf("thousands separator %q", mark))
		}
	}
	// A sign on most cells is the column's format; on a few, it may be another currency.
	if s.symbols*2 > s.numerals {
		n.symbol = s.symbol
		findings = append(findings, "currency sign "+s.symbol)
	}
	// A column that has only taken the default has proved nothing.
	decided := s.period.open.count+s.comma.open.count > 0 && s.reader.decimalBeside(s) == string(chosen.point)
	if chosen.proof.count > 0 || decided {
		n.proved = catalog.Spelling{Decimal: string(chosen.point), Thousands: *n.Thousands}
	}
	n.Decimal, n.settled = string(chosen.point), true
	return n, findings, nil
}

func (s *numberSurvey) other(r *reading) *reading {
	if r == &s.period {
		return &s.comma
	}
	return &s.period
}

// choose picks the decimal separator.
func (s *numberSurvey) choose() (*reading, *doubt) {
	period, comma := &s.period, &s.comma
	switch points := s.reader.points(); {
	case points == ".":
		return period, nil
	case points == ",":
		return comma, nil
	case isStray(comma.proof.count, period.proof.count):
		return period, nil
	case isStray(period.proof.count, comma.proof.count):
		return comma, nil
	case period.proof.count > 0 && comma.proof.count > 0:
		return nil, &doubt{problem: fmt.Sprintf("%s has a decimal point but %s a decimal comma", &period.proof, &comma.proof)}
	case period.proof.count > 0:
		return s.confirm(period)
	case comma.proof.count > 0 && (s.reader.holdsThousandths() || !isStray(comma.proof.count, comma.open.count)):
		return s.confirm(comma)
	}
	return s.chooseWithoutProof()
}

// confirm keeps a stray cell from turning a column of 1.234s into thousands.
func (s *numberSurvey) confirm(r *reading) (*reading, *doubt) {
	other := s.other(r)
	if s.reader.decimalBeside(s) == string(r.point) {
		return r, nil
	}
	if s.reader.remembered.Decimal == string(other.point) && isStray(r.proof.count, r.open.count) && r.proof.count*20 <= r.open.count {
		return nil, r.doubt() // nor does one turn a feed's thousands into decimals
	}
	if isStray(r.proof.count, other.open.count) && r.groupedBy(other.point) == 0 && (r.point == ',' || s.reader.holdsThousandths()) {
		return nil, other.doubt()
	}
	return r, nil
}

// chooseWithoutProof goes by the source's other columns, and then by the field's
// type. The period is the default, so the type alone never makes 1.234 thousands.
// Beside semicolons there is no default.
func (s *numberSurvey) chooseWithoutProof() (*reading, *doubt) {
	period, comma := &s.period, &s.comma
	usual := s.reader.decimalBeside(s)
	switch open := comma.open.count; {
	case usual == ",":
		return comma, nil
	case usual == "." && (open > 0 || s.reader.lacksCustom()):
		return period, nil
	case s.reader.lacksCustom() && period.fitGrouped > 0:
		return nil, period.doubt()
	case s.reader.lacksCustom() && comma.fitGrouped > 0:
		return nil, comma.doubt()
	case open == 0 && period.fitGrouped == period.open.count && 0 < period.fitHere && period.fitHere < period.open.count:
		return nil, period.doubt() // 1.000 would load as 1 while 1.234 is rejected
	case usual == "" && s.reader.doubtsThousandths() && period.fitHere > 0 && period.fitGrouped > 0:
		return nil, period.doubt()
	case open == 0, isStray(open, period.open.count):
		return period, nil
	case period.open.count > 0:
		return nil, comma.doubt()
	case s.reader.typ.Bits() > 0 && !s.reader.Round, comma.fitHere < comma.fitGrouped, comma.fitHere == 0:
		return period, nil
	case comma.fitGrouped == 0:
		return comma, nil
	}
	return nil, comma.doubt()
}

func (r *reading) doubt() *doubt {
	whole, rest, _ := strings.Cut(r.open.example, string(r.point))
	return &doubt{problem: fmt.Sprintf("%s could be %s%s or %[2]s.%[3]s", &r.open, whole, rest)}
}

// thousands picks the commonest thousands separator, and counts the cells that
// have another. A lone 1,234 among 10.50s may be a slip for 1.234, so it takes
// more than that to show a separator.
func (s *numberSurvey) thousands(r *reading) (mark string, others int) {
	other, grouped, most := s.other(r), r.grouped, 0
	open := other.open.count
	lone := open == 1 && r.proof.count+r.open.count > 0
	if r.groupedBy(other.point) > 0 || s.reader.remembered.Thousands == string(other.point) || !lone && open > other.proof.count {
		grouped[strings.IndexByte(groupMarks, other.point)] += open
	} else {
		others = open
	}
	for i, count := range grouped {
		others += count
		if count > most {
			mark, most = groupMarks[i:i+1], count
		}
	}
	return mark, others - most
}
