package query

import "slices"

// A store may test a query's conditions in any order. It could so compute a reader's
// expression on a row that a policy hides, and tell of that row by failing. But no store
// moves an expression past a LIMIT, so the rows that a policy lets through are given
// one that no table reaches: a fence.
//
// A fence keeps a store from skipping rows and from using all its cores. It is therefore
// lifted where nothing that could be moved past it can fail.

// Fence selects the rows for which a policy holds, before anything else is computed of them.
func Fence(columns []Column, rows Relation, policy Expr) *Select {
	return &Select{Columns: columns, From: rows, Where: policy, Limit: new(int64(1) << 60), Restricted: true}
}

// WithoutIdleFences returns the same query without the fences that it does not need.
func (s *Select) WithoutIdleFences() *Select {
	if !s.reads(func(inner *Select) bool { return inner.Restricted && inner.Limit != nil }) {
		return s
	}
	return s.lift(false)
}

// lift returns a copy of a query that is below nothing that can fail early. If a condition
// above it may use its columns, then those are tested, and may be computed early too.
func (s *Select) lift(tested bool) *Select {
	lifted := *s
	if s.Restricted && s.Limit != nil {
		lifted.Limit = nil
		return &lifted
	}
	early := s.conditions()
	if tested {
		early = slices.Concat(early, s.values())
	}
	if slices.ContainsFunc(early, failsEarly) || slices.ContainsFunc(s.exprs(), hasSubquery) {
		return s
	}
	_, joins := s.From.(Join)
	lifted.From = liftFrom(s.From, tested || joins || len(early) > 0)
	return &lifted
}

func liftFrom(relation Relation, tested bool) Relation {
	switch r := relation.(type) {
	case *Select:
		return r.lift(tested)
	case Alias:
		r.Relation = liftFrom(r.Relation, tested)
		return r
	case Join:
		r.Left, r.Right = liftFrom(r.Left, true), liftFrom(r.Right, true)
		return r
	case Union:
		parts := make(Union, len(r))
		for i, part := range r {
			parts[i] = part.lift(tested)
		}
		return parts
	}
	return relation
}

// failsEarly is false for an expression of an aggregate or a window, which wait for their rows.
func failsEarly(e Expr) bool { return has(e, mayFail) && !has(e, spansRows) }

func spansRows(e Expr) bool {
	c, isCall := e.(Call)
	_, isWindow := e.(Window)
	return isWindow || isCall && c.Op >= Count // the first of the aggregates
}

func hasSubquery(e Expr) bool {
	return has(e, func(part Expr) bool {
		_, is := part.(Subquery)
		return is
	})
}

// MayQuoteHidden reports whether a policy or a mask in the query may itself fail.
// The store's error could then quote a value that is hidden.
func (s *Select) MayQuoteHidden() bool {
	fails := func(e Expr) bool { return has(e, mayFail) }
	return s.reads(func(outer *Select) bool {
		return outer.Restricted && outer.reads(func(inner *Select) bool { return slices.ContainsFunc(inner.exprs(), fails) })
	})
}
