package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/constraint"
)

// This file has the steps that match a source's rows with the table's.

// merge matches n staged rows with the table's by a rule, and writes what differs.
func (l *Load) merge(ctx context.Context, staged apply.Staged, n int64, rule apply.Rule) error {
	var err error
	if rule.Among, err = l.locate(ctx, staged, n, rule.Key); err != nil {
		return err
	}
	s := l.screen()
	if staged, n, err = s.distinct(ctx, staged, n, rule); err != nil {
		return err
	}
	m, _, _, err := s.match(ctx, staged, n, rule, constraint.Stages()...)
	if err != nil {
		return err
	}
	// Once stored rows are touched, a refusal would take the transaction's earlier changes with it.
	if l.strict && l.tx.Changed() {
		if err := s.judge.RequireNoOrphans(ctx, l.target.Matched(m), l.activity.Operation, m.Counts); err != nil {
			return err
		}
	}
	c := &l.activity.Counts
	c.Inserted, c.Updated, c.Unchanged = m.Counts.Inserted, m.Counts.Updated, m.Counts.Unchanged+l.unchanged.count
	c.Deleted, c.Skipped = c.Deleted+m.Counts.Deleted, c.Skipped+m.Counts.Skipped
	l.judged = rule.IsOneToOne()
	return l.target.Apply(ctx, m)
}

// distinct leaves one of n staged rows for each key.
func (s screening) distinct(ctx context.Context, staged apply.Staged, n int64, rule apply.Rule) (apply.Staged, int64, error) {
	if n < 2 {
		return staged, n, nil
	}
	losers, err := s.superseded(ctx, staged, rule.Key)
	if err != nil || losers.Count == 0 {
		return staged, n, err
	}
	// A good row does not give way to one that will be rejected.
	if len(s.table.Rules) > 0 && rule.Key[0].ID != catalog.RowID {
		if _, staged, n, err = s.match(ctx, staged, n, rule, constraint.Alone, constraint.WithStored); err != nil {
			return staged, n, err
		}
		if losers, err = s.superseded(ctx, staged, rule.Key); err != nil || losers.Count == 0 {
			return staged, n, err
		}
	}
	return staged.Without(losers.Temp), n - losers.Count, s.onDuplicates(ctx, losers, rule.Key)
}

// clashes accounts for rows that were matched by WPA_RowID, and would take another's external ID.
func (l *Load) clashes(ctx context.Context, m *apply.Matches, rule apply.Rule) (apply.Losers, error) {
	if rule.Key[0].ID != catalog.RowID {
		return apply.Losers{}, nil
	}
	losers, err := l.target.Clashes(ctx, m)
	if err != nil || losers.Count == 0 {
		return losers, err
	}
	return losers, l.onDuplicates(ctx, losers, l.table.Key())
}
