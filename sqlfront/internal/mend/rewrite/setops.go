package rewrite

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// setOperation converts all the queries of a run of one operation to their common types. Its
// ORDER BY and LIMIT become nodes, since go-mysql-server's own skips rows before it sorts.
func (m *mender) setOperation(n *plan.SetOp, outer scope) (sql.Node, []slot) {
	var common scope
	result, leftSlots := m.branches(n, outer, &common)()
	for i := range leftSlots {
		leftSlots[i].collate = common[i].collate
		m.noteLoose(leftSlots[i].id, m.loose.Contains(common[i].id))
	}
	if len(n.SortConditions) > 0 {
		keys := each(m.values(n.SortConditions.ToExpressions(), outer.with(result.Schema(m.ctx), leftSlots)), m.sortKey)
		result = plan.NewSort(n.SortConditions.FromExpressions(m.ctx, keys...), result)
	}
	if n.Offset != nil {
		result = plan.NewOffset(n.Offset, result)
	}
	if n.Limit != nil {
		result = plan.NewLimit(n.Limit, result)
	}
	return result, leftSlots
}

// A branch gives a mended query, converted to the types of all the branches, which are known only after the last.
type branch func() (sql.Node, []slot)

// branches mends the sides of a set operation, and widens the common columns to hold theirs.
func (m *mender) branches(n *plan.SetOp, outer scope, common *scope) branch {
	first, second := n.Left(), n.Right()
	if m.isConversion(first) && m.isConversion(second) {
		first, second = first.Children()[0], second.Children()[0]
	}
	left, right := m.branch(first, n, outer, common), m.branch(second, n, outer, common)
	return func() (sql.Node, []slot) {
		first, slots := left()
		second, _ := right()
		return plan.NewSetOp(n.SetOpType, first, second, n.Distinct, nil, nil, nil).WithId(n.Id()).WithColumns(n.Columns()), slots
	}
}

func (m *mender) branch(side sql.Node, of *plan.SetOp, outer scope, common *scope) branch {
	if n, ok := side.(*plan.SetOp); ok && n.SetOpType == of.SetOpType && n.Distinct == of.Distinct && IsPlain(n) {
		return m.branches(n, outer, common)
	}
	side, slots := m.node(side, outer, true)
	for i, c := range (scope{}).with(side.Schema(m.ctx).Copy(), slots) {
		if i == len(*common) {
			*common = append(*common, c)
			continue
		}
		held := &(*common)[i]
		isLoose := !m.hasOwnCollation(held.reference()) && !m.hasOwnCollation(c.reference())
		held.Type, held.collate = m.united(*held, c), held.collate || c.collate
		m.noteLoose(held.id, isLoose && functions.Describe(held.Type).IsText())
	}
	return func() (sql.Node, []slot) {
		return m.convertColumns(side, slots, each(*common, func(c column) sql.Type { return c.Type }))
	}
}

// IsPlain reports whether a set operation neither sorts nor limits, as none does that has been mended.
func IsPlain(n *plan.SetOp) bool {
	return len(n.SortConditions) == 0 && n.Limit == nil && n.Offset == nil
}

// isConversion recognizes the projection in which the binder converts one side
// of a set operation, to text wherever it is in doubt. Only there has an alias
// that can be referred to no id.
func (m *mender) isConversion(n sql.Node) bool {
	p, ok := n.(*plan.Project)
	return ok &&
		slices.EqualFunc(p.Schema(m.ctx), p.Child.Schema(m.ctx), func(a, b *sql.Column) bool { return a.Name == b.Name }) &&
		slices.ContainsFunc(p.Projections, func(e sql.Expression) bool {
			alias, ok := e.(*expression.Alias)
			return ok && alias.Id() == 0 && !alias.Unreferencable()
		})
}

func (m *mender) common(a, b sql.Type) sql.Type {
	if t := functions.Common(functions.Describe(a), functions.Describe(b)); t.Kind != functions.Other || t.Declared != nil {
		return t.SQL()
	}
	return expression.NewConvert(expression.NewLiteral(nil, a), expression.GetConvertToType(a, b)).Type(m.ctx)
}

// united is the type of a set operation's column. Where that is text, it has the collation that prevails.
func (m *mender) united(left, right column) sql.Type {
	t := m.common(left.Type, right.Type)
	sides := []sql.Expression{m.collated(left.reference(), left.slot), m.collated(right.reference(), right.slot)}
	described := functions.Describe(t)
	if !m.anyCollation(sides...) || !described.IsText() || described.IsCurrency() || described.IsCollated() && !left.collate && !right.collate {
		return t
	}
	text, err := functions.CommonText(m.ctx, m.typed(m.meeting(sides))...)
	m.failed(err)
	return text.SQL()
}

// convertColumns gives a query's columns other types.
func (m *mender) convertColumns(n sql.Node, slots []slot, types []sql.Type) (sql.Node, []slot) {
	return m.mapColumns(n, slots, func(i int, value sql.Expression) sql.Expression { return m.converted(value, types[i]) })
}

// converted gives an expression exactly a type.
func (m *mender) converted(e sql.Expression, t sql.Type) sql.Expression {
	if e.Type(m.ctx).Equals(t) {
		return e
	}
	e = m.local(e)
	if from, to := functions.Typed(m.ctx, e), functions.Describe(t); to.Kind != functions.Other || to.IsCollated() || to.IsClock() || from.Type.Kind == functions.Null {
		e = from.Cast(to).Expr
		m.failed(functions.CheckCurrencies(m.ctx, e))
		return e
	}
	return expression.NewConvert(e, expression.GetConvertToType(e.Type(m.ctx), t))
}

// mapColumns computes new columns for a query, one from each of its own. It leaves the query as it is if none changes.
func (m *mender) mapColumns(n sql.Node, slots []slot, with func(i int, value sql.Expression) sql.Expression) (sql.Node, []slot) {
	columns := scope{}.with(n.Schema(m.ctx), slots)
	// A projection converts its own results, and anything else gets one on top.
	input, values := n, each(columns, func(c column) sql.Expression { return c.reference() })
	if project, ok := n.(*plan.Project); ok {
		input, values = project.Child, each(project.Projections, unaliased)
	}
	changed := false
	for i, c := range columns {
		value := m.collated(values[i], c.slot)
		values[i] = with(i, value)
		changed = changed || !identical(values[i], value)
	}
	if !changed {
		return n, slots
	}
	slots = make([]slot, len(columns))
	for i, c := range columns {
		slots[i] = m.renumber(c.slot)
		m.noteLoose(slots[i].id, m.loose.Contains(c.id))
		values[i] = expression.NewAlias(m.ctx, c.Name, values[i]).WithId(slots[i].id)
	}
	return plan.NewProject(m.ctx, values, input), slots
}

func unaliased(e sql.Expression) sql.Expression {
	if alias, ok := e.(*expression.Alias); ok {
		return alias.Child
	}
	return e
}

// recursion types a recursive table by its first rows, as MySQL does, but with
// room for numbers and text to grow.
func (m *mender) recursion(n *plan.RecursiveCte, outer scope) (sql.Node, []slot) {
	if len(n.Union().SortConditions) > 0 {
		m.failed(mysql.NewSQLError(mysql.ERNotSupportedYet, mysql.SSClientError,
			"ORDER BY over UNION is not supported in a recursive common table expression; sort in the query that reads %s", n.Name()))
		return n, nil
	}
	first, firstSlots := m.node(n.Left(), outer, true)
	schema, types := n.Schema(m.ctx).Copy(), make([]sql.Type, len(n.Schema(m.ctx)))
	for i, c := range first.Schema(m.ctx) {
		switch t := functions.Describe(c.Type); {
		case t.IsCurrency():
			schema[i].Type = c.Type
		case t.IsCollated():
			schema[i].Type = c.Type.Promote()
		case t.Kind == functions.Decimal:
			schema[i].Type = functions.Type{Kind: t.Kind, Digits: functions.MaxPrecision - t.Scale, Scale: t.Scale}.SQL()
		case t.Kind == functions.Null, t.Kind == functions.Other:
		default:
			schema[i].Type = functions.Type{Kind: t.Kind, Scale: t.Scale}.SQL()
		}
		schema[i].Nullable, types[i] = true, schema[i].Type
	}

	m.passLoose(firstSlots, slotsOf(n.Columns()))
	m.passLoose(firstSlots, slotsOf(n.Working.Columns()))
	working := plan.NewRecursiveTable(n.Name(), schema)
	working.WithId(n.Working.Id()).WithColumns(n.Working.Columns())
	next, _, err := transform.NodeWithOpaque(m.ctx, n.Right(), func(_ *sql.Context, node sql.Node) (sql.Node, transform.TreeIdentity, error) {
		if node == sql.Node(n.Working) {
			return working, transform.NewTree, nil
		}
		return node, transform.SameTree, nil
	})
	if m.failed(err) {
		return n, nil
	}
	next, nextSlots := m.node(next, outer, true)
	if len(next.Schema(m.ctx)) != len(types) {
		m.failed(sql.ErrColumnCountMismatch.New())
		return n, nil
	}
	for i, c := range next.Schema(m.ctx) {
		if functions.Describe(c.Type).IsCurrency() && !functions.Describe(types[i]).IsCurrency() {
			m.failed(catalog.Invalid.Errorf("%s of %s is a CURRENCY only after the first rows, which give it its type; "+
				"start it from a CURRENCY field, or CAST it AS CHAR", schema[i].Name, n.Name()))
		}
	}
	first, _ = m.convertColumns(first, firstSlots, types)
	next, _ = m.convertColumns(next, nextSlots, types)
	return m.rebuild(n.WithSchema(schema).WithWorking(working), nil, first, next), slotsOf(n.Columns())
}
