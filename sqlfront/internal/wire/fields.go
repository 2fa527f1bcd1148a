package wire

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/origin"
	"github.com/prism/prism/sqlfront/internal/session"
)

// anyDecimals says that a number has no fixed scale. C clients round a DOUBLE to any other.
const anyDecimals = 31

// fields describes a result's columns to the client. Only a SELECT has origins.
func fields(ctx *sql.Context, schema sql.Schema, origins []origin.Origin) []*query.Field {
	set := session.Of(ctx).ResultCharset()
	described := make([]*query.Field, len(schema))
	for i, c := range schema {
		var from origin.Origin
		if len(origins) == len(schema) {
			from = origins[i]
		}
		f := &query.Field{
			Name: set.Label(c.Name), OrgName: set.Label(from.Field),
			Table: set.Label(from.Alias), OrgTable: set.Label(from.Table), Database: set.Label(from.Database),
			Type: c.Type.Type(), Charset: uint32(sql.Collation_binary), ColumnLength: c.Type.MaxTextResponseByteLength(ctx),
			Decimals: decimalsOf(c.Type),
		}
		_, ofType := sqltypes.TypeToMySQL(f.Type)
		f.Flags = uint32(ofType) | flag(!c.Nullable, query.MySqlFlag_NOT_NULL_FLAG) | flag(from.IsKey, query.MySqlFlag_PRI_KEY_FLAG)
		switch field := functions.DeclaredField(c.Type); {
		case field.Kind == catalog.Enum:
			f.Type, f.Flags = sqltypes.Enum, f.Flags|uint32(query.MySqlFlag_ENUM_FLAG)
		case field.Kind == catalog.Set:
			f.Type, f.Flags = sqltypes.Set, f.Flags|uint32(query.MySqlFlag_SET_FLAG)
		case field.Flag:
			f.ColumnLength = 1
		case field.Float:
			f.Decimals = uint32(field.Scale)
		case functions.Width(field) > 0:
			f.ColumnLength, f.Flags = uint32(functions.Width(field)), f.Flags|uint32(query.MySqlFlag_ZEROFILL_FLAG|query.MySqlFlag_UNSIGNED_FLAG)
		}
		if isText(f.Type) {
			f.Charset = uint32(set.ID())
			f.ColumnLength = f.ColumnLength / uint32(sql.CharacterSet_utf8mb4.MaxLength()) * uint32(set.ID().MaxLength())
		}
		described[i] = f
	}
	return described
}

func decimalsOf(t sql.Type) uint32 {
	switch t := t.(type) {
	case sql.DecimalType:
		return uint32(t.Scale())
	case sql.DatetimeType:
		return uint32(t.Precision())
	case types.TimeType:
		return uint32(functions.Describe(t).Scale)
	}
	return flag(types.IsFloat(t), anyDecimals)
}

// isText reports whether the values of a type are in a character set.
func isText(t query.Type) bool {
	return sqltypes.IsText(t) || t == sqltypes.Enum || t == sqltypes.Set || t == sqltypes.TypeJSON
}

func flag[T query.MySqlFlag | int](set bool, value T) uint32 {
	if set {
		return uint32(value)
	}
	return 0
}
