package functions

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions/calendar"
)

// Cast converts the operand as CAST does: a number is rounded and clamped,
// text is read as far as it makes sense, and what is no date becomes NULL.
func (o Operand) Cast(to Type) Operand {
	return derive("cast", to, func(ctx *sql.Context, c *Call, v []Value) (Value, error) {
		return convert(ctx, v[0], c.operands[0].Type, to)
	}, o)
}

// castFrom returns what the operand is a cast of, if it is one.
func (o Operand) castFrom() (Operand, bool) {
	if c, ok := o.Expr.(*Call); ok && c.definition.name == "cast" {
		return c.operands[0], true
	}
	return Operand{}, false
}

// As casts the operand unless its values already are those of the type.
func (o Operand) As(to Type) Operand {
	if to.IsClock() && !to.Declared.Equals(o.Type.Declared) {
		return o.Cast(to)
	}
	if o.Type.Kind == to.Kind && (to.Kind != Decimal || o.Type.Scale == to.Scale) && (!to.IsCurrency() || o.Type.IsCurrency()) {
		return o
	}
	return o.Cast(to)
}

// Shown rounds away the operand's hidden digits.
func (o Operand) Shown() Operand { return o.As(o.Type.Shown()) }

// to casts the operand to a kind, losing as little as it can.
func (o Operand) to(kind Kind) Operand {
	switch {
	case o.Type.Kind == kind:
		return o
	case kind == Decimal && o.Type.Kind == Integer:
		return o.Cast(decimalType(o.Type.Digits, 0, 0))
	case kind == DateTime && (o.Type.Kind == Date || o.Type.IsClock()):
		return o.Cast(Type{Kind: DateTime, Scale: o.Type.Scale})
	}
	return o.Cast(typeFor(kind))
}

// number is the operand as arithmetic sees it.
func (o Operand) number() Operand {
	const dateTimeDigits = len("20060102150405")
	switch t := o.Type; {
	case t.IsNumber():
		return o
	case t.IsTime() && t.Scale > 0:
		return o.Cast(decimalType(dateTimeDigits, t.Scale, t.Scale))
	case t.IsTime():
		return o.Cast(integerType(dateTimeDigits))
	case t.IsClock() && t.Scale > 0:
		return o.Cast(decimalType(clockDigitsWidth, t.Scale, t.Scale))
	case t.IsClock():
		return o.Cast(integerType(clockDigitsWidth))
	case t.Kind == Null:
		return o.Cast(integerType(1))
	}
	return o.to(Double)
}

func convert(ctx *sql.Context, v Value, from, to Type) (Value, error) {
	if to.IsNumber() && from.HasMembers() {
		v, from = fromBits(from.Field().NumberOf(as[string](v))), Describe(types.Uint64)
	}
	if from.Kind == Other {
		var err error
		if v, from, err = readForeign(ctx, Spellable(v), from, to); err != nil {
			return nil, err
		}
	}
	switch {
	case to.IsCurrency() && !from.IsCurrency():
		return toCurrency(ctx, Spell(v, from))
	case to.IsText():
		return Spell(v, from), nil
	case to.IsTime():
		return toTime(ctx, v, from, to)
	case to.IsClock():
		return toClock(ctx, v, from, to)
	}
	switch t := v.(type) {
	case time.Time:
		v = strings.NewReplacer("-", "", " ", "", ":", "").Replace(Spell(t, from))
	case string:
		var err error
		if v, err = numberIn(ctx, t, to); err != nil {
			return nil, err
		}
	}
	if to.Kind == Double {
		return toDouble(v), nil
	}
	return toExact(ctx, v, to)
}

// Spell is the text of a value that is not NULL.
func Spell(v Value, t Type) string {
	switch v := v.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		if t.Declared == types.Float32 { // which MySQL shows with six digits
			v = toDouble(strconv.FormatFloat(v, 'g', 6, 64))
		}
		return SpellDouble(v)
	case *apd.Decimal:
		return rescale(v, t.Shown().Scale, halfAway).Text('f')
	case time.Time:
		if t.Kind == Date {
			return v.Format(time.DateOnly)
		}
		return calendar.Spell(v, t.Scale)
	}
	return as[string](v)
}

// SpellDouble writes a DOUBLE as MySQL does, with an exponent only where it
// is very large or very small.
func SpellDouble(f float64) string {
	if size := math.Abs(f); size == 0 || size >= 1e-15 && size < 1e15 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e+", "e", 1)
}

// Regular expressions whose first group is the number that a text starts with.
const (
	LeadingNumber  = `^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)`
	LeadingInteger = `^\s*([-+]?\d+)`
)

var leadingNumber, leadingInteger = regexp.MustCompile(LeadingNumber), regexp.MustCompile(LeadingInteger)

// numberIn returns the number that a text starts with, or else 0.
func numberIn(ctx *sql.Context, text string, to Type) (string, error) {
	leading := leadingNumber
	if to.Kind == Integer {
		leading = leadingInteger
	}
	trimmed, number := strings.TrimSpace(text), strings.TrimSpace(leading.FindString(text))
	// MySQL takes an empty text for 0 in arithmetic, and does not let a cast store it so.
	if number == trimmed && (number != "" || to.Kind == Double || !IsStrict(ctx)) {
		return cmp.Or(number, "0"), nil
	}
	return cmp.Or(number, "0"), truncatedValue.raise(ctx, "Truncated incorrect %s value: '%s'", to.Kind, text)
}

func toDouble(v Value) float64 {
	switch v := v.(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	case *apd.Decimal:
		return toDouble(v.String())
	}
	f, _ := strconv.ParseFloat(as[string](v), 64) // the only error is of range
	return max(-math.MaxFloat64, min(f, math.MaxFloat64))
}

func toExact(ctx *sql.Context, v Value, to Type) (Value, error) {
	var (
		d   *apd.Decimal
		err error
	)
	switch v := v.(type) {
	case *apd.Decimal:
		d = v
	case int64:
		d = apd.New(v, 0)
	case float64:
		if to.Kind == Integer {
			v = math.RoundToEven(v)
		}
		d, err = new(apd.Decimal).SetFloat64(v)
	case string:
		d, _, err = apd.NewFromString(v)
	}
	if err != nil {
		return nil, err
	}
	d = rescale(d, to.Scale, halfAway)
	if to.Kind == Integer {
		if n, err := d.Int64(); err == nil {
			return n, nil
		}
	} else if wholeDigits(d) <= to.Digits {
		return d, nil
	}
	if err := clampedValue.raise(ctx, "Out of range value for %s: '%s'", to.Kind, d.Text('f')); err != nil {
		return nil, err
	}
	switch {
	case to.Kind == Integer && d.Negative:
		return int64(math.MinInt64), nil
	case to.Kind == Integer:
		return int64(math.MaxInt64), nil
	}
	largest := to.Largest()
	largest.Negative = d.Negative
	return largest, nil
}

func toTime(ctx *sql.Context, v Value, from, to Type) (Value, error) {
	t, ok := v.(time.Time)
	if !ok {
		reading, ok, err := readTime(ctx, Spell(v, from))
		if !ok {
			return nil, err
		}
		t = reading.Time
	}
	if to.Kind == Date {
		return calendar.Midnight(t), nil
	}
	return t.Round(time.Duration(math.Pow10(9 - to.Scale))), nil
}

// readTime reads a date from text, and moves it to the session's time zone
// where the text names another.
func readTime(ctx *sql.Context, text string) (reading calendar.Reading, ok bool, err error) {
	if reading, ok = calendar.Parse(text); !ok {
		return reading, false, truncatedValue.raise(ctx, "Incorrect datetime value: '%s'", text)
	}
	if reading.Zone != nil {
		zone, err := Zone(ctx)
		if err != nil {
			return reading, false, err
		}
		reading.Time = catalog.WallClock(instant(reading.Time, reading.Zone), zone)
	}
	return reading, true, nil
}
