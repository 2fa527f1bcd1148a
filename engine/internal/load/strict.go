package load

import (
	"context"
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/validate"
	"github.com/prism/prism/engine/internal/value"
)

// An SQL statement treats a bad row as MySQL does: it fails, or with IGNORE warns.

func (e *Edit) plan(l *Load) *validate.Plan {
	plan := &validate.Plan{
		Source: &e.rows.Source, Size: e.rows.Size(), Fields: e.rows.Fields, Notation: value.Insert().In(e.Now.Location()), Reject: e.rejecter(l),
	}
	fields := e.Fields
	if e.byRowID() {
		rowID, _ := catalog.SystemField("WPA_RowID")
		rowID.Required = false
		fields = append(slices.Clone(fields), rowID)
		plan.Gone = &validate.Input{Target: catalog.Field{Name: "DELETE", Type: apply.Gone.Type}, Source: len(fields)}
	}
	for i, f := range fields {
		f.Format = ""
		plan.Inputs = append(plan.Inputs, validate.Input{Target: f, Source: i, Key: f.IsSystem()})
	}
	if e.Ignore != nil {
		l.activity.Fields = e.rows.Fields
	}
	return plan
}

// rejecter returns the function that takes the statement's bad rows, on any thread.
func (e *Edit) rejecter(l *Load) func(catalog.Reject) error {
	if e.Ignore == nil {
		return rowError
	}
	var warnings sync.Mutex
	return func(r catalog.Reject) error {
		problem := rowError(r)
		warnings.Lock()
		defer warnings.Unlock()
		e.Ignore(problem)
		_, err := l.reject(r)
		return err
	}
}

// rowError words a bad row as MySQL would begin to.
func rowError(r catalog.Reject) error {
	switch r.Code {
	case catalog.Required:
		return r.Code.Errorf("Column '%s' cannot be null", r.Field)
	case catalog.TooLong:
		return r.Code.Errorf("Data too long for column '%s' at row %d: %s", r.Field, r.Line, r.Problem)
	case catalog.OutOfRange:
		return r.Code.Errorf("Out of range value for column '%s' at row %d: %s", r.Field, r.Line, r.Problem)
	case catalog.BadValue, catalog.BadDate:
		return r.Code.Errorf("Incorrect value for column '%s' at row %d: %s", r.Field, r.Line, r.Problem)
	default:
		return r.Code.Errorf("Row %d: %s", r.Line, r.Message)
	}
}

func (e *Edit) duplicates(ctx context.Context, l *Load, losers apply.Losers, key []catalog.Field) error {
	switch {
	case key[0].IsSystem() && e.Operation == catalog.Merge:
		return catalog.Ambiguous.Errorf("MERGE: more than one source row would change the same row of %s; make the source unique on the ON condition", l.table.Name.Name)
	case key[0].IsSystem(): // a join has found the row twice
		return nil
	case e.Ignore != nil:
		return l.rejectDuplicates(ctx, losers, key)
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return catalog.DuplicateKey.Errorf("Duplicate entry '%.192s' for key '%s.PRIMARY'", loser.Key, l.table.Name.Name)
	})
}
