package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// fresh has the functions that a default may use, though their arguments do not decide their result.
var fresh = strings.Fields(`now current_timestamp localtime localtimestamp sysdate curdate current_date curtime current_time
	utc_date utc_time utc_timestamp unix_timestamp rand random_bytes uuid uuid_short`)

// ParseDefault returns the expression that is a field's default. It runs with
// the rights of whoever inserts, so it may read nothing but its row, the clock and chance.
func ParseDefault(ctx *sql.Context, f catalog.Field) (ast.Expr, error) {
	statement, err := Parse(ctx, "SELECT ("+f.Default.Text+"\n)", syntax.Mode{})
	if err != nil {
		return nil, fmt.Errorf("the default of %s: %w", f.Name, err)
	}
	var e ast.Expr
	var beyond string
	tree.Visit(statement, func(node ast.SQLNode) {
		if item, ok := node.(*ast.AliasedExpr); ok && e == nil {
			e = item.Expr
		}
		if call, ok := node.(*ast.FuncExpr); beyond == "" && (!ok || !slices.Contains(fresh, call.Name.Lowered())) {
			beyond = beyondTheRow(node)
		}
	})
	if beyond != "" {
		return nil, sqlerr.New(3770, "HY000", "the default of %s uses %s; it may depend only on its own row, the time and random values", f.Name, beyond)
	}
	return e, nil
}

// CheckDefaults fails unless each of a table's defaults that is an expression can be computed.
func (p Planner) CheckDefaults(ctx *sql.Context, table *catalog.Table) error {
	for i, f := range table.Fields {
		if f.Default == nil || !f.Default.Computed {
			continue
		}
		e, err := ParseDefault(ctx, f)
		if err != nil {
			return err
		}
		if err := p.checkDefault(ctx, table, i, e); err != nil {
			return fmt.Errorf("the default of %s: %w", f.Name, err)
		}
	}
	return nil
}

func (p Planner) checkDefault(ctx *sql.Context, table *catalog.Table, place int, e ast.Expr) error {
	fields, err := fieldsIn(e, table)
	if err != nil {
		return err
	}
	var columns sql.Schema
	for _, f := range fields {
		isLater := slices.ContainsFunc(table.Fields[place:], func(g catalog.Field) bool { return g.ID == f.ID })
		if f.IsNumbered() || f.IsGenerated() && isLater {
			return catalog.BadDefault.Errorf("it reads %s, which may have no value yet", f.Name)
		}
		columns = append(columns, &sql.Column{Name: f.Name, Type: sqltype.Of(f.Type), Nullable: true})
	}
	formula, err := p.Formula(ctx, e, table.Name.Name, columns)
	if err != nil {
		return err
	}
	return formula.Close()
}
