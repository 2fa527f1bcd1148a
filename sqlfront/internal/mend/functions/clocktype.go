package functions

import (
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/prism/prism/catalog"
)

// clockDigitsWidth is the digits of the longest TIME as a number, 8385959.
const clockDigitsWidth = 7

// A clock is TIME(n). go-mysql-server's own has always six digits of a second.
type clock struct {
	types.TimeType
	scale int
}

// ClockType is TIME with some digits of a second.
func ClockType(scale int) Type {
	scale = min(scale, timeScale)
	return Type{Scale: scale, Declared: clock{types.Time, scale}}
}

// IsClock reports whether t is TIME.
func (t Type) IsClock() bool { return t.Declared != nil && t.Declared.Type() == sqltypes.Time }

func (c clock) String() string { return catalog.Type{Kind: catalog.Time, Scale: c.scale}.Lower() }

func (c clock) Equals(other sql.Type) bool { return other == sql.Type(c) }

func (c clock) Promote() sql.Type { return c }

func (c clock) SQL(_ *sql.Context, dest []byte, v Value) (sqltypes.Value, error) {
	if v == nil {
		return sqltypes.NULL, nil
	}
	d, err := c.ConvertToTimeDuration(v)
	return sqltypes.MakeTrusted(sqltypes.Time, append(dest, spellClock(d, c.scale)...)), err
}

func spellClock(d time.Duration, scale int) string {
	return string(catalog.AppendTime(nil, d, scale))
}

// clockNumber is a TIME without its colons, which is how arithmetic reads it.
func clockNumber(d time.Duration, scale int) (*apd.Decimal, error) {
	n, _, err := apd.NewFromString(strings.ReplaceAll(spellClock(d, scale), ":", ""))
	return n, err
}

// fractionOf is how many digits of a second an operand can have when it is read as a time.
func fractionOf(o Operand) int {
	switch v, constant := o.literal(); {
	case constant && o.Type.Kind == Text:
		_, fraction, _ := strings.Cut(as[string](v), ".")
		return min(len(fraction), timeScale)
	case o.Type.IsExact() || o.Type.IsTime() || o.Type.IsClock() || o.Type.Kind == Null:
		return min(o.Type.Shown().Scale, timeScale)
	}
	return timeScale
}

// comparedClocks gives each TIME among some operands a kind in which it can be compared with the others.
func comparedClocks(args []Operand) {
	var numbers, times, texts bool
	for _, o := range args {
		v, constant := o.literal()
		_, spellsClock := parseClock(as[string](v))
		numbers, times = numbers || o.Type.IsNumber(), times || o.Type.IsTime()
		texts = texts || o.Type.Kind == Text && (!constant || !spellsClock)
	}
	for i, o := range args {
		switch {
		case o.Type.Kind == Text && !numbers && !times && !texts:
			args[i] = o.Cast(ClockType(timeScale)).number()
		case !o.Type.IsClock():
		case times && !numbers:
			args[i] = o.to(DateTime)
		case texts && !numbers:
			args[i] = o.to(Text)
		default:
			args[i] = o.number()
		}
	}
}
