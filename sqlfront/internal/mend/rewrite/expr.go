package rewrite

import (
	"context"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// value mends an expression whose result is shown, sorted or grouped.
func (m *mender) value(e sql.Expression, s scope) sql.Expression { return m.shown(m.expr(e, s)) }

func (m *mender) values(exprs []sql.Expression, s scope) []sql.Expression {
	return each(exprs, func(e sql.Expression) sql.Expression { return m.value(e, s) })
}

func (m *mender) shown(e sql.Expression) sql.Expression {
	if c, ok := e.(*functions.Call); ok {
		return functions.Typed(m.ctx, c).Shown().Expr
	}
	return e
}

// expr mends an expression, whose result may have hidden digits.
func (m *mender) expr(expr sql.Expression, s scope) sql.Expression {
	if m.ctx.Err() != nil {
		m.failed(context.Cause(m.ctx))
		return expr
	}
	switch e := expr.(type) {
	case *expression.Alias:
		return m.expr(e.Child, s)
	case *expression.Or:
		if terms := operandsOf[*expression.Or](nil, e); len(terms) > longList {
			return m.choice(terms, s)
		}
	case *expression.Literal:
		return m.signed(e)
	case *expression.GetField:
		field, slot := s.resolve(e)
		if slot.hidden == 0 {
			return m.collated(field, slot)
		}
		t := functions.TypeOf(m.ctx, field)
		if t.Hidden, t.Declared = slot.hidden, nil; slot.rounded {
			t = t.Shown()
		}
		return functions.Typed(m.ctx, field).Cast(t).Expr
	case *plan.Subquery:
		return m.subquery(e, s)
	case *plan.ExistsSubquery:
		query, _ := m.node(e.Query.Query, s, true)
		return plan.NewExistsSubquery(m.withQuery(e.Query, query))
	case *plan.InSubquery:
		return m.inSubquery(e, s)
	case expression.Comparer:
		if mended := m.quantified(e, s); mended != nil {
			return mended
		}
		if mended := m.rowComparison(e, s); mended != nil {
			return mended
		}
	case *expression.UserVar:
		if t, ok := m.assigned[strings.ToLower(e.Name)]; ok {
			return &variable{e.Name, t}
		}
	case *functions.Aggregate:
		if mended := m.percentile(e, s); mended != nil {
			return mended
		}
	case *functions.Call:
		if args, ok := functions.Marked(e, syntax.Assign); ok {
			return m.assignment(args[0], args[1], s)
		}
		m.failed(e.Misplaced())
	}
	args := each(expr.Children(), func(child sql.Expression) sql.Expression { return m.expr(child, s) })
	if len(args) == 0 || m.err != nil {
		return expr
	}
	if f, ok := expr.(sql.FunctionExpression); ok && len(args) == 1 {
		if name := f.FunctionName(); name == "coalesce" || name == functions.Untyped {
			return args[0]
		}
	}
	args = m.readable(expr, m.bytesReadied(expr, m.localArguments(expr, args)))
	if _, isRow := expr.(expression.Tuple); !isRow && !isAggregation(expr) {
		args = m.meeting(args)
	}
	if mended := m.operator(expr, args); mended != nil {
		if repeatsOperands(expr) {
			m.checkCompared(mended)
		}
		return m.fold(mended)
	}
	switch expr.(type) {
	case *functions.Call, *functions.Aggregate, expression.Tuple, *expression.Interval:
	default:
		args = each(args, m.shown)
	}
	return m.stillBytes(m.fold(m.withChildren(expr, args)))
}

// withChildren keeps the id of an aggregate, which some lose.
func (m *mender) withChildren(e sql.Expression, children []sql.Expression) sql.Expression {
	changed, err := e.WithChildren(m.ctx, children...)
	if m.failed(err) {
		return e
	}
	before, had := e.(sql.IdExpression)
	if after, has := changed.(sql.IdExpression); had && has {
		return after.WithId(before.Id())
	}
	return changed
}

// signed makes a BIGINT of an integer constant, to which the binder gives the
// narrowest type, signed or not.
func (m *mender) signed(l *expression.Literal) sql.Expression {
	if o := functions.Typed(m.ctx, l); o.Type.Kind == functions.Integer && o.Type.Declared == nil {
		return m.fold(o.Cast(o.Type).Expr)
	}
	return l
}

// fold computes a call of constants. One that fails is left to fail only if
// it is reached, unless it misuses a CURRENCY.
func (m *mender) fold(e sql.Expression) sql.Expression {
	m.failed(functions.CheckCurrencies(m.ctx, e))
	varies := func(arg sql.Expression) bool {
		_, constant := arg.(*expression.Literal)
		return !constant
	}
	c, ok := e.(*functions.Call)
	if !ok || c.IsNonDeterministic() || slices.ContainsFunc(c.Children(), varies) || functions.TypeOf(m.ctx, c).Hidden > 0 {
		return e
	}
	v, err := c.Eval(m.ctx, nil)
	if err != nil {
		return e
	}
	return expression.NewLiteral(v, c.Type(m.ctx))
}

// apply calls one of package functions'. It is nil where that leaves the arguments to go-mysql-server.
func (m *mender) apply(name string, args ...sql.Expression) sql.Expression {
	if !m.provider.Accepts(m.ctx, name, args...) {
		return nil
	}
	return m.applyToAny(name, args...)
}

// applyToAny is apply for a function that can read any argument.
func (m *mender) applyToAny(name string, args ...sql.Expression) sql.Expression {
	e, err := m.provider.Apply(m.ctx, name, args...)
	if m.failed(err) {
		return nil
	}
	return e
}

func (m *mender) foreign(exprs ...sql.Expression) bool {
	return slices.ContainsFunc(exprs, func(e sql.Expression) bool { return functions.TypeOf(m.ctx, e).Kind == functions.Other })
}

func each[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
