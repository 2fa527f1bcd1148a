package rewrite

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// percentile puts MEDIAN or PERCENTILE_CONT in the place of the aggregate that
// has carried it through the binder. It is nil for any other.
func (m *mender) percentile(carrier *functions.Aggregate, s scope) sql.Expression {
	children := carrier.Children()
	if len(children) == 0 {
		return nil
	}
	marker := children[0]
	for isDisguise(marker) {
		marker = marker.Children()[0]
	}
	args, ok := functions.Marked(marker, syntax.Percentile)
	if !ok {
		return nil
	}
	if len(args) != 3 {
		m.failed(catalog.Syntax.Errorf("write MEDIAN(x), or PERCENTILE_CONT(fraction) WITHIN GROUP (ORDER BY x)"))
		return carrier
	}
	direction, _ := args[2].(*expression.Literal)
	fraction, value := functions.Typed(m.ctx, m.value(args[0], s)), functions.Typed(m.ctx, m.local(m.value(args[1], s)))
	a, err := functions.NewPercentile(m.ctx, value, fraction, direction != nil && direction.Val == true)
	if m.failed(err) {
		return carrier
	}
	window, err := carrier.Window().FromExpressions(m.ctx, each(children[1:], func(key sql.Expression) sql.Expression { return m.expr(key, s) }))
	m.failed(err)
	return a.WithWindow(m.ctx, window).WithId(carrier.Id())
}

// isPercentile finds the arguments of MEDIAN or PERCENTILE_CONT, which are no value of their own.
func isPercentile(e ast.Expr) bool {
	f, ok := e.(*ast.FuncExpr)
	if ok && f.Name.EqualString("coalesce") && len(f.Exprs) == 1 && operandOf(f) != nil {
		return isPercentile(*operandOf(f))
	}
	return ok && f.Name.EqualString(syntax.Percentile)
}

func isDisguise(e sql.Expression) bool {
	f, ok := e.(sql.FunctionExpression)
	return ok && len(e.Children()) == 1 && (f.FunctionName() == "coalesce" || f.FunctionName() == functions.Untyped)
}
