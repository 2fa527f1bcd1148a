package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/constraint"
)

// maxRounds is how often one rule may reject more of a source's rows. A row that
// is rejected takes with it those that refer to it, or that were to have its
// unique value, and each such round costs a pass over the source.
const maxRounds = 32

// A screening takes out the rows that break the table's rules, a rule at a time.
type screening struct {
	*Load
	judge  *constraint.Judge
	rounds map[string]int // by rule
}

func (l *Load) screen() screening {
	return screening{l, constraint.New(l.tx, l.table, l.target), map[string]int{}}
}

// next rejects the rows of a draft that break one rule, and returns them. There are none once all rules are met.
func (s screening) next(ctx context.Context, d apply.Draft, stages ...constraint.Stage) (apply.Losers, error) {
	breach, err := s.judge.Find(ctx, d, stages...)
	switch {
	case breach == nil:
		return apply.Losers{}, err
	case s.strict:
		return breach.Rows, s.target.Each(ctx, breach.Rows, breach.Error)
	}
	s.rounds[breach.Rule.String()]++
	if s.rounds[breach.Rule.String()] > maxRounds {
		return breach.Rows, s.tooMany("rejected rows make others break %s, in a chain of more than %d", breach.Rule, maxRounds)
	}
	return breach.Rows, s.rejectAll(ctx, breach.Rows, breach.Code(), func(row apply.Loser) string { return breach.Message(row, s.place) })
}

// withdraw takes the appended rows that break some rules out of the table.
func (s screening) withdraw(ctx context.Context, stages ...constraint.Stage) error {
	for {
		broken, err := s.next(ctx, s.target.Written(), stages...)
		if err != nil || broken.Count == 0 {
			return err
		}
		if err := s.target.Withdraw(ctx, broken.Temp); err != nil {
			return err
		}
	}
}

// match matches n staged rows, and again without any that would break some rules. It returns the rest too.
func (s screening) match(ctx context.Context, staged apply.Staged, n int64, rule apply.Rule, stages ...constraint.Stage) (*apply.Matches, apply.Staged, int64, error) {
	for {
		m, err := s.target.Match(ctx, staged, n, rule)
		if err != nil || !rule.IsOneToOne() { // where a position is not one row's, checkRules must do
			return m, staged, n, err
		}
		losers, err := s.clashes(ctx, m, rule)
		if err == nil && losers.Count == 0 {
			losers, err = s.next(ctx, s.target.Matched(m), stages...)
		}
		if err != nil || losers.Count == 0 {
			return m, staged, n, err
		}
		staged, n = staged.Without(losers.Temp), n-losers.Count
	}
}

// withoutBroken rejects those of n whole rows that break a rule by themselves, and returns the rest.
func (l *Load) withoutBroken(ctx context.Context, staged apply.Staged, n int64) (apply.Staged, int64, error) {
	s := l.screen()
	for {
		broken, err := s.next(ctx, l.target.Inserting(staged), constraint.Alone)
		if err != nil || broken.Count == 0 {
			return staged, n, err
		}
		staged, n = staged.Without(broken.Temp), n-broken.Count
	}
}

// checkRules fails a load that has been applied if it leaves orphans, or has
// written rows which break a rule and could not be rejected, as an undo may.
func (l *Load) checkRules(ctx context.Context) error {
	judge, written := constraint.New(l.tx, l.table, l.target), l.target.Written()
	if !l.judged {
		if err := judge.Require(ctx, written); err != nil {
			return err
		}
	}
	if l.table.KeyAdded && l.activity.Operation == catalog.Undo {
		if err := judge.RequireKey(ctx, written); err != nil {
			return err
		}
	}
	return judge.RequireNoOrphans(ctx, written, l.activity.Operation, l.activity.Counts)
}
