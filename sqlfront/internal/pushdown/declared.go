package pushdown

import (
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// The most members that a store is given to tell apart.
const (
	maxEnumCases = 300
	maxSetCases  = 62 // so that their bits add up in a BIGINT
)

// ofStoredForm translates a call on a value that a store holds in a form of another type:
// bytes, a TIME, JSON, or the number of an ENUM or a SET. It is nil for any other call.
func (t *translator) ofStoredForm(c *functions.Call) query.Expr {
	if len(c.Children()) == 0 {
		return nil
	}
	first, to := functions.Typed(t.ctx, c.Children()[0]), functions.TypeOf(t.ctx, c)
	switch name := c.FunctionName(); {
	case name == functions.BytesKey && first.Type.IsBytes():
		return cast(t.result(first.Expr), text)
	case name == "cast" && first.Type.HasMembers() && to.IsNumber() && (to.Kind == functions.Double || to.Digits >= len("65535")):
		return t.rank(t.result(first.Expr), first.Type.Field(), to)
	case name == "cast" && first.Type.HasMembers() && to.IsNumber():
		return t.refuse("%s", c)
	case name == "json_extract" && first.Type.IsJSON():
		return t.extract(c)
	case name == functions.Unquote && first.Type.IsJSON():
		return call(query.Unquote, text, t.result(first.Expr))
	case first.Type.IsClock():
		return t.ofClock(name, first, to)
	}
	return nil
}

// rank is the number of an ENUM or a SET.
func (t *translator) rank(value query.Expr, field catalog.Type, to functions.Type) query.Expr {
	labels := field.Members.Labels()
	if field.Kind == catalog.Enum && len(labels) <= maxEnumCases {
		var cases []query.Expr
		for i, label := range labels {
			cases = append(cases, query.Test(query.Equal, value, literal(label)), query.Int(int64(i+1)))
		}
		return cast(when(cases...), t.storeType(to))
	}
	if field.Kind == catalog.Enum || len(labels) > maxSetCases || to.Kind != functions.Double && to.Digits < len(strconv.Itoa(1<<len(labels))) {
		return t.refuse("the number of one of so many members")
	}
	listed, sum := call(query.Concat, text, literal(","), value, literal(",")), integer{query.Int(0)}
	for i, label := range labels {
		sum = sum.add(of(query.Sign, of(query.Position, listed, literal(","+label+",")).e).times(1 << i))
	}
	return cast(sum.e, t.storeType(to))
}

// ofClock translates a function of a TIME, which a store holds as microseconds.
func (t *translator) ofClock(name string, clock functions.Operand, to functions.Type) query.Expr {
	micros := integer{cast(t.result(clock.Expr), bigint)}
	whole := func(unit time.Duration) integer { return micros.over(unit.Microseconds()) }
	// Colons make a hundred of each sixty.
	gaps := whole(time.Minute).times(40).add(whole(time.Hour).times(4000))
	switch {
	case name == "time_to_sec":
		return whole(time.Second).e
	case name == "hour":
		return of(query.Abs, whole(time.Hour).e).e
	case name == "minute":
		return of(query.Abs, whole(time.Minute).modulo(60).e).e
	case name == "second":
		return of(query.Abs, whole(time.Second).modulo(60).e).e
	case name != "cast" || !to.IsExact() || to.Scale < clock.Type.Scale || to.Digits < len("8385959"):
		return nil
	case clock.Type.Scale == 0:
		return cast(whole(time.Second).add(gaps).e, t.storeType(to))
	}
	digits := cast(micros.add(gaps.times(1e6)).e, decimal(13, 0))
	return cast(call(query.Multiply, decimal(20, 6), digits, query.Literal{Text: "0.000001", Type: decimal(7, 6)}), t.storeType(to))
}
