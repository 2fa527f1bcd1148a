package query

import "slices"

// has reports whether an expression, or a part of it outside its subqueries, passes a test.
func has(e Expr, test func(Expr) bool) bool {
	var parts []Expr
	switch e := e.(type) {
	case Call:
		parts = append(slices.Clip(e.Args), sortKeys(e.OrderBy)...)
	case Window:
		parts = slices.Concat([]Expr{e.Call}, e.PartitionBy, sortKeys(e.OrderBy))
	}
	return test(e) || slices.ContainsFunc(parts, func(part Expr) bool { return has(part, test) })
}

// reads reports whether a query, or any that is within it, passes a test.
func (s *Select) reads(test func(*Select) bool) bool {
	inSubquery := func(e Expr) bool {
		sub, is := e.(Subquery)
		return is && sub.Select.reads(test)
	}
	return test(s) ||
		slices.ContainsFunc(selectsIn(s.From), func(inner *Select) bool { return inner.reads(test) }) ||
		slices.ContainsFunc(s.exprs(), func(e Expr) bool { return has(e, inSubquery) })
}

// selectsIn lists the outermost queries of a FROM.
func selectsIn(relation Relation) []*Select {
	switch r := relation.(type) {
	case *Select:
		return []*Select{r}
	case Alias:
		return selectsIn(r.Relation)
	case Join:
		return slices.Concat(selectsIn(r.Left), selectsIn(r.Right))
	case Union:
		return r
	case Overlap:
		return []*Select{r.Left, r.Right}
	case Recursion:
		return []*Select{r.First, r.Next}
	}
	return nil
}

// exprs lists the expressions of one level of a query.
func (s *Select) exprs() []Expr {
	return slices.Concat(s.conditions(), s.values(), sortKeys(s.OrderBy))
}

func (s *Select) conditions() []Expr {
	return slices.DeleteFunc(append(joinConditions(s.From), s.Where, s.Having), func(e Expr) bool { return e == nil })
}

func joinConditions(relation Relation) []Expr {
	switch r := relation.(type) {
	case Alias:
		return joinConditions(r.Relation)
	case Join:
		return slices.Concat(joinConditions(r.Left), joinConditions(r.Right), []Expr{r.On})
	}
	return nil
}

// values lists what a query computes of its rows: its columns, and the keys of its groups.
func (s *Select) values() []Expr {
	values := slices.Clone(s.GroupBy)
	for _, c := range s.Columns {
		values = append(values, c.Expr)
	}
	return values
}

func sortKeys(orders []Order) (keys []Expr) {
	for _, o := range orders {
		keys = append(keys, o.Expr)
	}
	return keys
}
