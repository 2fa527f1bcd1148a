package rewrite

import (
	"maps"
	"math"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Plan mends a bound query. In the result every column has an id and every
// reference has its column's id and type; the two sides of a comparison or of
// a set operation have one kind; and the query's own columns hide no digits.
// Of any other statement, only a LIKE is mended.
func Plan(ctx *sql.Context, provider *functions.Provider, root sql.Node) (sql.Node, error) {
	// The type of a variable may depend on itself, as in @n := @n + 0.5, so a
	// statement that assigns to any is mended until their types stay as they are.
	assigned := variables{}
	for last := false; ; {
		m := &mender{ctx: ctx, provider: provider, unusedID: math.MaxUint16, assigned: maps.Clone(assigned), last: last}
		mended := m.statement(root)
		if last || m.err != nil || len(m.assigned) == 0 {
			return mended, m.err
		}
		last, assigned = maps.EqualFunc(assigned, m.assigned, sameType), m.assigned
	}
}

func sameType(a, b functions.Type) bool { return a.SQL().Equals(b.SQL()) }

func (m *mender) statement(root sql.Node) sql.Node {
	if set, ok := root.(*plan.Set); ok {
		return m.assignments(set)
	}
	if IsQuery(root) {
		root, _ = m.node(root, nil, true)
		return root
	}
	return m.listing(root)
}

// IsQuery reports whether Plan mends a statement: a SELECT, or the values of a SET.
func IsQuery(root sql.Node) bool {
	switch root.(type) {
	case *plan.Project, *plan.Distinct, *plan.Sort, *plan.Offset, *plan.Limit, *plan.SetOp, *plan.SubqueryAlias, *plan.Into, *plan.Set:
		return true
	}
	return false
}

// Flags corrects what the binder has noted about a statement. To read a view it
// binds the view's CREATE, and then takes the statement for one that commits.
func Flags(root sql.Node, flags *sql.QueryFlags) {
	_, columns := root.(*plan.ShowColumns)
	_, definition := root.(*plan.ShowCreateTable)
	if IsQuery(root) || columns || definition {
		flags.Unset(sql.QFlagDDL)
	}
}

// A mender rewrites one statement. It keeps the first error and carries on
// with what it had, so that each step need not check.
type mender struct {
	ctx        *sql.Context
	provider   *functions.Provider
	unusedID   sql.ColumnId // counts down, since the binder's ids count up
	correlated sql.ColSet   // the columns that subqueries take from the queries around them
	distinct   sql.Node     // the child of the last DISTINCT
	loose      sql.ColSet   // the columns whose text has no collation of its own
	assigned   variables
	last       bool // the types of those are settled, and this mending is the one that runs
	err        error
}

// failed notes an error, and reports whether there is one.
func (m *mender) failed(err error) bool {
	if m.err == nil {
		m.err = err
	}
	return err != nil
}

// node mends a plan. It is final where its columns are the result of a query.
func (m *mender) node(node sql.Node, outer scope, final bool) (sql.Node, []slot) {
	m.noteCorrelated(node)
	switch n := node.(type) {
	case *plan.Project:
		if final {
			m.failed(checkGrouping(m.ctx, n))
			n = m.inOrder(m.rollUp(n))
		}
		child, s := m.input(n.Child, outer)
		exprs, slots := m.outputs(n.Projections, n.Schema(m.ctx), s, final)
		if !final {
			exprs, slots = m.passOn(exprs, slots, s[len(outer):])
		}
		// A deferred projection runs beside its child, as a grouping does.
		return plan.NewProject(m.ctx, exprs, child).WithCanDefer(n.CanDefer && !HasSubquery(m.ctx, exprs...) && len(m.assigned) == 0), slots
	case *rollup:
		return m.levels(n, outer)
	case *plan.GroupBy:
		n = m.subqueriesFirst(n)
		child, s := m.input(n.Child, outer)
		m.refuseOuterAggregates(n.SelectDeps, outer, s[len(outer):])
		exprs, slots := m.outputs(n.SelectDeps, n.Schema(m.ctx), s, false)
		exprs, slots = m.passOn(exprs, slots, s[len(outer):])
		keys := each(m.values(n.GroupByExprs, s), m.groupKey)
		m.refuseAssignments("GROUP BY", keys)
		return plan.NewGroupBy(exprs, keys, child), slots
	case *plan.Window:
		child, s := m.input(n.Child, outer)
		exprs, slots := m.outputs(each(n.SelectExprs, m.withoutConstantKeys), n.Schema(m.ctx), s, false)
		exprs, slots = m.passOn(exprs, slots, s[len(outer):])
		m.checkFrames(exprs)
		return plan.NewWindow(exprs, child), slots
	case *plan.Filter, *plan.Having, *plan.Sort, *plan.Distinct, *plan.Offset, *plan.Limit, *plan.Into:
		if sort, ok := n.(*plan.Sort); ok {
			n = m.sortByResults(sort)
		} else if distinct, ok := n.(*plan.Distinct); ok {
			m.distinct = distinct.Child
		}
		child, slots := m.node(n.Children()[0], outer, final)
		if isA[*plan.Into](n) {
			child, slots = m.convertColumns(child, slots, each(child.Schema(m.ctx), keptType))
		}
		var exprs []sql.Expression
		if e, ok := n.(sql.Expressioner); ok {
			exprs = m.values(e.Expressions(), outer.with(child.Schema(m.ctx), slots))
		}
		if isA[*plan.Sort](n) {
			m.refuseAssignments("ORDER BY", exprs)
			exprs = each(exprs, m.sortKey)
		} else if isA[*plan.Filter](n) || isA[*plan.Having](n) {
			exprs = each(exprs, m.truth)
		}
		return m.skipFirst(m.rebuild(n, exprs, child)), slots
	case *plan.JoinNode:
		return m.join(n, outer)
	case *plan.SubqueryAlias:
		return m.derivedTable(n, outer)
	case *plan.SetOp:
		return m.setOperation(n, outer)
	case *plan.RecursiveCte:
		return m.recursion(n, outer)
	case *plan.JSONTable:
		m.checkJSONTable(n)
		m.loose.UnionWith(n.Columns())
		return n, slotsOf(n.Columns())
	case plan.TableIdNode:
		if hasLooseColumns(n) {
			m.loose.UnionWith(n.Columns())
		}
		return n, slotsOf(n.Columns())
	}
	return node, nil
}

// input mends a node's child, and returns the scope of the node's expressions.
func (m *mender) input(n sql.Node, outer scope) (sql.Node, scope) {
	n, slots := m.node(n, outer, false)
	return n, outer.with(n.Schema(m.ctx), slots)
}

func (m *mender) rebuild(n sql.Node, exprs []sql.Expression, children ...sql.Node) sql.Node {
	rebuilt, err := n.WithChildren(m.ctx, children...)
	if e, ok := rebuilt.(sql.Expressioner); ok && len(exprs) > 0 {
		rebuilt, err = e.WithExpressions(m.ctx, exprs...)
	}
	if m.failed(err) {
		return n
	}
	return rebuilt
}

func (m *mender) join(n *plan.JoinNode, outer scope) (sql.Node, []slot) {
	left, leftSlots := m.node(n.Left(), outer, false)
	s := outer.with(left.Schema(m.ctx), leftSlots)
	if n.Op.IsLateral() {
		outer = s
	}
	right, rightSlots := m.node(n.Right(), outer, false)
	on := each(m.values(n.Expressions(), s.with(right.Schema(m.ctx), rightSlots)), m.truth)
	return m.rebuild(n, on, left, right), slices.Concat(leftSlots, rightSlots)
}

func (m *mender) derivedTable(n *plan.SubqueryAlias, outer scope) (sql.Node, []slot) {
	child, inside := m.node(n.Child, outer, true)
	child = m.initialize(child)
	columns, slots := scope{}.with(child.Schema(m.ctx), inside), slotsOf(n.Columns())
	if len(slots) != len(columns) {
		return n.WithChild(child), nil
	}
	for i, c := range columns {
		slots[i].collate = c.collate
	}
	m.passLoose(inside, slots)
	if m.planVaries(child) {
		return n.WithChild(materialize(child)).WithScopeMapping(nil), slots
	}
	if m.repeatsColumns(child) { // a filter would grow by as much at each level
		return n.WithChild(child).WithScopeMapping(nil), slots
	}
	// go-mysql-server moves filters into the table by this mapping.
	mapping := make(map[sql.ColumnId]sql.Expression, len(slots))
	for i, s := range slots {
		mapping[s.id] = columns[i].reference()
	}
	return n.WithChild(child).WithScopeMapping(mapping), slots
}

// repeatsColumns reports whether a query computes a result from several columns of another query.
func (m *mender) repeatsColumns(query sql.Node) bool {
	several, nests := false, false
	transform.Inspect(query, func(node sql.Node) bool {
		nests = nests || isA[*plan.SubqueryAlias](node)
		if n, ok := node.(*plan.Project); ok {
			several = several || slices.ContainsFunc(n.Projections, func(e sql.Expression) bool { return m.references(e) > 1 })
		}
		return true
	})
	return several && nests
}

func (m *mender) references(root sql.Expression) (count int) {
	sql.Inspect(m.ctx, root, func(_ *sql.Context, e sql.Expression) bool {
		if isReference(e) {
			count++
		}
		return true
	})
	return count
}

// assignments mends what SET gives to user variables.
func (m *mender) assignments(n *plan.Set) sql.Node {
	exprs := slices.Clone(n.Exprs)
	for i, e := range exprs {
		if set, ok := e.(*expression.SetField); ok {
			if _, ok := set.LeftChild.(*expression.UserVar); ok {
				exprs[i] = expression.NewSetField(set.LeftChild, m.kept(m.value(set.RightChild, nil)))
			}
		}
	}
	return m.rebuild(n, exprs)
}
