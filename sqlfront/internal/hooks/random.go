package hooks

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/analyzer"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// unlessRandom keeps the rule that simplifies conditions from a plan that draws random values.
// The rule computes once whatever reads no column, and so would keep all rows or none for RAND() < 0.1.
func unlessRandom(stock analyzer.Rule) []analyzer.Rule {
	guarded := rule(func(s step) (sql.Node, transform.TreeIdentity, error) {
		if drawsRandomly(s.ctx, s.node) {
			return s.unchanged()
		}
		return stock.Apply(s.ctx, s.analyzer, s.node, s.scope, s.selects, s.flags)
	}).forAnalyzer()
	guarded.Id = stock.Id
	return []analyzer.Rule{guarded}
}

func drawsRandomly(ctx *sql.Context, root sql.Node) (draws bool) {
	inspect := func(_ *sql.Context, e sql.Expression) bool {
		switch e := e.(type) {
		case *plan.Subquery:
			draws = draws || drawsRandomly(ctx, e.Query)
		case sql.FunctionExpression:
			draws = draws || slices.Contains([]string{"rand", "random_bytes", "uuid", "uuid_short"}, e.FunctionName())
		}
		return !draws
	}
	transform.InspectWithOpaque(ctx, root, func(_ *sql.Context, n sql.Node) bool {
		if computes, ok := n.(sql.Expressioner); ok {
			for _, e := range computes.Expressions() {
				sql.Inspect(ctx, e, inspect)
			}
		}
		return !draws
	})
	return draws
}
