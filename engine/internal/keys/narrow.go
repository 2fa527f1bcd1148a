package keys

import (
	"context"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// Narrow returns a query with the same result, in which each table whose external ID is compared
// with constants is also asked for their WPA_RowIDs. tableOf finds the table whose current rows are some.
func (c *Cache) Narrow(ctx context.Context, s *query.Select, tableOf func(query.Rows) (Table, bool)) (*query.Select, error) {
	n := narrowing{c, tableOf}
	return n.selection(ctx, s)
}

type narrowing struct {
	cache   *Cache
	tableOf func(query.Rows) (Table, bool)
}

func (n narrowing) selection(ctx context.Context, s *query.Select) (_ *query.Select, err error) {
	narrowed := *s
	narrowed.From, err = n.relation(ctx, s.From, &narrowed)
	return &narrowed, err
}

// relation narrows the queries within a part of a FROM, and adds to the WHERE of the query that has it.
func (n narrowing) relation(ctx context.Context, relation query.Relation, in *query.Select) (_ query.Relation, err error) {
	switch r := relation.(type) {
	case *query.Select:
		return n.selection(ctx, r)
	case query.Alias:
		if rows, stored := r.Relation.(query.Rows); stored {
			return r, n.restrict(ctx, rows, r.Name, in)
		}
		r.Relation, err = n.relation(ctx, r.Relation, in)
		return r, err
	case query.Join:
		if r.Left, err = n.relation(ctx, r.Left, in); err != nil || r.Kind == query.Semi || r.Kind == query.Anti {
			return r, err
		}
		r.Right, err = n.relation(ctx, r.Right, in)
		return r, err
	}
	return relation, nil
}

// restrict adds to a WHERE that gives the keys of some rows under an alias.
func (n narrowing) restrict(ctx context.Context, rows query.Rows, alias string, s *query.Select) error {
	if s.Where == nil {
		return nil
	}
	t, found := n.tableOf(rows)
	if !found || t.Storage.Rows < n.cache.LeastRows {
		return nil
	}
	keys := keysIn(s.Where, alias, t.Key())
	if keys == nil {
		return nil
	}
	m, err := n.cache.Map(ctx, t)
	if m == nil {
		return err
	}
	s.Where = query.Test(query.And, isAmong(rowID.Of(alias), m.Find(keys)), s.Where)
	return nil
}

// isAmong tests for some WPA_RowIDs. With none it tests for 0, which no row has, so that the store reuses its plan.
func isAmong(id query.Ref, ids []int64) query.Expr {
	if len(ids) == 0 {
		return query.Test(query.Equal, id, query.Int(0))
	}
	args := []query.Expr{id}
	for _, n := range ids {
		args = append(args, query.Int(n))
	}
	if len(ids) == 1 {
		return query.Test(query.Equal, args...)
	}
	return query.Test(query.In, args...)
}

// Matching returns those of a table's rows that may have the external ID of one of a few others,
// which have a column for each of its fields. It returns nil if the caller had better scan the table.
func (c *Cache) Matching(ctx context.Context, t Table, others query.Relation) (query.Relation, error) {
	if t.Storage.Rows < c.LeastRows {
		return nil, nil
	}
	m, err := c.Map(ctx, t)
	if m == nil {
		return nil, err
	}
	keys := &query.Select{From: others}
	for _, f := range t.Key() {
		keys.Columns = append(keys.Columns, query.Pick(query.FieldRef("", f))...)
	}
	var ids []int64
	err = store.EachBatch(ctx, t.Store, keys, func(b batch.Batch) error {
		ids = append(ids, m.Find(b)...)
		return nil
	})
	return rowsWith(t, ids), err
}

// rowsWith selects the rows that have some WPA_RowIDs. Several are joined, which a store does as it scans.
func rowsWith(t Table, ids []int64) *query.Select {
	const alias = "found"
	s := &query.Select{Columns: query.Pick(born.Of(alias)), From: query.Alias{Relation: t.Storage.Current(), Name: alias}}
	for _, f := range t.AllFields() {
		s.Columns = append(s.Columns, query.Pick(query.FieldRef(alias, f))...)
	}
	if len(ids) < 2 {
		s.Where = isAmong(rowID.Of(alias), ids)
		return s
	}
	wanted := query.Values{Columns: []query.Ref{rowID}}
	for _, id := range ids {
		wanted.Rows = append(wanted.Rows, []string{query.Int(id).Text})
	}
	s.From = query.Join{
		Kind: query.Semi, Left: s.From, Right: query.Alias{Relation: wanted, Name: "wanted"},
		On: query.Test(query.Equal, rowID.Of(alias), rowID.Of("wanted")),
	}
	return s
}
