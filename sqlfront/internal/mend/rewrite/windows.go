package rewrite

import (
	"cmp"
	"slices"
	"strconv"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/sqlfront/internal/mend/tree"
)

// liftWindows splits a query that has both groups and windows, which the
// binder refuses, into a derived table of the groups and windows over that.
func liftWindows(s *ast.Select) {
	top := []ast.SQLNode{s.SelectExprs, s.OrderBy}
	if !contains(isWindow, top...) || len(s.GroupBy) == 0 && !contains(isAggregate, append(top, s.Having)...) {
		return
	}
	l := lifter{groups: &ast.Select{From: s.From, Where: s.Where, GroupBy: s.GroupBy, Having: s.Having}}
	for _, e := range s.SelectExprs {
		item, ok := e.(*ast.AliasedExpr)
		if !ok {
			return
		}
		l.items = append(l.items, item)
	}
	// The items keep their places and aliases inside, for GROUP BY and HAVING.
	for _, item := range l.items {
		if contains(isWindow, item) {
			l.add(&ast.AliasedExpr{Expr: &ast.NullVal{}})
			continue
		}
		inner, name := *item, nameOf(item)
		*item = ast.AliasedExpr{Expr: l.add(&inner), As: ast.NewColIdent(name)}
	}
	for _, item := range l.items {
		if contains(isWindow, item) {
			l.lift(&item.Expr, false)
		}
	}
	for _, order := range s.OrderBy {
		l.lift(&order.Expr, true)
	}
	s.From = ast.TableExprs{&ast.AliasedTableExpr{
		Expr: &ast.Subquery{Select: l.groups, Columns: l.columns},
		As:   ast.NewTableIdent(groupsAlias),
	}}
	s.Where, s.GroupBy, s.Having = nil, nil, nil
}

const groupsAlias = "groups"

// A lifter moves expressions into the derived table of a query's groups.
type lifter struct {
	items   []*ast.AliasedExpr // of the query
	groups  *ast.Select
	columns ast.Columns
}

// add makes an item a column of the groups, and returns a reference to it.
func (l *lifter) add(item *ast.AliasedExpr) *ast.ColName {
	name := ast.NewColIdent("group column " + strconv.Itoa(len(l.columns)+1))
	l.groups.SelectExprs, l.columns = append(l.groups.SelectExprs, item), append(l.columns, name)
	return &ast.ColName{Name: name, Qualifier: ast.TableName{Name: ast.NewTableIdent(groupsAlias)}}
}

// lift moves the largest parts of an expression that the groups can compute.
func (l *lifter) lift(root *ast.Expr, seesAliases bool) {
	staysOutside := func(n ast.SQLNode) bool { return isWindow(n) || seesAliases && l.isAlias(n) }
	var parts []ast.Expr
	tree.Walk(func(node ast.SQLNode) bool {
		switch n := node.(type) {
		case *ast.Over:
			if n != nil {
				l.liftWindow((*ast.WindowDef)(n))
			}
			return false
		case ast.ValTuple, *ast.IntervalExpr: // no values of their own
			return true
		case ast.Expr:
			if isPercentile(n) || !isAggregate(n) && !isGrouping(n) && contains(staysOutside, n) {
				return true
			}
			if contains(readsRows, n) {
				parts = append(parts, n)
			}
			return false
		}
		return true
	}, *root)
	for _, part := range parts {
		*root = ast.ReplaceExpr(*root, part, l.add(&ast.AliasedExpr{Expr: part}))
	}
}

func (l *lifter) liftWindow(w *ast.WindowDef) {
	for i := range w.PartitionBy {
		l.lift(&w.PartitionBy[i], false)
	}
	for _, order := range w.OrderBy {
		l.lift(&order.Expr, false)
	}
}

func (l *lifter) isAlias(node ast.SQLNode) bool {
	column, ok := node.(*ast.ColName)
	return ok && column.Qualifier.IsEmpty() &&
		slices.ContainsFunc(l.items, func(item *ast.AliasedExpr) bool { return item.As.Equal(column.Name) })
}

// nameOf is the name of an item's result column.
func nameOf(item *ast.AliasedExpr) string {
	if column, ok := item.Expr.(*ast.ColName); ok {
		return cmp.Or(item.As.String(), column.Name.String())
	}
	return cmp.Or(item.As.String(), item.InputExpression, ast.String(item.Expr))
}

// contains looks for a node outside of subqueries.
func contains(is func(ast.SQLNode) bool, roots ...ast.SQLNode) (found bool) {
	for _, root := range roots {
		tree.Walk(func(n ast.SQLNode) bool {
			_, nested := n.(*ast.Subquery)
			found = found || is(n)
			return !found && !nested
		}, root)
	}
	return found
}

func isWindow(node ast.SQLNode) bool {
	f, ok := node.(*ast.FuncExpr)
	return ok && f.Over != nil
}

func readsRows(node ast.SQLNode) bool {
	switch node.(type) {
	case *ast.ColName, *ast.Subquery:
		return true
	}
	return isAggregate(node)
}
