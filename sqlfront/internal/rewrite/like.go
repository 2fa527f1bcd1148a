package rewrite

import (
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
)

// mendLike gives the LIKE of a SHOW its meaning. go-mysql-server takes an empty
// pattern for none, and minds the case of names in which MySQL does not.
func mendLike(show *ast.Show) {
	if like, ok := show.ShowCollationFilterOpt.(*ast.ComparisonExpr); ok && like.Operator == ast.LikeStr {
		if pattern, ok := like.Right.(*ast.SQLVal); ok && pattern.Type == ast.StrVal && strings.EqualFold(ast.String(like.Left), "`collation`") {
			like.Right = ast.NewStrVal([]byte(strings.ToLower(string(pattern.Val))))
		}
	}
	filter := show.Filter
	if show.ShowTablesOpt != nil {
		filter = show.ShowTablesOpt.Filter
	}
	if filter == nil || filter.Filter != nil {
		return
	}
	column := map[string]string{"columns": "Field", "fields": "Field", "status": "Variable_name", "charset": "Charset"}[strings.ToLower(show.Type)]
	switch {
	case filter.Like == "":
		filter.Filter = ast.BoolVal(false)
	case column != "":
		pattern := ast.NewStrVal([]byte(strings.ToLower(filter.Like)))
		*filter = ast.ShowFilter{Filter: &ast.ComparisonExpr{Operator: ast.LikeStr, Left: call("lower", ast.NewColName(column)), Right: pattern}}
	}
}
