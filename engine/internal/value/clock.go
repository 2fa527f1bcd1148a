package value

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// A clockReader reads a TIME, which is a time of day or a span of hours.
type clockReader struct {
	Notation
	typ  catalog.Type
	unit time.Duration // of the type's last digit
}

func newClockReader(t catalog.Type, n Notation) *clockReader {
	return &clockReader{n, t, time.Duration(math.Pow10(9 - t.Scale))}
}

// A span is the parts of a TIME as they are written.
type span struct {
	negative                bool
	hours, minutes, seconds int
	fraction                []byte
}

func (r *clockReader) append(v *batch.Vector, text []byte) error {
	c, ok := scanClock(text)
	if !ok && r.insert {
		c, ok = scanSQLClock(text)
	}
	if !ok || c.minutes > 59 || c.seconds > 59 {
		return refusal{catalog.BadDate, "is not a time such as 08:15, 20:15:30.5 or 8:15 PM"}.of(text, r.typ)
	}
	if len(bytes.TrimRight(c.fraction, "0")) > r.typ.Scale && !r.Round {
		return refusal{catalog.BadDate, fmt.Sprintf("has more digits of a second than the %d that fit", r.typ.Scale)}.of(text, r.typ)
	}
	d := c.duration().Round(r.unit)
	if d.Abs() > catalog.MaxTime {
		return refusal{catalog.OutOfRange, "is not from -838:59:59 to 838:59:59"}.of(text, r.typ)
	}
	v.AppendInt(d.Microseconds())
	return nil
}

func (c span) duration() time.Duration {
	d := time.Duration(c.hours)*time.Hour + time.Duration(c.minutes)*time.Minute + time.Duration(c.seconds)*time.Second
	unit := time.Second
	for _, digit := range c.fraction {
		unit /= 10
		d += time.Duration(digit-'0') * unit
	}
	if c.negative {
		return -d
	}
	return d
}

// scanClock reads hours and minutes, and then any seconds and AM or PM.
func scanClock(text []byte) (c span, ok bool) {
	text, c.negative = cutAny(text, "-")
	hours := countDigits(text)
	if hours == 0 || hours > 4 {
		return c, false
	}
	c.hours = atoi(text[:hours])
	if c.minutes, text, ok = cutSixtieths(text[hours:]); !ok {
		return c, false
	}
	if seconds, rest, ok := cutSixtieths(text); ok {
		c.seconds, text = seconds, rest
		if rest, pointed := cutAny(text, ".", ","); pointed {
			c.fraction, text = rest[:countDigits(rest)], rest[countDigits(rest):]
		}
	}
	if len(text) == 0 {
		return c, true
	}
	half := bytes.TrimSpace(text)
	isPM := bytes.EqualFold(half, []byte("pm"))
	ok = (isPM || bytes.EqualFold(half, []byte("am"))) && !c.negative && c.hours >= 1 && c.hours <= 12
	c.hours %= 12
	if isPM {
		c.hours += 12
	}
	return c, ok
}

// cutSixtieths reads a colon, and then minutes or seconds.
func cutSixtieths(text []byte) (n int, rest []byte, ok bool) {
	rest, ok = cutAny(text, ":")
	digits := countDigits(rest)
	if !ok || digits == 0 || digits > 2 {
		return 0, text, false
	}
	return atoi(rest[:digits]), rest[digits:], true
}

// The further spellings that MySQL's INSERT takes. A file is given none of them, since its 8 or 0.5 is no count of seconds.
var (
	clockAfterDate = regexp.MustCompile(`^\d{4}-\d\d?-\d\d?[ T](\d.*)$`)
	clockAfterDays = regexp.MustCompile(`^(-?)(\d{1,2}) (\d{1,2}:.*|\d\d)$`)
	clockInDigits  = regexp.MustCompile(`^(-?)(\d{1,8})(?:\.(\d*))?$`)
)

func scanSQLClock(text []byte) (c span, ok bool) {
	if m := clockAfterDate.FindSubmatch(text); m != nil {
		return scanClock(m[1])
	}
	if m := clockAfterDays.FindSubmatch(text); m != nil {
		c, ok = scanClock(m[3])
		if len(m[3]) == len("hh") {
			c, ok = span{hours: atoi(m[3])}, isDigit(m[3][1])
		}
		c.negative, c.hours = len(m[1]) > 0, c.hours+24*atoi(m[2])
		return c, ok
	}
	m := clockInDigits.FindSubmatch(text)
	if m == nil {
		return c, false
	}
	n := atoi(m[2])
	return span{negative: len(m[1]) > 0, hours: n / 10000, minutes: n / 100 % 100, seconds: n % 100, fraction: m[3]}, true
}

// atoi reads a few digits.
func atoi(digits []byte) int {
	n, _ := strconv.Atoi(string(digits))
	return n
}
