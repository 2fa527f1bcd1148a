package pushdown

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// placeFilter keeps in the server only the conditions that the store cannot test.
func (p *planner) placeFilter(n *plan.Filter, at position) (sql.Node, error) {
	conditions := expression.SplitConjunction(p.ctx, n.Expression)
	if split, err := p.split(n.Child, conditions, at); split != nil || err != nil {
		return split, err
	}
	at.joined, at.filters = true, &conditions
	child, err := p.place(n.Child, at)
	if err != nil {
		return nil, err
	}
	return p.filter(child, conditions, at)
}

// split pushes a relation down with as many as it can of some conditions and of
// those of its inner joins, and tests the rest in the server. It is nil where
// the relation itself cannot be pushed, or is better joined in the server.
func (p *planner) split(n sql.Node, conditions []sql.Expression, at position) (sql.Node, error) {
	if at.joined {
		return nil, nil
	}
	n, lifted := p.liftConditions(n)
	t := p.translator()
	b := t.relation(n)
	pushed, rest := t.filterWhatItCan(b, slices.Concat(lifted, conditions))
	// go-mysql-server makes joins of the subqueries in a filter.
	if rewrite.HasSubquery(p.ctx, rest...) || p.losesJoinKey(n, pushed, rest) || !p.runs(t, b) {
		return nil, nil
	}
	if len(pushed) > 0 {
		n = plan.NewFilter(p.ctx, expression.JoinAnd(pushed...), n)
	}
	return p.filter(p.query(t, b, n, at), rest, at)
}

// liftConditions takes the conditions off the inner joins for which a filter
// on top does as well.
func (p *planner) liftConditions(n sql.Node) (sql.Node, []sql.Expression) {
	join, ok := n.(*plan.JoinNode)
	if !ok {
		return n, nil
	}
	left, conditions := p.liftConditions(join.Left())
	switch join.Op {
	case plan.JoinTypeLeftOuter:
		return plan.NewJoin(p.ctx, left, join.Right(), join.Op, join.Filter), conditions
	case plan.JoinTypeInner, plan.JoinTypeCross:
		right, more := p.liftConditions(join.Right())
		return plan.NewCrossJoin(p.ctx, left, right), slices.Concat(conditions, more, expression.SplitConjunction(p.ctx, join.Filter))
	default:
		return n, nil
	}
}

func (p *planner) filter(n sql.Node, conditions []sql.Expression, at position) (sql.Node, error) {
	if len(conditions) == 0 {
		return n, nil
	}
	return p.placeSubqueries(plan.NewFilter(p.ctx, expression.JoinAnd(conditions...), n), at.obstacle)
}

// placeJoin leaves a join to the server, and hands its tables the filters above it.
func (p *planner) placeJoin(n *plan.JoinNode, at position) (sql.Node, error) {
	at.whole, at.joined = false, true
	left, right := at, at
	if n.Op != plan.JoinTypeInner && n.Op != plan.JoinTypeCross {
		// To filter a side that the join fills with NULL, by a condition from above, would add rows.
		left.filters, right.filters = nil, nil
	}
	if n.Op == plan.JoinTypeLeftOuter {
		left.filters, right.filters = at.filters, new(expression.SplitConjunction(p.ctx, n.Filter))
	}
	return p.placeBelow(n, left, right)
}
