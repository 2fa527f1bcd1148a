// Package rewrite mends queries on their way through go-mysql-server, so that
// they mean what they mean in MySQL.
//
// Statement runs before names are bound, and steers around what the binder
// refuses or gets wrong. Plan runs after: it puts package functions' operators
// in the place of go-mysql-server's, spells out every conversion, and carries
// the true types up through the plan.
package rewrite

import (
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/functions"
)

// Statement rewrites the queries in a statement in place, and returns it.
func Statement(statement ast.Statement) ast.Statement {
	if explain, ok := statement.(*ast.Explain); ok {
		explain.Plan = true // without it, EXPLAIN gives a row of placeholders
		Statement(explain.Statement)
		return statement
	}
	walk(statement, mendSyntax)
	return statement
}

func mendSyntax(node ast.SQLNode) bool {
	switch n := node.(type) {
	case *ast.Select:
		separateAggregates(n)
		liftWindows(n)
	case *ast.SetOp:
		walk(n.With, mendSyntax) // which ast.Walk passes over
	case *ast.ComparisonExpr:
		n.Left, n.Right = keepDigits(n.Left), keepDigits(n.Right)
	case *ast.ConvertExpr:
		// The binder takes date + INTERVAL for a DATETIME, and would drop the cast.
		if _, ok := n.Expr.(*ast.BinaryExpr); ok && strings.EqualFold(n.Type.Type, "datetime") {
			n.Expr = call("timestamp", n.Expr)
		}
	case *ast.FuncExpr:
		// The binder would drop the DISTINCT.
		if n.Distinct && n.Over != nil {
			*n = *call(functions.DistinctWindow)
		}
	}
	return true
}

// walk visits a tree from the top, going below the nodes for which visit is true.
func walk(node ast.SQLNode, visit func(ast.SQLNode) bool) {
	_ = ast.Walk(func(n ast.SQLNode) (bool, error) { return visit(n), nil }, node) // only visit could fail
}

func call(name string, args ...ast.Expr) *ast.FuncExpr {
	f := &ast.FuncExpr{Name: ast.NewColIdent(name)}
	for _, arg := range args {
		f.Exprs = append(f.Exprs, &ast.AliasedExpr{Expr: arg})
	}
	return f
}

// disguise hides an expression from the binder without changing its value.
// Plan takes the disguise off.
func disguise(e ast.Expr) ast.Expr { return call("coalesce", e) }

// keepDigits stops the binder from rounding a constant to the scale of the
// column that it is compared with.
func keepDigits(e ast.Expr) ast.Expr {
	if v, ok := e.(*ast.SQLVal); ok && (v.Type == ast.FloatVal || v.Type == ast.ValArg) {
		return disguise(e)
	}
	return e
}

// separateAggregates keeps SUM(x = 'a') apart from SUM(x = 'A'), which the
// binder would compute once, since it compares their text in lower case.
func separateAggregates(s *ast.Select) {
	variants := map[string]map[string]int{}
	visit := func(node ast.SQLNode) bool {
		args := aggregateArguments(node)
		if len(args) == 0 {
			_, nested := node.(*ast.Subquery)
			return !nested
		}
		first, ok := args[0].(*ast.AliasedExpr)
		constants := textConstants(node)
		if !ok || constants == "" {
			return true
		}
		folded := strings.ToLower(constants)
		if variants[folded] == nil {
			variants[folded] = map[string]int{}
		}
		if _, ok := variants[folded][constants]; !ok {
			variants[folded][constants] = len(variants[folded])
		}
		for range variants[folded][constants] {
			first.Expr, first.InputExpression = disguise(first.Expr), ""
		}
		return true
	}
	walk(s.SelectExprs, visit)
	walk(s.Having, visit)
	walk(s.OrderBy, visit)
}

func aggregateArguments(node ast.SQLNode) ast.SelectExprs {
	switch n := node.(type) {
	case *ast.GroupConcatExpr:
		return n.Exprs
	case *ast.FuncExpr:
		if n.IsAggregate() || n.Over != nil {
			return n.Exprs
		}
	}
	return nil
}

func textConstants(node ast.SQLNode) string {
	var b strings.Builder
	walk(node, func(n ast.SQLNode) bool {
		if v, ok := n.(*ast.SQLVal); ok && v.Type == ast.StrVal {
			b.WriteString(ast.String(v))
		}
		return true
	})
	return b.String()
}
