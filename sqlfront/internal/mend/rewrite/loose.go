package rewrite

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/collations"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Text is loose if it has no collation of its own, and takes that of the field which it meets:
// a constant, a variable, a column of a source(…), and whatever is made of only those. A field
// that compares by bytes prevails instead. go-mysql-server has one type for both, and takes
// every column for a field and every call for a constant, so the mender tells them apart.

// A LooseTable has rows from outside, whose text has no collation.
type LooseTable interface{ IsLoose() }

func hasLooseColumns(n sql.Node) bool {
	switch n := n.(type) {
	case *plan.TableAlias:
		return hasLooseColumns(n.Child)
	case *plan.ResolvedTable:
		_, isLoose := n.UnderlyingTable().(LooseTable)
		return isLoose
	}
	return isA[*plan.ValueDerivedTable](n)
}

func (m *mender) noteLoose(id sql.ColumnId, isLoose bool) {
	if isLoose {
		m.loose.Add(id)
	} else {
		m.loose.Remove(id)
	}
}

// passLoose makes some columns as loose as those that they are read from.
func (m *mender) passLoose(from, to []slot) {
	for i := range min(len(from), len(to)) {
		m.noteLoose(to[i].id, m.loose.Contains(from[i].id))
	}
}

// isLoose reports whether an expression is loose text.
func (m *mender) isLoose(e sql.Expression) bool {
	return functions.TypeOf(m.ctx, e).IsText() && !m.hasOwnCollation(e)
}

func (m *mender) hasOwnCollation(expr sql.Expression) bool {
	t := functions.TypeOf(m.ctx, expr)
	if !t.IsText() {
		return false
	}
	switch e := expr.(type) {
	case *expression.GetField:
		return !m.loose.Contains(e.Id())
	case *expression.CollatedExpression:
		return true
	case *plan.Subquery:
		results, ok := e.Query.(*plan.Project)
		return !ok || m.hasOwnCollation(results.Projections[0])
	case *functions.Call:
		if t.IsCollated() {
			return true
		}
	}
	return slices.ContainsFunc(expr.Children(), m.hasOwnCollation)
}

// meeting readies texts to meet one that has a collation, so that the right one prevails.
func (m *mender) meeting(exprs []sql.Expression) []sql.Expression {
	isCollated := func(e sql.Expression) bool { return functions.TypeOf(m.ctx, e).IsCollated() && m.hasOwnCollation(e) }
	hasCollate := func(e sql.Expression) bool { return functions.Typed(m.ctx, e).HasCollate(m.ctx) }
	if len(exprs) < 2 || !slices.ContainsFunc(exprs, isCollated) || slices.ContainsFunc(exprs, hasCollate) {
		return exprs
	}
	return each(exprs, func(e sql.Expression) sql.Expression {
		o := functions.Typed(m.ctx, e)
		_, isConstant := e.(*expression.Literal)
		switch {
		case isConstant || !o.Type.IsText() || o.Type.IsCurrency():
			return e
		case !m.hasOwnCollation(e):
			return o.Cast(functions.Type{Kind: functions.Text}).Expr
		case o.Type.Kind == functions.Text && !isReference(e):
			return expression.NewCollatedExpression(e, collations.Bytes)
		}
		return e
	})
}

func isAggregation(e sql.Expression) bool {
	_, ok := e.(sql.WindowAdaptableExpression)
	return ok
}
