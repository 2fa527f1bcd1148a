package apply

import (
	"context"
	"slices"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// This file has the values that Prism gives a row: those of generated fields, and the time of an update.

// sortedRows is up to how many generated values it is worth a sort to store their rows in the source's order.
const sortedRows = 100_000

// Omits reports whether any of the rows may leave a field out.
func (s Staged) Omits(f catalog.Field) bool { return !s.sets(f) || s.mayLack(f) }

// Lacking selects, in order, the Position of the staged rows that are to be inserted without a field, and
// their values of some others. Unless key is nil, a row that has a stored one's is not among them.
func (t *Target) Lacking(staged Staged, f catalog.Field, key, others []catalog.Field) *query.Select {
	var tests []query.Expr
	if staged.HasGone { // which a statement leaves NULL in a row that stays
		tests = append(tests, query.Test(query.Differs, Gone, truth(true)))
	}
	if staged.sets(f) {
		tests = append(tests, Absent(f))
	}
	rows := selectWhere(staged.Relation, staged.columns(), query.Test(query.And, tests...))
	if key != nil {
		rows = filter(query.Anti, rows, staged.columns(), t.Storage.Current(), refs(key))
	}
	s := &query.Select{Columns: query.Pick(Position), From: rows, OrderBy: []query.Order{{Expr: Position}}}
	for i, other := range others {
		s.Columns = append(s.Columns, query.Column{Name: "input_" + strconv.Itoa(i), Expr: t.inserted(staged, other)})
	}
	return s
}

// WithGenerated gives staged rows the values of a feed that has a Position and a field. Those
// rows stay marked as leaving the field out, so that one which does meet a stored row changes nothing.
func (t *Target) WithGenerated(ctx context.Context, staged Staged, f catalog.Field, values store.Feed) (Staged, error) {
	feed, err := t.tx.Attach(ctx, values)
	if err != nil {
		return staged, err
	}
	generated, n, err := t.tx.Stage(ctx, selectWhere(feed, values.Columns, nil))
	if err != nil || n == 0 {
		return staged, err
	}
	column := query.FieldRef("", f)
	others := slices.DeleteFunc(staged.columns(), func(c query.Ref) bool { return c.Name == column.Name || c.Name == Absent(f).Name })
	s := filter(query.Left, staged.Relation, others, generated, []query.Ref{Position})
	if staged.sets(f) {
		s.Columns = append(s.Columns, as(column, query.Apply(query.Coalesce, column.Of("l"), column.Of("r"))), as(Absent(f), Absent(f).Of("l")))
	} else {
		s.Columns = append(s.Columns, as(column, column.Of("r")), as(Absent(f), truth(true)))
		staged.Fields, staged.Sparse = append(slices.Clip(staged.Fields), f), append(slices.Clip(staged.Sparse), f)
	}
	if n <= sortedRows {
		s.OrderBy = []query.Order{{Expr: Position.Of("l")}}
	}
	staged.Relation, _, err = t.tx.Stage(ctx, s)
	return staged, err
}

// HighestNumber returns the highest value that some rows have in a field of whole numbers, or 0 if none is above that.
func HighestNumber(ctx context.Context, tx store.Tx, rows query.Relation, f catalog.Field) (uint64, error) {
	return extreme(ctx, tx, query.Max, rows, f, 1)
}

// LowestNumber is HighestNumber for the lowest value from a floor up.
func LowestNumber(ctx context.Context, tx store.Tx, rows query.Relation, f catalog.Field, floor uint64) (uint64, error) {
	return extreme(ctx, tx, query.Min, rows, f, floor)
}

func extreme(ctx context.Context, tx store.Tx, op query.Op, rows query.Relation, f catalog.Field, floor uint64) (n uint64, err error) {
	column := query.FieldRef("", f)
	s := &query.Select{
		Columns: []query.Column{as(column, query.Apply(op, column))}, From: rows,
		Where: query.Test(query.GreaterOrEqual, column, query.Literal{Text: strconv.FormatUint(floor, 10), Type: f.Type}),
	}
	err = store.Each(ctx, tx, s, func(b batch.Batch, row int) (err error) {
		if !b[0].Nulls[row] {
			n, err = strconv.ParseUint(string(b[0].Format(nil, row)), 10, 64)
		}
		return err
	})
	return n, err
}

// stamped is the value of a field that is ON UPDATE CURRENT_TIMESTAMP, in a row that is updated.
func (t *Target) stamped(staged Staged, f catalog.Field) query.Expr {
	column, now := query.FieldRef("", f), query.Literal{Text: f.Type.SpellLocal(t.Clock), Type: f.Type}
	switch {
	case staged.mayLack(f):
		return query.Apply(query.Case, Absent(f), now, column)
	case slices.ContainsFunc(t.Carried, func(g catalog.Field) bool { return g.ID == f.ID }):
		return query.Apply(query.Case, query.Test(query.Same, column, before(column)), now, column)
	case staged.sets(f):
		return column
	}
	return now
}

// updates reports whether a row that is updated may get a new value in a field.
func (s Staged) updates(f catalog.Field) bool { return s.sets(f) || f.OnUpdateNow }
