package schema

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// Function implements sql.FunctionProvider. It adds HAS_ROLE, which needs the session.
func (p Provider) Function(ctx *sql.Context, schema, name string) (sql.Function, bool) {
	if name == "has_role" {
		return sql.FunctionN{Name: name, Fn: hasRole}, true
	}
	return p.FunctionProvider.Function(ctx, schema, name)
}

// hasRole answers while the statement is bound, so that a policy knows which roles it rests on.
func hasRole(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	if len(args) != 1 {
		return nil, sql.ErrInvalidArgumentNumber.New("has_role", 1, len(args))
	}
	var role string
	if constant, ok := rewrite.Undisguised(args[0]).(*expression.Literal); ok {
		role, _ = constant.Val.(string)
	}
	if role == "" {
		return nil, sqlerr.Of(catalog.Invalid.Errorf("HAS_ROLE takes the name of a role, in quotes"))
	}
	var has int8
	if s := session.Of(ctx); s != nil && s.Tx.Catalog().HasRole(role) {
		has = 1
	}
	// A bare number would be taken for a column's position in ORDER BY or GROUP BY.
	return expression.NewEquals(expression.NewLiteral(has, types.Int8), expression.NewLiteral(int8(1), types.Int8)), nil
}
