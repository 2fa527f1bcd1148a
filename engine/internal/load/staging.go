package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// A staging is a source's rows on their way to the table. Each step may take some out.
type staging struct {
	apply.Staged
	count int64
	// sent is the rows before any step. With DELETE MISSING it has the rejected ones too, whose keys are not missing.
	sent      apply.Staged
	sentCount int64
}

// stage validates the source, and keeps its rows apart from the table.
func (c *Change) stage(ctx context.Context, l *Load) (*staging, error) {
	sent, sentCount, err := c.stageChanged(ctx, l)
	if err != nil {
		return nil, err
	}
	var marks []query.Ref
	if c.DeleteMissing {
		marks = append(marks, apply.Rejected)
	}
	if sent, err = l.align(ctx, sent, marks...); err != nil {
		return nil, err
	}
	valid, n := sent, sentCount
	if c.DeleteMissing && l.adopted == nil {
		valid, n = sent.Accepted(), l.validator.Read()-l.validator.Spared()-l.rejects.Count()-l.unchanged.count
	}
	if valid, err = c.generate(ctx, l, c.ignoreNulls(l.table, valid)); err != nil {
		return nil, err
	}
	return &staging{Staged: valid, count: n, sent: sent, sentCount: sentCount}, nil
}

// drop takes out some rows, which have been accounted for.
func (s *staging) drop(losers apply.Losers) {
	if losers.Count > 0 {
		s.Staged, s.count = s.Without(losers.Temp), s.count-losers.Count
	}
}

// rejectStaged takes out some rows, and sends them to the error file.
func (l *Load) rejectStaged(ctx context.Context, rows *staging, losers apply.Losers, code catalog.Reason, message string) error {
	if losers.Count == 0 {
		return nil
	}
	rows.drop(losers)
	return l.rejectAll(ctx, losers, code, func(apply.Loser) string { return message })
}

// rejectBroken rejects the rows that would break a rule of the table as they are inserted.
// It is for a step that goes by the source as a whole, which such a row must have no say in.
func (l *Load) rejectBroken(ctx context.Context, rows *staging) (err error) {
	rows.Staged, rows.count, err = l.withoutBroken(ctx, rows.Staged, rows.count)
	return err
}
