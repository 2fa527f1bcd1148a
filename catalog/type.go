package catalog

import (
	"fmt"
	"strings"
	"time"
)

// Limits on definitions and rows.
const (
	MaxFields     = 1000
	MaxTextLength = 32_000  // characters in a value
	MaxRowLength  = 500_000 // characters in a row
	MaxPrecision  = 38
	MaxIDLength   = 255 // characters in an instance's id
)

// A Kind is a field type without its sizes, spelled as in SQL.
type Kind string

// The kinds of field.
const (
	Text          Kind = "TEXT"
	VarChar       Kind = "VARCHAR"
	Char          Kind = "CHAR"
	TinyInt       Kind = "TINYINT"
	SmallInt      Kind = "SMALLINT"
	MediumInt     Kind = "MEDIUMINT"
	Int           Kind = "INT"
	BigInt        Kind = "BIGINT"
	Double        Kind = "DOUBLE"
	Decimal       Kind = "DECIMAL"
	Boolean       Kind = "BOOLEAN"
	Date          Kind = "DATE"
	DateTime      Kind = "DATETIME"
	Timestamp     Kind = "TIMESTAMP"
	Currency      Kind = "CURRENCY"
	Instance      Kind = "INSTANCE"
	MultiInstance Kind = "MULTI_INSTANCE"
)

// A Type is the type of a field. The zero Type belongs to a file's field,
// which takes the type of the field that it is loaded into.
type Type struct {
	Kind     Kind   `json:"kind,omitempty"`
	Size     int    `json:"size,omitempty"`  // characters of text, or digits of a decimal
	Scale    int    `json:"scale,omitempty"` // digits after the point, of a decimal or of seconds
	Unsigned bool   `json:"unsigned,omitempty"`
	Object   string `json:"object,omitempty"` // the business object of an instance
	// Collation says how its text compares.
	Collation Collation `json:"collation,omitempty"`
}

// IsText reports whether t is TEXT, VARCHAR or CHAR.
func (t Type) IsText() bool { return t.Kind == Text || t.Kind == VarChar || t.Kind == Char }

// IsNumber reports whether t is an integer, DOUBLE or DECIMAL.
func (t Type) IsNumber() bool { return t.Bits() > 0 || t.Kind == Double || t.Kind == Decimal }

// HasFraction reports whether the type holds amounts: numbers that need not be whole, or money.
func (t Type) HasFraction() bool { return t.Kind == Decimal || t.Kind == Double || t.Kind == Currency }

// IsTime reports whether t is DATE, DATETIME or TIMESTAMP.
func (t Type) IsTime() bool { return t.Kind == Date || t.Kind == DateTime || t.Kind == Timestamp }

// Bits is the width of an integer type, and 0 for any other.
func (t Type) Bits() int {
	switch t.Kind {
	case TinyInt:
		return 8
	case SmallInt:
		return 16
	case MediumInt:
		return 24
	case Int:
		return 32
	case BigInt:
		return 64
	default:
		return 0
	}
}

// accepts reports whether a source field may be mapped to t.
// Sizes play no part: they are checked row by row.
func (t Type) accepts(source SourceField) bool {
	from := source.Type
	switch {
	case from.Kind == "" || source.Loose:
		return true
	case t.IsText():
		return from.IsText()
	case t.IsNumber():
		return from.IsNumber()
	case t.IsTime():
		return from.IsTime()
	}
	return t.Kind == from.Kind && strings.EqualFold(t.Object, from.Object)
}

// String spells the type as CREATE TABLE takes it.
func (t Type) String() string {
	s := string(t.Kind)
	switch {
	case t.Kind == VarChar || t.Kind == Char:
		s += fmt.Sprintf("(%d)", t.Size)
	case t.Kind == Decimal:
		s += fmt.Sprintf("(%d,%d)", t.Size, t.Scale)
	case t.Scale > 0:
		s += fmt.Sprintf("(%d)", t.Scale)
	case t.Object != "":
		s += " OF " + t.Object
	}
	if t.Unsigned {
		s += " UNSIGNED"
	}
	return s
}

// Spell writes an instant as a value of a date or time type.
func (t Type) Spell(at time.Time) string {
	layout := time.DateTime
	if t.Kind == Date {
		layout = time.DateOnly
	} else if t.Scale > 0 {
		layout += ".000000"[:1+t.Scale]
	}
	return at.UTC().Format(layout)
}

func (t Type) check() error {
	switch {
	case t.Kind == VarChar && (t.Size < 1 || t.Size > MaxTextLength):
		return Invalid.Errorf("%s: the length must be from 1 to 32000", t)
	case t.Kind == Char && (t.Size < 1 || t.Size > 255):
		return Invalid.Errorf("%s: the length must be from 1 to 255; VARCHAR holds more", t)
	case t.Kind == Decimal && (t.Size < 1 || t.Size > MaxPrecision):
		return Invalid.Errorf("%s: the precision must be from 1 to 38", t)
	case t.Kind == Decimal && t.Scale > min(t.Size, 30):
		return Invalid.Errorf("%s: the scale must not pass the precision, or 30", t)
	case t.IsTime() && t.Scale > 6:
		return Invalid.Errorf("%s: seconds have at most 6 digits after the point", t)
	case t.Kind == MultiInstance && t.Object == "":
		return Invalid.Errorf("there is no type JSON; use TEXT, or MULTI_INSTANCE OF x for a list of ids")
	case t.Kind == Instance || t.Kind == MultiInstance:
		return CheckName("business object", t.Object)
	}
	return nil
}
