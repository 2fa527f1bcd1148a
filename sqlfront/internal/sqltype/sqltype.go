// Package sqltype converts types and values between Prism and go-mysql-server.
package sqltype

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/collations"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Collation compares text by its bytes, as the store does.
const Collation = sql.Collation_utf8mb4_0900_bin

// maxVarChar is the longest VARCHAR that MySQL's clients expect.
const maxVarChar = 16_383

type integerType struct {
	kind             catalog.Kind
	signed, unsigned sql.Type
}

func integerTypes() [5]integerType {
	return [...]integerType{
		{catalog.TinyInt, types.Int8, types.Uint8},
		{catalog.SmallInt, types.Int16, types.Uint16},
		{catalog.MediumInt, types.Int24, types.Uint24},
		{catalog.Int, types.Int32, types.Uint32},
		{catalog.BigInt, types.Int64, types.Uint64},
	}
}

// Of returns the type in which clients see a field's values. CURRENCY is
// TINYTEXT, which no other field is, so that arithmetic on it can be refused.
func Of(t catalog.Type) sql.Type {
	switch {
	case t.Float:
		return functions.DeclaredNumber(types.MustCreateColumnDecimalType(uint8(t.Size), uint8(t.Scale)), t)
	case t.Zerofill > 0, t.Flag:
		return functions.DeclaredNumber(integerOf(t), t)
	case t.Bits() > 0:
		return integerOf(t)
	case t.IsText():
		return textOf(t)
	}
	switch t.Kind {
	case catalog.Double:
		return types.Float64
	case catalog.Decimal:
		return types.MustCreateColumnDecimalType(uint8(t.Size), uint8(t.Scale))
	case catalog.Boolean:
		return types.Boolean
	case catalog.Bit:
		return types.MustCreateBitType(uint8(t.Size))
	case catalog.Date:
		return types.Date
	case catalog.DateTime:
		return types.MustCreateDatetimeType(sqltypes.Datetime, t.Scale)
	case catalog.Timestamp:
		return types.MustCreateDatetimeType(sqltypes.Timestamp, t.Scale)
	case catalog.Time:
		return functions.ClockType(t.Scale).SQL()
	case catalog.Year:
		return functions.DeclaredNumber(types.Year, t)
	case catalog.Binary:
		return types.MustCreateBinary(sqltypes.Binary, int64(t.Size))
	case catalog.VarBinary:
		return types.MustCreateBinary(sqltypes.VarBinary, int64(t.Size))
	case catalog.TinyBlob:
		return types.TinyBlob
	case catalog.Blob: // which holds more than go-mysql-server's, whose values are checked as they are sent
		return functions.DeclaredText(types.MediumBlob, t)
	case catalog.MediumBlob:
		return types.MediumBlob
	case catalog.LongBlob:
		return types.LongBlob
	case catalog.JSON, catalog.MultiInstance:
		return types.JSON
	case catalog.Currency:
		return types.CreateTinyText(Collation)
	case catalog.Instance:
		return types.MustCreateString(sqltypes.VarChar, catalog.MaxIDLength, Collation)
	default:
		return types.CreateText(Collation)
	}
}

func integerOf(t catalog.Type) sql.Type {
	all := integerTypes()
	found := all[slices.IndexFunc(all[:], func(i integerType) bool { return i.kind == t.Kind })]
	if t.Unsigned {
		return found.unsigned
	}
	return found.signed
}

func textOf(t catalog.Type) sql.Type {
	collation := collations.ID(t.Collation)
	switch {
	case t.Kind == catalog.Char:
		return types.MustCreateString(sqltypes.Char, int64(t.Size), collation)
	case t.Kind == catalog.VarChar && t.Size <= maxVarChar:
		return types.MustCreateString(sqltypes.VarChar, int64(t.Size), collation)
	case t.Kind == catalog.Enum, t.Kind == catalog.Set:
		return functions.DeclaredText(types.MustCreateString(sqltypes.VarChar, int64(min(t.MaxLength(), maxVarChar)), collation), t)
	case t.Kind == catalog.MediumText:
		return functions.DeclaredText(types.CreateMediumText(collation), t)
	case t.Kind == catalog.LongText:
		return functions.DeclaredText(types.CreateLongText(collation), t)
	}
	return types.CreateText(collation)
}

// From returns the field type that holds all the values of t, if there is one.
func From(t sql.Type) (catalog.Type, bool) {
	switch field := functions.DeclaredField(t); {
	case field.Kind != "":
		return field, true
	case types.IsBoolean(t):
		return catalog.Type{Kind: catalog.Boolean}, true
	case types.IsJSON(t):
		return catalog.Type{Kind: catalog.JSON}, true
	case t.Type() == sqltypes.Time:
		return catalog.Type{Kind: catalog.Time, Scale: functions.Describe(t).Scale}, true
	}
	for _, i := range integerTypes() {
		if t.Type() == i.signed.Type() || t.Type() == i.unsigned.Type() {
			return catalog.Type{Kind: i.kind, Unsigned: t.Type() == i.unsigned.Type()}, true
		}
	}
	switch t := t.(type) {
	case sql.DecimalType:
		return catalog.Type{Kind: catalog.Decimal, Size: int(t.Precision()), Scale: int(t.Scale())}, t.Precision() <= catalog.MaxPrecision
	case sql.DatetimeType:
		if types.IsDateType(t) {
			return catalog.Type{Kind: catalog.Date}, true
		} else if types.IsTimestampType(t) {
			return catalog.Type{Kind: catalog.Timestamp, Scale: t.Precision()}, true
		}
		return catalog.Type{Kind: catalog.DateTime, Scale: t.Precision()}, true
	case sql.StringType:
		collation, _ := collations.Declared(t.Collation())
		switch size := int(t.MaxCharacterLength()); {
		case isBytes(t):
			return bytesFrom(t), true
		case t.Type() == sqltypes.Text && t.MaxByteLength() == types.TinyText.MaxByteLength():
			return catalog.Type{Kind: catalog.Currency}, true
		case t.Type() == sqltypes.Char && size > 0:
			return catalog.Type{Kind: catalog.Char, Size: size, Collation: collation}, true
		case t.Type() == sqltypes.VarChar && size > 0:
			return catalog.Type{Kind: catalog.VarChar, Size: size, Collation: collation}, true
		}
		return catalog.Type{Kind: catalog.Text, Collation: collation}, true
	}
	return catalog.Type{Kind: catalog.Double}, types.IsFloat(t)
}

func isBytes(t sql.Type) bool {
	text, ok := t.(sql.StringType)
	return ok && text.Collation() == sql.Collation_binary
}

func bytesFrom(t sql.StringType) catalog.Type {
	switch size := int(t.MaxByteLength()); {
	case t.Type() == sqltypes.Binary:
		return catalog.Type{Kind: catalog.Binary, Size: size}
	case t.Type() == sqltypes.VarBinary:
		return catalog.Type{Kind: catalog.VarBinary, Size: size}
	case t.Equals(types.TinyBlob):
		return catalog.Type{Kind: catalog.TinyBlob}
	case t.Equals(types.MediumBlob):
		return catalog.Type{Kind: catalog.MediumBlob}
	}
	return catalog.Type{Kind: catalog.LongBlob}
}

// Nearest is From with a fallback, for values that are then checked one by one.
// NULL has no type.
func Nearest(t sql.Type) catalog.Type {
	switch found, exact := From(t); {
	case exact:
		return found
	case found.Kind == catalog.Decimal:
		return catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision, Scale: min(found.Scale, 18)}
	case t.Type() == sqltypes.Null:
		return catalog.Type{}
	}
	return catalog.Type{Kind: catalog.Text}
}
