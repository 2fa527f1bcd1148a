package pushdown

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
)

// relation translates a plan. Unless it is refused, the block has a column for
// each of the plan's.
func (t *translator) relation(node sql.Node) *block {
	switch n := node.(type) {
	case *plan.ResolvedTable:
		return t.table(n)
	case *plan.TableAlias:
		return t.identify(t.relation(n.Child), n.Columns())
	case *plan.SubqueryAlias:
		if !n.IsLateral {
			return t.derivedTable(n)
		}
	case *plan.JoinNode:
		return t.join(n)
	case *plan.Filter:
		return t.filter(t.relation(n.Child), n.Expression)
	case *plan.Having:
		return t.filter(t.relation(n.Child), n.Cond)
	case *plan.Project:
		return t.project(t.relation(n.Child), n.Projections)
	case *plan.Window:
		return t.project(t.relation(n.Child), n.SelectExprs)
	case *plan.GroupBy:
		return t.group(n)
	case *plan.Distinct:
		return t.distinct(t.relation(n.Child), n.Schema(t.ctx))
	case *plan.Sort:
		return t.sort(n)
	case *plan.Offset:
		b := t.unlimited(n.Child)
		b.Offset = t.count(n.Offset)
		return b
	case *plan.Limit:
		if !n.CalcFoundRows {
			return t.limit(n)
		}
	case *plan.SetOp:
		return t.setOperation(n)
	case *plan.RecursiveCte:
		return t.recursion(n)
	case *plan.RecursiveTable:
		if round, ok := t.rounds[n]; ok {
			return t.previous(round, n)
		}
	}
	t.refuse("%s", reflect.Indirect(reflect.ValueOf(node)).Type().Name())
	return &block{}
}

func (t *translator) table(n *plan.ResolvedTable) *block {
	if n.Table == plan.NewDualSqlTable() { // plan.IsDualTable makes a whole session
		return &block{columns: []column{{expr: null(bigint)}}, closed: true}
	}
	table, ok := n.UnderlyingTable().(Table)
	if !ok {
		t.refuse("the table %s", n.Name())
		return &block{}
	}
	rows, err := table.Relation(t.ctx)
	if err != nil {
		t.refuse("%v", err) // the table's own scan reports it
	}
	t.tables++
	alias, b := t.name("r"), &block{}
	b.From = query.Alias{Relation: rows, Name: alias}
	for _, f := range table.Fields() {
		b.columns = append(b.columns, column{expr: query.FieldRef(alias, f)})
	}
	return t.identify(b, n.Columns())
}

// identify gives a block's columns the ids of a table's.
func (t *translator) identify(b *block, ids sql.ColSet) *block {
	if ids.Len() != len(b.columns) {
		t.refuse("a table whose columns are unknown")
		return b
	}
	i := 0
	ids.ForEach(func(id sql.ColumnId) {
		b.columns[i].id = id
		i++
	})
	return b
}

func (t *translator) derivedTable(n *plan.SubqueryAlias) *block {
	b := t.relation(n.Child)
	t.nest(b)
	b.inherited = true
	return t.identify(b, n.Columns())
}

func (t *translator) join(n *plan.JoinNode) *block {
	kind, ok := map[plan.JoinType]query.JoinKind{
		plan.JoinTypeInner: query.Inner, plan.JoinTypeCross: query.Inner,
		plan.JoinTypeLeftOuter: query.Left, plan.JoinTypeFullOuter: query.Full,
	}[n.Op]
	if !ok {
		t.refuse("%s", n.Op)
	}
	left, right := t.joined(n.Left()), t.joined(n.Right())
	join, b := query.Join{Kind: kind, Left: left.From, Right: right.From}, &block{columns: slices.Concat(left.columns, right.columns)}
	defer t.enter(b)()
	for _, on := range n.Expressions() {
		join.On = t.condition(on)
		if kind != query.Inner && rewrite.HasSubquery(t.ctx, on) {
			t.refuse("a subquery in the condition of an outer join")
		}
	}
	b.From = join
	return b
}

// joined translates one side of a join into a block that is all in its FROM.
func (t *translator) joined(n sql.Node) *block {
	b := t.relation(n)
	if b.closed || b.Where != nil {
		t.nest(b)
	}
	return b
}

func (t *translator) filter(b *block, condition sql.Expression) *block {
	defer t.enter(b)()
	t.require(b, t.requirement(condition))
	return b
}

// require adds a condition to a block, unless it has been refused.
func (t *translator) require(b *block, where query.Expr) {
	switch {
	case t.obstacle != "":
	case b.Where == nil:
		b.Where = query.Test(query.And, where)
	default:
		all, _ := b.Where.(query.Call)
		b.Where = query.Test(query.And, append(all.Args, where)...)
	}
}

// filterWhatItCan adds the conditions that translate, and returns the rest.
func (t *translator) filterWhatItCan(b *block, conditions []sql.Expression) (added, rest []sql.Expression) {
	if t.obstacle != "" {
		return nil, conditions
	}
	for _, condition := range conditions {
		if t.filter(b, condition); t.obstacle != "" {
			rest, t.obstacle = append(rest, condition), ""
			t.narrow(b, condition)
		} else {
			added = append(added, condition)
		}
	}
	return added, rest
}

func (t *translator) project(b *block, exprs []sql.Expression) *block {
	defer t.enter(b)()
	b.columns = make([]column, len(exprs))
	for i, e := range exprs {
		b.columns[i] = column{idOf(e), t.result(e)}
		_, plain := b.columns[i].expr.(query.Ref)
		b.closed = b.closed || !plain
	}
	t.checkLengths(b.columns)
	return b
}

func (t *translator) distinct(b *block, schema sql.Schema) *block {
	if b.inherited && b.Limit == nil {
		b.OrderBy = nil
	}
	t.nest(b)
	t.compareWithoutJSON(schema)
	if anyCollated(schema) {
		return t.distinctInCollations(b, schema)
	}
	b.Distinct = true
	for _, key := range b.OrderBy {
		if !slices.ContainsFunc(b.columns, func(c column) bool { return c.expr == key.Expr }) {
			t.refuse("a sort key that DISTINCT does not select")
		}
	}
	t.nest(b)
	return b
}

func (t *translator) sort(n *plan.Sort) *block {
	b := t.relation(n.Child)
	defer t.enter(b)()
	b.OrderBy, b.inherited = t.order(n.SortConditions), false
	return b
}

func (t *translator) order(conditions sql.SortConditions) (keys []query.Order) {
	for _, c := range conditions {
		key := t.value(c.Expr)
		if _, constant := key.(query.Literal); !constant {
			keys = append(keys, query.Order{Expr: key, Descending: c.Order == sql.Descending})
		}
	}
	return keys
}

// unlimited translates a plan into a block that can be given an OFFSET and a LIMIT.
func (t *translator) unlimited(n sql.Node) *block {
	b := t.relation(n)
	if b.Limit != nil || b.Offset > 0 {
		t.nest(b)
	}
	b.closed = true
	return b
}

func (t *translator) limit(n *plan.Limit) *block {
	var b *block
	if _, skips := n.Child.(*plan.Offset); skips {
		b = t.relation(n.Child)
	} else {
		b = t.unlimited(n.Child)
	}
	b.Limit = new(t.count(n.Limit))
	return b
}

// count reads a constant number of rows.
func (t *translator) count(e sql.Expression) int64 {
	const most = 1 << 60 // more than any table has, and a store can still add two
	constant, _ := t.value(e).(query.Literal)
	n, err := strconv.ParseInt(constant.Text, 10, 64)
	if err != nil || n < 0 {
		t.refuse("the count %s", e)
	}
	return min(n, most)
}
