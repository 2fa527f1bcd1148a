package catalog

import (
	"fmt"
	"strings"
	"time"
)

// Limits on definitions and rows.
const (
	MaxFields     = 1000
	MaxTextLength = 32_000  // characters in a TEXT or a VARCHAR
	MaxRowLength  = 500_000 // characters and bytes in a row
	MaxPrecision  = 38
	MaxIDLength   = 255 // characters in an instance's id

	maxSecondDigits = 6
)

// A Type is the type of a field. The zero Type belongs to a file's field,
// which takes the type of the field that it is loaded into.
type Type struct {
	Kind     Kind `json:"kind,omitempty"`
	Size     int  `json:"size,omitempty"`  // characters, bytes, bits, or the digits of a decimal
	Scale    int  `json:"scale,omitempty"` // digits after the point, of a decimal or of seconds
	Unsigned bool `json:"unsigned,omitempty"`
	// Float marks the DECIMAL that MySQL's DOUBLE(m,d) is here, and that clients are sent as a DOUBLE.
	Float bool `json:"float,omitempty"`
	// Flag marks a TINYINT(1), which drivers take for a boolean although it holds what any TINYINT does.
	Flag bool `json:"flag,omitempty"`
	// Zerofill, unless 0, is the digits to which SQL pads an integer with zeros.
	Zerofill uint8   `json:"zerofill,omitempty"`
	Object   string  `json:"object,omitempty"` // the business object of an instance
	Members  Members `json:"members,omitempty"`
	// Collation says how its text compares.
	Collation Collation `json:"collation,omitempty"`
}

// IsText reports whether t is one of the TEXT types, VARCHAR, CHAR, ENUM or SET.
func (t Type) IsText() bool { return t.Kind.facts().family == texts }

// IsFreeText reports whether t is text, and takes any that is short enough.
func (t Type) IsFreeText() bool { return t.IsText() && t.Kind.Shape() != WithMembers }

// IsBytes reports whether t is BINARY, VARBINARY or one of the BLOB types.
func (t Type) IsBytes() bool { return t.Kind.facts().family == octets }

// IsNumber reports whether t is an integer, DOUBLE or DECIMAL.
func (t Type) IsNumber() bool { return t.Kind.facts().family == numbers }

// HasFraction reports whether the type holds amounts: numbers that need not be whole, or money.
func (t Type) HasFraction() bool { return t.Kind == Decimal || t.Kind == Double || t.Kind == Currency }

// IsTime reports whether t is DATE, DATETIME or TIMESTAMP.
func (t Type) IsTime() bool { return t.Kind.facts().family == times }

// IsLarge reports whether MySQL keeps values of the type apart from their rows, and so takes no constant for a default.
func (t Type) IsLarge() bool {
	return t.Kind == JSON || t.Kind == MultiInstance || (t.IsText() || t.IsBytes()) && t.Kind.Shape() == Bare
}

// Bits is the width of an integer type, and 0 for any other.
func (t Type) Bits() int { return int(t.Kind.facts().bits) }

// MaxLength is the most characters, or bytes, in a value of a type that is held as text. It is 0 for any other.
func (t Type) MaxLength() int {
	switch f := t.Kind.facts(); {
	case f.form != AsText:
		return 0
	case f.shape == WithLength:
		return t.Size
	case f.shape == WithMembers:
		return t.longestMembers()
	default:
		return int(f.most)
	}
}

// accepts reports whether a source field may be mapped to t.
// Sizes play no part: they are checked row by row.
func (t Type) accepts(source SourceField) bool {
	from := source.Type
	switch {
	case from.Kind == "" || source.Loose:
		return true
	case t.Kind == Year, t.Kind == Bit:
		return from.Kind == t.Kind || from.IsNumber() || from.Kind == Boolean
	case t.Kind == Time, t.IsBytes(): // which other systems send as text
		return from.Kind == t.Kind || from.IsText() || t.IsBytes() && from.IsBytes()
	case t.Kind == JSON:
		return from.Kind == JSON || from.Kind == MultiInstance || from.IsText()
	case t.IsText():
		return from.IsText() || from.IsBytes() || from.Kind == JSON || from.Kind == Time || from.Kind == Year
	case t.IsNumber():
		return from.IsNumber() || from.Kind == Year || from.Kind == Bit
	case t.IsTime():
		return from.IsTime()
	case t.Kind == Boolean:
		return from.Kind == Boolean || from.Kind == Bit
	}
	return t.Kind == from.Kind && strings.EqualFold(t.Object, from.Object)
}

// String spells the type as CREATE TABLE takes it.
func (t Type) String() string {
	if t.Float {
		return string(Double) + t.details()
	}
	return string(t.Kind) + t.details()
}

// Lower is String as MySQL shows a type.
func (t Type) Lower() string {
	if t.Kind.Shape() == WithMembers {
		return strings.ToLower(string(t.Kind)) + t.details()
	}
	return strings.ToLower(t.String())
}

// details is what follows the kind.
func (t Type) details() (s string) {
	switch shape := t.Kind.Shape(); {
	case shape == WithLength:
		s = fmt.Sprintf("(%d)", t.Size)
	case shape == WithDigits:
		s = fmt.Sprintf("(%d,%d)", t.Size, t.Scale)
	case shape == WithMembers:
		s = t.Members.String()
	case t.Flag:
		s = "(1)"
	case t.Zerofill > 0:
		return fmt.Sprintf("(%d) UNSIGNED ZEROFILL", t.Zerofill)
	case t.Scale > 0:
		s = fmt.Sprintf("(%d)", t.Scale)
	case t.Object != "":
		s = " OF " + t.Object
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
	switch f := t.Kind.facts(); {
	case f.shape == WithLength && (t.Size < int(f.least) || t.Size > int(f.most)):
		return Invalid.Errorf("%s: the length must be from %d to %d%s", t, f.least, f.most, roomier(t.Kind))
	case f.shape == WithDigits && (t.Size < int(f.least) || t.Size > int(f.most)):
		return Invalid.Errorf("%s: the precision must be from %d to %d", t, f.least, f.most)
	case f.shape == WithDigits && t.Scale > min(t.Size, 30):
		return Invalid.Errorf("%s: the scale must not pass the precision, or 30", t)
	case f.shape == WithSeconds && t.Scale > maxSecondDigits:
		return Invalid.Errorf("%s: seconds have at most %d digits after the point", t, maxSecondDigits)
	case f.shape == WithMembers:
		return t.checkMembers()
	case f.shape == WithObject:
		return CheckName("business object", t.Object)
	}
	return nil
}

// roomier ends the message about a length with the kind that takes a greater one, if there is one.
func roomier(k Kind) string {
	if next, ok := map[Kind]Kind{Char: VarChar, VarChar: LongText, Binary: VarBinary, VarBinary: Blob}[k]; ok {
		return fmt.Sprintf("; %s holds more", next)
	}
	return ""
}
