package statement

import (
	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
)

// insertID returns the number that the OK packet of an edit has, and keeps one that Prism has given for LAST_INSERT_ID().
func (x *execution) insertID(edit *job.Edit, c catalog.Counts) uint64 {
	last := &x.GetLastQueryInfo().LastInsertId
	switch {
	case edit.Numbered:
		last.Store(int64(edit.InsertID))
	case x.choosesID && c.Updated+c.Unchanged > 0:
		return uint64(last.Load())
	}
	return edit.InsertID
}

// choosesID reports whether a statement assigns LAST_INSERT_ID(value), by which a client learns of a row that was already there.
func choosesID(statement ast.Statement) (found bool) {
	var assignments ast.AssignmentExprs
	switch s := statement.(type) {
	case *ast.Insert:
		assignments = ast.AssignmentExprs(s.OnDup)
	case *ast.Update:
		assignments = s.Exprs
	}
	for _, a := range assignments {
		tree.Visit(a.Expr, func(node ast.SQLNode) {
			call, ok := node.(*ast.FuncExpr)
			found = found || ok && call.Name.EqualString("last_insert_id") && len(call.Exprs) > 0
		})
	}
	return found
}
