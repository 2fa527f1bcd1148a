package query

import (
	"slices"

	"github.com/prism/prism/catalog"
)

// IsHarmless reports whether no part of an expression can make a store fail.
func IsHarmless(e Expr) bool { return !has(e, mayFail) }

// mayFail reports whether a store may refuse some values of an expression's own
// arguments. It is true of every operator that is not known to be harmless.
func mayFail(e Expr) bool {
	c, isCall := e.(Call)
	if !isCall {
		return false
	}
	switch c.Op {
	case And, Or, Not, IsNull, Exists, Count, Min, Max,
		Upper, Lower, Length, Bytes, Concat, Like, TrimRight, CollationKey, Fold, Unpadded,
		Year, Quarter, Month, Day, DayOfYear, DayOfWeek, Hour, Minute, Second:
		return false
	case Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Differs, Same, Between, In, Coalesce, Greatest, Least:
		return !haveCommonType(c.Args)
	case Cast:
		_, isConstant := c.Args[0].(Literal)
		return !isConstant && !widens(c.Args[0].ResultType(), c.Type)
	default:
		return true
	}
}

// haveCommonType reports whether there is a type that holds all the values of some expressions.
func haveCommonType(exprs []Expr) bool {
	common := exprs[0].ResultType()
	if common.IsNumber() {
		common = catalog.Type{Kind: catalog.Decimal, Size: catalog.MaxPrecision}
		for _, e := range exprs {
			common.Scale = max(common.Scale, e.ResultType().Scale)
		}
	}
	return !slices.ContainsFunc(exprs, func(e Expr) bool {
		t := e.ResultType()
		return !widens(t, common) && (t.Kind != catalog.Double || !common.IsNumber())
	})
}

func widens(from, to catalog.Type) bool {
	switch {
	case from.Kind == catalog.Boolean && to.Bits() > 0, from.IsNumber() && to.Kind == catalog.Double:
		return true
	case from.IsText() && to.IsText(), from.IsTime() && to.IsTime():
		return true
	}
	return to.Holds(from)
}
