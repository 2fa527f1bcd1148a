package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
)

// An Erasure is some rows that are to leave every kept version of a table.
//
// A row lives on under its WPA_RowID through updates, and under its subject through
// deletes and reloads, so both lead from a version that meets the condition to the
// others. A subject is not followed once a row that meets nothing has had both it and
// another: after an UPDATE that shifts or swaps keys, it has been several people's. The same
// goes for a number that AUTO_INCREMENT has given, and that any such row has had.
//
// An erasure makes no version. The rows are then as if they had never been loaded, and
// since all the versions of each go together, an undo of any activity finds the rest whole.
type Erasure struct {
	// IDs has the WPA_RowID of each row.
	IDs query.Temp
	// Contested counts the subjects that were not followed.
	Contested int64

	t        *Target
	subjects query.Relation // nil for a table without an external ID
}

// ConditionOf makes a condition of an expression over some fields, whose value is "1" where it holds.
func ConditionOf(e *batch.Expression, over []catalog.Field) (c Condition) {
	columns := make([]int, len(e.Inputs)) // of each input, among the condition's fields
	for i, in := range e.Inputs {
		f := over[in.Field]
		columns[i] = slices.IndexFunc(c.Fields, func(g catalog.Field) bool { return g.ID == f.ID })
		if columns[i] < 0 {
			columns[i], c.Fields = len(c.Fields), append(c.Fields, f)
		}
	}
	inputs := make(batch.Batch, len(columns))
	c.Meets = func(b batch.Batch, row int) (bool, error) {
		for i, column := range columns {
			inputs[i] = b[column]
		}
		value, err := e.Eval(batch.Row{Inputs: inputs, Index: row})
		return string(value) == "1", err
	}
	return c
}

// FindErasure finds the rows of which any kept version meets a condition. Markers that
// have outlived their rows go too, if their subject meets a second one, which reads nothing else.
func (t *Target) FindErasure(ctx context.Context, condition, bySubject Condition) (*Erasure, error) {
	e := &Erasure{t: t}
	numbered := &query.Select{Columns: append(query.Pick(refs(condition.Fields)...), as(Position, rowID)), From: t.EverStored()}
	met, err := t.meeting(ctx, numbered, condition)
	if err != nil {
		return nil, err
	}
	ids := query.Union{{Columns: []query.Column{as(rowID, Position)}, From: met}}
	if len(t.subject()) > 0 {
		related, err := e.followSubjects(ctx, ids[0])
		if err != nil {
			return nil, err
		}
		if err := e.addMarked(ctx, bySubject); err != nil {
			return nil, err
		}
		ids = append(ids, related)
	}
	e.IDs, _, err = t.tx.Stage(ctx, distinct(ids, rowID))
	return e, err
}

// EverStored selects every version of every row that the store has, whether or not it can still be read.
func (t *Target) EverStored() (all query.Union) {
	for _, rows := range t.Storage.All() {
		if !rows.Markers {
			all = append(all, &query.Select{Columns: storedIn(t.table, rows.Generation), From: rows})
		}
	}
	return all
}

// followSubjects finds the subjects of the rows that have met the condition, and selects the IDs of the other rows that have had those.
func (e *Erasure) followSubjects(ctx context.Context, met *query.Select) (*query.Select, error) {
	t, id, subject := e.t, []query.Ref{rowID}, e.t.subject()
	pair := append(t.subject(), rowID)
	pairs := selectWhere(t.EverStored(), pair, allPresent(subject)) // an old version may be from before its key
	theirs, found, err := t.tx.Stage(ctx, distinct(filter(query.Semi, pairs, subject, met, id), subject...))
	if err != nil {
		return nil, err
	}
	sharers := filter(query.Anti, filter(query.Semi, pairs, id, theirs, subject), id, met, id)
	shared, _, err := t.tx.Stage(ctx, distinct(filter(query.Semi, pairs, pair, sharers, id), pair...))
	if err != nil {
		return nil, err
	}
	rivals := grouped(shared, id)
	if !t.table.ReusesKeys() {
		rivals.Having = query.Test(query.Greater, query.CountRows(), query.Int(1))
	}
	own, followed, err := t.tx.Stage(ctx, filter(query.Anti, theirs, subject, filter(query.Semi, shared, subject, rivals, id), subject))
	if err != nil {
		return nil, err
	}
	e.subjects, e.Contested = own, found-followed
	return filter(query.Semi, shared, id, own, subject), nil
}

// addMarked adds the subjects that meet a condition, and that have markers but no rows.
func (e *Erasure) addMarked(ctx context.Context, condition Condition) error {
	t, subject := e.t, e.t.subject()
	var markers query.Union
	for _, rows := range t.Storage.All() {
		if rows.Markers {
			markers = append(markers, selectWhere(rows, subject, allPresent(subject)))
		}
	}
	if markers == nil {
		return nil
	}
	numbered, _, err := t.tx.Number(ctx, distinct(filter(query.Anti, markers, subject, t.EverStored(), subject), subject...), Position)
	if err != nil {
		return err
	}
	met, err := t.meeting(ctx, numbered, condition)
	if err != nil {
		return err
	}
	both := query.Union{selectWhere(e.subjects, subject, nil), filter(query.Semi, numbered, subject, met, []query.Ref{Position})}
	e.subjects, _, err = t.tx.Stage(ctx, distinct(both, subject...))
	return err
}

func allPresent(columns []query.Ref) query.Expr {
	tests := make([]query.Expr, len(columns))
	for i, c := range columns {
		tests[i] = not(query.Test(query.IsNull, c))
	}
	return query.Test(query.And, tests...)
}

// Subjects selects those of the rows, or is nil for a table without an external ID.
func (e *Erasure) Subjects() *query.Select {
	if e.subjects == nil {
		return nil
	}
	return selectWhere(e.subjects, e.t.subject(), nil)
}

// Values selects some fields of every version of the rows.
func (e *Erasure) Values(fields []catalog.Field) *query.Select {
	return filter(query.Semi, e.t.EverStored(), refs(fields), e.IDs, []query.Ref{rowID})
}

// RemoveCurrent takes the rows out of the table as it is now, and counts them. The table's rules can then judge that as any delete.
func (e *Erasure) RemoveCurrent(ctx context.Context) (int64, error) {
	t := e.t
	rows, n, err := t.tx.Stage(ctx, filter(query.Semi, t.Storage.Current(), stored(t.table), e.IDs, []query.Ref{rowID}))
	if err != nil || n == 0 {
		return 0, err
	}
	t.KeepsOld = false
	return n, t.Delete(ctx, rows)
}

// RemoveKept takes the rows and their markers out of all the other places that the table has, and counts the versions.
func (e *Erasure) RemoveKept(ctx context.Context) (versions int64, err error) {
	for _, rows := range e.t.Storage.All() {
		var n int64
		switch {
		case rows == e.t.Storage.Current():
		case rows.Markers:
			err = e.removeMarkers(ctx, rows)
		default:
			n, err = e.RemoveFrom(ctx, rows)
		}
		if err != nil {
			return 0, err
		}
		versions += n
	}
	return versions, nil
}

// RemoveFrom deletes the rows, by their WPA_RowID, from some that are stored.
func (e *Erasure) RemoveFrom(ctx context.Context, rows query.Rows) (int64, error) {
	return e.t.tx.Delete(ctx, rows, rowID.Name, selectWhere(e.IDs, []query.Ref{rowID}, nil))
}

// removeMarkers can delete only all of an activity's markers, and so puts the others back.
func (e *Erasure) removeMarkers(ctx context.Context, markers query.Rows) error {
	if e.subjects == nil {
		return nil
	}
	t, id, columns := e.t, []query.Ref{rowID}, Columns(e.t.table, markers)
	activities, n, err := t.tx.Stage(ctx, distinct(filter(query.Semi, markers, id, e.subjects, t.subject()), rowID))
	if err != nil || n == 0 {
		return err
	}
	others, _, err := t.tx.Stage(ctx, filter(query.Anti, filter(query.Semi, markers, columns, activities, id), columns, e.subjects, t.subject()))
	if err != nil {
		return err
	}
	if _, err := t.tx.Delete(ctx, markers, rowID.Name, selectWhere(activities, id, nil)); err != nil {
		return err
	}
	_, err = t.tx.Insert(ctx, markers, selectWhere(others, columns, nil))
	return err
}

// StillStored selects those of some texts that a field has in any version of any row.
func (t *Target) StillStored(f catalog.Field, texts []string) *query.Select {
	column := query.FieldRef("", f)
	among := []query.Expr{column}
	for _, text := range texts {
		among = append(among, query.Literal{Text: text, Type: f.Type})
	}
	return distinct(selectWhere(t.EverStored(), []query.Ref{column}, query.Test(query.In, among...)), column)
}
