package wire

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/sqlfront/internal/session"
)

// fields describes a result's columns to the client.
func fields(ctx *sql.Context, schema sql.Schema) []*query.Field {
	text := ctx.GetCharacterSetResults()
	if text == sql.CharacterSet_Unspecified {
		text = sql.CharacterSet_utf8mb4
	}
	described := make([]*query.Field, len(schema))
	for i, c := range schema {
		f := &query.Field{
			Name: c.Name, OrgName: c.Name, Table: c.Source, OrgTable: c.Source, Database: c.DatabaseSource,
			Type: c.Type.Type(), Charset: uint32(text), ColumnLength: c.Type.MaxTextResponseByteLength(ctx),
			Flags: flag(!c.Nullable, query.MySqlFlag_NOT_NULL_FLAG) | flag(c.PrimaryKey, query.MySqlFlag_PRI_KEY_FLAG) |
				flag(types.IsUnsigned(c.Type), query.MySqlFlag_UNSIGNED_FLAG),
		}
		switch t := c.Type.(type) {
		case sql.DecimalType:
			f.Decimals = uint32(t.Scale())
		case sql.DatetimeType:
			f.Decimals = uint32(t.Precision())
		}
		if described[i] = f; types.IsBinaryType(c.Type) {
			f.Charset = uint32(sql.Collation_binary)
		}
	}
	return described
}

func flag[T query.MySqlFlag | int](set bool, value T) uint32 {
	if set {
		return uint32(value)
	}
	return 0
}

// serverNoBackslashEscapes is a flag of the protocol that vitess lacks.
const serverNoBackslashEscapes = 0x0200

// statusOf tells the client whether it is in a transaction, and how to escape text.
func statusOf(ctx *sql.Context) uint32 {
	autocommit, _ := plan.IsSessionAutocommit(ctx)
	return flag(autocommit, mysql.ServerStatusAutocommit) | flag(ctx.GetTransaction() != nil, mysql.ServerInTransaction) |
		flag(session.Of(ctx).Mode().NoBackslashEscapes, serverNoBackslashEscapes)
}
