package pushdown

import (
	"context"
	"errors"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// Push hands the store the parts of a statement that it can run.
func Push(ctx *sql.Context, root sql.Node) (sql.Node, error) {
	session, ok := ctx.Session.(Session)
	if !ok || !rewrite.IsQuery(root) {
		return root, nil
	}
	if on, err := isOn(ctx); err != nil || !on {
		return root, err
	}
	p := planner{ctx: ctx, session: session}
	p.noteReferences(root)
	return p.place(root, position{whole: true})
}

func isOn(ctx *sql.Context) (bool, error) {
	on, err := ctx.GetSessionVariable(ctx, variable)
	return on == int8(1), err
}

// A planner decides where each part of a statement runs.
type planner struct {
	ctx        *sql.Context
	session    Session
	referenced sql.ColSet
}

// A position is what a node's surroundings ask of it.
type position struct {
	// whole is set where every column is wanted, and not only those referred to.
	whole bool
	// joined is set where go-mysql-server may plan a join with the node, which
	// it can do only with tables and derived tables.
	joined bool
	// filters are conditions that only rows which meet them get past.
	filters *[]sql.Expression
	// obstacle is what keeps the node above from the store.
	obstacle string
}

func (p *planner) noteReferences(root sql.Node) {
	transform.InspectWithOpaque(p.ctx, root, func(_ *sql.Context, n sql.Node) bool {
		for _, e := range expressionsOf(n) {
			sql.Inspect(p.ctx, e, func(_ *sql.Context, e sql.Expression) bool {
				switch e := e.(type) {
				case *expression.GetField:
					p.referenced.Add(e.Id())
				case *plan.Subquery:
					p.noteReferences(e.Query)
				}
				return true
			})
		}
		return true
	})
}

func expressionsOf(n sql.Node) []sql.Expression {
	if e, ok := n.(sql.Expressioner); ok {
		return e.Expressions()
	}
	return nil
}

func (p *planner) place(node sql.Node, at position) (sql.Node, error) {
	if p.ctx.Err() != nil {
		return nil, context.Cause(p.ctx)
	}
	if !at.joined {
		q, obstacle := p.translate(node, at)
		if q != nil {
			return q, nil
		}
		at.obstacle = obstacle
	}
	switch n := node.(type) {
	case *plan.ResolvedTable:
		return p.scan(n, n, at)
	case *plan.TableAlias:
		table, ok := n.Child.(*plan.ResolvedTable)
		if !ok {
			return n, nil
		}
		scan, err := p.scan(n, table, at)
		if err != nil {
			return nil, err
		}
		return n.WithChildren(p.ctx, scan)
	case *plan.Filter:
		return p.placeFilter(n, at)
	case *plan.JoinNode:
		if split, err := p.split(n, nil, at); split != nil || err != nil {
			return split, err
		}
		return p.placeJoin(n, at)
	case *plan.Limit:
		if below, ok := p.limitBelow(n); ok {
			node, at.whole = below, false
		}
	case *plan.Project, *plan.GroupBy, *plan.Window:
		at.whole = false
	case *plan.SubqueryAlias:
		at.whole, at.joined = true, !n.Correlated.Empty()
	case *plan.Distinct, *plan.SetOp, *plan.RecursiveCte:
		at.whole = true
	}
	at.filters = nil
	return p.placeBelow(node, at, at)
}

// placeBelow places a node's children, of which there are at most two, and the
// subqueries in its expressions.
func (p *planner) placeBelow(n sql.Node, at ...position) (_ sql.Node, err error) {
	if children := slices.Clone(n.Children()); len(children) > 0 {
		for i, child := range children {
			if children[i], err = p.place(child, at[min(i, len(at)-1)]); err != nil {
				return nil, err
			}
		}
		if n, err = n.WithChildren(p.ctx, children...); err != nil {
			return nil, err
		}
	}
	return p.placeSubqueries(n, at[0].obstacle)
}

func (p *planner) placeSubqueries(n sql.Node, obstacle string) (_ sql.Node, err error) {
	exprs := slices.Clone(expressionsOf(n))
	if !rewrite.HasSubquery(p.ctx, exprs...) {
		return n, nil
	}
	for i, old := range exprs {
		exprs[i], _, err = transform.Expr(p.ctx, old, func(_ *sql.Context, e sql.Expression) (sql.Expression, transform.TreeIdentity, error) {
			s, ok := e.(*plan.Subquery)
			if !ok {
				return e, transform.SameTree, nil
			}
			placed, err := p.place(s.Query, position{whole: true, joined: !s.Correlated().Empty(), obstacle: obstacle})
			return s.WithQuery(placed), transform.NewTree, err
		})
		if err != nil {
			return nil, err
		}
		if alias, ok := exprs[i].(*expression.Alias); ok {
			exprs[i] = alias.WithId(idOf(old)) // which it loses with a new child
		}
	}
	return n.(sql.Expressioner).WithExpressions(p.ctx, exprs...) //nolint:forcetypeassert // it has expressions
}

// limitBelow moves a LIMIT under the projection that it follows, so that the
// store finds the first rows even where it cannot compute their columns.
func (p *planner) limitBelow(n *plan.Limit) (sql.Node, bool) {
	offset, skips := n.Child.(*plan.Offset)
	child := n.Child
	if skips {
		child = offset.Child
	}
	project, ok := child.(*plan.Project)
	if !ok || n.CalcFoundRows {
		return nil, false
	}
	if child = project.Child; skips {
		child = plan.NewOffset(offset.Offset, child)
	}
	return plan.NewProject(p.ctx, project.Projections, plan.NewLimit(n.Limit, child)), true
}

// translate makes one query of a plan, or else says what is in the way.
func (p *planner) translate(n sql.Node, at position) (q *storeQuery, obstacle string) {
	t := p.translator()
	if b := t.relation(n); p.runs(t, b) {
		return p.query(t, b, n, at), ""
	}
	return nil, t.obstacle
}

// runs reports whether a translation is whole, and one that the store can run.
func (p *planner) runs(t *translator, b *block) bool {
	if !t.succeeded() {
		return false
	}
	s := t.finish(b)
	if isTooHeavy(s) {
		t.refuse("a query that is too large for the store to plan at once")
		return false
	}
	// Any other failure shows when the query is run.
	if err := p.session.CheckQuery(p.ctx, s); errors.Is(err, catalog.Unsupported) {
		t.refuse("the store: %v", err)
	}
	return t.succeeded()
}
