package planner

import (
	"cmp"
	"fmt"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/pushdown"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Restriction compiles the condition of a row policy, or the value of a mask. It plans a query
// of the table that has only that expression, and takes it from what the store would be sent.
// The store has to compute all of it, since rows leave the gate as a part of the reader's query.
func (p Planner) Restriction(ctx *sql.Context, c job.Compilation) (*job.Compiled, error) {
	if err := syntax.RefuseVariables("it", syntax.Mode{}, c.Expression); err != nil {
		return nil, err
	}
	if err := pushdown.Enable(ctx); err != nil {
		return nil, err
	}
	form := "SELECT 1 FROM %s WHERE (%s\n)"
	if c.Kind == catalog.Mask {
		form = "SELECT (%[2]s\n) FROM %[1]s"
	}
	selection, err := ParseSelect(ctx, fmt.Sprintf(form, syntax.QuoteName(c.Table.Name), c.Expression))
	if err != nil {
		return nil, err
	}
	if err := requireScalar(selection); err != nil {
		return nil, err
	}
	rows, err := p.Query(ctx, selection)
	if err != nil {
		return nil, err
	}
	whole, _ := pushdown.Whole(rows.plan)
	e := rowExpression(whole, c.Kind)
	if e == nil {
		obstacle := cmp.Or(pushdown.Obstacle(ctx, rows.plan), "an expression of this form")
		return nil, catalog.Unsupported.Errorf("the store has to compute all of it, and is kept from that by %s", obstacle)
	}
	return &job.Compiled{Expr: e, Type: rows.Fields()[0].Type, Words: syntax.Words(c.Expression)}, nil
}

// rowExpression returns the condition or the value of a query that does nothing else with its table's rows, or else nil.
func rowExpression(s *query.Select, kind catalog.RestrictionKind) query.Expr {
	if s == nil {
		return nil
	}
	from, _ := s.From.(query.Alias)
	if !from.IsStored() || from.Name != job.RowAlias {
		return nil
	}
	if kind == catalog.Mask {
		return s.Columns[0].Expr
	}
	return s.Where
}
