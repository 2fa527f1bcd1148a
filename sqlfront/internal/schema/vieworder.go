package schema

import (
	"slices"
	"strconv"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A sortKey is one key of a view's own ORDER BY.
type sortKey struct {
	view     catalog.Name
	position int
	// column counts from 1, and is 0 for a key that is none of the view's columns.
	column     int
	descending bool
}

// viewOrderTable tells a view's readers no more of its text than the order of its rows does.
func viewOrderTable() *Virtual {
	return listing("view_order", Report[sortKey]{
		Text("database_name", func(k sortKey) string { return k.view.Database }),
		Text("view_name", func(k sortKey) string { return k.view.Name }),
		Int("key_number", func(k sortKey) int64 { return int64(k.position) }),
		Int("column_number", func(k sortKey) int64 { return int64(k.column) }),
		boolean("descending", func(k sortKey) bool { return k.descending }),
	}, func(tx *engine.Tx) (keys []sortKey) {
		for _, view := range tx.Catalog().Views() {
			keys = append(keys, sortKeysOf(view)...)
		}
		return keys
	})
}

// sortKeysOf ends with the first key that is not a column.
func sortKeysOf(view *catalog.View) (keys []sortKey) {
	var order ast.OrderBy
	var columns ast.SelectExprs
	switch query := parseQuery(syntax.PlainView(view).Select).(type) {
	case *ast.Select:
		order, columns = query.OrderBy, query.SelectExprs
	case *ast.SetOp:
		order = query.OrderBy
	}
	for i, o := range order {
		key := sortKey{view: view.Name, position: i + 1, column: columnNumber(o.Expr, columns)}
		if key.column == 0 {
			return append(keys, key)
		}
		key.descending = o.Direction == ast.DescScr
		keys = append(keys, key)
	}
	return keys
}

// columnNumber finds the column that a key of ORDER BY gives by its number, its name or its expression.
func columnNumber(key ast.Expr, columns ast.SelectExprs) int {
	if n, err := strconv.Atoi(ast.String(key)); err == nil {
		return max(n, 0)
	}
	var items []*ast.AliasedExpr
	for _, column := range columns {
		item, ok := column.(*ast.AliasedExpr)
		if !ok { // a * leaves the places of the later columns unknown
			return 0
		}
		items = append(items, item)
	}
	if name, ok := key.(*ast.ColName); ok && name.Qualifier.IsEmpty() {
		if i := slices.IndexFunc(items, func(item *ast.AliasedExpr) bool { return nameOfItem(item).Equal(name.Name) }); i >= 0 {
			return i + 1
		}
	}
	return 1 + slices.IndexFunc(items, func(item *ast.AliasedExpr) bool { return ast.String(item.Expr) == ast.String(key) })
}

func nameOfItem(item *ast.AliasedExpr) ast.ColIdent {
	if column, ok := item.Expr.(*ast.ColName); ok && item.As.IsEmpty() {
		return column.Name
	}
	return item.As
}
