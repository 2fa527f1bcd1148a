package apply

import (
	"context"
	"math"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// NumberStored fills an AUTO_INCREMENT field that a table has just gained, and moves the counter on. The
// present rows come first, in the order in which they were loaded. Old versions of a row get the same
// number as the row, and deleted rows get their own, so that an undo can bring any of them back.
func NumberStored(ctx context.Context, tx store.Tx, table *catalog.Table, s *state.Storage, f catalog.Field) error {
	number := integer("number")
	numbers, n, err := tx.Stage(ctx, rankRowIDs(s, number))
	if err != nil || n == 0 {
		return err
	}
	if highest := min(f.HighestNumber(), math.MaxInt64); s.LastNumber > highest || uint64(n) > highest-s.LastNumber {
		return catalog.OutOfRange.Errorf("field %s is %s, which has too few numbers for %d rows; give it a wider type", f.Name, f.Type, n)
	}
	value := query.Call{Op: query.Cast, Args: []query.Expr{query.Apply(query.Add, number.Of("r"), query.Int(int64(s.LastNumber)))}, Type: f.Type}
	if err := fill(ctx, tx, table, s, f, numbers, value); err != nil {
		return err
	}
	s.LastNumber += uint64(n)
	return tx.Release(ctx)
}

// Numbered gives rows, which have no marks, one more field. It counts their positions from first.
func (s Staged) Numbered(f catalog.Field, first int64) Staged {
	number := query.Call{Op: query.Cast, Args: []query.Expr{query.Apply(query.Add, Position, query.Int(first))}, Type: f.Type}
	s.Relation = &query.Select{Columns: append(query.Pick(s.columns()...), as(query.FieldRef("", f), number)), From: s.Relation}
	s.Fields = append(slices.Clip(s.Fields), f)
	return s
}

// rankRowIDs selects each WPA_RowID that a table keeps, and its place among them.
func rankRowIDs(s *state.Storage, place query.Ref) *query.Select {
	past := integer("past")
	var all query.Union
	for _, rows := range s.All() {
		all = append(all, &query.Select{Columns: append(query.Pick(rowID), as(past, isPast(s, rows))), From: rows})
	}
	each := &query.Select{Columns: append(query.Pick(rowID), as(past, query.Apply(query.Min, past))), From: all, GroupBy: []query.Expr{rowID}}
	rank := query.Window{Call: query.Call{Op: query.RowNumber, Type: place.Type}, OrderBy: []query.Order{{Expr: past}, {Expr: rowID}}}
	return &query.Select{Columns: append(query.Pick(rowID), as(place, rank)), From: each}
}
