package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog/query"
)

// RowsWith returns the stored rows that have the WPA_RowIDs of a feed, which gives n of them.
func (t *Target) RowsWith(ctx context.Context, feed query.Temp, n int64) (query.Relation, error) {
	ids, _, err := t.tx.Stage(ctx, &query.Select{Columns: query.Pick(rowID), From: feed})
	if err != nil {
		return nil, err
	}
	rows := filter(query.Semi, t.Storage.Current(), stored(t.table), ids, []query.Ref{rowID})
	if n > t.Storage.Rows/2 { // which take longer to copy than to find again
		return rows, nil
	}
	found, _, err := t.tx.Stage(ctx, rows)
	return found, err
}

// Restage adds to staged rows, which have some columns, those that were left out for being as stored.
// Claims gives the WPA_RowID and the Position of each, and among has the stored rows.
func (t *Target) Restage(ctx context.Context, staged Staged, columns []query.Ref, claims query.Temp, among query.Relation) (Staged, error) {
	s, fields := &query.Select{From: join(query.Inner, among, claims, []query.Ref{rowID})}, refs(staged.Fields)
	for _, c := range columns {
		switch {
		case c.Name == Position.Name:
			s.Columns = append(s.Columns, as(c, c.Of("r")))
		case slices.Contains(fields, c):
			s.Columns = append(s.Columns, as(c, c.Of("l")))
		default: // a mark, which no such row has
			s.Columns = append(s.Columns, as(c, truth(false)))
		}
	}
	left, _, err := t.tx.Stage(ctx, s)
	staged.Relation = query.Union{selectWhere(staged.Relation, columns, nil), selectWhere(left, columns, nil)}
	return staged, err
}
