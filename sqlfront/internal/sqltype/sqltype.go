// Package sqltype converts types and values between Prism and go-mysql-server.
package sqltype

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/catalog"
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
	for _, i := range integerTypes() {
		if i.kind == t.Kind && t.Unsigned {
			return i.unsigned
		} else if i.kind == t.Kind {
			return i.signed
		}
	}
	text := func(base query.Type, size int) sql.Type { return types.MustCreateString(base, int64(size), Collation) }
	switch t.Kind {
	case catalog.Double:
		return types.Float64
	case catalog.Decimal:
		return types.MustCreateColumnDecimalType(uint8(t.Size), uint8(t.Scale))
	case catalog.Boolean:
		return types.Boolean
	case catalog.Date:
		return types.Date
	case catalog.DateTime:
		return types.MustCreateDatetimeType(sqltypes.Datetime, t.Scale)
	case catalog.Timestamp:
		return types.MustCreateDatetimeType(sqltypes.Timestamp, t.Scale)
	case catalog.Currency:
		return types.CreateTinyText(Collation)
	case catalog.MultiInstance:
		return types.JSON
	case catalog.Instance:
		return text(sqltypes.VarChar, catalog.MaxIDLength)
	case catalog.Char:
		return text(sqltypes.Char, t.Size)
	default:
		if t.Kind == catalog.VarChar && t.Size <= maxVarChar {
			return text(sqltypes.VarChar, t.Size)
		}
		return types.CreateText(Collation)
	}
}

// From returns the field type that holds all the values of t, if there is one.
func From(t sql.Type) (catalog.Type, bool) {
	if types.IsBoolean(t) {
		return catalog.Type{Kind: catalog.Boolean}, true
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
		switch size := int(t.MaxCharacterLength()); {
		case types.IsBinaryType(t):
			return catalog.Type{}, false
		case t.Type() == sqltypes.Text && t.MaxByteLength() == types.TinyText.MaxByteLength():
			return catalog.Type{Kind: catalog.Currency}, true
		case t.Type() == sqltypes.Char && size > 0:
			return catalog.Type{Kind: catalog.Char, Size: size}, true
		case t.Type() == sqltypes.VarChar && size > 0:
			return catalog.Type{Kind: catalog.VarChar, Size: size}, true
		}
		return catalog.Type{Kind: catalog.Text}, true
	}
	return catalog.Type{Kind: catalog.Double}, types.IsFloat(t)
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
