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
		return r.window(e)
	case query.Subquery:
		return r.subquery(e.Select)
	}
	panic(fmt.Sprintf("dialect: unknown expression %T", e))
}

func (r *renderer) call(c query.Call) string {
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = r.expr(arg)
	}
	if sql, ok := special(c, args); ok {
		return sql
	}
	if operator, ok := infixes[c.Op]; ok {
		return "(" + strings.Join(args, " "+operator+" ") + ")"
	}
	if form, ok := forms[c.Op]; ok {
		operands := make([]any, len(args))
		for i, arg := range args {
			operands[i] = arg
		}
		return fmt.Sprintf(form, operands...)
	}
	name, ok := functions[c.Op]
	if !ok {
		panic(fmt.Sprintf("dialect: unknown operator %d", c.Op))
	}
	if c.Distinct {
		args[0] = "DISTINCT " + args[0]
	}
	if len(c.OrderBy) > 0 {
		args[len(args)-1] += " ORDER BY " + list(c.OrderBy, ", ", r.order)
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}

// special renders the calls whose SQL depends on their arguments.
func special(c query.Call, args []string) (sql string, ok bool) {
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
		return fmt.Sprintf("(%s LIKE %s ESCAPE %s)", args[0], args[1], args[2]), true
	}
	return numeric(c, args)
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

func (r *renderer) window(w query.Window) string {
	var clauses []string
	if len(w.PartitionBy) > 0 {
		clauses = append(clauses, "PARTITION BY "+list(w.PartitionBy, ", ", r.expr))
	}
	if len(w.OrderBy) > 0 {
		clauses = append(clauses, "ORDER BY "+list(w.OrderBy, ", ", r.order))
	}
	if f := w.Frame; f != nil {
		unit := "ROWS"
		if f.Range {
			unit = "RANGE"
		}
		clauses = append(clauses, unit, "BETWEEN", bound(f.Start, "PRECEDING"), "AND", bound(f.End, "FOLLOWING"))
	}
	return r.call(w.Call) + " OVER (" + strings.Join(clauses, " ") + ")"
}

func bound(offset *int64, edge string) string {
	switch {
	case offset == nil:
		return "UNBOUNDED " + edge
	case *offset < 0:
		return fmt.Sprintf("%d PRECEDING", -*offset)
	case *offset > 0:
		return fmt.Sprintf("%d FOLLOWING", *offset)
	}
	return "CURRENT ROW"
}
