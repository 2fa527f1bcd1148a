package pushdown

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
)

// Enable turns pushdown on for a session, whatever the server's default is.
func Enable(ctx *sql.Context) error { return ctx.SetSessionVariable(ctx, variable, int8(1)) }

// Obstacle names what has kept an analyzed plan from being Whole, if that is known.
func Obstacle(ctx *sql.Context, root sql.Node) (obstacle string) {
	transform.InspectWithOpaque(ctx, root, func(_ *sql.Context, n sql.Node) bool {
		q, _ := n.(*storeQuery)
		if table, ok := n.(*plan.ResolvedTable); ok {
			scan, _ := table.UnderlyingTable().(narrowScan)
			q = scan.query
		}
		if q != nil && obstacle == "" {
			obstacle = q.obstacle
		}
		return obstacle == ""
	})
	return obstacle
}
