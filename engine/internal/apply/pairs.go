package apply

import (
	"context"
	"errors"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// Pairs returns each staged row as it would be inserted, and then the WPA_RowID
// and fields of the stored row that has one of its keys, the first key first.
// Rows with one match come together, in source order, as do those that have
// none and agree in the first key.
func (t *Target) Pairs(ctx context.Context, staged Staged) (batch.Reader, error) {
	pairs, _ := t.pairs(staged)
	return t.tx.Query(ctx, pairs)
}

// pairs is the query of Pairs. Those that are about one row agree in their subject.
func (t *Target) pairs(staged Staged) (s *query.Select, subject []query.Expr) {
	keys, rows := t.table.Keys(), t.Inserting(staged).Taking(t.table.Fields)
	on := refs(keys[0])
	if len(keys) > 1 {
		rows, on = t.withMatch(rows, keys), []query.Ref{rowID}
	}
	s = &query.Select{From: join(query.Left, rows, t.Storage.Current(), on)}
	for _, f := range t.table.Fields {
		s.Columns = append(s.Columns, query.Column{Name: "new_" + f.Column(), Expr: query.FieldRef("l", f)})
	}
	for _, c := range append([]query.Ref{rowID}, refs(t.table.Fields)...) {
		s.Columns = append(s.Columns, as(before(c), c.Of("r")))
	}
	unmatched := query.Test(query.IsNull, rowID.Of("r"))
	subject = []query.Expr{rowID.Of("r")}
	for _, c := range refs(keys[0]) {
		subject = append(subject, query.Apply(query.Case, unmatched, c.Of("l").Identity(), null(c)))
	}
	for _, e := range subject {
		s.OrderBy = append(s.OrderBy, query.Order{Expr: e})
	}
	s.OrderBy = append(s.OrderBy, query.Order{Expr: Position.Of("l")})
	return s, subject
}

// Folded returns the changes that staged rows make, where one without a match is inserted and assign gives
// a match its new values, from the columns of Pairs. It may leave out matches that stay as they are.
// It returns nil if the store cannot compute the values, or if two pairs are about one row, and so must be taken in turn.
func (t *Target) Folded(ctx context.Context, staged Staged, assign func(pair []query.Expr) []query.Expr) (*query.Changes, error) {
	pairs, subject := t.pairs(staged)
	pair := make([]query.Expr, len(pairs.Columns))
	for i, c := range pairs.Columns {
		pair[i] = c.Expr
	}
	values := assign(pair)
	if values == nil {
		return nil, nil
	}
	changes := t.folding(pairs, values)
	if err := t.tx.Check(ctx, changes.Rows); errors.Is(err, catalog.Unsupported) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	repeated := &query.Select{
		Columns: []query.Column{{Name: "n", Expr: query.CountRows()}},
		From:    pairs.From, GroupBy: subject, Having: query.Test(query.Greater, query.CountRows(), query.Int(1)),
	}
	if found, err := store.Int(ctx, t.tx, query.Int(1), repeated, nil); err != nil || found > 0 {
		return nil, err
	}
	return changes, nil
}

// folding makes changes of some pairs, in their order. A value is computed only for a pair that has a match.
func (t *Target) folding(pairs *query.Select, values []query.Expr) *query.Changes {
	insert, update := query.Branch{Tag: "insert"}, query.Branch{Tag: "update"}
	tag := func(b query.Branch) query.Expr {
		return query.Literal{Text: b.Tag, Type: catalog.Type{Kind: catalog.Text}}
	}
	unmatched := query.Test(query.IsNull, rowID.Of("r"))
	rows := &query.Select{From: pairs.From, OrderBy: pairs.OrderBy, Columns: []query.Column{
		{Name: "branch", Expr: query.Apply(query.Case, unmatched, tag(insert), tag(update))}, as(rowID, rowID.Of("r")),
	}}
	var differences []query.Expr
	for i, c := range refs(t.table.Fields) {
		insert.Columns, update.Columns = append(insert.Columns, len(rows.Columns)), append(update.Columns, len(rows.Columns)+1)
		rows.Columns = append(rows.Columns,
			query.Column{Name: "inserted_" + c.Name, Expr: query.Apply(query.Case, unmatched, c.Of("l"))},
			query.Column{Name: "updated_" + c.Name, Expr: query.Apply(query.Case, not(unmatched), values[i])})
		switch stored, isColumn := values[i].(query.Ref); {
		case isColumn && stored == c.Of("r"):
		case values[i].ResultType() == c.Type:
			differences = append(differences, query.Test(query.Differs, values[i], c.Of("r")))
		default: // which only its conversion can tell
			differences = append(differences, truth(true))
		}
	}
	rows.Where = query.Apply(query.Case, unmatched, truth(true), query.Test(query.Or, differences...))
	return &query.Changes{Rows: rows, Tag: 0, RowID: 1, Branches: []query.Branch{insert, update}}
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
