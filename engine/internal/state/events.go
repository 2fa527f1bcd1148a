package state

import (
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// An event is stored as JSON, beside the parts that it is found by.
var (
	events      = query.Rows{Table: 7}
	eventID     = integer("id")
	eventObject = integer("object_id")
	eventAction = text("action")
	eventDoc    = text("doc")

	eventColumns = []query.Ref{eventID, eventObject, eventAction, eventDoc}
)

// CreateEvents makes the table of Prism's own that formats before 4 lack.
func (t *Tx) CreateEvents(ctx context.Context) error {
	t.touched = true
	return t.Rows.Create(ctx, events, eventColumns)
}

// Note adds an event that neither a definition nor an activity tells of. The commit gives it its ID and its time.
func (t *Tx) Note(e catalog.Event) { t.noted, t.touched = append(t.noted, e), true }

// writeEvents records all that a commit does. It runs under DB.commits.
func (t *Tx) writeEvents(ctx context.Context, step transition) (err error) {
	all := step.events(t.records)
	for i := range all {
		all[i].User = t.user
	}
	for _, a := range t.pending {
		all = append(all, a.Events()...)
	}
	all = slices.Concat(all, t.noted)
	if len(all) == 0 {
		return nil
	}
	db := t.db
	if db.lastEvent == 0 { // which Open cannot find, since an upgrade may have yet to make the table
		if db.lastEvent, err = store.Int(ctx, t.Rows, query.Apply(query.Max, eventID), events, nil); err != nil {
			return err
		}
	}
	rows, now := make([][]string, len(all)), db.now()
	for i, e := range all {
		db.lastEvent++
		e.ID, e.At = db.lastEvent, now
		doc, err := json.Marshal(e)
		if err != nil {
			return err
		}
		rows[i] = []string{IDKey(e.ID), IDKey(e.Table.ID), string(e.Action), string(doc)}
	}
	return insert(ctx, t.Rows, events, eventColumns, rows)
}

// Events yields all the events, newest first.
func (t *Tx) Events(ctx context.Context) iter.Seq2[catalog.Event, error] {
	return t.eventsWhere(ctx, nil)
}

// EventsOf yields those of some tables and views, newest first.
func (t *Tx) EventsOf(ctx context.Context, ids []int64) iter.Seq2[catalog.Event, error] {
	return t.eventsWhere(ctx, among(eventObject, ids))
}

func (t *Tx) eventsWhere(ctx context.Context, condition query.Expr) iter.Seq2[catalog.Event, error] {
	s := &query.Select{Columns: query.Pick(eventDoc), From: events, Where: condition, OrderBy: []query.Order{{Expr: eventID, Descending: true}}}
	return each(ctx, t.Rows, s, func(b batch.Batch, row int) (e catalog.Event, err error) {
		err = json.Unmarshal(b[0].Text(row), &e)
		return e, err
	})
}

// TrimEvents removes the events of an action but for the newest few.
func (t *Tx) TrimEvents(ctx context.Context, action catalog.Action, keep int64) error {
	older := &query.Select{
		Columns: query.Pick(eventID), From: events, Where: equal(eventAction, string(action)),
		OrderBy: []query.Order{{Expr: eventID, Descending: true}}, Offset: keep,
	}
	n, err := t.Rows.Delete(ctx, events, eventID.Name, older)
	t.touched = t.touched || n > 0
	return err
}
