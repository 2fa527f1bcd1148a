package pushdown

import (
	"reflect"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// group translates a grouping. Besides the aggregates, it gives the columns
// from which the nodes above compute the keys again, out of any one row.
func (t *translator) group(n *plan.GroupBy) *block {
	b := t.relation(n.Child)
	defer t.enter(b)()
	b.OrderBy = nil
	for _, key := range n.GroupByExprs {
		b.GroupBy = append(b.GroupBy, t.value(key))
	}
	columns := make([]column, len(n.SelectDeps))
	for i, dependency := range n.SelectDeps {
		e := dependency
		if anyValue, ok := e.(*aggregation.AnyValue); ok && len(b.GroupBy) > 0 {
			e = anyValue.Child
		}
		columns[i] = column{idOf(dependency), t.result(e)}
		_, aggregated := e.(*functions.Aggregate)
		switch outer := t.onlyOuter(e, b); {
		case aggregated && outer:
			t.refuse("an aggregate of an outer query's columns")
		case !aggregated && !outer && !isKey(b, columns[i].expr):
			columns[i].expr = query.Apply(query.First, columns[i].expr)
		}
	}
	b.columns, b.closed = columns, true
	return b
}

// onlyOuter reports whether an expression has columns, and none of them is the block's.
func (t *translator) onlyOuter(e sql.Expression, b *block) bool {
	used := rewrite.ColumnsIn(t.ctx, e)
	return !used.Empty() && !slices.ContainsFunc(b.columns, func(c column) bool { return used.Contains(c.id) })
}

func isKey(b *block, e query.Expr) bool {
	ref, ok := e.(query.Ref)
	return ok && slices.ContainsFunc(b.GroupBy, func(key query.Expr) bool { return key == query.Expr(ref) })
}

var aggregates = map[string]query.Op{
	"count": query.Count, "sum": query.Sum, "avg": query.Sum, "min": query.Min, "max": query.Max,
	"var_pop": query.VariancePopulation, "var_samp": query.VarianceSample,
	"stddev_pop": query.DeviationPopulation, "stddev_samp": query.DeviationSample,

	"row_number": query.RowNumber, "rank": query.Rank, "dense_rank": query.DenseRank,
	"percent_rank": query.PercentRank, "cume_dist": query.CumulativeShare, "ntile": query.Tile,
	"lag": query.Lag, "lead": query.Lead,
	"first_value": query.FirstValue, "last_value": query.LastValue, "nth_value": query.NthValue,
}

func (t *translator) aggregate(a *functions.Aggregate) query.Expr {
	if a.FunctionName() == functions.GroupConcat {
		return t.list(a.Listing())
	}
	if a.FunctionName() == functions.Percentile {
		return t.percentile(a)
	}
	op, ok := aggregates[a.FunctionName()]
	if !ok || op == query.Count && len(a.Operands()) > 1 {
		return t.refuse("%s", a)
	}
	c := query.Call{Op: op, Args: t.aggregateArguments(op, a), Type: t.storeType(functions.TypeOf(t.ctx, a)), Distinct: a.Distinct()}
	over := t.over(a)
	if (op == query.Min || op == query.Max) && a.Operands()[0].Type.IsCollated() {
		return over(t.extremeText(c, a.Operands()[0].Type))
	}
	if (op == query.Min || op == query.Max) && a.Operands()[0].Type.IsCurrency() {
		return t.extremeAmount(op, c.Args[0], over)
	}
	if a.FunctionName() != "avg" {
		return over(c)
	}
	// A store's own average is a DOUBLE.
	result, count := c.Type, c
	count.Op, count.Type = query.Count, bigint
	if c.Type.Kind == catalog.Decimal {
		c.Type = decimal(catalog.MaxPrecision, c.Args[0].ResultType().Scale)
	}
	return t.divide(over(c), over(count), result)
}

// over returns what applies a call to an aggregate's window, if it has one.
func (t *translator) over(a *functions.Aggregate) func(query.Call) query.Expr {
	if a.Window() == nil {
		return func(c query.Call) query.Expr { return c }
	}
	w := t.window(a)
	return func(c query.Call) query.Expr {
		w.Call = c
		return w
	}
}

func (t *translator) list(l functions.Listing) query.Expr {
	if l.Distinct && l.Text.Type.IsCollated() {
		return t.refuse("a GROUP_CONCAT of DISTINCT texts in a collation")
	}
	item := t.value(l.Text.Expr)
	c := query.Call{Op: query.List, Args: []query.Expr{item, literal(l.Separator)}, Type: text, Distinct: l.Distinct, OrderBy: t.order(l.Order)}
	if l.Distinct && slices.ContainsFunc(c.OrderBy, func(key query.Order) bool { return !reflect.DeepEqual(key.Expr, item) }) {
		return t.refuse("a GROUP_CONCAT of DISTINCT values that is not sorted by their text")
	}
	if functions.IsStrict(t.ctx) {
		return t.refuse("a GROUP_CONCAT that must not be cut")
	}
	limit, err := functions.MaxListing(t.ctx)
	if err != nil {
		return t.refuse("%v", err)
	}
	return call(query.Clip, text, c, query.Int(limit))
}

func (t *translator) aggregateArguments(op query.Op, a *functions.Aggregate) []query.Expr {
	operands := a.Operands()
	args := t.operands(operands)
	positive := func(o functions.Operand) query.Expr {
		n := t.count(o.Expr)
		if n == 0 {
			t.refuse("a count of 0")
		}
		return query.Int(n)
	}
	switch op {
	case query.Count:
		// Counting a constant reads no column.
		if constant, ok := args[0].(query.Literal); ok && !constant.Null && !a.Distinct() {
			return nil
		}
	case query.Sum:
		// Integers add up faster as they are than as wide decimals.
		args[0] = wholeNumber(args[0])
	case query.Tile:
		args[0] = positive(operands[0])
	case query.Lag, query.Lead:
		value := common(args[0], args[2])
		return []query.Expr{cast(args[0], value), query.Int(t.count(operands[1].Expr)), cast(args[2], value)}
	case query.NthValue:
		args[1] = positive(operands[1])
	case query.FirstValue, query.LastValue:
		return args[:1]
	}
	return args
}

// common is the wider of the types of two values that have one kind and scale.
func common(a, b query.Expr) catalog.Type {
	switch l, r := a.ResultType(), b.ResultType(); {
	case l.Bits() > 0 && r.Bits() > 0:
		return bigint
	case r.Size > l.Size:
		return r
	default:
		return l
	}
}
