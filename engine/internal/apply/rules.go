package apply

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// This file has the queries for CHECK and FOREIGN KEY.

// Failing finds the rows that take values in some fields for which a test is true.
func (t *Target) Failing(ctx context.Context, d Draft, fields []catalog.Field, test query.Expr) (Losers, error) {
	s := &query.Select{Columns: loserColumns(query.Int(Stored), nil), From: d.Taking(fields), Where: test}
	if err := t.tx.Check(ctx, s); err != nil {
		return Losers{}, err
	}
	return t.losers(ctx, s)
}

// FailingEach is Failing for a test that the store cannot run. A row for which
// the test returns an error fails too, and has that error's text as its Key.
func (t *Target) FailingEach(ctx context.Context, d Draft, fields []catalog.Field, test func(b batch.Batch, row int) (bool, error)) (Losers, error) {
	cause := query.Ref{Name: "cause", Type: catalog.Type{Kind: catalog.Text}}
	found := batch.New(Position.Type, cause.Type)
	err := store.Each(ctx, t.tx, d.Taking(fields), func(b batch.Batch, i int) error {
		fails, err := test(b, i)
		var text []byte
		if err != nil {
			text = []byte(err.Error())
		}
		if fails || err != nil {
			found[0].AppendInt(b[len(fields)].Ints[i])
			found[1].AppendText(text)
		}
		return context.Cause(ctx)
	})
	if err != nil || found.Len() == 0 {
		return Losers{}, err
	}
	feed, err := t.tx.Attach(ctx, store.FeedOf([]query.Ref{Position, cause}, []batch.Batch{found}))
	if err != nil {
		return Losers{}, err
	}
	temp, n, err := t.tx.Stage(ctx, &query.Select{Columns: loserColumns(query.Int(Stored), []query.Ref{cause}), From: feed})
	return Losers{Temp: temp, Count: n}, err
}

// A Key is some fields of a relation: one end of a foreign key.
type Key struct {
	Rows   query.Relation
	Fields []catalog.Field
}

// pairing joins the two ends of a foreign key, as l and r, in the collations of the parent's fields.
func pairing(kind query.JoinKind, left, right Key, parent []catalog.Field) query.Join {
	equal := make([]query.Expr, len(left.Fields))
	for i, f := range left.Fields {
		c := parent[i].Type.Collation
		equal[i] = query.Test(query.Equal, query.Identity(c, query.FieldRef("l", f)), query.Identity(c, query.FieldRef("r", right.Fields[i])))
	}
	j := join(kind, left.Rows, right.Rows, nil)
	j.On = query.Test(query.And, equal...)
	return j
}

// Parentless finds the rows of a draft that take a foreign key which no parent
// has. The parents have no Rows where there is no such table.
func (t *Target) Parentless(ctx context.Context, d Draft, key []catalog.Field, parents Key) (Losers, error) {
	rows := keyed(d, key)
	if parents.Rows != nil {
		rows = &query.Select{Columns: pickOf("l", rows.Refs()...), From: pairing(query.Anti, Key{rows, key}, parents, parents.Fields)}
	}
	return t.losers(ctx, &query.Select{Columns: loserColumns(query.Int(Stored), refs(key)), From: rows})
}

// Abandoned looks for a key that a draft loses, and that one of some children refers to.
func (t *Target) Abandoned(ctx context.Context, d Draft, key []catalog.Field, children Key) (value string, found bool, err error) {
	given := d.Lost(key)
	if given == nil {
		return "", false, nil
	}
	s := &query.Select{Columns: pickOf("l", refs(key)...), From: pairing(query.Semi, Key{given, key}, children, key), Limit: new(int64(1))}
	err = store.Each(ctx, t.tx, s, func(b batch.Batch, i int) error {
		value, found = spellKey(b, i), true
		return nil
	})
	return value, found, err
}
