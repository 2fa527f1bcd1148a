package tree

import (
	"slices"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// TablesNamed lists the tables and views that a query names, without those that its WITH clauses define.
func TablesNamed(query ast.SQLNode) []ast.TableName { return tablesNamed(query, nil) }

func tablesNamed(root ast.SQLNode, defined []string) (names []ast.TableName) {
	Walk(func(node ast.SQLNode) bool {
		if with, body := splitWith(node); with != nil {
			names = append(names, tablesNamedWith(with, body, defined)...)
			return false
		}
		item, isItem := node.(*ast.AliasedTableExpr)
		if !isItem {
			return true
		}
		name, isName := item.Expr.(ast.TableName)
		if isName && (!name.DbQualifier.IsEmpty() || !slices.Contains(defined, strings.ToLower(name.Name.String()))) {
			names = append(names, name)
		}
		return true
	}, root)
	return names
}

func tablesNamedWith(with *ast.With, body ast.SQLNode, outer []string) (names []ast.TableName) {
	for _, cte := range with.Ctes {
		inner := append(slices.Clip(outer), strings.ToLower(cte.As.String()))
		if with.Recursive {
			outer = inner
		}
		names = append(names, tablesNamed(cte.Expr, outer)...)
		outer = inner
	}
	return append(names, tablesNamed(body, outer)...)
}

// splitWith parts a query into its WITH clause, which may be nil, and the rest.
func splitWith(node ast.SQLNode) (*ast.With, ast.SQLNode) {
	switch n := node.(type) {
	case *ast.Select:
		body := *n
		body.With = nil
		return n.With, &body
	case *ast.SetOp:
		body := *n
		body.With = nil
		return n.With, &body
	}
	return nil, node
}
