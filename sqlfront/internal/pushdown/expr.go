package pushdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Bounds on an expression. A guard repeats what it guards, so nested guards
// would grow without end, and a store parses only so deep.
const (
	maxOperators = 50_000
	maxDepth     = 150
)

// result translates an expression that makes a column, of any type.
func (t *translator) result(e sql.Expression) query.Expr {
	translated := t.expr(e)
	if operatorsLeft(translated, maxOperators, maxDepth) < 0 {
		return t.refuse("an expression that is too large")
	}
	if t.length(translated) > maxLength {
		return t.refuse("a text that may be very long")
	}
	return translated
}

// operatorsLeft is negative where an expression passes either bound.
func operatorsLeft(e query.Expr, budget, depth int) int {
	switch e := e.(type) {
	case query.Window:
		return operatorsLeft(e.Call, budget, depth)
	case query.Call:
		if budget--; depth == 0 {
			return -1
		}
		for i := 0; i < len(e.Args) && budget >= 0; i++ {
			budget = operatorsLeft(e.Args[i], budget, depth-1)
		}
	}
	return budget
}

// value translates an expression that is compared, sorted or computed with. Text
// in a collation is only computed with, since its key stands in for it elsewhere.
func (t *translator) value(e sql.Expression) query.Expr {
	if of := functions.TypeOf(t.ctx, e); of.Kind == functions.Other && !of.IsCollated() {
		return t.refuse("%s", e)
	}
	return asNumber(t.result(e))
}

// asNumber makes 0 or 1 of a truth value, which MySQL does not tell from a number.
func asNumber(e query.Expr) query.Expr {
	if e.ResultType().Kind == catalog.Boolean {
		return cast(e, catalog.Type{Kind: catalog.TinyInt})
	}
	return e
}

// condition translates an expression that is true or false.
func (t *translator) condition(e sql.Expression) query.Expr {
	return asTruth(t.value(functions.Typed(t.ctx, e).Condition().Expr))
}

func asTruth(e query.Expr) query.Expr {
	if c, ok := e.(query.Call); ok && c.Op == query.Cast && c.Args[0].ResultType().Kind == catalog.Boolean {
		return c.Args[0]
	}
	return is(e, query.NotEqual, 0)
}

func (t *translator) values(exprs ...sql.Expression) []query.Expr {
	values := make([]query.Expr, len(exprs))
	for i, e := range exprs {
		values[i] = t.value(e)
	}
	return values
}

func (t *translator) operands(operands []functions.Operand) []query.Expr {
	values := make([]query.Expr, len(operands))
	for i, o := range operands {
		values[i] = t.value(o.Expr)
	}
	return values
}

func (t *translator) expr(expr sql.Expression) query.Expr {
	switch {
	case t.obstacle != "":
		return null(bigint)
	case isConstant(expr):
		return t.constant(expr)
	}
	switch e := expr.(type) {
	case *expression.Alias:
		return t.expr(e.Child)
	case *expression.CollatedExpression:
		return t.collated(e)
	case *expression.GetField:
		for _, c := range slices.Backward(t.scope) {
			if c.id == e.Id() && c.id != 0 {
				return c.expr
			}
		}
	case *functions.Call:
		return t.callInCollation(e)
	case *functions.Aggregate:
		return t.aggregate(e)
	case *plan.Subquery:
		return t.subquery(e, true)
	default:
		return t.predicate(expr)
	}
	return t.refuse("%s", expr)
}

// isConstant reports whether an expression has one value throughout a statement.
func isConstant(expr sql.Expression) bool {
	switch e := expr.(type) {
	case *expression.GetField, *plan.Subquery, *expression.BindVar, *expression.ProcedureParam, *expression.Star,
		sql.WindowAdaptableExpression:
		return false
	case sql.FunctionExpression:
		if Varies(e.FunctionName()) {
			return false
		}
	}
	return !slices.ContainsFunc(expr.Children(), func(child sql.Expression) bool { return !isConstant(child) })
}

// Varies reports whether a function may give another result at each call.
func Varies(function string) bool {
	switch function {
	case "rand", "random_bytes", "uuid", "uuid_short", "sysdate", "sleep", "last_insert_id", "values",
		"get_lock", "release_lock", "release_all_locks", "is_free_lock", "is_used_lock":
		return true
	}
	return false
}

// constant computes an expression here, which lets it use any function.
func (t *translator) constant(e sql.Expression) query.Expr {
	o := functions.Typed(t.ctx, e)
	if o.Type.Kind == functions.Other && !o.Type.IsCollated() {
		return t.refuse("%s", e)
	}
	o.Type.Hidden = 0
	v, err := o.Eval(t.ctx, nil)
	if v == nil && err == nil {
		return null(t.storeType(o.Type))
	}
	spelled := functions.Spell(v, o.Type)
	if err != nil || !storable(spelled, o.Type) {
		return t.refuse("%s", e)
	}
	return query.Literal{Text: spelled, Type: t.storeType(o.Type)}
}

func storable(spelled string, t functions.Type) bool {
	switch {
	case t.Kind == functions.Decimal:
		return len(strings.TrimPrefix(spelled, "-")) <= catalog.MaxPrecision
	case t.IsTime():
		return spelled >= "0001" // and no zero date
	}
	return utf8.ValidString(spelled) && !strings.ContainsRune(spelled, 0)
}

// minWholeDigits is the room before the point that a decimal must be left with
// where its type is wider than a store's widest. A value that needs more is an error.
const minWholeDigits = 14

// storeType is the type in which the store computes a value.
func (t *translator) storeType(of functions.Type) catalog.Type {
	if of.IsCollated() {
		return text
	}
	switch of.Kind {
	case functions.Null, functions.Integer:
		return bigint
	case functions.Decimal:
		t.needRoom(of.Digits, of.Scale)
		return decimal(min(max(of.Digits+of.Scale, 1), catalog.MaxPrecision), of.Scale)
	case functions.Double:
		return double
	case functions.Text:
		return text
	case functions.Date:
		return date
	case functions.DateTime:
		return catalog.Type{Kind: catalog.DateTime, Scale: of.Scale}
	default:
		return t.refuse("a value of the type %s", of.SQL()).ResultType()
	}
}

func (t *translator) needRoom(digits, scale int) {
	if min(digits, minWholeDigits)+scale > catalog.MaxPrecision {
		t.refuse("a decimal with %d digits after the point", scale)
	}
}
