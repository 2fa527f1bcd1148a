package load

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/defaults"
	"github.com/prism/prism/engine/job"
)

// A within is a WITHIN clause, ready for use. It has a condition, or else the fields of EACH.
type within struct {
	text      string
	condition apply.Condition
	each      []catalog.Field
	// corrected, unless nil, is the activity whose clause it is. Its correction removes nothing.
	corrected *catalog.Activity
}

// within returns the clause that the run keeps to, or nil.
func (c *Change) within(ctx context.Context, l *Load) (_ *within, err error) {
	w, change, now := &within{}, c.Change, l.activity.StartedAt
	if l.activity.Corrects != 0 {
		if w.corrected, err = activity.Stored(ctx, l.tx.Tx, l.activity.Corrects); err != nil {
			return nil, err
		}
		change, now = w.corrected.Change, w.corrected.StartedAt
	}
	if change.Within == nil {
		return nil, nil
	}
	w.text, w.each = change.Within.Condition, change.Each(l.table)
	if w.text == "" {
		return w, nil
	}
	if w.condition, err = c.compileWithin(ctx, l.table, w.text, now); err != nil {
		return nil, fmt.Errorf("WITHIN, whose names are the fields of %s: %w", l.table.Name.Name, err)
	}
	return w, nil
}

// compileWithin compiles a condition over a table's own fields. Its clock stands at the
// start of the run, so that it means the same to an approval or a correction days later.
func (c *Change) compileWithin(ctx context.Context, table *catalog.Table, text string, now time.Time) (condition apply.Condition, err error) {
	e, err := c.SQL.Expression(ctx, job.Formula{
		Database: c.Source.Database, Text: "(" + text + "\n) IS TRUE", Over: defaults.OwnFields(table), Target: catalog.Field{Type: apply.Gone.Type}, Now: now,
	})
	if err != nil {
		return condition, err
	}
	condition = apply.ConditionOf(e, table.Fields)
	meets := condition.Meets
	condition.Meets = func(b batch.Batch, row int) (bool, error) {
		met, err := meets(b, row)
		if err != nil {
			return false, fmt.Errorf("WITHIN cannot be computed for every row: %w", err)
		}
		return met, nil
	}
	return condition, nil
}

// writeWithin changes a part of the table, and counts its rows before and after.
func (c *Change) writeWithin(ctx context.Context, l *Load, rows *staging, w *within) error {
	part, err := c.findScope(ctx, l, rows, w)
	if err != nil {
		return err
	}
	if w.corrected != nil {
		return c.writeRows(ctx, l, rows, nil)
	}
	if c.Incremental != nil && c.Incremental.By == "" {
		if err := c.checkOneFileEach(ctx, l, rows, w); err != nil {
			return err
		}
	}
	l.scope = &scope{}
	if l.scope.before, err = l.target.CountWithin(ctx, part); err != nil {
		return err
	}
	if c.Operation == catalog.Replace && l.scope.before > 0 {
		if err := l.deleteWithin(ctx, part); err != nil {
			return err
		}
	}
	if err := c.writeRows(ctx, l, rows, part); err != nil {
		return err
	}
	l.scope.after, err = l.target.CountWithin(ctx, part)
	return err
}

// findScope returns the part of the table that a clause means, and rejects the rows outside it.
func (c *Change) findScope(ctx context.Context, l *Load, rows *staging, w *within) (*apply.Scope, error) {
	switch {
	case w.text != "":
		part, outside, err := l.target.ScopeWhere(ctx, rows.Staged, w.condition, c.Operation.Matches())
		if err != nil {
			return nil, err
		}
		if l.held != nil && outside.Count > 0 {
			return nil, catalog.WrongState.Errorf("WITHIN no longer covers %d of the run's rows; cancel it, and run again", outside.Count)
		}
		return part, l.rejectStaged(ctx, rows, outside, catalog.OutOfScope, fmt.Sprintf("the row is not WITHIN (%.200s)", w.text))
	case c.Operation.Matches():
	case w.corrected != nil:
		return nil, l.rejectUnreplaced(ctx, rows, w)
	default: // a combination that has only bad rows is not emptied
		if err := l.rejectBroken(ctx, rows); err != nil {
			return nil, err
		}
	}
	return l.target.ScopeOf(ctx, rows.Staged, w.each, c.Operation.Matches())
}

// checkOneFileEach refuses an incremental run in which two files have rows for one scope. Had
// they come in two runs, the later would have replaced the earlier, and so they cannot be added up.
func (c *Change) checkOneFileEach(ctx context.Context, l *Load, rows *staging, w *within) error {
	positions := l.validator.PositionsByFile()
	var starts []int64
	for _, f := range c.Input.Entries() {
		if r := positions(f.Name); r[1] > r[0] {
			starts = append(starts, r[0])
		}
	}
	if len(starts) < 2 {
		return nil
	}
	slices.Sort(starts)
	return l.target.Spans(ctx, rows.Staged, w.each, func(first, last int64) error {
		next, _ := slices.BinarySearch(starts, first+1)
		if next == len(starts) || last < starts[next] {
			return nil
		}
		return catalog.BadSource.Errorf("%s and %s are WITHIN the same part of the table, and one file may restate the other or add to it; remove the outdated one, or leave out INCREMENTAL to load both",
			l.place(first), l.place(last))
	})
}

func (l *Load) deleteWithin(ctx context.Context, part *apply.Scope) error {
	stored, n, err := l.target.Within(ctx, part)
	if err != nil {
		return err
	}
	l.activity.Counts.Deleted += n
	return l.target.Delete(ctx, stored)
}

// rejectUnreplaced keeps a correction from adding rows to a combination that still has
// its earlier ones, as it does when the corrected run had no valid row for it.
func (l *Load) rejectUnreplaced(ctx context.Context, rows *staging, w *within) error {
	activities := []int64{w.corrected.ID}
	for _, c := range w.corrected.Corrections {
		activities = append(activities, c.Activity)
	}
	losers, err := l.target.Unreplaced(ctx, rows.Staged, w.each, activities)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("activity %d did not replace the rows that have this row's values for WITHIN EACH; send all of those in a new run", w.corrected.ID)
	return l.rejectStaged(ctx, rows, losers, catalog.OutOfScope, message)
}
