package rewrite

import (
	"cmp"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// outputs mends the expressions that make a node's columns, which keep their names.
func (m *mender) outputs(exprs []sql.Expression, schema sql.Schema, s scope, final bool) ([]sql.Expression, []slot) {
	mended, slots := make([]sql.Expression, len(exprs)), make([]slot, len(exprs))
	for i, e := range exprs {
		switch e := e.(type) {
		case sql.WindowAdaptableExpression:
			mended[i] = m.windowKeys(m.expr(e, s))
			slots[i] = slot{id: e.Id(), hidden: functions.TypeOf(m.ctx, mended[i]).Hidden, rounded: e.Window() != nil, collate: m.hasCollate(mended[i])}
			continue
		case *expression.GetField:
			mended[i], slots[i] = s.resolve(e)
			if !final || slots[i].hidden == 0 && !slices.Contains(slots[:i], slots[i]) {
				continue
			}
			slots[i] = m.renumber(slots[i])
		case *expression.Alias:
			if slots[i].id = e.Id(); e.Id() == 0 {
				slots[i] = m.renumber(slots[i])
			} else if c, ok := s.byID(e.Id()); ok && !slices.Contains(slots[:i], c.slot) {
				mended[i], slots[i].collate = c.reference(), c.collate // computed below already, for HAVING or ORDER BY
				continue
			}
		default:
			slots[i] = m.renumber(slots[i])
		}
		value := m.stored(m.value(e, s))
		mended[i], slots[i].collate = expression.NewAlias(m.ctx, schema[i].Name, value).WithId(slots[i].id), m.hasCollate(value)
	}
	for i, e := range mended {
		m.noteLoose(slots[i].id, m.isLoose(e))
	}
	return mended, slots
}

// renumber gives a column a new id, as one that is computed from another must
// have: go-mysql-server follows an alias that has its own operand's id for ever.
func (m *mender) renumber(s slot) slot {
	m.unusedID--
	return slot{id: m.unusedID, was: cmp.Or(s.was, s.id)}
}

// stored gives a text constant the collation of all other text, before it
// becomes a column that may be compared or sorted.
func (m *mender) stored(e sql.Expression) sql.Expression {
	if t := functions.TypeOf(m.ctx, e); t.Kind == functions.Text && t.Declared == nil && !t.SQL().Equals(e.Type(m.ctx)) {
		return m.fold(functions.Typed(m.ctx, e).Cast(t).Expr)
	}
	return e
}

// sortByResults makes the keys of a sort after DISTINCT refer to its columns,
// where the binder has left them to be computed from what is no longer there.
func (m *mender) sortByResults(n *plan.Sort) sql.Node {
	distinct, ok := n.Child.(*plan.Distinct)
	if !ok {
		return n
	}
	results, ok := distinct.Child.(*plan.Project)
	if !ok {
		return n
	}
	keys := each(n.Expressions(), func(key sql.Expression) sql.Expression {
		i := slices.IndexFunc(results.Projections, func(e sql.Expression) bool { return e.String() == key.String() })
		if i < 0 || isReference(key) {
			return key
		}
		return column{Column: results.Schema(m.ctx)[i]}.reference()
	})
	return m.rebuild(n, keys, distinct)
}
