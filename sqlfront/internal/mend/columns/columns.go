// Package columns mends SHOW COLUMNS. go-mysql-server's own spells a collation
// as a part of the type, and reports the default for every column.
package columns

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/collations"
)

// The places in a row of SHOW FULL COLUMNS.
const (
	nameAt      = 0
	collationAt = 2
)

// A Builder runs SHOW COLUMNS by way of Base, and leaves every other node to Next.
type Builder struct{ Base, Next sql.NodeExecBuilder }

// Build implements sql.NodeExecBuilder.
func (b Builder) Build(ctx *sql.Context, node sql.Node, outer sql.Row) (sql.RowIter, error) {
	show, ok := node.(*plan.ShowColumns)
	if !ok || !slices.ContainsFunc(show.TargetSchema(), isCollated) {
		return b.Next.Build(ctx, node, outer)
	}
	schema, names := withoutCollations(show.TargetSchema())
	plain, err := show.WithTargetSchema(schema)
	if err != nil {
		return nil, err
	}
	iter, err := b.Base.Build(ctx, plain, outer)
	if err != nil || !show.Full {
		return iter, err
	}
	rows, err := sql.RowIterToRows(ctx, iter)
	for _, row := range rows {
		if column, _ := row[nameAt].(string); names[column] != "" {
			row[collationAt] = names[column]
		}
	}
	return sql.RowsToRowIter(rows...), err
}

func isCollated(c *sql.Column) bool {
	text, ok := c.Type.(sql.TypeWithCollation)
	return ok && text.Collation() != collations.Bytes && text.Collation() != sql.Collation_binary
}

// A spelledType is one that is only printed.
type spelledType struct {
	sqlType
	spelling string
}

// sqlType has a name by which it can be embedded beside its method Type.
type sqlType = sql.Type

func (t spelledType) String() string { return t.spelling }

// withoutCollations takes them out of a schema, and returns their names by column.
func withoutCollations(schema sql.Schema) (plain sql.Schema, names map[string]string) {
	plain, names = schema.Copy(), map[string]string{}
	for _, c := range plain {
		if text, ok := c.Type.(sql.TypeWithCollation); ok && isCollated(c) {
			names[c.Name] = text.Collation().Name()
			c.Type = spelledType{c.Type, text.StringWithTableCollation(text.Collation())}
		}
	}
	return plain, names
}
