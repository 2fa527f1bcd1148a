package dialect

import (
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
)

func (r *renderer) expr(e query.Expr) string {
	switch e := e.(type) {
	case query.Ref:
		return standard.Ref(e)
	case query.Literal:
		if e.Null {
			return cast("NULL", e.Type)
		}
		return cast(r.parameter(e.Type.StoredText(e.Text)), e.Type)
	case query.Call:
		return r.call(e)
	case query.Window:
		return r.call(e.Call) + standard.Over(e, r.expr)
	case query.Subquery:
		return r.subquery(e.Select)
	}
	panic(fmt.Sprintf("dialect: unknown expression %T", e))
}

func (r *renderer) call(c query.Call) string {
	if sql, ok := r.longIn(c); ok {
		return sql
	}
	args := make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = r.expr(arg)
	}
	if sql, ok := numeric(c, args); ok {
		return sql
	}
	if name, ok := CollationFunctions[c.Op]; ok {
		return fmt.Sprintf("%s(%d, %s)", name, slices.Index(catalog.Collations(), c.Collation), args[0])
	}
	if form, ok := forms[c.Op]; ok {
		return standard.Fill(form, args)
	}
	if name, ok := functions[c.Op]; ok {
		return standard.Function(name, c, args, r.expr)
	}
	if sql, ok := standard.Call(c, args, r.expr); ok {
		return sql
	}
	panic(fmt.Sprintf("dialect: unknown operator %d", c.Op))
}
