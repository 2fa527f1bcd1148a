package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/validate"
)

// fewValues is how many values are quicker to give the store as constants than to feed it.
const fewValues = 32

// An Edit is an SQL statement that changes rows, lowered to the rows themselves.
type Edit struct {
	Table     catalog.Name
	Operation catalog.Operation
	Needs     catalog.Rights
	Source    string // what the activity shows as its source
	Fields    []catalog.Field
	// Rows has a value for each of Fields, as MySQL spells it. Unless the
	// operation is Insert or ReplaceRows, the WPA_RowID of the row to change (NULL
	// to insert one) comes next, and then whether to delete that row.
	Rows *source.Stream
	// Query, unless nil, is the same rows as the store can compute them.
	Query *query.Changes
	// Ignore, unless nil, is told of each bad or duplicate row, which is then
	// rejected. Without it such a row fails the statement.
	Ignore func(error)
	// OnDuplicate, unless nil, decides what an Insert does. It gets each new
	// row's fields, and then the WPA_RowID and fields of the stored row with the
	// same external ID, equal IDs together. It returns Rows for all the fields.
	OnDuplicate func(pairs batch.Reader) *source.Stream
}

// Edit applies an SQL change as an activity. The table must have been locked
// before the rows were selected. A failure changes nothing, and leaves the
// transaction usable unless it is Aborted.
func (t *Tx) Edit(ctx context.Context, edit *Edit) (*catalog.Activity, error) {
	table, err := t.writable(ctx, edit.Table, edit.Needs)
	if err != nil {
		return nil, errors.Join(err, edit.Rows.Close())
	}
	l := t.newLoad(table, t.newActivity(edit.Operation, table.Name, edit.Source))
	defer l.close()
	start := time.Now()
	if err = l.edit(ctx, edit); err != nil {
		return nil, l.abandon(ctx, err)
	}
	if err := l.record(ctx); err != nil {
		t.state.Rows.Rollback()
		return nil, err
	}
	l.streak.extend(t.storage(table).Activity, time.Since(start))
	return l.activity, nil
}

// ParseValue returns the value that an Edit would make of a text, as a vector's only row.
func ParseValue(t catalog.Type, text string) (*batch.Vector, error) { return validate.One(t, text) }

func (t *Tx) writable(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	if err := t.Lock(ctx, name); err != nil {
		return nil, err
	}
	table, err := t.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return table, cmp.Or(t.require(needs, table), table.CheckWritable())
}

// Truncate removes all of a table's rows, as an activity that can be undone.
func (t *Tx) Truncate(ctx context.Context, name catalog.Name) (*catalog.Activity, error) {
	table, err := t.writable(ctx, name, catalog.MayTruncate)
	if err != nil {
		return nil, err
	}
	l := t.newLoad(table, t.newActivity(catalog.Truncate, table.Name, "SQL"))
	defer l.close()
	if err := l.truncate(ctx); err != nil {
		return nil, err
	}
	return l.activity, l.record(ctx)
}

func (e *Edit) byRowID() bool {
	return e.Operation != catalog.Insert && e.Operation != catalog.ReplaceRows
}

func (l *load) edit(ctx context.Context, edit *Edit) error {
	l.keepFirst = edit.Operation != catalog.ReplaceRows
	l.onDuplicates = func(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
		return l.editDuplicates(ctx, edit, losers, key)
	}
	if edit.Query != nil && edit.Ignore == nil && edit.OnDuplicate == nil {
		if staged, n, err := l.target.Adopt(ctx, edit.Query, edit.Fields); err != nil || n >= 0 {
			if err = errors.Join(err, edit.Rows.Close()); err != nil {
				return err
			}
			l.adopted, l.activity.Counts.Read = &adopted{staged, n}, n
			return l.editStaged(ctx, edit, staged, n)
		}
	}
	rows, err := spool.Read(ctx, l.tx.engine.dir.Temp(), edit.Rows)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer l.tally()
	if l.validator, err = validate.New(l.editPlan(edit, rows)); err != nil {
		return err
	}
	folds := edit.OnDuplicate != nil && len(l.table.ExternalID) > 0
	matches := edit.byRowID() || folds
	if !matches {
		if err := l.screenKeys(ctx, edit.Fields, rows.Count); err != nil {
			return err
		}
	}
	staged, n, err := l.editRows(ctx, rows, matches)
	if err != nil {
		return err
	}
	if !folds {
		return l.editStaged(ctx, edit, staged, n)
	}
	pairs, err := l.target.Pairs(ctx, staged)
	if err != nil {
		return err
	}
	defer func(first *validate.Validator) {
		_ = l.validator.Close()
		l.validator = first // which has counted the statement's rows
	}(l.validator)
	return l.edit(ctx, &Edit{Operation: catalog.Upsert, Fields: l.table.Fields, Rows: edit.OnDuplicate(pairs), Ignore: edit.Ignore})
}

// editRows validates rows into a relation, which can be read only once, and
// is not counted, unless it is to be kept.
func (l *load) editRows(ctx context.Context, rows *spool.Rows, keep bool) (staged apply.Staged, n int64, err error) {
	switch {
	case rows.Count > 0 && rows.Count*int64(len(rows.Fields)) <= fewValues:
		return l.validator.Literals(ctx)
	case keep:
		return l.stage(ctx)
	}
	staged, err = l.validator.Attach(ctx, l.tx.state.Rows)
	return staged, 0, err
}

func (l *load) editStaged(ctx context.Context, edit *Edit, staged apply.Staged, n int64) error {
	defer func() { l.target.Reserve(l.positions()) }()
	if !edit.byRowID() {
		return l.insert(ctx, staged, edit.Operation == catalog.ReplaceRows)
	}
	m, err := l.match(ctx, staged, n, apply.Rule{Key: catalog.SystemFields()[:1], Insert: true, Delete: edit.Operation == catalog.Delete})
	if err != nil {
		return err
	}
	return l.apply(ctx, m)
}
