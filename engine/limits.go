package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
)

// defaultMaxErrors is how many rows a run may reject unless MAX ERRORS says.
const defaultMaxErrors = 10_000

// reject keeps a bad row, and ends the run as soon as it has too many.
func (r *run) reject(bad catalog.Reject) error {
	n, err := r.load.keep(bad)
	if r.example.Load() == nil {
		r.example.CompareAndSwap(nil, &bad)
	}
	limit := catalog.Limit{Value: defaultMaxErrors}
	if r.Change.MaxErrors != nil {
		limit = *r.Change.MaxErrors
	}
	if err == nil && !limit.Percent && limit.Passed(n, 0) {
		err = r.tooMany("more rows were rejected than MAX ERRORS %s allows", limit)
	}
	return err
}

// tooMany is the failure of a run for its rejects, with one of them to go on.
func (r *run) tooMany(format string, args ...any) error {
	bad := r.example.Load()
	return fmt.Errorf("%s (%s: %s); see SHOW REJECTED ROWS FOR ACTIVITY %d",
		fmt.Sprintf(format, args...), place(bad.File, bad.Line), bad.Message, r.activity.ID)
}

func (r *run) duplicates(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
	l, rule := r.load, r.Change.Duplicates
	if rule == "" || losers.OfStored {
		return l.rejectDuplicates(ctx, losers, key)
	}
	if rule != catalog.FailOnDuplicate {
		r.activity.Counts.Skipped += losers.Count
		return nil
	}
	if err := l.rejectDuplicates(ctx, losers, key); err != nil {
		return err
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return fmt.Errorf("the source has duplicate keys, and DUPLICATES FAIL is set (%s: %s)",
			place(l.validator.Locate(loser.Position)), l.describe(loser, key))
	})
}

// checkCounts fails a run whose totals say that its source is not what was meant.
func (r *run) checkCounts() error {
	c, read, rejected := &r.Change, r.activity.Counts.Read, r.activity.Counts.Rejected
	switch {
	case r.Expect != nil && *r.Expect != read:
		return fmt.Errorf("the source has %d rows, and EXPECT says %d", read, *r.Expect)
	case read == 0 && c.IsSnapshot() && !c.AllowEmpty:
		return errors.New("the source has no rows, so the table would be emptied; if that is meant, add ALLOW EMPTY")
	case c.MaxErrors != nil && c.MaxErrors.Passed(rejected, read):
		return r.tooMany("%d of %d rows were rejected, which is past MAX ERRORS %s", rejected, read, c.MaxErrors)
	case read > 0 && rejected == read:
		return r.tooMany("every row was rejected")
	case c.MaxErrors == nil && c.IsSnapshot() && 2*rejected > read:
		return r.tooMany("%d of %d rows were rejected, and without MAX ERRORS a run that removes rows allows half", rejected, read)
	}
	return nil
}
