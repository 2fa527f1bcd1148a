package planner

import ast "github.com/dolthub/vitess/go/vt/sqlparser"

// Walk visits trees from the top, going below the nodes for which visit is true.
func Walk(visit func(ast.SQLNode) bool, nodes ...ast.SQLNode) {
	_ = ast.Walk(func(n ast.SQLNode) (bool, error) { return visit(n), nil }, nodes...) // only visit could fail
}

// Visit walks a whole tree, and also the WITH of a set operation, which vitess leaves out.
func Visit(root ast.SQLNode, visit func(ast.SQLNode)) {
	Walk(func(node ast.SQLNode) bool {
		if n, ok := node.(*ast.SetOp); ok && n != nil && n.With != nil {
			Visit(n.With, visit)
		}
		visit(node)
		return true
	}, root)
}

// ItemsOf lists the tables and subqueries that a FROM joins.
func ItemsOf(from ast.TableExprs) (items []*ast.AliasedTableExpr) {
	for _, expr := range from {
		switch n := expr.(type) {
		case *ast.AliasedTableExpr:
			items = append(items, n)
		case *ast.ParenTableExpr:
			items = append(items, ItemsOf(n.Exprs)...)
		case *ast.JoinTableExpr:
			items = append(items, ItemsOf(ast.TableExprs{n.LeftExpr, n.RightExpr})...)
		}
	}
	return items
}

// Substitute replaces the parts of an expression for which with is not nil,
// outside its subqueries.
func Substitute(root ast.Expr, with func(ast.Expr) ast.Expr) ast.Expr {
	var from, to []ast.Expr
	Walk(func(node ast.SQLNode) bool {
		if e, ok := node.(ast.Expr); ok {
			if replacement := with(e); replacement != nil {
				from, to = append(from, e), append(to, replacement)
				return false
			}
		}
		_, nested := node.(*ast.Subquery)
		return !nested
	}, root)
	// The holder spares ReplaceExpr comparing a root that cannot be compared.
	holder := &ast.ParenExpr{Expr: root}
	for i := range from {
		ast.ReplaceExpr(holder, from[i], to[i])
	}
	return holder.Expr
}
