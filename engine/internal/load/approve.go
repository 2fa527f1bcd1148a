package load

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/job"
)

// Approve loads the kept rows of the held run that is the load's activity. Before holds
// the counts that the run had. The input is the run's as input.OfHeld returns it.
func (l *Load) Approve(ctx context.Context, held *catalog.Hold, before catalog.Counts, in *input.Input, sql job.SQL) error {
	a := l.activity
	l.added, l.held = held.Added, &before
	if a.Operation == catalog.Publish {
		if err := l.approvePublish(held); err != nil {
			return err
		}
	}
	if err := l.widen(ctx); err != nil {
		return err
	}
	if held.Exact && (l.tx.Storage(l.table).Version != held.Version || !held.Table.HasShapeOf(l.table)) {
		return catalog.WrongState.Errorf("%s has changed since it was held; cancel it, and run again", l.table.Name.Name)
	}
	var op Operation = replay{kept: apply.Kept{Hold: held}}
	switch {
	case a.Operation == catalog.Import:
		var err error
		if op, err = l.approveImport(ctx, held); err != nil {
			return err
		}
	case held.Source != nil && !l.canReplay(held):
		again := newRematch(l, held, in, sql)
		defer again.rows.close()
		op = again
	}
	if err := l.tx.State.Reopen(ctx, a.ID); err != nil {
		return err
	}
	if err := l.Do(ctx, op); err != nil {
		return err
	}
	if held.Mended == nil {
		return nil
	}
	return l.closeRejects(ctx, *held.Mended)
}

// canReplay reports whether matching a held run's source rows again would only make the version that is kept.
func (l *Load) canReplay(held *catalog.Hold) bool {
	return held.Settled && l.tx.Storage(l.table).Version == held.Version && matchesAlike(l.table) &&
		held.Table.HasShapeOf(l.table) && reflect.DeepEqual(held.Table.Fields, l.table.Fields)
}

// matchesAlike reports whether a match with a table depends on nothing but its rows and the source's,
// and changes nothing else. A rule may depend on another table, and a default on the time.
func matchesAlike(t *catalog.Table) bool {
	varies := func(f catalog.Field) bool {
		return f.OnUpdateNow || f.IsGenerated() || f.Default != nil && f.Default.Now
	}
	return len(t.Rules) == 0 && !t.IsTimed() && !slices.ContainsFunc(t.Fields, varies)
}

// closeRejects marks as corrected the rejects that a held correction has mended.
func (l *Load) closeRejects(ctx context.Context, mended catalog.Correction) error {
	corrected, err := activity.Stored(ctx, l.tx.Tx, l.activity.Corrects)
	if err != nil {
		return err
	}
	if err := CheckCorrectable(corrected); err != nil {
		return err
	}
	corrected.Corrections = append(corrected.Corrections, mended)
	return l.tx.State.Amend(ctx, corrected)
}

// replay is the operation that makes the very version which a held run has made before.
type replay struct {
	noSource
	kept apply.Kept
}

func (r replay) Apply(ctx context.Context, l *Load) error {
	if r.kept.Truncates {
		if err := l.truncate(ctx); err != nil {
			return err
		}
	}
	l.activity.Counts = *l.held
	return l.target.Replay(ctx, r.kept)
}

// A rematch is the operation that matches a held run's source rows with the table as it now
// is. It is the run's own change, but for the clauses whose work the kept rows already show.
type rematch struct {
	Change
	rows *keptRows
}

func newRematch(l *Load, held *catalog.Hold, in *input.Input, sql job.SQL) *rematch {
	c := *l.activity.Change
	c.Options, c.Fields, c.Map, c.MapOnly, c.Incremental, c.OnNewField = nil, nil, nil, true, nil, ""
	c.MaxErrors = &catalog.Limit{Value: 100, Percent: true}
	c.SkipWhen, c.DeleteWhen = "", ""
	if c.DeleteMissing {
		c.SkipWhen = "`" + apply.Rejected.Name + "`"
	}
	if held.Source.HasGone {
		c.DeleteWhen = "`" + apply.Gone.Name + "`"
	}
	for _, f := range held.Source.Fields {
		if l.table.Effective != nil && f.Name == l.table.Effective.Until { // which the run has only checked
			continue
		}
		if _, exists := l.table.FieldByID(f.ID); exists || f.IsSystem() || held.Adds(f) {
			c.Map = append(c.Map, catalog.Assignment{Target: f.Name, Field: f.Column()})
		}
	}
	rows := newKeptRows(l.tx.Beside(), apply.Kept{Hold: held})
	return &rematch{Change: Change{Change: &c, Input: in, SQL: sql}, rows: rows}
}

// Read implements Operation.
func (r *rematch) Read(ctx context.Context, l *Load) (*validate.Plan, error) {
	sent := l.activity.Fields
	defer func() { l.activity.Fields = sent }()
	plan, err := r.planFor(ctx, l, r.rows.source(ctx), nil)
	if err != nil {
		return nil, err
	}
	reject := plan.Reject
	plan.KeepSkipped = true
	plan.Reject = func(bad catalog.Reject) error {
		cells := *bad.Values[len(bad.Values)-1]
		bad.Values = nil
		if err := json.Unmarshal([]byte(cells), &bad.Values); err != nil {
			return err
		}
		return reject(bad)
	}
	return plan, nil
}

// Apply implements Operation.
func (r *rematch) Apply(ctx context.Context, l *Load) error {
	if err := r.write(ctx, l); err != nil {
		return err
	}
	if err := r.noteFiles(ctx, l); err != nil {
		return err
	}
	// The rows that are not kept were skipped.
	l.activity.Counts.Skipped += l.held.Read - l.held.Rejected - r.rows.kept.Source.Rows
	if l.rejects.Count() > 0 && l.held.Rejected == 0 {
		l.tellOfRejects()
	}
	return nil
}

// fieldIndex is where a field is among others, or -1.
func fieldIndex(fields []catalog.Field, f catalog.Field) int {
	return slices.IndexFunc(fields, func(g catalog.Field) bool { return g.ID == f.ID })
}
