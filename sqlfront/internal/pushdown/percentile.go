package pushdown

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// percentile has the store pick the two values that a percentile lies between, and interpolates
// in decimals. A store's own interpolation is by way of a DOUBLE, and so is not exact.
func (t *translator) percentile(a *functions.Aggregate) query.Expr {
	const countDigits, mostPlaces = 12, 6 // so that a position fits a narrow decimal
	result, args := t.storeType(functions.TypeOf(t.ctx, a)), t.operands(a.Operands())
	x, fraction := wholeNumber(args[0]), args[1]
	places := fraction.ResultType().Scale
	if t.obstacle != "" || places > mostPlaces || result.Size+1 >= catalog.MaxPrecision {
		return t.refuse("%s", a)
	}
	var low, high, share query.Expr
	switch spelled, _ := constantText(fraction); {
	case spelled == "0.5":
		over := t.over(a)
		low, high, share = over(query.Apply(query.LowMedian, x)), over(query.Apply(query.HighMedian, x)), fraction
	case a.Window() != nil:
		return t.refuse("a percentile over a window, other than the median")
	default:
		exact := decimal(countDigits+places, places)
		last := cast(of(query.Count, x).plus(-1).e, decimal(countDigits, 0))
		position := call(query.Multiply, exact, last, fraction)
		below := call(query.Floor, decimal(countDigits, 0), position)
		nth := func(index query.Expr) query.Expr {
			return call(query.NthLeast, x.ResultType(), x, integer{index}.plus(1).e)
		}
		low, high = nth(below), nth(call(query.Ceiling, below.ResultType(), position))
		share = cast(call(query.Subtract, exact, position, below), decimal(places+1, places))
	}
	if result.Kind == catalog.Double {
		return betweenDoubles(low, high, cast(share, double))
	}
	whole := decimal(catalog.MaxPrecision-places-1, result.Scale-places)
	low, high, wide := cast(low, whole), cast(high, whole), decimal(catalog.MaxPrecision, result.Scale)
	return cast(call(query.Add, wide, low, call(query.Multiply, wide, call(query.Subtract, whole, high, low), share)), result)
}

// betweenDoubles is a share of the way from one number to another, whose difference may be too large to hold.
func betweenDoubles(low, high, share query.Expr) query.Expr {
	weighted := query.Apply(query.Add,
		query.Apply(query.Multiply, low, query.Apply(query.Subtract, number(1, share), share)), query.Apply(query.Multiply, high, share))
	spansZero := query.Test(query.And, is(low, query.Less, 0), is(high, query.Greater, 0))
	return when(spansZero, weighted, query.Apply(query.Add, low, query.Apply(query.Multiply, query.Apply(query.Subtract, high, low), share)))
}
