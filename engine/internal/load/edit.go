package load

import (
	"context"
	"errors"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/keys"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/job"
)

// fewValues is how many values are quicker to give the store as constants than to feed it.
const fewValues = 32

// Edit applies an SQL change as an activity. The table must have been locked
// before the rows were selected. A failure changes nothing, and leaves the
// transaction usable unless it is Aborted.
func (h Handle) Edit(ctx context.Context, edit *job.Edit) (*catalog.Activity, error) {
	table, err := h.tx.Writable(ctx, edit.Table, edit.Needs)
	if err != nil {
		return nil, errors.Join(err, edit.Rows.Close())
	}
	if err := table.CheckEditable(); err != nil {
		return nil, errors.Join(err, edit.Rows.Close())
	}
	l := New(h.tx, table, activity.New(h.tx, edit.Operation, table.Name, edit.Source))
	defer l.Close()
	op, before := &Edit{Edit: edit}, h.tx.Storage(table).Activity
	if err := l.Do(ctx, op); err != nil {
		l.abandon(ctx)
		return nil, err
	}
	if l.rejects.Count() > 0 {
		l.NoteOrigin(nil)
	}
	switch {
	case op.screened != nil:
		h.tx.DB.Keys.Inserted(h.tx.Keyed(table), op.screened, l.activity.ID)
	case op.keepsKeys(l):
		h.tx.DB.Keys.Kept(h.tx.Keyed(table), before)
	}
	return l.activity, nil
}

// abandon takes back a failed insert, so that the transaction can go on.
func (l *Load) abandon(ctx context.Context) {
	if !l.tx.Changed() {
		l.tx.State.Restart()
		return
	}
	ctx = context.WithoutCancel(ctx)
	if l.target.Retired() || l.target.Withdraw(ctx, l.target.Appended().Relation) != nil || l.tx.Store().Release(ctx) != nil {
		l.tx.Store().Rollback() // which leaves it aborted
	}
}

// An Edit is the operation of an SQL statement.
type Edit struct {
	*job.Edit

	rows     *spool.Rows
	screened *keys.Map // unless nil, has been given all the rows that are inserted

	numbering *numbering // nil unless it inserts into a table that has an AUTO_INCREMENT field
}

func (e *Edit) byRowID() bool {
	return e.Operation != catalog.Insert && e.Operation != catalog.ReplaceRows
}

// keepsKeys reports whether a table with an external ID is left only with rows that it had, under the keys that they had.
func (e *Edit) keepsKeys(l *Load) bool {
	key := l.table.Key()
	mayChange := func(f catalog.Field) bool { return f.OnUpdateNow || fieldIndex(e.Fields, f) >= 0 }
	return e.byRowID() && l.activity.Counts.Inserted == 0 && len(key) > 0 && !slices.ContainsFunc(key, mayChange)
}

// Read implements Operation.
func (e *Edit) Read(ctx context.Context, l *Load) (plan *validate.Plan, err error) {
	if adopted, err := e.adoptAndNumber(ctx, l); err != nil || adopted {
		return nil, errors.Join(err, e.Rows.Close())
	}
	if err := e.numberRows(l); err != nil {
		return nil, errors.Join(err, e.Rows.Close())
	}
	if adopted, err := e.adopt(ctx, l); err != nil || adopted {
		return nil, errors.Join(err, e.Rows.Close())
	}
	if e.rows, err = spool.Read(ctx, l.tx.DB.Dir.Temp(), e.Rows); err != nil {
		return nil, err
	}
	l.spools = append(l.spools, e.rows)
	if e.numbering != nil {
		e.numbering.finish(l)
	}
	return e.plan(l), nil
}

// adopt has the store stage the statement's rows, and reports whether it could.
func (e *Edit) adopt(ctx context.Context, l *Load) (bool, error) {
	// Only the staged rows of a plain insert are all that their rejects need.
	if e.Query == nil || e.Ignore != nil && (e.Operation != catalog.Insert || e.OnDuplicate != nil) {
		return false, nil
	}
	adopted, err := l.adopt(ctx, e.Query, e.Fields)
	if adopted && e.Ignore != nil {
		l.adopted.reject, l.activity.Fields, l.cells = e.rejecter(l), e.Rows.Fields, map[int]int{}
		for i, f := range e.Fields {
			l.cells[i] = f.ID
		}
	}
	return adopted, err
}

// Apply implements Operation.
func (e *Edit) Apply(ctx context.Context, l *Load) error {
	if err := e.write(ctx, l); err != nil || e.numbering == nil {
		return err
	}
	return e.numbering.report(ctx, l)
}

func (e *Edit) write(ctx context.Context, l *Load) error {
	l.target.Carried = e.Carried
	if !e.Now.IsZero() {
		l.target.Clock = e.Now
	}
	l.keepFirst, l.strict = true, e.Ignore == nil
	l.onDuplicates = func(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
		return e.duplicates(ctx, l, losers, key)
	}
	folds := e.OnDuplicate != nil && len(l.table.Keys()) > 0
	omitted := e.omittedExpressions(l.table)
	staged, n, err := e.stage(ctx, l, e.byRowID() || folds || len(omitted) > 0)
	if err != nil {
		return err
	}
	var key []catalog.Field
	if e.byRowID() {
		key = catalog.SystemFields()[:1]
	}
	if staged, err = l.generate(ctx, staged, omitted, key, e.Compile); err != nil {
		return err
	}
	if folds {
		return e.foldAll(ctx, l, staged, n)
	}
	defer l.reserve()
	if !e.byRowID() {
		return l.insert(ctx, staged, e.Operation == catalog.ReplaceRows)
	}
	return l.merge(ctx, staged, n, apply.Rule{Key: key, Insert: true, Delete: e.Operation == catalog.Delete})
}

// stage validates the rows into a relation, which can be read only once, and
// is not counted, unless they are to be matched or completed.
func (e *Edit) stage(ctx context.Context, l *Load, matches bool) (staged apply.Staged, n int64, err error) {
	if l.adopted != nil {
		return l.stage(ctx)
	}
	if !matches {
		if e.screened, err = l.screenKeys(ctx, e.Fields, e.rows.Count); err != nil {
			return staged, 0, err
		}
	}
	switch {
	case e.rows.Count > 0 && e.rows.Count*int64(len(e.rows.Fields)) <= fewValues:
		return l.validator.Literals(ctx)
	case matches:
		return l.stage(ctx)
	}
	if e.Operation == catalog.Insert {
		l.validator.NoteKeys(l.tx.DB.Dir.Temp(), l.table.Key()...)
	}
	staged, err = l.validator.Attach(ctx, l.tx.Store())
	return staged, 0, err
}
