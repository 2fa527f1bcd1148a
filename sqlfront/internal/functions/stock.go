package functions

import (
	"github.com/dolthub/go-mysql-server/sql"
)

// A stockCall is go-mysql-server's own function, standing in for one of ours.
// It gives way once its arguments allow, which they often do after they have
// been mended: the binder gives a CASE the collation of its constants.
type stockCall struct {
	sql.Expression
	definition *definition
	args       []sql.Expression
}

func (d *definition) callStock(ctx *sql.Context, args []sql.Expression) (sql.Expression, error) {
	stock, err := d.stock.NewInstance(ctx, args)
	if err != nil || len(args) == 0 {
		return stock, err
	}
	return &stockCall{stock, d, args}, nil
}

func (c *stockCall) FunctionName() string { return c.definition.name }

func (c *stockCall) Description() string { return c.definition.name }

func (c *stockCall) Children() []sql.Expression { return c.args }

func (c *stockCall) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return c.definition.call(ctx, children...)
}

func (c *stockCall) CollationCoercibility(ctx *sql.Context) (collation sql.CollationID, coercibility byte) {
	return sql.GetCoercibility(ctx, c.Expression)
}
