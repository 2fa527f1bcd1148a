package dialect

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog/query"
)

func (r *renderer) query(s *query.Select) string {
	var b strings.Builder
	b.WriteString("SELECT ")
	if s.Distinct {
		b.WriteString("DISTINCT ")
	}
	b.WriteString(list(s.Columns, ", ", r.column))
	if s.From != nil {
		b.WriteString(" FROM " + r.relation(s.From))
	}
	if s.Where != nil {
		b.WriteString(" WHERE " + r.expr(s.Where))
	}
	if len(s.GroupBy) > 0 {
		b.WriteString(" GROUP BY " + list(s.GroupBy, ", ", r.expr))
	}
	if s.Having != nil {
		b.WriteString(" HAVING " + r.expr(s.Having))
	}
	if len(s.OrderBy) > 0 {
		b.WriteString(" ORDER BY " + list(s.OrderBy, ", ", r.order))
	}
	if s.Limit != nil {
		fmt.Fprintf(&b, " LIMIT %d", *s.Limit)
	}
	if s.Offset > 0 {
		fmt.Fprintf(&b, " OFFSET %d", s.Offset)
	}
	return b.String()
}

// column casts a result to its type, which costs nothing where it has it.
func (r *renderer) column(c query.Column) string {
	sql := cast(r.expr(c.Expr), c.Expr.ResultType())
	if c.Name == "" {
		return sql
	}
	return sql + " AS " + Quote(c.Name)
}

func (r *renderer) order(o query.Order) string {
	if o.Descending {
		return r.expr(o.Expr) + " DESC NULLS LAST"
	}
	return r.expr(o.Expr) + " ASC NULLS FIRST"
}

func (r *renderer) subquery(s *query.Select) string { return "(" + r.query(s) + ")" }

func (r *renderer) relation(relation query.Relation) string {
	switch relation := relation.(type) {
	case query.Rows:
		return Rows(relation)
	case query.Temp:
		return Temp(relation)
	case *query.Select:
		return r.subquery(relation)
	case query.Alias:
		return r.relation(relation.Relation) + " AS " + Quote(relation.Name)
	case query.Join:
		return r.join(relation)
	case query.Union:
		return "(" + list(relation, " UNION ALL ", r.subquery) + ")"
	case query.Recursion:
		return fmt.Sprintf("(WITH RECURSIVE %[1]s AS (%[2]s UNION ALL %[3]s) FROM %[1]s)",
			Quote(relation.Name), r.subquery(relation.First), r.subquery(relation.Next))
	case query.Previous:
		return Quote(string(relation))
	case query.Overlap:
		return r.overlap(relation)
	}
	panic(fmt.Sprintf("dialect: unknown relation %T", relation))
}

func (r *renderer) join(j query.Join) string {
	kind := [...]string{
		query.Inner: "INNER", query.Left: "LEFT", query.Full: "FULL", query.Semi: "SEMI", query.Anti: "ANTI",
	}[j.Kind]
	left, right, on := r.relation(j.Left), r.relation(j.Right), "true"
	if j.On != nil {
		on = r.expr(j.On)
	}
	return fmt.Sprintf("(%s %s JOIN %s ON %s)", left, kind, right, on)
}

func (r *renderer) overlap(o query.Overlap) string {
	operator := "INTERSECT"
	if o.Except {
		operator = "EXCEPT"
	}
	if o.All {
		operator += " ALL"
	}
	return fmt.Sprintf("(%s %s %s)", r.subquery(o.Left), operator, r.subquery(o.Right))
}
