package load

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

// keepNewest is SEQUENCE BY. It skips each row that is older than another of its key, in the
// source or in the table. Rows of the source that tie are left for the matching, as duplicates.
func (c *Change) keepNewest(ctx context.Context, l *Load, rows *staging) error {
	rows.Staged = l.target.Whole(rows.Staged, c.Operation == catalog.Delete)
	if err := l.rejectBroken(ctx, rows); err != nil {
		return err
	}
	distinct, err := l.validator.Distinct(l.table.Key())
	if err != nil {
		return err
	}
	outdated, err := l.target.Outdated(ctx, rows.Staged, distinct)
	if err != nil {
		return err
	}
	l.activity.YieldedTo = nil
	if outdated.Count > 0 {
		if l.activity.YieldedTo, err = l.target.Prevailing(ctx, rows.Staged); err != nil {
			return err
		}
	}
	l.skipStaged(rows, outdated)
	if c.Operation.Matches() {
		if err := c.settleTies(ctx, l, rows); err != nil {
			return err
		}
	}
	if c.Operation == catalog.Delete || c.DeleteWhen != "" {
		l.target.NoteDeletes(rows.Staged)
	}
	return nil
}

// settleTies applies DUPLICATES to the rows that have the table's own sequence for their key. By default the later wins.
func (c *Change) settleTies(ctx context.Context, l *Load, rows *staging) error {
	if c.Duplicates != catalog.KeepFirst && c.Duplicates != catalog.FailOnDuplicate {
		return nil
	}
	tied, err := l.target.Tied(ctx, rows.Staged)
	if err != nil || tied.Count == 0 {
		return err
	}
	if c.Duplicates == catalog.KeepFirst {
		l.skipStaged(rows, tied)
		return nil
	}
	if l.validator == nil {
		return errUnread
	}
	return l.target.Each(ctx, tied, func(loser apply.Loser) error {
		return catalog.DuplicateKey.Errorf("%s: the table has another change of %.200q with the same %s, and DUPLICATES FAIL is set",
			l.place(loser.Position), loser.Key, strings.Join(l.table.SequenceBy, ", "))
	})
}

// checkNoneYielded refuses to undo an activity for whose sake a later run has skipped rows. Those are not kept, and so would be lost.
func checkNoneYielded(ctx context.Context, l *Load, done *catalog.Activity) (err error) {
	if len(l.table.SequenceBy) == 0 {
		return nil
	}
	// The rows that an undo has brought back are under the name of the activity that first wrote them.
	writers := []int64{done.ID}
	if done.Undoes != 0 {
		if writers, err = l.target.Writers(ctx, done.Version); err != nil {
			return err
		}
	}
	for later, err := range l.tx.State.Activities(ctx, state.On(l.table.ID).And(state.Standing()).And(state.CommittedAfter(done.Commit))) {
		if err != nil {
			return err
		}
		if slices.ContainsFunc(later.YieldedTo, func(id int64) bool { return slices.Contains(writers, id) }) {
			return catalog.WrongState.Errorf("activity %d cannot be undone: activity %d has since skipped rows as older than its own, and they would be lost; "+
				"undo that one first, and load its source again afterwards", done.ID, later.ID)
		}
	}
	return nil
}

func (l *Load) skipStaged(rows *staging, losers apply.Losers) {
	l.activity.Counts.Skipped += losers.Count
	rows.drop(losers)
}
