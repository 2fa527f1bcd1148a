package schema

import (
	"context"
	"iter"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/plan"
	"github.com/dolthub/go-mysql-server/sql/transform"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
)

func activities() *Virtual {
	t := describing("activities", activityDetails(), func(ctx context.Context, tx *engine.Tx) iter.Seq2[*catalog.Activity, error] {
		return tx.Activities().All(ctx)
	})
	t.descending = describing(t.name, activityDetails(), func(ctx context.Context, tx *engine.Tx) iter.Seq2[*catalog.Activity, error] {
		return tx.Activities().ByID(ctx)
	})
	return t
}

func activityDays() Report[catalog.Tally] {
	type t = catalog.Tally
	return Report[t]{
		column("day", types.Date, func(t t) (time.Time, bool) { return t.Day, true }),
		Text("state", func(t t) string { return string(t.State) }),
		Int("runs", func(t t) int64 { return t.Runs }),
		column("rows_changed", types.Int64, func(t t) (int64, bool) { return t.Changed, t.Uncounted < t.Runs }),
		column("rows_rejected", types.Int64, func(t t) (int64, bool) { return t.Rejected, t.Uncounted < t.Runs }),
		Int("runs_uncounted", func(t t) int64 { return t.Uncounted }),
	}
}

func eachTally(ctx context.Context, tx *engine.Tx) iter.Seq2[catalog.Tally, error] {
	return eachOrError(tx.Activities().Tallies(ctx))
}

// SpareSorts has a table give its rows in the order that a plan would sort them into,
// where it can. A LIMIT then finds the last few activities without reading the rest.
func SpareSorts(ctx *sql.Context, root sql.Node) (sql.Node, transform.TreeIdentity, error) {
	return transform.Node(ctx, root, func(ctx *sql.Context, n sql.Node) (sql.Node, transform.TreeIdentity, error) {
		sort, ok := n.(*plan.Sort)
		if !ok || sort.SortConditions[0].Order != sql.Descending {
			return n, transform.SameTree, nil
		}
		key, ok := sort.SortConditions[0].Expr.(*expression.GetField)
		if !ok {
			return n, transform.SameTree, nil
		}
		sorted, err := descendingBy(ctx, sort.Child, key.Id())
		if sorted == nil {
			return n, transform.SameTree, err
		}
		return sorted, transform.NewTree, err
	})
}

// descendingBy returns a plan whose rows come in descending order of a column, or nil.
func descendingBy(ctx *sql.Context, n sql.Node, key sql.ColumnId) (sql.Node, error) {
	switch n := n.(type) {
	case *plan.Project, *plan.Filter:
		child, err := descendingBy(ctx, n.Children()[0], key)
		if child == nil {
			return nil, err
		}
		return n.WithChildren(ctx, child)
	case *plan.TableAlias:
		table, ok := n.Child.(*plan.ResolvedTable)
		if !ok || firstColumn(n) != key {
			return nil, nil
		}
		child, err := descendingBy(ctx, table, firstColumn(table))
		if child == nil {
			return nil, err
		}
		return n.WithChildren(ctx, child)
	case *plan.ResolvedTable:
		if t, ok := n.Table.(*Virtual); ok && t.descending != nil && firstColumn(n) == key {
			return n.ReplaceTable(ctx, t.descending)
		}
	}
	return nil, nil
}

func firstColumn(table plan.TableIdNode) sql.ColumnId {
	id, _ := table.Columns().Next(1)
	return id
}
