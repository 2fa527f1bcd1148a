package pushdown

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// losesJoinKey reports whether the store, with only the pushed conditions, would pair
// each row of some tables with each of others, where the server could match them by one of the rest.
func (p *planner) losesJoinKey(n sql.Node, pushed, rest []sql.Expression) bool {
	groups := p.tie(p.groupsIn(n), pushed)
	return slices.ContainsFunc(rest, func(condition sql.Expression) bool {
		return slices.ContainsFunc(groups, func(group sql.ColSet) bool {
			others := rewrite.ColumnsIn(p.ctx, condition).Difference(group)
			return rewrite.IsHashKey(p.ctx, condition, group, others)
		})
	})
}

// groupsIn lists the columns of each group of tables that the conditions within a relation tie together.
func (p *planner) groupsIn(node sql.Node) []sql.ColSet {
	switch n := node.(type) {
	case *plan.JoinNode:
		return p.tie(slices.Concat(p.groupsIn(n.Left()), p.groupsIn(n.Right())), expression.SplitConjunction(p.ctx, n.Filter))
	case plan.TableIdNode:
		return []sql.ColSet{n.Columns()}
	}
	return nil
}

// tie merges the groups whose columns meet in an equality.
func (p *planner) tie(groups []sql.ColSet, conditions []sql.Expression) []sql.ColSet {
	for _, condition := range conditions {
		if _, isEquality := condition.(*expression.Equals); !isEquality {
			continue
		}
		var tied sql.ColSet
		var apart []sql.ColSet
		used := rewrite.ColumnsIn(p.ctx, condition)
		for _, group := range groups {
			if group.Intersects(used) {
				tied = tied.Union(group)
			} else {
				apart = append(apart, group)
			}
		}
		groups = slices.Concat(apart, []sql.ColSet{tied})
	}
	return groups
}
