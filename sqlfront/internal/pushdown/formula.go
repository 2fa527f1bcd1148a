package pushdown

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// Test translates the plan of one condition over a row of some fields, into an
// expression of their columns. It returns nil if a store cannot compute that, or
// would refuse all rows for the sake of one.
func Test(ctx *sql.Context, n sql.Node, fields []catalog.Field) query.Expr {
	t, e := overRow(ctx, n, func(name string) query.Expr {
		if i := slices.IndexFunc(fields, func(f catalog.Field) bool { return strings.EqualFold(f.Name, name) }); i >= 0 {
			return query.FieldRef("", fields[i])
		}
		return nil
	})
	if e == nil {
		return nil
	}
	test := t.condition(e)
	if t.obstacle != "" || mayRefuse(test) {
		return nil
	}
	return test
}

// Value translates the plan of one expression over a row, whose columns it asks for by name.
// It returns nil if a store cannot compute that, or if a failure there would roll back the transaction's changes.
func Value(ctx *sql.Context, n sql.Node, columns func(name string) query.Expr) query.Expr {
	session, ok := ctx.Session.(Session)
	if on, err := isOn(ctx); !ok || err != nil || !on {
		return nil
	}
	t, e := overRow(ctx, n, columns)
	if e == nil || rewrite.HasSubquery(ctx, e) {
		return nil
	}
	value := t.result(e)
	if t.obstacle != "" || session.HasChanges() && !query.IsHarmless(value) {
		return nil
	}
	return readAs(value, e.Type(ctx))
}

// overRow returns the one expression of a plan, if it has only one, and a translator that knows its columns.
func overRow(ctx *sql.Context, n sql.Node, columns func(name string) query.Expr) (*translator, sql.Expression) {
	project, ok := n.(*plan.Project)
	if !ok || len(project.Projections) != 1 {
		return nil, nil
	}
	t := &translator{ctx: ctx}
	sql.Inspect(ctx, project.Projections[0], func(_ *sql.Context, e sql.Expression) bool {
		if mention, ok := e.(*expression.GetField); ok {
			if value := columns(mention.Name()); value != nil {
				t.scope = append(t.scope, column{mention.Id(), value})
			}
		}
		return true
	})
	return t, project.Projections[0]
}

func mayRefuse(e query.Expr) bool {
	c, ok := e.(query.Call)
	return ok && (c.Op == query.Fail || slices.ContainsFunc(c.Args, mayRefuse))
}
