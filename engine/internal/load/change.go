package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// A Change is the operation of a run: an insert, a replace, an update, an upsert
// or a delete. It must have its transaction to itself, since it may start again.
type Change struct {
	*catalog.Change
	Task  *catalog.Task // nil for a change that is not saved
	Input *input.Input
	SQL   job.SQL
	// Full ignores what earlier runs have read.
	Full bool

	// corrected is the fields of the source whose error file this is, if it is one.
	corrected []catalog.SourceField

	plan    *validate.Plan
	mapping *catalog.Mapping // nil where there is nothing new to read
	mayLack bool             // a row that is inserted may lack a required value, which only the matching shows
	mark    *catalog.Mark    // where the last incremental run stopped
	// withheld is the fields that are left unfilled, because of who added them.
	withheld []string
	// waiting is the source's new fields that have no value to tell their type by.
	waiting []string
	// emptied is the fields whose values a replace would lose, because the source lacks them.
	emptied []catalog.Field
	// trimmed says that the table is left with no spaces around its keys.
	trimmed bool
}

// Read implements Operation.
func (c *Change) Read(ctx context.Context, l *Load) (*validate.Plan, error) {
	l.change = c
	if c.SkipWhen == "" && c.OnNewField != catalog.AddNewField {
		if copied, err := c.copyInStore(ctx, l); copied || err != nil {
			return nil, err
		}
	}
	plan, err := c.open(ctx, l)
	if errors.Is(err, input.ErrNothingNew) {
		l.activity.Idle = true
		l.activity.Tell("No file is new or changed")
		return nil, nil
	}
	return plan, err
}

// open opens as much of the source as earlier runs have left to read.
func (c *Change) open(ctx context.Context, l *Load) (*validate.Plan, error) {
	switch {
	case c.Incremental == nil || c.Full:
	case c.Incremental.By != "":
		return c.openFromMark(ctx, l)
	default:
		if err := c.resumeFiles(ctx, l); err != nil {
			return nil, err
		}
	}
	return c.openFrom(ctx, l, nil)
}

// openFrom opens the source, from a mark unless that is nil, and binds the change to its fields.
func (c *Change) openFrom(ctx context.Context, l *Load, from *catalog.Mark) (*validate.Plan, error) {
	rows, err := c.Input.Open(ctx, input.Want{Known: c.Knows(l.table), Expected: c.ExpectedFields(l.table), Since: from})
	if err != nil {
		return nil, err
	}
	if rows.Corrections && c.IsSnapshot() {
		return nil, catalog.Invalid.Errorf("this is an error file, and the run would remove every row that is not in it; add CORRECTING ACTIVITY id")
	}
	c.inheritSparse(rows)
	return c.planFor(ctx, l, rows, from)
}

// planFor binds the change to the fields of a source that is open, once the table has those that it is to gain.
func (c *Change) planFor(ctx context.Context, l *Load, rows *source.Source, from *catalog.Mark) (plan *validate.Plan, err error) {
	l.activity.Fields = rows.Fields
	for widened := true; widened; {
		plan = &validate.Plan{
			Source: rows, Size: c.Input.Size(), Notation: c.Input.Notation().After(l.feed()), KeepRejected: c.DeleteMissing, Profiled: l.memory != nil,
			Reject: func(r catalog.Reject) error { return l.rejectWithin(c.MaxErrors, r) },
		}
		if c.mapping, err = c.Bind(ctx, l.tx, l.table, rows.Fields, plan); err != nil {
			return nil, err
		}
		if widened, err = c.addNewFields(ctx, l, plan); err != nil {
			return nil, err
		}
	}
	if ends, sent := c.sentEnds(l.table, c.mapping); sent {
		plan.Inputs = append(plan.Inputs, ends)
	}
	c.planAbsence(plan, l.table)
	l.activity.Fields = c.mapping.Source
	if plan.Window != nil {
		plan.Window.From, plan.Window.Now = from, l.tx.DB.Now()
	}
	c.plan = plan
	return plan, c.trimKeys(ctx, l)
}

// trimKeys has the spaces around a file's keys dropped: as they are read or,
// if the table holds keys that have some, once they have been compared with those.
func (c *Change) trimKeys(ctx context.Context, l *Load) (err error) {
	if !c.Source.IsFiles() || !slices.ContainsFunc(l.table.Key(), func(f catalog.Field) bool { return f.Type.IsText() }) {
		return nil
	}
	var padded bool
	if s := l.tx.Storage(l.table); !s.Trimmed && s.Rows > 0 && !c.Empties() {
		if padded, err = l.target.HasPaddedKeys(ctx); err != nil {
			return err
		}
	}
	spaces := value.SpacesDropped
	if padded {
		spaces = value.BlankIsNull
	}
	for i, in := range c.plan.Inputs {
		if l.table.InKey(in.Target) && in.Target.Type.IsText() {
			c.plan.Inputs[i].Spaces = spaces
		}
	}
	sendsKey := !slices.ContainsFunc(c.mapping.Key, func(f catalog.Field) bool { return f.IsSystem() || !c.mapping.Maps(f) })
	l.padded, c.trimmed = padded && sendsKey, !padded
	return nil
}

// Apply implements Operation. It first takes the quickest way, and starts again
// where that turns out not to do.
func (c *Change) Apply(ctx context.Context, l *Load) error {
	if c.mapping == nil {
		return nil
	}
	if err := c.findEmptied(ctx, l); err != nil {
		return err
	}
	err := c.write(ctx, l)
	if errors.Is(err, errUnread) {
		err = c.writeRead(ctx, l)
	}
	if errors.Is(err, value.ErrUnsettled) {
		err = c.writeSettled(ctx, l)
	}
	if err != nil {
		return err
	}
	if l.validator != nil {
		l.activity.Counts.Skipped += l.validator.Spared()
	}
	if err := c.noteFiles(ctx, l); err != nil {
		return err
	}
	return c.summarize(l)
}

// writeRead starts again with the validator, since a row that was copied within the store must be rejected.
func (c *Change) writeRead(ctx context.Context, l *Load) error {
	if err := l.startOver(ctx); err != nil {
		return err
	}
	plan, err := c.open(ctx, l)
	if err != nil {
		return err
	}
	if err := l.validate(plan); err != nil {
		return err
	}
	return c.write(ctx, l)
}

// writeSettled starts again, since the reading has met a value which only its whole column can explain.
func (c *Change) writeSettled(ctx context.Context, l *Load) error {
	if err := l.startOver(ctx); err != nil {
		return err
	}
	l.activity.Spellings = l.validator.Spellings()
	if err := l.validator.Settle(ctx); err != nil {
		return err
	}
	return c.write(ctx, l)
}

// summarize says in the activity what the user may not have expected.
func (c *Change) summarize(l *Load) (err error) {
	a, v := l.activity, l.validator
	if a.DryRun {
		a.Tell("Dry run: nothing was changed")
	}
	if v != nil && len(v.Notes()) > 0 {
		a.Confide("Detected " + strings.Join(v.Notes(), ", "))
	}
	if len(l.added) > 0 {
		a.Confide("Added fields: " + namesOf(l.added))
	}
	if unfilled := c.unfilled(l.table); len(unfilled) > 0 && !a.Idle && (c.plan == nil || !c.plan.Source.Blank) {
		a.Confide("Fields that nothing filled: " + namesOf(unfilled))
	}
	if unused := c.mapping.Unused; len(unused) > 0 {
		a.Confide(fmt.Sprintf("Unused source fields: %.2000s", strings.Join(unused, ", ")))
	}
	if reread := c.Input.Reread(); len(reread) > 0 {
		a.Confide(fmt.Sprintf("Loaded again, in place of the rows that they brought before: %.2000s", strings.Join(reread, ", ")))
	}
	if len(c.withheld) > 0 {
		a.Confide(fmt.Sprintf("Not filled until the task is saved again, since a user who may not read the source added them: %.2000s", strings.Join(c.withheld, ", ")))
	}
	if l.rejects.Count() > 0 {
		l.tellOfRejects()
	}
	if c.Incremental != nil && c.Incremental.By != "" {
		a.Basis = c.basis(l)
		a.Mark, err = v.Mark(c.mark)
	}
	return err
}

func (l *Load) tellOfRejects() {
	l.activity.Tell(fmt.Sprintf("See SHOW REJECTED ROWS FOR ACTIVITY %d", l.activity.ID))
}
