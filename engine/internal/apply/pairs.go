package apply

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
)

// Pairs returns each staged row as it would be inserted, and then the WPA_RowID
// and fields of the stored row that has one of its keys, the first key first.
// Rows with one match come together, in source order, as do those that have
// none and agree in the first key.
func (t *Target) Pairs(ctx context.Context, staged Staged) (batch.Reader, error) {
	keys, rows := t.table.Keys(), t.Inserting(staged).Taking(t.table.Fields)
	on := refs(keys[0])
	if len(keys) > 1 {
		rows, on = t.withMatch(rows, keys), []query.Ref{rowID}
	}
	s := &query.Select{From: join(query.Left, rows, t.Storage.Current(), on), OrderBy: []query.Order{{Expr: rowID.Of("r")}}}
	for _, f := range t.table.Fields {
		s.Columns = append(s.Columns, query.Column{Name: "new_" + f.Column(), Expr: query.FieldRef("l", f)})
	}
	for _, c := range append([]query.Ref{rowID}, refs(t.table.Fields)...) {
		s.Columns = append(s.Columns, as(before(c), c.Of("r")))
	}
	unmatched := query.Test(query.IsNull, rowID.Of("r"))
	for _, c := range refs(keys[0]) {
		s.OrderBy = append(s.OrderBy, query.Order{Expr: query.Apply(query.Case, unmatched, c.Of("l").Identity(), null(c))})
	}
	s.OrderBy = append(s.OrderBy, query.Order{Expr: Position.Of("l")})
	return t.tx.Query(ctx, s)
}

// withMatch gives rows the WPA_RowID of the stored row that has the first of their keys which any has.
func (t *Target) withMatch(rows *query.Select, keys [][]catalog.Field) *query.Select {
	columns := rows.Refs()
	var match query.Expr = null(rowID)
	for _, key := range keys {
		rows = &query.Select{
			Columns: append(pickOf("l", columns...), as(rowID, query.Apply(query.Coalesce, match, rowID.Of("r")))),
			From:    join(query.Left, rows, t.Storage.Current(), refs(key)),
		}
		match = rowID.Of("l")
	}
	return rows
}
