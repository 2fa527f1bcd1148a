package planner

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/pushdown"
)

// InStore returns the formula as the store would compute it, or nil if it cannot.
// Each of the formula's columns stands for the value that has the same index, and cannot be read where that is nil.
func (f *Formula) InStore(columns sql.Schema, values []query.Expr) query.Expr {
	return pushdown.Value(f.rows.ctx, f.rows.plan, func(name string) query.Expr {
		if i := columns.IndexOfColName(name); i >= 0 {
			return values[i]
		}
		return nil
	})
}

// MayRead is false for a column whose value makes no difference to Eval.
func (f *Formula) MayRead(column string) (found bool) {
	transform.InspectExpressions(f.rows.ctx, f.rows.plan, func(_ *sql.Context, e sql.Expression) bool {
		mention, isColumn := e.(*expression.GetField)
		_, isSubquery := e.(*plan.Subquery)
		found = found || isSubquery || isColumn && strings.EqualFold(mention.Name(), column)
		return !found
	})
	return found
}
