package functions

import (
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/prism/prism/catalog"
)

// A Value is what go-mysql-server passes in a row. Inside this package it is
// nil for NULL, or else the one Go type of its Kind.
type Value = any

// A Kind is a family of types that compute alike.
type Kind string

// The kinds, and the Go types of their values.
const (
	Other    Kind = ""         // JSON, TIME, bytes, text in another collation, and the rest
	Null     Kind = "NULL"     // the constant
	Integer  Kind = "BIGINT"   // int64
	Decimal  Kind = "DECIMAL"  // *apd.Decimal, also for BIGINT UNSIGNED
	Double   Kind = "DOUBLE"   // float64
	Text     Kind = "CHAR"     // string, compared by bytes
	Date     Kind = "DATE"     // time.Time
	DateTime Kind = "DATETIME" // time.Time
)

// Limits of types.
const (
	MaxPrecision  = 65
	maxScale      = 30
	integerDigits = 19
	timeScale     = 6
)

// A Type is the type of an expression.
type Type struct {
	Kind   Kind
	Digits int // before the point, at most
	Scale  int // digits after the point, of a decimal or of seconds
	// Hidden counts the last digits of Scale that are not shown. MySQL computes
	// an average further than it shows it, which AVG(x) * 100 brings out.
	Hidden int
	// Declared is the type of a field whose values pass through unchanged.
	Declared sql.Type
}

// typeFor is the widest type of a kind.
func typeFor(kind Kind) Type {
	switch kind {
	case Integer:
		return Type{Kind: kind, Digits: integerDigits}
	case Decimal:
		return decimalType(MaxPrecision, maxScale, maxScale)
	case DateTime:
		return Type{Kind: kind, Scale: timeScale}
	default:
		return Type{Kind: kind}
	}
}

func integerType(digits int) Type { return Type{Kind: Integer, Digits: min(digits, integerDigits)} }

func booleanType() Type { return Type{Kind: Integer, Digits: 1, Declared: types.Boolean} }

func decimalType(digits, scale, shown int) Type {
	scale = min(scale, maxScale)
	return Type{Kind: Decimal, Digits: min(digits, MaxPrecision-scale), Scale: scale, Hidden: max(scale-shown, 0)}
}

// TypeOf returns an expression's type.
func TypeOf(ctx *sql.Context, e sql.Expression) Type {
	switch e := e.(type) {
	case *Call:
		return e.typ
	case *Aggregate:
		return e.typ
	case *expression.Alias:
		return TypeOf(ctx, e.Child)
	case *expression.Literal:
		return constantType(e.Val, e.Typ)
	case *expression.UserVar, *expression.SystemVar:
		return constantType(nil, e.Type(ctx))
	case *expression.Star, *expression.Interval, *expression.BindVar, expression.Tuple:
		return Type{}
	}
	return Describe(e.Type(ctx))
}

// constantType fits a type to a constant. Text takes the collation of what it
// meets, and go-mysql-server's habit of making 200 unsigned is undone.
func constantType(v Value, declared sql.Type) Type {
	t := Describe(declared)
	switch v := v.(type) {
	case int8, int16, int32, int64, uint8, uint16, uint32:
		if t.Kind == Integer && !types.IsBoolean(declared) {
			return integerType(len(strings.TrimPrefix(strconv.FormatInt(toInt64(v), 10), "-")))
		}
	case *apd.Decimal:
		if t.Kind == Decimal {
			scale := max(-int(v.Exponent), 0)
			return decimalType(max(int(v.NumDigits())+int(v.Exponent), 1), scale, scale)
		}
	}
	if types.IsTextOnly(declared) && !t.IsCurrency() {
		return Type{Kind: Text}
	}
	return t
}

// Describe returns the Type of one of go-mysql-server's.
func Describe(declared sql.Type) Type {
	t := Type{Declared: declared}
	if declared == nil || types.IsDeferredType(declared) || types.IsTuple(declared) {
		return t
	}
	switch code, field := declared.Type(), DeclaredField(declared); {
	case field.Float:
		t.Kind, t.Digits, t.Scale = Decimal, field.Size-field.Scale, field.Scale
	case field.Kind == catalog.Year, field.Kind == catalog.Bit:
		t = Describe(types.Int64)
		if field.Stored().Unsigned {
			t = Describe(types.Uint64)
		}
		t.Declared = declared
	case code == sqltypes.Null:
		t.Kind = Null
	case code == sqltypes.Uint64:
		t.Kind, t.Digits = Decimal, len(strconv.FormatUint(math.MaxUint64, 10))
	case code == sqltypes.Int64:
		t.Kind, t.Digits = Integer, integerDigits
	case sqltypes.IsIntegral(code) && code != sqltypes.Year:
		t.Kind, t.Digits = Integer, len(strconv.FormatUint(math.MaxUint32, 10))
	case sqltypes.IsFloat(code):
		t.Kind = Double
	case code == sqltypes.Date:
		t.Kind = Date
	}
	switch declared := declared.(type) {
	case sql.DecimalType:
		t.Kind, t.Digits, t.Scale = Decimal, int(declared.Precision()-declared.Scale()), int(declared.Scale())
	case sql.DatetimeType:
		if t.Kind != Date {
			t.Kind, t.Scale = DateTime, declared.Precision()
		}
	case clock:
		t.Scale = declared.scale
	case types.TimeType:
		t.Scale = timeScale
	case sql.StringType:
		if declared.Collation() == sql.Collation_utf8mb4_0900_bin {
			t.Kind = Text
		}
	}
	return t
}

// SQL returns the type as go-mysql-server knows it.
func (t Type) SQL() sql.Type {
	if t.Declared != nil {
		return t.Declared
	}
	switch t.Kind {
	case Integer:
		return types.Int64
	case Decimal:
		return types.MustCreateColumnDecimalType(uint8(max(t.Digits+t.Scale, 1)), uint8(t.Scale))
	case Double:
		return types.Float64
	case Text:
		return types.CreateLongText(sql.Collation_utf8mb4_0900_bin)
	case Date:
		return types.Date
	case DateTime:
		return types.MustCreateDatetimeType(sqltypes.Datetime, t.Scale)
	default:
		return types.Null
	}
}

// IsExact reports whether t is an integer or a decimal.
func (t Type) IsExact() bool { return t.Kind == Integer || t.Kind == Decimal }

// IsNumber reports whether t is exact or DOUBLE.
func (t Type) IsNumber() bool { return t.IsExact() || t.Kind == Double }

// IsTime reports whether t is DATE or DATETIME.
func (t Type) IsTime() bool { return t.Kind == Date || t.Kind == DateTime }

// Shown is the type without its hidden digits.
func (t Type) Shown() Type {
	t.Scale, t.Hidden = t.Scale-t.Hidden, 0
	return t
}

// Common is the type that holds the values of both, as the branches of a CASE
// or a UNION need.
func Common(a, b Type) Type {
	if field := a.Field(); field.Kind != "" && field == b.Field() && field.Members == "" && field.Zerofill == 0 {
		return a
	}
	a, b = a.plain(), b.plain()
	switch {
	case a.Kind == Null:
		return b
	case b.Kind == Null, a.Declared != nil && b.Declared != nil && a.Declared.Equals(b.Declared):
		return a
	case a.IsOpaque() || b.IsOpaque():
		return Type{}
	case a.IsCurrency() || b.IsCurrency():
		return currencyType()
	case a.Kind == Integer && b.Kind == Integer:
		return integerType(max(a.Digits, b.Digits))
	case a.IsExact() && b.IsExact():
		return decimalType(max(a.Digits, b.Digits), max(a.Scale, b.Scale), max(a.Shown().Scale, b.Shown().Scale))
	case a.IsNumber() && b.IsNumber():
		return Type{Kind: Double}
	case a.Kind == Date && b.Kind == Date:
		return Type{Kind: Date}
	case a.IsClock() && b.IsClock():
		return ClockType(max(a.Scale, b.Scale))
	case (a.IsTime() || a.IsClock()) && (b.IsTime() || b.IsClock()):
		return Type{Kind: DateTime, Scale: max(a.Scale, b.Scale)}
	}
	return Type{Kind: Text}
}
