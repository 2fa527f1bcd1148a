package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
)

// An Edit is an SQL statement that changes rows, lowered to the rows themselves.
type Edit struct {
	Table     catalog.Name
	Operation catalog.Operation
	Source    string // what the activity shows as its source
	Fields    []catalog.Field
	// Rows has a value for each of Fields, as MySQL spells it. Unless the
	// operation is Insert or ReplaceRows, the WPA_RowID of the row to change (NULL
	// to insert one) comes next, and then whether to delete that row.
	Rows *source.Stream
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
	table, err := t.writable(ctx, edit.Table)
	if err != nil {
		return nil, errors.Join(err, edit.Rows.Close())
	}
	l := t.newLoad(table, t.newActivity(edit.Operation, table.Name, edit.Source))
	defer l.close()
	if err = l.edit(ctx, edit); err != nil {
		return nil, l.abandon(ctx, err)
	}
	if err := l.record(ctx); err != nil {
		t.state.Rows.Rollback()
		return nil, err
	}
	return l.activity, nil
}

// ParseValue returns the value that an Edit would make of a text, as a vector's only row.
func ParseValue(t catalog.Type, text string) (*batch.Vector, error) { return validate.One(t, text) }

func (t *Tx) writable(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	if err := t.Lock(ctx, name); err != nil {
		return nil, err
	}
	table, err := t.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return table, table.CheckWritable()
}

// Truncate removes all of a table's rows, as an activity that can be undone.
func (t *Tx) Truncate(ctx context.Context, name catalog.Name) (*catalog.Activity, error) {
	table, err := t.writable(ctx, name)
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

func (l *load) edit(ctx context.Context, edit *Edit) error {
	rows, err := spool.Read(ctx, l.tx.engine.dir.Temp(), edit.Rows)
	if err != nil {
		return err
	}
	defer rows.Close()
	defer l.tally()
	byRowID := edit.Operation != catalog.Insert && edit.Operation != catalog.ReplaceRows
	if l.validator, err = validate.New(l.editPlan(edit, rows, byRowID)); err != nil {
		return err
	}
	l.keepFirst = edit.Operation != catalog.ReplaceRows
	l.onDuplicates = func(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
		return l.editDuplicates(ctx, edit, losers, key)
	}
	if !byRowID && (edit.OnDuplicate == nil || len(l.table.ExternalID) == 0) {
		return l.insert(ctx, edit.Operation == catalog.ReplaceRows)
	}
	staged, n, err := l.stage(ctx)
	if err != nil {
		return err
	}
	if !byRowID {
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
	rowID, _ := catalog.SystemField("WPA_RowID")
	m, err := l.match(ctx, staged, n, apply.Rule{Key: []catalog.Field{rowID}, Insert: true, Delete: edit.Operation == catalog.Delete})
	if err != nil {
		return err
	}
	return l.apply(ctx, m)
}

func (l *load) editPlan(edit *Edit, rows *spool.Rows, byRowID bool) validate.Plan {
	var warnings sync.Mutex
	plan := validate.Plan{Source: &rows.Source, Size: rows.Size(), Fields: rows.Fields, Notation: value.Canonical(), Reject: func(r catalog.Reject) error {
		problem := rowError(r)
		if edit.Ignore == nil {
			return problem
		}
		warnings.Lock()
		defer warnings.Unlock()
		edit.Ignore(problem)
		_, err := l.keep(r)
		return err
	}}
	plan.Notation.Round = true
	fields := edit.Fields
	if byRowID {
		rowID, _ := catalog.SystemField("WPA_RowID")
		rowID.Required = false
		fields = append(slices.Clone(fields), rowID)
		plan.Gone = &validate.Input{Target: catalog.Field{Name: "DELETE", Type: apply.Gone.Type}, Source: len(fields)}
	}
	for i, f := range fields {
		f.Format = ""
		plan.Inputs = append(plan.Inputs, validate.Input{Target: f, Source: i, Key: f.IsSystem()})
	}
	if edit.Ignore != nil {
		l.activity.Fields = rows.Fields
	}
	return plan
}

// rowError words a bad row as MySQL would begin to.
func rowError(r catalog.Reject) error {
	field, problem, _ := strings.Cut(r.Message, ": ")
	switch r.Code {
	case catalog.Required:
		return r.Code.Errorf("Column '%s' cannot be null", field)
	case catalog.TooLong:
		return r.Code.Errorf("Data too long for column '%s' at row %d: %s", field, r.Line, problem)
	case catalog.OutOfRange:
		return r.Code.Errorf("Out of range value for column '%s' at row %d: %s", field, r.Line, problem)
	case catalog.BadValue, catalog.BadDate:
		return r.Code.Errorf("Incorrect value for column '%s' at row %d: %s", field, r.Line, problem)
	default:
		return r.Code.Errorf("Row %d: %s", r.Line, r.Message)
	}
}

func (l *load) editDuplicates(ctx context.Context, edit *Edit, losers apply.Losers, key []catalog.Field) error {
	switch {
	case key[0].IsSystem() && edit.Operation == catalog.Merge:
		return catalog.Ambiguous.Errorf("MERGE: more than one source row would change the same row of %s; make the source unique on the ON condition", l.table.Name.Name)
	case key[0].IsSystem(): // a join has found the row twice
		return nil
	case edit.Operation == catalog.ReplaceRows:
		l.activity.Counts.Skipped += losers.Count
		return nil
	case edit.Ignore != nil:
		return l.rejectDuplicates(ctx, losers, key)
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return catalog.DuplicateKey.Errorf("Duplicate entry '%.192s' for key '%s.PRIMARY'", loser.Key, l.table.Name.Name)
	})
}
