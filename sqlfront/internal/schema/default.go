package schema

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// describeDefault gives a column the values that Prism gives its field. They are only shown: every write goes through the engine.
func describeDefault(c *sql.Column, f catalog.Field) {
	c.Extra, c.AutoIncrement = syntax.Extra(f), f.IsNumbered()
	if text := syntax.ShownDefault(f); text != nil {
		shown := unquoted{expression.NewLiteral(*text, types.LongText), *text}
		c.Default = &sql.ColumnDefaultValue{Expr: shown, OutType: types.LongText, Literal: true, ReturnNil: c.Nullable}
	}
}

// unquoted keeps DESCRIBE from showing a default in quotes.
type unquoted struct {
	*expression.Literal
	text string
}

func (u unquoted) String() string { return u.text }

var _ sql.AutoIncrementTable = (*table)(nil)

// PeekNextAutoIncrementValue is for information_schema, which shows 0 as NULL.
func (t *table) PeekNextAutoIncrementValue(ctx *sql.Context) (uint64, error) {
	return session.Of(ctx).Tx.Read().NextNumber(t.definition), nil
}

func (*table) GetNextAutoIncrementValue(*sql.Context, any) (uint64, error) { return 0, errLeftToChange }
func (*table) AutoIncrementSetter(*sql.Context) sql.AutoIncrementSetter    { return nil }
