package functions

import (
	"bytes"
	"encoding/hex"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/catalog"
)

// Some fields have more to their types than go-mysql-server's can say. Their values
// are plain texts and numbers, whose type carries the field's own along with it.

// A declaredText is an ENUM or a SET, or a long text or a BLOB, which would pass for any computed one.
type declaredText struct {
	sql.StringType
	field catalog.Type
}

// DeclaredText is a type of text that remembers its field's.
func DeclaredText(plain sql.StringType, field catalog.Type) sql.Type {
	return declaredText{plain, field}
}

func (t declaredText) String() string { return t.field.Lower() }

func (t declaredText) Equals(other sql.Type) bool { return DeclaredField(other) == t.field }

// StringWithTableCollation implements sql.TypeWithCollation.
func (t declaredText) StringWithTableCollation(sql.CollationID) string { return t.String() }

// WithNewCollation implements sql.TypeWithCollation.
func (declaredText) WithNewCollation(id sql.CollationID) (sql.Type, error) {
	return types.CreateLongText(id), nil
}

// A declaredNumber is a YEAR, a TINYINT(1), an integer with ZEROFILL, or a DOUBLE(m,d).
type declaredNumber struct {
	sqlType
	field catalog.Type
}

// sqlType has a name by which it can be embedded beside its method Type.
type sqlType = sql.Type

// DeclaredNumber is a type of number that is shown as its field's is.
func DeclaredNumber(plain sql.Type, field catalog.Type) sql.Type { return declaredNumber{plain, field} }

func (t declaredNumber) String() string { return t.field.Lower() }

func (t declaredNumber) Equals(other sql.Type) bool { return DeclaredField(other) == t.field }

// IsNumericType implements sql.NumberType, by which information_schema knows an integer's digits.
func (t declaredNumber) IsNumericType() bool { return t.field.Bits() > 0 }

// IsFloat implements sql.NumberType.
func (t declaredNumber) IsFloat() bool { return t.field.Float }

// DisplayWidth implements sql.NumberType.
func (t declaredNumber) DisplayWidth() int { return Width(t.field) }

func (t declaredNumber) Type() query.Type {
	if t.field.Float {
		return sqltypes.Float64
	}
	return t.sqlType.Type()
}

func (t declaredNumber) SQL(ctx *sql.Context, dest []byte, v Value) (sqltypes.Value, error) {
	spelled, err := t.sqlType.SQL(ctx, dest, v)
	if err != nil || spelled.IsNull() {
		return spelled, err
	}
	zeros := bytes.Repeat([]byte("0"), max(Width(t.field)-spelled.Len(), 0))
	return sqltypes.MakeTrusted(t.Type(), append(zeros, spelled.Raw()...)), nil
}

// Width is the digits to which a field's integers are padded, or 0.
func Width(field catalog.Type) int {
	if field.Kind == catalog.Year {
		return len("2006")
	}
	return int(field.Zerofill)
}

// DeclaredField returns the type of the field that a column is, if that is a BIT or one of those above.
func DeclaredField(t sql.Type) catalog.Type {
	switch t := t.(type) {
	case declaredText:
		return t.field
	case declaredNumber:
		return t.field
	case types.BitType:
		return catalog.Type{Kind: catalog.Bit, Size: int(t.NumberOfBits())}
	}
	return catalog.Type{}
}

// Field is the DeclaredField of the type.
func (t Type) Field() catalog.Type { return DeclaredField(t.Declared) }

// HasMembers reports whether t is an ENUM or a SET, which is text except that it counts and sorts as its number.
func (t Type) HasMembers() bool { return t.Field().Kind.Shape() == catalog.WithMembers }

// plain is the type of what is computed from a value of t.
func (t Type) plain() Type {
	if text, ok := t.Declared.(declaredText); ok {
		return Describe(text.StringType)
	}
	switch {
	case t.Field().Kind == "":
	case t.Kind == Decimal && !t.Field().Float: // of 64 bits without a sign
		t.Declared = types.Uint64
	default:
		t.Declared = nil
	}
	return t
}

// Plain is the operand without what its field has declared.
func (o Operand) Plain() Operand {
	if o.Type.Field().Kind == "" {
		return o
	}
	return o.Cast(o.Type.plain())
}

// Ranked is the number of an ENUM or a SET, and any other operand as it is.
func (o Operand) Ranked() Operand {
	switch field := o.Type.Field(); field.Kind {
	case catalog.Enum:
		return o.Cast(integerType(len("65535")))
	case catalog.Set:
		return o.Cast(decimalType(len("18446744073709551615"), 0, 0))
	default:
		return o
	}
}

// AsShown is a field's number as a function of text sees it: with its zeros, or as the bytes of a BIT.
func (o Operand) AsShown() Operand {
	declared, result := o.Type.Declared, typeFor(Text)
	if o.Type.Field().Kind == catalog.Bit {
		result = Describe(types.LongBlob)
	}
	return derive("as shown", result, func(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
		spelled, err := declared.SQL(ctx, nil, v[0])
		if result.IsBytes() {
			return spelled.Raw(), err
		}
		return spelled.ToString(), err
	}, o)
}

// BytesKey names the call that Operand.BytesKey makes.
const BytesKey = "bytes key"

// BytesKey is a text that compares and sorts as the bytes of a string do. It is how a store holds them.
func (o Operand) BytesKey() Operand {
	return derive(BytesKey, typeFor(Text), func(_ *sql.Context, _ *Call, v []Value) (Value, error) {
		raw, isBytes := v[0].([]byte)
		if !isBytes {
			raw = []byte(as[string](v[0]))
		}
		return hex.EncodeToString(raw), nil
	}, o)
}

// FromBytewise undoes Bytewise.
func (o Operand) FromBytewise() Operand {
	return derive("from bytewise", Describe(types.LongBlob), func(_ *sql.Context, _ *Call, v []Value) (Value, error) {
		raw := []byte{}
		for _, r := range as[string](v[0]) {
			raw = append(raw, byte(r))
		}
		return raw, nil
	}, o)
}

// StorableKey is what bytes or a TIME are grouped and sorted by, since a store computes only with texts and numbers.
func (o Operand) StorableKey() Operand {
	switch {
	case o.Type.IsBytes():
		return o.BytesKey()
	case o.Type.IsClock():
		return o.number()
	}
	return o
}
