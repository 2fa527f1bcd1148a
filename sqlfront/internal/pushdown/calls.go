package pushdown

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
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
	if e := t.ofStoredForm(c); e != nil {
		return e
	}
	a := application{c.FunctionName(), t.operands(c.Operands()), t.storeType(functions.TypeOf(t.ctx, c)), c}
	if t.obstacle != "" || len(a.args) == 0 {
		return t.refuse("%s", c)
	}
	if functions.IsStrict(t.ctx) && t.mayBend(c) {
		return t.refuse("%s", c)
	}
	for _, family := range []func(application) query.Expr{t.conversion, choice, t.arithmetic, rounding, textFunction, currencyFunction, matching, t.inZone, t.timeFunction} {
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
	case "case of":
		for i := 1; i < len(a.args)-1; i += 2 {
			a.args[i] = query.Test(query.Equal, a.args[0], a.args[i])
		}
		return call(query.Case, a.result, a.args[1:]...)
	case "coalesce", "ifnull", "timestamp", "date":
		return a.as(query.Coalesce)
	case "nullif":
		// A store compares these as they are, though their kinds may differ.
		x, y := a.source.Operands()[0].Type, a.source.Operands()[1].Type
		if x.Kind == y.Kind || x.IsNumber() && y.IsNumber() || x.IsTime() && y.IsTime() {
			return call(query.Case, a.result, query.Test(query.Equal, a.args...), null(a.result), a.args[0])
		}
	case "between":
		return query.Test(query.Between, a.args...)
	case "greatest", "least":
		// A store cannot read a text as a date, to compare it with one.
		besideText := func(arg query.Expr) bool { return arg.ResultType().IsTime() && !a.result.IsTime() }
		if !a.source.Operands()[0].Type.IsCurrency() && !slices.ContainsFunc(a.args, besideText) {
			return unlessNull(a.as(map[string]query.Op{"greatest": query.Greatest, "least": query.Least}[a.name]), a.args)
		}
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
