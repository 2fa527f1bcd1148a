package schema

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

var _ sql.IndexAddressableTable = (*table)(nil)

// GetIndexes shows the external ID as a primary key, but only to statements
// that describe tables: there is no index for the planner to use.
func (t *table) GetIndexes(ctx *sql.Context) ([]sql.Index, error) {
	if len(t.definition.ExternalID) == 0 || !describes(ctx.Query()) {
		return nil, nil
	}
	return []sql.Index{primaryKey{t}}, nil
}

func describes(statement string) bool {
	l := syntax.Lexer{Text: statement}
	token := l.Next()
	if token.Is("SHOW") || token.Is("DESCRIBE") || token.Is("DESC") {
		return true
	}
	for ; token.Kind != syntax.End; token = l.Next() {
		for _, view := range []string{"statistics", "key_column_usage", "table_constraints", "columns"} {
			if token.Kind != syntax.String && strings.EqualFold(token.Value(), view) {
				return true
			}
		}
	}
	return false
}

func (*table) IndexedAccess(*sql.Context, sql.IndexLookup) sql.IndexedTable { return nil }
func (*table) PreciseMatch() bool                                           { return false }

type primaryKey struct{ table *table }

func (primaryKey) ID() string                                 { return "PRIMARY" }
func (k primaryKey) Database() string                         { return k.table.database }
func (k primaryKey) Table() string                            { return k.table.Name() }
func (primaryKey) IsUnique() bool                             { return true }
func (primaryKey) IsSpatial() bool                            { return false }
func (primaryKey) IsFullText() bool                           { return false }
func (primaryKey) IsVector() bool                             { return false }
func (primaryKey) IsGenerated() bool                          { return false }
func (primaryKey) Comment() string                            { return "" }
func (primaryKey) IndexType() string                          { return "BTREE" }
func (primaryKey) PrefixLengths() []uint16                    { return nil }
func (primaryKey) CanSupport(*sql.Context, ...sql.Range) bool { return false }
func (primaryKey) CanSupportOrderBy(sql.Expression) bool      { return false }
func (primaryKey) CoversColumns([]string) bool                { return false }

func (k primaryKey) Expressions() (names []string) {
	for _, c := range k.ColumnExpressionTypes(nil) {
		names = append(names, c.Expression)
	}
	return names
}

func (k primaryKey) ColumnExpressionTypes(*sql.Context) (columns []sql.ColumnExpressionType) {
	for _, f := range k.table.definition.Key() {
		columns = append(columns, sql.ColumnExpressionType{Expression: k.Table() + "." + f.Name, Type: sqltype.Of(f.Type)})
	}
	return columns
}
