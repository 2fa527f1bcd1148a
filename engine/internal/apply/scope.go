package apply

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// A Scope is the part of a table whose rows have certain combinations of
// values in some fields. A nil Scope is the whole table.
type Scope struct {
	fields       []catalog.Field
	combinations query.Relation
}

// ScopeOf returns the combinations that staged rows give some fields. A row that deletes gives
// none. With keeping, neither does one that leaves a field out, since that keeps its stored value.
func (t *Target) ScopeOf(ctx context.Context, staged Staged, fields []catalog.Field, keeping bool) (*Scope, error) {
	var lacks []query.Expr
	for _, f := range fields {
		if keeping && staged.mayLack(f) {
			lacks = append(lacks, Absent(f))
		}
	}
	given := t.asInserted(staged, fields)
	given.Where = not(query.Test(query.Or, lacks...))
	combinations, _, err := t.tx.Stage(ctx, distinct(given, refs(fields)...))
	return &Scope{fields, combinations}, err
}

// asInserted selects the Position of the staged rows that do not delete, and the values that an insert gives some fields.
func (t *Target) asInserted(staged Staged, fields []catalog.Field) *query.Select {
	s := &query.Select{Columns: query.Pick(Position), From: staged.upserts(staged.columns())}
	for _, f := range fields {
		s.Columns = append(s.Columns, as(query.FieldRef("", f), t.inserted(staged, f)))
	}
	return s
}

// asApplied is asInserted, but a row that meets a stored one has that one's values
// where it gives none. One that deletes thus has only those, and is left out without a match.
func (t *Target) asApplied(staged Staged, fields []catalog.Field) *query.Select {
	matched, deleting := not(query.Test(query.IsNull, before(rowID))), truth(false)
	if staged.HasGone {
		deleting = Gone
	}
	pairs := filter(query.Left, staged.Relation, staged.columns(), t.Storage.Current(), refs(t.table.Key()))
	pairs.Columns = append(pairs.Columns, as(before(rowID), rowID.Of("r")))
	s := &query.Select{Columns: query.Pick(Position), From: pairs, Where: query.Test(query.Or, matched, not(deleting))}
	for _, f := range fields {
		column, keeps := query.FieldRef("", f), deleting
		switch {
		case !staged.sets(f):
			keeps = matched
		case staged.mayLack(f):
			keeps = query.Test(query.And, matched, query.Test(query.Or, deleting, Absent(f)))
		}
		pairs.Columns = append(pairs.Columns, as(before(column), column.Of("r")))
		s.Columns = append(s.Columns, as(column, query.Apply(query.Case, keeps, before(column), t.inserted(staged, f))))
	}
	return s
}

// A Condition tests a row of a batch, whose columns are the fields that it reads.
type Condition struct {
	Fields []catalog.Field
	Meets  func(b batch.Batch, row int) (bool, error)
}

// ScopeWhere returns the combinations that meet a condition, and the staged rows that have another.
// It asks once about each combination, so stored and staged rows get the same answer. With
// matching, staged rows are judged by what they would make of their matches.
func (t *Target) ScopeWhere(ctx context.Context, staged Staged, condition Condition, matching bool) (*Scope, Losers, error) {
	// A condition may tell apart the spellings that a collation does not.
	fields := slices.Clone(condition.Fields)
	for i := range fields {
		fields[i].Type.Collation = catalog.ByBytes
	}
	given := t.asInserted(staged, fields)
	if matching && (staged.HasGone || slices.ContainsFunc(fields, func(f catalog.Field) bool { return !staged.sets(f) || staged.mayLack(f) })) {
		given = t.asApplied(staged, fields)
	}
	// The constant stands in for the fields of a condition that reads none.
	columns := append(query.Pick(refs(fields)...), as(integer("one"), query.Int(1)))
	both := query.Union{{Columns: columns, From: t.Storage.Current()}, {Columns: columns, From: given}}
	all, _, err := t.tx.Number(ctx, distinct(both, both[0].Refs()...), Position)
	if err != nil {
		return nil, Losers{}, err
	}
	met, err := t.meeting(ctx, all, condition)
	if err != nil {
		return nil, Losers{}, err
	}
	scope := &Scope{fields: fields}
	if scope.combinations, _, err = t.tx.Stage(ctx, filter(query.Semi, all, append(refs(fields), Position), met, []query.Ref{Position})); err != nil {
		return nil, Losers{}, err
	}
	outside, err := t.losers(ctx, &query.Select{Columns: loserColumns(query.Int(Stored), nil), From: scope.filter(query.Anti, given)})
	return scope, outside, err
}

// meeting returns the Position of each of some combinations that meets a condition.
func (t *Target) meeting(ctx context.Context, combinations query.Relation, condition Condition) (query.Relation, error) {
	var met []batch.Batch
	err := store.EachBatch(ctx, t.tx, selectWhere(combinations, append(refs(condition.Fields), Position), nil), func(b batch.Batch) error {
		positions := batch.New(Position.Type)
		for row, position := range b[len(b)-1].Ints {
			meets, err := condition.Meets(b, row)
			if err != nil {
				return err
			}
			if meets {
				positions[0].AppendInt(position)
			}
		}
		met = append(met, positions)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	next := func() (batch.Batch, error) {
		mu.Lock()
		defer mu.Unlock()
		if len(met) == 0 {
			return nil, io.EOF
		}
		b := met[0]
		met = met[1:]
		return b, nil
	}
	feed, err := t.tx.Attach(ctx, store.Feed{Columns: []query.Ref{Position}, Cursor: func() store.Cursor { return next }})
	if err != nil {
		return nil, err
	}
	staged, _, err := t.tx.Stage(ctx, selectWhere(feed, feed.Columns, nil))
	return staged, err
}

// filter selects the rows that are within the scope (Semi), or outside it (Anti). NULL is a value like any other.
func (s *Scope) filter(kind query.JoinKind, rows *query.Select) *query.Select {
	same := make([]query.Expr, len(s.fields))
	for i, f := range s.fields {
		same[i] = query.Test(query.Same, query.FieldRef("l", f).Identity(), query.FieldRef("r", f).Identity())
	}
	if len(same) > 0 { // not every store joins by that test without comparing all pairs
		hash := func(alias string) query.Expr {
			columns := refs(s.fields)
			for i := range columns {
				columns[i].Alias = alias
			}
			return store.Hash(columns)
		}
		same = append(same, query.Test(query.Equal, hash("l"), hash("r")))
	}
	pairs := join(kind, rows, s.combinations, nil)
	pairs.On = query.Test(query.And, same...)
	return &query.Select{Columns: pickOf("l", rows.Refs()...), From: pairs}
}

// limit leaves of some rows those within the scope.
func (s *Scope) limit(rows *query.Select) *query.Select {
	if s == nil {
		return rows
	}
	return s.filter(query.Semi, rows)
}

// Within finds the stored rows within a scope.
func (t *Target) Within(ctx context.Context, scope *Scope) (query.Temp, int64, error) {
	return t.tx.Stage(ctx, scope.limit(t.earlier()))
}

// CountWithin counts the rows that the table now has within a scope.
func (t *Target) CountWithin(ctx context.Context, scope *Scope) (int64, error) {
	if scope == nil {
		return t.Storage.Rows, nil
	}
	return store.Int(ctx, t.tx, query.CountRows(), scope.limit(selectWhere(t.Storage.Current(), stored(t.table), nil)), nil)
}

// Spans visits, for each combination that staged rows give some fields, the positions from its first row to its last.
func (t *Target) Spans(ctx context.Context, staged Staged, fields []catalog.Field, visit func(first, last int64) error) error {
	s := &query.Select{
		Columns: []query.Column{{Name: "first", Expr: query.Apply(query.Min, Position)}, {Name: "last", Expr: query.Apply(query.Max, Position)}},
		From:    t.asInserted(staged, fields), GroupBy: identities(refs(fields)), Having: query.Test(query.Greater, query.CountRows(), query.Int(1)),
	}
	return store.Each(ctx, t.tx, s, func(b batch.Batch, i int) error { return visit(b[0].Ints[i], b[1].Ints[i]) })
}

// Unreplaced finds the staged rows whose combination of some fields the table has, but in no row that certain activities inserted.
func (t *Target) Unreplaced(ctx context.Context, staged Staged, fields []catalog.Field, activities []int64) (Losers, error) {
	among := []query.Expr{loadID}
	for _, id := range activities {
		among = append(among, query.Int(id))
	}
	theirs := query.Apply(query.Max, query.Apply(query.Case, query.Test(query.In, among...), query.Int(1), query.Int(0)))
	combinations := grouped(t.Storage.Current(), refs(fields))
	combinations.Having = is(theirs, 0)
	others := &Scope{fields, combinations}
	return t.losers(ctx, &query.Select{Columns: loserColumns(query.Int(Stored), nil), From: others.limit(t.asInserted(staged, fields))})
}
