package standard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog/query"
)

// infixes are the operators that stand between their arguments.
var infixes = map[query.Op]string{
	query.And: "AND", query.Or: "OR",
	query.Equal: "=", query.NotEqual: "<>", query.Differs: "IS DISTINCT FROM", query.Same: "IS NOT DISTINCT FROM",
	query.Less: "<", query.LessOrEqual: "<=", query.Greater: ">", query.GreaterOrEqual: ">=",
	query.Add: "+", query.Subtract: "-", query.Multiply: "*", query.Divide: "/", query.Remainder: "%",
	query.Concat: "||", query.Like: "LIKE",
}

var functions = map[query.Op]string{
	query.Coalesce: "coalesce",

	query.Abs: "abs", query.Sign: "sign", query.Floor: "floor", query.Ceiling: "ceil",
	query.Power: "pow", query.Sqrt: "sqrt", query.Exp: "exp", query.Ln: "ln", query.Log2: "log2", query.Log10: "log10",

	query.ConcatWith: "concat_ws", query.Lower: "lower", query.Length: "length", query.TrimLeft: "ltrim", query.TrimRight: "rtrim",

	query.Year: "year", query.Quarter: "quarter", query.Month: "month", query.Day: "day",

	query.Count: "count", query.Min: "min", query.Max: "max", query.Sum: "sum",
	query.VariancePopulation: "var_pop", query.VarianceSample: "var_samp",
	query.DeviationPopulation: "stddev_pop", query.DeviationSample: "stddev_samp",

	query.RowNumber: "row_number", query.Rank: "rank", query.DenseRank: "dense_rank",
	query.PercentRank: "percent_rank", query.CumulativeShare: "cume_dist", query.Tile: "ntile",
	query.Lag: "lag", query.Lead: "lead",
	query.FirstValue: "first_value", query.LastValue: "last_value", query.NthValue: "nth_value",
}

var forms = map[query.Op]string{
	query.Not:     "(NOT %s)",
	query.IsNull:  "(%s IS NULL)",
	query.Between: "(%s BETWEEN %s AND %s)",
	query.Exists:  "(EXISTS %s)",
	query.Negate:  "(- %s)",
}

// Call renders a call whose arguments are rendered, if it is a standard one.
func Call(c query.Call, args []string, expr Renderer) (sql string, ok bool) {
	switch {
	case c.Op == query.And && len(args) == 0:
		return "true", true
	case c.Op == query.Or && len(args) == 0:
		return "false", true
	case c.Op == query.Case:
		return cases(args), true
	case c.Op == query.In:
		if _, ok := c.Args[1].(query.Subquery); ok && len(args) == 2 {
			return fmt.Sprintf("(%s IN %s)", args[0], args[1]), true
		}
		return fmt.Sprintf("(%s IN (%s))", args[0], strings.Join(args[1:], ", ")), true
	case c.Op == query.Like && len(args) == 3:
		return Fill("(%s LIKE %s ESCAPE %s)", args), true
	}
	if operator, ok := infixes[c.Op]; ok {
		return "(" + strings.Join(args, " "+operator+" ") + ")", true
	}
	if form, ok := forms[c.Op]; ok {
		return Fill(form, args), true
	}
	name, ok := functions[c.Op]
	return Function(name, c, args, expr), ok
}

// Function renders a call of a function or an aggregate.
func Function(name string, c query.Call, args []string, expr Renderer) string {
	args = slices.Clone(args)
	if c.Distinct {
		args[0] = "DISTINCT " + args[0]
	}
	if len(c.OrderBy) > 0 {
		args[len(args)-1] += " ORDER BY " + Orders(c.OrderBy, expr)
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

func cases(args []string) string {
	if len(args) == 1 {
		return args[0]
	}
	var b strings.Builder
	b.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		b.WriteString(" WHEN " + args[0] + " THEN " + args[1])
	}
	if len(args) == 1 {
		b.WriteString(" ELSE " + args[0])
	}
	return b.String() + " END"
}
