// Package event shows who did what, and records what no commit tells by itself:
// downloads and failed logins. Package state makes the events of definitions and activities.
package event

import (
	"context"
	"iter"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/txn"
)

// A Handle is a user's way to events.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }

// All yields the events, newest first: all of them to an administrator, and to
// anyone else those of what they own now. The transaction must be open.
func (h Handle) All(ctx context.Context) iter.Seq2[catalog.Event, error] {
	h.tx.NoteOwnRead()
	if h.tx.IsAdmin() {
		return h.tx.State.Events(ctx)
	}
	var owned []int64
	add := func(name catalog.Name, id int64) {
		if h.tx.RequireRights(name, catalog.MayShare) == nil {
			owned = append(owned, id)
		}
	}
	for _, table := range h.tx.Catalog().Tables() {
		add(table.Name, table.ID)
	}
	for _, view := range h.tx.Catalog().Views() {
		add(view.Name, view.ID)
	}
	for _, dropped := range h.tx.Catalog().DroppedTables() {
		owned = append(owned, dropped.Table.ID)
	}
	return h.tx.State.EventsOf(ctx, owned)
}

// NoteRejects records that the user is about to get an activity's rejected rows, if it has any and its table is not temporary.
func (h Handle) NoteRejects(ctx context.Context, id int64) error {
	a, err := activity.Visible(ctx, h.tx, id)
	if err != nil || a.Counts.Rejected == a.ErasedRejects || a.Table.IsTemporary() {
		return err
	}
	return Record(ctx, h.tx, catalog.EventOf(catalog.DownloadedRejects, a.ID, a.Target()))
}

// Record commits an event of a transaction's user at once, whatever becomes of that transaction.
func Record(ctx context.Context, by *access.Tx, e catalog.Event) error {
	e.User = by.User().Name()
	return commit(ctx, by.DB, e)
}

func commit(ctx context.Context, db *txn.DB, events ...catalog.Event) error {
	return db.Update(ctx, func(tx *txn.Tx) error {
		for _, e := range events {
			tx.State.Note(e)
		}
		return nil
	})
}
