package rewrite

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// KeyJoins moves the equalities of a WHERE into the inner joins that they are keys
// of, which go-mysql-server does only where both of their sides are bare columns.
func KeyJoins(ctx *sql.Context, root sql.Node) (sql.Node, transform.TreeIdentity, error) {
	return transform.Node(ctx, root, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		filter, ok := n.(*plan.Filter)
		if !ok {
			return n, transform.SameTree, nil
		}
		child, conditions := filter.Child, expression.SplitConjunction(ctx, filter.Expression)
		var rest []sql.Expression
		for _, condition := range conditions {
			if !isComputedEquality(condition) {
				rest = append(rest, condition)
				continue
			}
			if keyed, moved := withJoinKey(ctx, child, condition); moved {
				child = keyed
			} else {
				rest = append(rest, condition)
			}
		}
		switch {
		case len(rest) == len(conditions):
			return n, transform.SameTree, nil
		case len(rest) == 0:
			return child, transform.NewTree, nil
		}
		return plan.NewFilter(ctx, expression.JoinAnd(rest...), child), transform.NewTree, nil
	})
}

func isComputedEquality(condition sql.Expression) bool {
	equals, ok := condition.(*expression.Equals)
	return ok && slices.ContainsFunc(equals.Children(), func(side sql.Expression) bool { return len(side.Children()) > 0 })
}

// withJoinKey adds a condition to the inner join that it is a key of, and reports whether there is one.
func withJoinKey(ctx *sql.Context, n sql.Node, condition sql.Expression) (sql.Node, bool) {
	join, ok := n.(*plan.JoinNode)
	if !ok {
		return n, false
	}
	isInner := join.Op == plan.JoinTypeInner || join.Op == plan.JoinTypeCross
	if !isInner && join.Op != plan.JoinTypeLeftOuter {
		return n, false
	}
	if left, moved := withJoinKey(ctx, join.Left(), condition); moved {
		return plan.NewJoin(ctx, left, join.Right(), join.Op, join.Filter), true
	}
	if !isInner {
		return n, false
	}
	if right, moved := withJoinKey(ctx, join.Right(), condition); moved {
		return plan.NewJoin(ctx, join.Left(), right, join.Op, join.Filter), true
	}
	if !IsHashKey(ctx, condition, stableColumns(join.Left()), stableColumns(join.Right())) {
		return n, false
	}
	on := append(expression.SplitConjunction(ctx, join.Filter), condition)
	return plan.NewInnerJoin(ctx, join.Left(), join.Right(), expression.JoinAnd(on...)), true
}

// HashJoins turns nested loops into hash joins where their conditions include
// an equality, which go-mysql-server does only where they are all equalities.
// The plan's joins must have been planned, and must not see an outer row.
func HashJoins(ctx *sql.Context, root sql.Node) (sql.Node, transform.TreeIdentity, error) {
	return transform.Node(ctx, root, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		join, ok := n.(*plan.JoinNode)
		if !ok || join.Op != plan.JoinTypeInner && join.Op != plan.JoinTypeLeftOuter {
			return n, transform.SameTree, nil
		}
		probe, key := hashKeys(ctx, join)
		if len(key) == 0 {
			return n, transform.SameTree, nil
		}
		op := join.Op.AsHash()
		return plan.NewJoin(ctx, join.Left(), plan.NewHashLookup(ctx, join.Right(), key, probe, op), op, join.Filter), transform.NewTree, nil
	})
}

func hashKeys(ctx *sql.Context, join *plan.JoinNode) (probe, key expression.Tuple) {
	left, right := stableColumns(join.Left()), stableColumns(join.Right())
	for _, condition := range expression.SplitConjunction(ctx, join.Filter) {
		if ofLeft, ofRight, ok := keySides(ctx, condition, left, right); ok {
			probe, key = append(probe, ofLeft), append(key, ofRight)
		}
	}
	return probe, key
}

// stableColumns lists the columns of the tables in a plan. It is empty unless
// the plan gives the same rows each time that it is read.
func stableColumns(root sql.Node) (ids sql.ColSet) {
	stable := true
	transform.Inspect(root, func(node sql.Node) bool {
		switch n := node.(type) {
		case *plan.RecursiveTable, *plan.JSONTable, *plan.IndexedTableAccess:
			stable = false
		case *plan.SubqueryAlias:
			stable = stable && n.Correlated.Empty()
		}
		if table, ok := node.(plan.TableIdNode); ok {
			ids = ids.Union(table.Columns())
		}
		return true
	})
	if !stable {
		return sql.ColSet{}
	}
	return ids
}

// IsHashKey reports whether a condition is an equality by which two sets of columns can be joined with a hash.
func IsHashKey(ctx *sql.Context, condition sql.Expression, a, b sql.ColSet) bool {
	_, _, ok := keySides(ctx, condition, a, b)
	return ok
}

// keySides returns the side of an equality that is of the left columns, and the one that is of the right.
func keySides(ctx *sql.Context, condition sql.Expression, left, right sql.ColSet) (ofLeft, ofRight sql.Expression, ok bool) {
	equals, ok := condition.(*expression.Equals)
	if !ok {
		return nil, nil, false
	}
	for _, sides := range [][2]sql.Expression{{equals.Left(), equals.Right()}, {equals.Right(), equals.Left()}} {
		if computedFrom(ctx, sides[0], left) && computedFrom(ctx, sides[1], right) {
			return sides[0], sides[1], true
		}
	}
	return nil, nil, false
}

// computedFrom reports whether an expression is of those columns alone, and of
// a kind whose equal values hash alike.
func computedFrom(ctx *sql.Context, e sql.Expression, ids sql.ColSet) bool {
	used := ColumnsIn(ctx, e)
	return !used.Empty() && used.SubsetOf(ids) && !HasSubquery(ctx, e) && functions.TypeOf(ctx, e).Kind != functions.Other
}
