package duckdb

import (
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	duck "github.com/duckdb/duckdb-go-bindings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// A heavy query is run once for each group of its columns, and the results are
// put side by side. That takes rows which come in the same order each time, and
// so only filters, sorts and limits over stored rows are split. Check leaves the
// rest of a heavy query to the SQL layer, which works by bytes.

var errTooHeavy = catalog.Unsupported.Errorf("rows too wide for --memory")

// place is the column by which the groups of a query agree on an order.
var place = query.Ref{Name: "place in the store", Type: catalog.Type{Kind: catalog.BigInt}}

func (t *tx) Check(ctx context.Context, s *query.Select) error {
	w, err := t.weighQuery(ctx, s)
	if err != nil || w == nil {
		return err
	}
	if t.split(s, w) == nil {
		return errTooHeavy
	}
	return nil
}

func (t *tx) Query(ctx context.Context, s *query.Select) (batch.Reader, error) {
	w, err := t.weighQuery(ctx, s)
	if err != nil {
		return nil, err
	}
	if w != nil {
		if parts := t.split(s, w); parts != nil {
			return t.zip(ctx, parts)
		}
	}
	return t.start(ctx, render(s), batchSize)
}

// weighQuery returns the weights of the stored columns that a heavy query reads, and nil for a light one.
func (t *tx) weighQuery(ctx context.Context, s *query.Select) (weights, error) {
	r := newReach()
	r.selection(s)
	if len(r.texts) < 2 { // of which no smaller groups can be made
		return nil, nil
	}
	if int64(len(r.texts)*r.longest*utf8.UTFMax)*int64(duck.VectorSize()) <= t.store.maxWeight() {
		return nil, nil
	}
	read := weights{}
	for rows := range r.rows {
		if rows.Table < store.FirstTable {
			continue
		}
		w, err := t.weigh(ctx, standard.Rows(rows))
		if err != nil {
			return nil, err
		}
		for column, weight := range w {
			if r.texts[column] {
				read[column] += weight
			}
		}
	}
	if read.total() <= t.store.maxWeight() {
		return nil, nil
	}
	return read, nil
}

// split returns a statement for each group of a query's columns, or nil if it cannot be split.
func (t *tx) split(s *query.Select, w weights) (parts []statement) {
	shared := newReach()
	placed, own := placeRows(s, shared)
	if placed == nil {
		return nil
	}
	groups := t.group(s.Columns, w)
	for _, group := range groups {
		r := newReach()
		r.columns(group)
		maps.Copy(r.texts, shared.texts)
		if w.of(r) > max(t.store.maxWeight(), 2*w.heaviest()) {
			return nil
		}
		part := *placed
		part.Columns, part.OrderBy = group, append(slices.Clip(s.OrderBy), query.Order{Expr: own})
		parts = append(parts, render(&part))
	}
	return parts
}

// group cuts a list of columns into runs that are light, or else have one heavy column.
func (t *tx) group(columns []query.Column, w weights) (groups [][]query.Column) {
	start, sum := 0, int64(0)
	for i, c := range columns {
		r := newReach()
		r.exprs(c.Expr)
		weight := w.of(r)
		if sum > 0 && weight > 0 && sum+weight > t.store.maxWeight()/2 {
			groups, start, sum = append(groups, columns[start:i]), i, 0
		}
		sum += weight
	}
	return append(groups, columns[start:])
}

// of weighs the texts that something reads. One that a subquery has renamed may be the heaviest.
func (w weights) of(r *reach) (sum int64) {
	for name := range r.texts {
		weight, stored := w[name]
		if !stored {
			weight = w.heaviest()
		}
		sum += weight
	}
	return sum
}

func (w weights) heaviest() int64 { return slices.Max(slices.Collect(maps.Values(w))) }

// placeRows returns a copy of a query, and an expression in it that is unique to each
// row. It returns nil unless each row comes of one stored row. What decides on the
// rows and their order is added to shared.
func placeRows(s *query.Select, shared *reach) (*query.Select, query.Expr) {
	own := newReach()
	own.columns(s.Columns)
	shared.exprs(s.Where)
	shared.orders(s.OrderBy)
	if s.Distinct || len(s.GroupBy) > 0 || s.Having != nil || own.spansRows || shared.spansRows {
		return nil, nil
	}
	from, unique := placeRelation(s.From, shared)
	if from == nil {
		return nil, nil
	}
	placed := *s
	placed.From = from
	return &placed, unique
}

func placeRelation(relation query.Relation, shared *reach) (query.Relation, query.Expr) {
	switch relation := relation.(type) {
	case query.Rows:
		return relation, query.Ref{Name: "rowid", Type: place.Type}
	case query.Alias:
		if inner, unique := placeRelation(relation.Relation, shared); inner != nil {
			return query.Alias{Relation: inner, Name: relation.Name}, unique
		}
	case *query.Select:
		return placeRelation(query.Union{relation}, shared)
	case query.Union:
		parts := make(query.Union, len(relation))
		for i, s := range relation {
			part, unique := placeRows(s, shared)
			if part == nil {
				return nil, nil
			}
			if part.Limit != nil || part.Offset > 0 {
				part.OrderBy = append(slices.Clip(part.OrderBy), query.Order{Expr: unique})
			}
			spread := query.Apply(query.Multiply, unique, query.Int(int64(len(parts))))
			part.Columns = append(slices.Clip(part.Columns), query.Column{Name: place.Name, Expr: query.Apply(query.Add, spread, query.Int(int64(i)))})
			parts[i] = part
		}
		return parts, place
	}
	return nil, nil
}
