package duckdb

import (
	"cmp"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
)

// A reach is what some parts of a query read and do.
type reach struct {
	rows    map[query.Rows]bool
	texts   map[string]bool // the names of the columns of text
	longest int             // the most characters that any of them may have, by its type
	// spansRows says that some expression has an aggregate, a window or a subquery.
	spansRows bool
}

func newReach() *reach { return &reach{rows: map[query.Rows]bool{}, texts: map[string]bool{}} }

func (r *reach) selection(s *query.Select) {
	r.columns(s.Columns)
	r.relation(s.From)
	r.exprs(s.Where, s.Having)
	r.exprs(s.GroupBy...)
	r.orders(s.OrderBy)
}

func (r *reach) relation(relation query.Relation) {
	switch relation := relation.(type) {
	case query.Rows:
		r.rows[relation] = true
	case *query.Select:
		r.selection(relation)
	case query.Alias:
		r.relation(relation.Relation)
	case query.Join:
		r.relation(relation.Left)
		r.relation(relation.Right)
		r.exprs(relation.On)
	case query.Union:
		for _, part := range relation {
			r.selection(part)
		}
	case query.Overlap:
		r.relation(query.Union{relation.Left, relation.Right})
	case query.Recursion:
		r.relation(query.Union{relation.First, relation.Next})
	}
}

func (r *reach) columns(columns []query.Column) {
	for _, c := range columns {
		r.exprs(c.Expr)
	}
}

func (r *reach) orders(orders []query.Order) {
	for _, o := range orders {
		r.exprs(o.Expr)
	}
}

func (r *reach) exprs(exprs ...query.Expr) {
	for _, e := range exprs {
		switch e := e.(type) {
		case query.Ref:
			if batch.LayoutOf(e.Type) == batch.Texts {
				r.texts[e.Name] = true
				r.longest = max(r.longest, cmp.Or(e.Type.MaxLength(), catalog.MaxRowLength))
			}
		case query.Call:
			r.spansRows = r.spansRows || e.Op >= query.Count // the first of the aggregates
			r.exprs(e.Args...)
			r.orders(e.OrderBy)
		case query.Window:
			r.exprs(e.Call)
			r.exprs(e.PartitionBy...)
			r.orders(e.OrderBy)
		case query.Subquery:
			r.spansRows = true
			r.selection(e.Select)
		}
	}
}
