package apply

import (
	"context"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// Latest selects each WPA_RowID that a table keeps, and some fields of the last version of its row, deleted or not.
func Latest(s *state.Storage, fields []catalog.Field) *query.Select {
	past, age := integer("past"), integer("age")
	wanted := []query.Ref{rowID}
	values := query.Pick(rowID)
	for i, f := range fields {
		input := query.Ref{Name: "input_" + strconv.Itoa(i), Type: f.Type}
		wanted, values = append(wanted, input), append(values, as(input, query.FieldRef("", f)))
	}
	var versions query.Union
	for _, rows := range s.All() {
		if !rows.Markers {
			columns := append(query.Pick(born), as(past, isPast(s, rows)))
			versions = append(versions, &query.Select{Columns: append(columns, values...), From: rows})
		}
	}
	rank := query.Window{
		Call:        query.Call{Op: query.RowNumber, Type: age.Type},
		PartitionBy: []query.Expr{rowID}, OrderBy: []query.Order{{Expr: past}, {Expr: born, Descending: true}},
	}
	ranked := &query.Select{Columns: append(query.Pick(wanted...), as(age, rank)), From: versions}
	return selectWhere(ranked, wanted, is(age, 1))
}

// isPast is 0 for the rows that a table has now, and 1 for any others.
func isPast(s *state.Storage, rows query.Rows) query.Expr {
	if rows == s.Current() {
		return query.Int(0)
	}
	return query.Int(1)
}

// FillStored fills a field that a table has just gained, from a list of each WPA_RowID and its value.
// All versions of a row get the same value, so that no past change seems to have touched the field.
func FillStored(ctx context.Context, tx store.Tx, table *catalog.Table, s *state.Storage, f catalog.Field, values *spool.List[batch.Batch]) error {
	column := query.FieldRef("", f)
	columns := []query.Ref{rowID, column}
	feed, err := tx.Attach(ctx, store.Spooled(columns, values))
	if err != nil {
		return err
	}
	staged, _, err := tx.Stage(ctx, selectWhere(feed, columns, nil))
	if err != nil {
		return err
	}
	if err := fill(ctx, tx, table, s, f, staged, column.Of("r")); err != nil {
		return err
	}
	return tx.Release(ctx)
}

// fill sets a field in all of a table's stored rows. The value may read, as r, the one among some others that has the row's WPA_RowID.
func fill(ctx context.Context, tx store.Tx, table *catalog.Table, s *state.Storage, f catalog.Field, others query.Relation, value query.Expr) error {
	for _, rows := range s.All() {
		filled := filter(query.Left, rows, Columns(table, rows), others, []query.Ref{rowID})
		filled.OrderBy = []query.Order{{Expr: rowID.Of("l")}}
		for i, c := range filled.Columns {
			if c.Name == f.Column() {
				filled.Columns[i].Expr = value
			}
		}
		if err := replaceAll(ctx, tx, rows, filled); err != nil {
			return err
		}
	}
	return nil
}

// replaceAll puts the result of a query over some rows in their place.
func replaceAll(ctx context.Context, tx store.Tx, rows query.Rows, with *query.Select) error {
	staged, n, err := tx.Stage(ctx, with)
	if err != nil || n == 0 {
		return err
	}
	if _, err := tx.Delete(ctx, rows, rowID.Name, selectWhere(staged, []query.Ref{rowID}, nil)); err != nil {
		return err
	}
	_, err = tx.Insert(ctx, rows, selectWhere(staged, staged.Columns, nil))
	return err
}
