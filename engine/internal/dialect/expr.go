package dialect

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog/query"
)

func (r *renderer) expr(e query.Expr) string {
	switch e := e.(type) {
	case query.Ref:
		if e.Alias == "" {
			return Quote(e.Name)
		}
		return Quote(e.Alias) + "." + Quote(e.Name)
	case query.Literal:
		if e.Null {
			return cast("NULL", e.Type)
		}
		return cast(r.parameter(e.Text), e.Type)
	case query.Call:
		return r.call(e)
	case query.Window:
		if len(e.PartitionBy) == 0 {
			return r.call(e.Call) + " OVER ()"
		}
		return r.call(e.Call) + " OVER (PARTITION BY " + list(e.PartitionBy, ", ", r.expr) + ")"
	}
	panic(fmt.Sprintf("dialect: unknown expression %T", e))
}

func (r *renderer) call(c query.Call) string {
	infix := func(operator string) string { return "(" + list(c.Args, " "+operator+" ", r.expr) + ")" }
	function := func(name string) string { return name + "(" + list(c.Args, ", ", r.expr) + ")" }
	switch c.Op {
	case query.And:
		if len(c.Args) == 0 {
			return "true"
		}
		return infix("AND")
	case query.Or:
		if len(c.Args) == 0 {
			return "false"
		}
		return infix("OR")
	case query.Not:
		return "(NOT " + r.expr(c.Args[0]) + ")"
	case query.Equal:
		return infix("=")
	case query.NotEqual:
		return infix("<>")
	case query.Less:
		return infix("<")
	case query.LessOrEqual:
		return infix("<=")
	case query.Greater:
		return infix(">")
	case query.GreaterOrEqual:
		return infix(">=")
	case query.Differs:
		return infix("IS DISTINCT FROM")
	case query.IsNull:
		return "(" + r.expr(c.Args[0]) + " IS NULL)"
	case query.Add:
		return infix("+")
	case query.Coalesce:
		return function("coalesce")
	case query.Case:
		return r.cases(c.Args)
	case query.Hash:
		return function("hash")
	case query.Count:
		return function("count")
	case query.Min:
		return function("min")
	case query.Max:
		return function("max")
	}
	panic(fmt.Sprintf("dialect: unknown operator %d", c.Op))
}

func (r *renderer) cases(args []query.Expr) string {
	if len(args) == 1 {
		return r.expr(args[0])
	}
	var b strings.Builder
	b.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		b.WriteString(" WHEN " + r.expr(args[0]) + " THEN " + r.expr(args[1]))
	}
	if len(args) == 1 {
		b.WriteString(" ELSE " + r.expr(args[0]))
	}
	return b.String() + " END"
}
