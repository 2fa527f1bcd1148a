package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// A key from a file has no spaces around it. A table may hold one that has,
// from SQL or from an earlier release, and that must go on matching.

func trimmed(column query.Ref) query.Expr {
	if !column.Type.IsText() {
		return column
	}
	space := query.Literal{Text: " ", Type: catalog.Type{Kind: catalog.Text}}
	return query.Apply(query.TrimLeft, query.Apply(query.TrimRight, column, space), space)
}

func isPadded(key []query.Ref) query.Expr {
	var tests []query.Expr
	for _, c := range key {
		if c.Type.IsText() {
			tests = append(tests, query.Test(query.NotEqual, c, trimmed(c)))
		}
	}
	return query.Test(query.Or, tests...)
}

// HasPaddedKeys reports whether the table holds an external ID with spaces around it.
func (t *Target) HasPaddedKeys(ctx context.Context) (bool, error) {
	found, err := store.Int(ctx, t.tx, query.Int(1), t.Storage.Current(), isPadded(refs(t.table.Key())))
	return found > 0, err
}

// storedKeys returns the columns that name a row's subject, and a relation that has each stored one once.
func (t *Target) storedKeys() ([]query.Ref, query.Relation) {
	if t.table.Effective == nil {
		return refs(t.table.Key()), t.Storage.Current()
	}
	return t.subject(), distinct(t.Storage.Current(), t.subject()...)
}

// AlignKeys gives each staged row's external ID the spaces that the table has for it:
// those that were sent, or else those of a key that differs only by them. A new one has none.
// Extra is any columns that the rows have beside their fields and marks.
func (t *Target) AlignKeys(ctx context.Context, staged Staged, extra ...query.Ref) (Staged, error) {
	key, current := t.storedKeys()
	spelling := func(c query.Ref) query.Ref { return query.Ref{Name: "stored_" + c.Name, Type: c.Type} }
	padded := &query.Select{From: current, Where: isPadded(key)}
	for _, c := range key {
		padded.GroupBy = append(padded.GroupBy, query.Identity(c.Type.Collation, trimmed(c)))
		padded.Columns = append(padded.Columns, as(c, query.Apply(query.First, trimmed(c))), as(spelling(c), query.Apply(query.First, c)))
	}
	var from query.Relation = query.Alias{Relation: staged.Relation, Name: "s"}
	attach := func(name string, rows query.Relation, sent func(query.Ref) query.Expr) {
		on := make([]query.Expr, len(key))
		for i, c := range key {
			on[i] = query.Test(query.Equal, query.Identity(c.Type.Collation, sent(c.Of("s"))), c.Of(name).Identity())
		}
		from = query.Join{Kind: query.Left, Left: from, Right: query.Alias{Relation: rows, Name: name}, On: query.Test(query.And, on...)}
	}
	attach("exact", current, func(c query.Ref) query.Expr { return c })
	attach("bare", current, trimmed)
	attach("padded", padded, trimmed)
	s := &query.Select{From: from}
	for _, c := range append(staged.columns(), extra...) {
		var value query.Expr = c.Of("s")
		if slices.Contains(key, c) {
			found := func(name string) query.Expr { return not(query.Test(query.IsNull, c.Of(name))) }
			bare, exact := trimmed(c.Of("s")), value
			if c.Type.Collation.PadsSpace() { // where any spaces at its end match
				exact = query.Apply(query.Case, query.Test(query.Equal, c.Of("exact"), trimmed(c.Of("exact"))), bare, value)
			}
			value = query.Apply(query.Case, found("exact"), exact, found("bare"), bare, found("padded"), spelling(c).Of("padded"), bare)
		}
		s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: value})
	}
	var err error
	staged.Relation, _, err = t.tx.Stage(ctx, s)
	return staged, err
}
