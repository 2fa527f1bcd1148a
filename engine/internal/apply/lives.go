package apply

import (
	"math"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
)

// never is the version in which a row dies that the table still has.
const never = math.MaxInt64

// Lives selects every kept version of every row, with the table's versions in which it came and went as
// Born and Died. A row whose generation was left, and brought back by an undo, has had two lives.
func Lives(table *catalog.Table, s *state.Storage) *query.Select {
	var lives query.Union
	for i, era := range s.Eras {
		start, end := query.Int(era.From), query.Int(never)
		if i+1 < len(s.Eras) {
			end = query.Int(s.Eras[i+1].From)
		}
		current := query.Rows{Table: s.Table, Generation: era.Generation}
		fields := storedIn(table, era.Generation)[:len(table.AllFields())]
		for _, rows := range []query.Rows{current, old(current)} {
			var came, went query.Expr = query.Apply(query.Greatest, born, start), end
			if rows.Old {
				went = query.Apply(query.Least, died, end)
			}
			lives = append(lives, &query.Select{
				Columns: append(slices.Clip(fields), as(born, came), as(died, went)), From: rows,
				Where: query.Test(query.And, query.Test(query.Less, came, went), query.Test(query.Greater, went, query.Int(s.Horizon))),
			})
		}
	}
	return selectWhere(lives, append(stored(table), died), nil)
}

// MatchedIDs selects, of each stored row that a source's row has updated or deleted, the WPA_RowID,
// and then the one that the source's row would have had.
func (t *Target) MatchedIDs() (all []*query.Select) {
	for _, retired := range t.retired {
		if matches, ok := retired.From.(query.Temp); ok && slices.Contains(matches.Columns, Position) && slices.Contains(matches.Columns, before(rowID)) {
			ids := []query.Column{as(rowID, before(rowID)), as(Position, query.Apply(query.Add, Position, query.Int(t.firstID)))}
			all = append(all, &query.Select{Columns: ids, From: matches, Where: retired.Where})
		}
	}
	return all
}
