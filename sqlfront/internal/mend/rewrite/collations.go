package rewrite

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

func (m *mender) typed(exprs []sql.Expression) []functions.Operand {
	return each(exprs, func(e sql.Expression) functions.Operand { return functions.Typed(m.ctx, e) })
}

// anyCollation reports whether the collation of any of the expressions may not be taken for granted.
func (m *mender) anyCollation(exprs ...sql.Expression) bool {
	return slices.ContainsFunc(exprs, func(e sql.Expression) bool {
		_, named := e.(*expression.CollatedExpression)
		return named || functions.TypeOf(m.ctx, e).IsCollated()
	})
}

// keyed puts their keys in the place of texts that are compared with each other in a collation.
func (m *mender) keyed(exprs ...sql.Expression) []sql.Expression {
	if !m.anyCollation(exprs...) || slices.ContainsFunc(m.typed(exprs), func(o functions.Operand) bool { return o.Type.IsOpaque() }) {
		return exprs
	}
	keys, err := functions.Keyed(m.ctx, m.typed(m.meeting(exprs)))
	m.failed(err)
	return each(keys, func(o functions.Operand) sql.Expression { return m.fold(o.Expr) })
}

// nullIf compares the keys of texts in a collation, and still gives the first text.
func (m *mender) nullIf(value, unwanted sql.Expression) sql.Expression {
	if !m.anyCollation(value, unwanted) && !m.isBytes(value) && !m.isBytes(unwanted) {
		return nil
	}
	return m.applyToAny("if", m.equal(value, unwanted), expression.NewLiteral(nil, functions.Type{}.SQL()), value)
}

// hasCollate reports whether an expression has a collation from COLLATE that is not the usual one.
func (m *mender) hasCollate(e sql.Expression) bool {
	o := functions.Typed(m.ctx, e)
	return o.Type.IsCollated() && o.HasCollate(m.ctx)
}

// collated repeats a column's COLLATE on what reads it, since that outranks
// other collations beyond the query that it is written in.
func (m *mender) collated(read sql.Expression, s slot) sql.Expression {
	if text, ok := read.Type(m.ctx).(sql.StringType); ok && s.collate {
		return expression.NewCollatedExpression(read, text.Collation())
	}
	return read
}

// subquery mends one that is a value.
func (m *mender) subquery(e *plan.Subquery, s scope) sql.Expression {
	query, slots := m.node(e.Query, s, true)
	if len(slots) != 1 {
		return m.withQuery(e, query)
	}
	return m.collated(m.withQuery(e, query), slots[0])
}

func (m *mender) sortKey(e sql.Expression) sql.Expression {
	return functions.Typed(m.ctx, e).SortKey().Expr
}

func (m *mender) groupKey(e sql.Expression) sql.Expression {
	return functions.Typed(m.ctx, e).GroupKey().Expr
}

// windowKeys makes the window of a mended call, if it has one, sort and part its rows by their keys.
func (m *mender) windowKeys(e sql.Expression) sql.Expression {
	call, ok := e.(sql.WindowAdaptableExpression)
	if !ok || call.Window() == nil {
		return e
	}
	w := call.Window()
	order := w.OrderBy.ToExpressions()
	if !m.anyCollation(w.ToExpressions()...) && !m.anyCurrency(order...) && !slices.ContainsFunc(m.typed(order), func(o functions.Operand) bool { return o.Type.HasMembers() }) {
		return e
	}
	if hasDistance(call) && m.anyCurrency(order...) {
		order = each(order, m.number) // which refuses a CURRENCY
	}
	keyed, err := w.FromExpressions(m.ctx, slices.Concat(each(order, m.sortKey), each(w.PartitionBy, m.groupKey)))
	if m.failed(err) {
		return e
	}
	return call.WithWindow(m.ctx, keyed)
}

// hasDistance reports whether a call's frame computes with its sort key.
func hasDistance(e sql.Expression) bool {
	call, ok := e.(*functions.Aggregate)
	if !ok || call.Window() == nil {
		return false
	}
	frame := call.Frame()
	return frame.Range && (frame.Start.Offset != nil || frame.End.Offset != nil)
}
