package planner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/pushdown"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// unsteady has the functions whose result is not decided by their arguments.
var unsteady = strings.Fields(`now current_timestamp localtime localtimestamp sysdate curdate current_date curtime current_time
	utc_date utc_time utc_timestamp rand random_bytes uuid uuid_short user current_user session_user system_user current_role has_role
	database schema connection_id version last_insert_id found_rows row_count sleep benchmark load_file
	get_lock release_lock release_all_locks is_free_lock is_used_lock`)

// Check compiles the condition of a CHECK. As in any change, a row for which a query would warn is an error.
func (p Planner) Check(ctx *sql.Context, table *catalog.Table, rule catalog.Rule) (*job.Check, error) {
	ctx = functions.Strictly(ctx)
	fails, err := parseCheck(ctx, rule)
	if err != nil {
		return nil, err
	}
	fields, err := fieldsIn(fails, table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rule, err)
	}
	var columns sql.Schema
	for _, f := range fields {
		columns = append(columns, &sql.Column{Name: f.Name, Type: sqltype.Of(f.Type), Nullable: true})
	}
	formula, err := p.Formula(ctx, fails, table.Name.Name, columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rule, err)
	}
	row := make(sql.Row, len(fields))
	judge := func(b batch.Batch, at int) (bool, error) {
		for i := range row {
			row[i] = sqltype.Value(&b[i], at)
		}
		value, err := formula.Eval(row)
		if err != nil {
			return false, catalog.FailsCheck.Errorf("%s", sqlerr.Of(err).Message)
		}
		return sql.ConvertToBool(ctx, value)
	}
	return &job.Check{Fields: fields, Fails: pushdown.Test(ctx, formula.rows.plan, fields), Judge: judge}, nil
}

// parseCheck returns the test for a row that breaks a CHECK. A condition that is NULL does not.
func parseCheck(ctx *sql.Context, rule catalog.Rule) (ast.Expr, error) {
	statement, err := Parse(ctx, "SELECT ("+rule.Condition+"\n) IS FALSE", syntax.Mode{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rule, err)
	}
	var fails ast.Expr
	var varying string
	tree.Visit(statement, func(node ast.SQLNode) {
		if item, ok := node.(*ast.AliasedExpr); ok && fails == nil {
			fails = item.Expr
		}
		if varying == "" {
			varying = beyondTheRow(node)
		}
	})
	if varying != "" {
		return nil, sqlerr.New(3814, "HY000", "%s uses %s; a condition may depend on nothing but its own row", rule, varying)
	}
	return fails, nil
}

// beyondTheRow names a part of an expression if its value comes from elsewhere than the row.
func beyondTheRow(node ast.SQLNode) string {
	switch n := node.(type) {
	case *ast.Subquery:
		return "a subquery"
	case *ast.SQLVal:
		if n.Type == ast.ValArg {
			return "a placeholder"
		}
	case *ast.Default, *ast.ValuesFuncExpr:
		return ast.String(n)
	case *ast.ColName:
		if strings.HasPrefix(n.Name.String(), "@") || strings.HasPrefix(n.Qualifier.Name.String(), "@") {
			return "a variable"
		}
	case *ast.FuncExpr:
		if name := n.Name.Lowered(); slices.Contains(unsteady, name) || name == "unix_timestamp" && len(n.Exprs) == 0 {
			return strings.ToUpper(name) + "()"
		}
	}
	return ""
}

// fieldsIn lists, in a table's order, those of its fields that an expression reads.
func fieldsIn(e ast.Expr, table *catalog.Table) (fields []catalog.Field, err error) {
	read := map[int]bool{}
	tree.Visit(e, func(node ast.SQLNode) {
		mention, ok := node.(*ast.ColName)
		if !ok || mention == nil || err != nil {
			return
		}
		var f catalog.Field
		f, err = table.Field(mention.Name.String())
		switch {
		case f.IsSystem():
			err = catalog.Invalid.Errorf("%s is Prism's own field, and cannot be part of a rule", f.Name)
		case !mention.Qualifier.IsEmpty(): // which a copy of the rule would get wrong
			err = catalog.Invalid.Errorf("write %s without its table; a condition reads only its own row", mention.Name)
		}
		read[f.ID] = true
	})
	return slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool { return !read[f.ID] }), err
}
