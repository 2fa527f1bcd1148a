package pushdown

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/functions"
)

// An application is a call whose operands have been translated.
type application struct {
	name   string
	args   []query.Expr
	result catalog.Type
	source *functions.Call
}

// as applies an operator that means what the function means.
func (a application) as(op query.Op) query.Expr { return call(op, a.result, a.args...) }

// call translates a function. Each family gives nil for one that is not its
// own, or that it cannot translate with these operands.
func (t *translator) call(c *functions.Call) query.Expr {
	a := application{c.FunctionName(), t.operands(c.Operands()), t.storeType(functions.TypeOf(t.ctx, c)), c}
	if t.obstacle != "" || len(a.args) == 0 {
		return t.refuse("%s", c)
	}
	for _, family := range []func(application) query.Expr{t.conversion, choice, t.arithmetic, rounding, textFunction, t.timeFunction} {
		if e := family(a); e != nil {
			return e
		}
	}
	return t.refuse("%s", c)
}

func choice(a application) query.Expr {
	switch a.name {
	case "case", "if":
		for i := 0; i < len(a.args)-1; i += 2 {
			a.args[i] = asTruth(a.args[i])
		}
		return a.as(query.Case)
	case "coalesce", "ifnull", "timestamp", "date":
		return a.as(query.Coalesce)
	case "nullif":
		return call(query.Case, a.result, query.Test(query.Equal, a.args[0], a.args[1]), null(a.result), a.args[2])
	case "between":
		return query.Test(query.Between, a.args...)
	case "greatest":
		return unlessNull(a.as(query.Greatest), a.args)
	case "least":
		return unlessNull(a.as(query.Least), a.args)
	}
	return nil
}

// unlessNull is a value where none of the others is NULL.
func unlessNull(value query.Expr, others []query.Expr) query.Expr {
	tests := slices.Clone(others)
	for i, other := range tests {
		tests[i] = query.Test(query.IsNull, other)
	}
	return when(query.Test(query.Not, query.Test(query.Or, tests...)), value)
}

// conversion translates the casts that a store does as MySQL does. It reads
// neither numbers nor dates from unknown text, and does not spell a DOUBLE.
func (t *translator) conversion(a application) query.Expr {
	if a.name != "cast" {
		return nil
	}
	x, from, to := a.args[0], a.source.Operands()[0].Type, functions.TypeOf(t.ctx, a.source)
	switch {
	case from.Kind == functions.Null:
		return null(a.result)
	case from.Kind == to.Kind && from.Kind != functions.Decimal && from.Scale <= to.Scale:
		return cast(x, a.result)
	case from.IsNumber() && to.Kind == functions.Double:
		return cast(x, double)
	case from.IsNumber() && to.IsExact():
		return saturate(x, from, to, a.result)
	case from.IsExact() && to.Kind == functions.Text:
		return cast(cast(x, t.storeType(from.Shown())), text)
	case from.IsTime() && to.Kind == functions.Text:
		return spellTime(x, from.Scale)
	case from.IsTime() && to.IsTime():
		return convertTime(x, from.Scale, a.result)
	case from.Kind == functions.Text && to.IsTime():
		if read := readTime(x); read != nil {
			return cast(read, a.result)
		}
	}
	return nil
}

// saturate rounds a number, and clamps it where it may not fit.
func saturate(x query.Expr, from, to functions.Type, result catalog.Type) query.Expr {
	digits := from.Digits
	if from.Shown().Scale > to.Scale {
		digits++ // 9.9 rounds to 10
	}
	if to.Kind == functions.Integer {
		digits++ // BIGINT holds only some of its longest numbers
	}
	if from.Kind != functions.Double && (digits <= to.Digits || to.Digits+to.Scale > catalog.MaxPrecision) {
		return cast(x, result)
	}
	if to.Digits+max(to.Scale, from.Scale) > catalog.MaxPrecision {
		return nil
	}
	largest := to.Largest().Text('f')
	smallest := "-" + largest
	if to.Kind == functions.Integer {
		smallest = "-9223372036854775808"
	}
	high, low := query.Literal{Text: largest, Type: result}, query.Literal{Text: smallest, Type: result}
	return when(query.Test(query.GreaterOrEqual, x, high), high, query.Test(query.LessOrEqual, x, low), low, cast(x, result))
}
