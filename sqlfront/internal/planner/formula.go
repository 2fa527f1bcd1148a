package planner

import (
	"errors"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/schema"
)

var errNotScalar = catalog.Invalid.Errorf("the expression must give one value for each row, with no aggregate or window")

// A Formula is an expression over one row at a time. It is planned as a SELECT
// from a table that holds the current row, and so means what it would there.
type Formula struct {
	Type sql.Type
	rows *Rows
	row  sql.Row // nil once the query has taken it
}

// Formula compiles an expression over columns, which may be qualified by alias.
func (p Planner) Formula(ctx *sql.Context, e ast.Expr, alias string, columns sql.Schema) (*Formula, error) {
	err := requireScalar(e)
	if err != nil {
		return nil, err
	}
	f := &Formula{}
	table := &schema.Virtual{Columns: columns.Copy(), Rows: func(*sql.Context) (sql.RowIter, error) { return currentRow{f}, nil }}
	if f.rows, err = p.Query(selectFrom(ctx, e, alias, table)); err != nil {
		return nil, err
	}
	f.Type = f.rows.Schema[0].Type
	return f, nil
}

func requireScalar(root ast.SQLNode) (err error) {
	tree.Walk(func(node ast.SQLNode) bool {
		f, isCall := node.(*ast.FuncExpr)
		if _, lists := node.(*ast.GroupConcatExpr); lists || isCall && (f.IsAggregate() || f.Over != nil) {
			err = errNotScalar
		}
		_, nested := node.(*ast.Subquery)
		return !nested
	}, root)
	return err
}

// selectFrom returns the query of one expression over a table, and the context that has the table.
func selectFrom(ctx *sql.Context, e ast.Expr, alias string, table *schema.Virtual) (*sql.Context, ast.Statement) {
	ctx, name := schema.Lend(ctx, table)
	return ctx, &ast.Select{
		SelectExprs: ast.SelectExprs{&ast.AliasedExpr{Expr: e, As: ast.NewColIdent("the value")}},
		From: ast.TableExprs{&ast.AliasedTableExpr{
			Expr: ast.TableName{DbQualifier: ast.NewTableIdent(name.Database), Name: ast.NewTableIdent(name.Name)},
			As:   ast.NewTableIdent(alias),
		}},
	}
}

// Eval computes the formula for a row.
func (f *Formula) Eval(row sql.Row) (any, error) {
	f.row = append(sql.Row{}, row...)
	result, err := f.rows.Next()
	if err != nil {
		return nil, errors.Join(err, f.rows.Close())
	}
	return result[0], nil
}

// Close frees the formula.
func (f *Formula) Close() error { return f.rows.Close() }

type currentRow struct{ formula *Formula }

func (c currentRow) Next(*sql.Context) (row sql.Row, err error) {
	if row, c.formula.row = c.formula.row, nil; row == nil {
		return nil, errNotScalar
	}
	return row, nil
}

func (currentRow) Close(*sql.Context) error { return nil }
