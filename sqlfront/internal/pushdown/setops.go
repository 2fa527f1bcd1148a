package pushdown

import (
	"fmt"
	"slices"

	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

func (t *translator) setOperation(n *plan.SetOp) *block {
	left, right := t.relation(n.Left()), t.relation(n.Right())
	if t.obstacle != "" {
		return left
	}
	for i, c := range n.Schema(t.ctx) {
		l, r := &left.columns[i].expr, &right.columns[i].expr
		if (*l).ResultType() != (*r).ResultType() {
			common := t.storeType(functions.Describe(c.Type))
			*l, *r = cast(*l, common), cast(*r, common)
		}
	}
	first, second := dropIdleOrder(t.finish(left)), dropIdleOrder(t.finish(right))
	var rows query.Relation = slices.Concat(partsOf(first), partsOf(second))
	if n.SetOpType != plan.UnionType {
		rows = query.Overlap{Left: first, Right: second, Except: n.SetOpType == plan.ExceptType, All: !n.Distinct}
	}
	compares := n.Distinct || n.SetOpType != plan.UnionType
	if compares {
		t.compareWithoutJSON(n.Schema(t.ctx))
	}
	if compares && anyCollated(n.Schema(t.ctx)) {
		// Of equal texts the first side's is kept, and a store reads the sides at once.
		t.refuse("a set operation that compares text in a collation")
	}
	alias, b := t.name("r"), &block{closed: n.Distinct}
	b.From, b.Distinct = query.Alias{Relation: rows, Name: alias}, n.Distinct
	named := first
	if union, ok := rows.(query.Union); ok {
		named = union[0]
	}
	for i, c := range named.Columns {
		b.columns = append(b.columns, column{left.columns[i].id, query.Ref{Alias: alias, Name: c.Name, Type: c.Expr.ResultType()}})
		t.lengths[c.Name] = max(t.lengths[first.Columns[i].Name], t.lengths[second.Columns[i].Name])
	}
	return b
}

// partsOf returns the parts of a query that only passes on a union's rows, or else the query itself.
func partsOf(s *query.Select) query.Union {
	alias, _ := s.From.(query.Alias)
	union, ok := alias.Relation.(query.Union)
	if !ok || s.Distinct || s.Where != nil || s.GroupBy != nil || s.Limit != nil || s.Offset > 0 {
		return query.Union{s}
	}
	passes := func(outer, inner query.Column) bool {
		ref, ok := outer.Expr.(query.Ref)
		return ok && ref.Alias == alias.Name && ref.Name == inner.Name
	}
	if !slices.EqualFunc(s.Columns, union[0].Columns, passes) {
		return query.Union{s}
	}
	return union
}

// maxRounds ends a recursion where go-mysql-server ends one.
const maxRounds = 10_000

// A round is what the recursive part of a query reads.
type round struct {
	name    string
	columns []query.Column // with the number of the round last
	number  query.Expr     // as the recursive part sees it
}

// recursion counts its rounds in a column of its own, to end one that would not.
// That would spoil UNION DISTINCT, and could not pass through a derived table.
func (t *translator) recursion(n *plan.RecursiveCte) *block {
	if union := n.Union(); union.Distinct || union.Limit != nil || len(union.SortConditions) > 0 {
		t.refuse("a recursion that is not a plain UNION ALL")
	}
	part := func(b *block) *query.Select {
		for i := 0; i < len(b.columns) && t.obstacle == ""; i++ {
			b.columns[i].expr = cast(b.columns[i].expr, t.storeType(functions.Describe(n.Schema(t.ctx)[i].Type)))
		}
		return dropIdleOrder(t.finish(b))
	}
	first := part(t.relation(n.Left()))
	first.Columns = append(first.Columns, query.Column{Name: t.name("c"), Expr: query.Int(0)})
	r := &round{name: t.name("r"), columns: first.Columns}
	t.rounds[n.Working] = r

	next := part(t.relation(n.Right()))
	if r.number == nil || !reads(next.From, r.name) || next.Distinct {
		t.refuse("a recursion that does more than join and filter")
		return &block{}
	}
	tooDeep := call(query.Fail, bigint, literal(fmt.Sprintf("WITH RECURSIVE did not end in %d rounds", maxRounds)))
	counted := when(is(r.number, query.Less, maxRounds), integer{r.number}.plus(1).e, tooDeep)
	next.Columns = append(next.Columns, query.Column{Name: t.name("c"), Expr: counted})

	b, _ := t.readRounds(query.Recursion{Name: r.name, First: first, Next: next}, r)
	return t.identify(b, n.Columns())
}

func (t *translator) previous(r *round, n *plan.RecursiveTable) (b *block) {
	b, r.number = t.readRounds(query.Previous(r.name), r)
	return t.identify(b, n.Columns())
}

func (t *translator) readRounds(rows query.Relation, r *round) (b *block, number query.Expr) {
	alias := t.name("r")
	b = &block{Select: query.Select{From: query.Alias{Relation: rows, Name: alias}}}
	for _, c := range r.columns {
		b.columns = append(b.columns, column{expr: query.Ref{Alias: alias, Name: c.Name, Type: c.Expr.ResultType()}})
	}
	last := len(b.columns) - 1
	b.columns, number = b.columns[:last], b.columns[last].expr
	return b, number
}

// reads reports whether every row of a relation has one of a recursion's last round.
func reads(from query.Relation, recursion string) bool {
	switch from := from.(type) {
	case query.Alias:
		name, _ := from.Relation.(query.Previous)
		return string(name) == recursion
	case query.Join:
		return from.Kind != query.Full && reads(from.Left, recursion) || from.Kind == query.Inner && reads(from.Right, recursion)
	}
	return false
}
