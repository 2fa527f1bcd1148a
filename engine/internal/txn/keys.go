package txn

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/keys"
)

// Keyed returns a table for the maps of keys. It is for an activity that has not yet written.
func (t *Tx) Keyed(table *catalog.Table) keys.Table {
	moment := keys.Unchanged
	if t.Changed() {
		moment = keys.BetweenActivities
	}
	return keys.Table{Table: table, Storage: t.Storage(table), Store: t.Store(), Moment: moment}
}

// Narrow spares a query its scans of the tables that it asks for a few keys.
// Midway says that an activity of the transaction may be writing.
func (t *Tx) Narrow(ctx context.Context, s *query.Select, midway bool) (*query.Select, error) {
	return t.DB.Keys.Narrow(ctx, s, func(rows query.Rows) (keys.Table, bool) {
		for _, table := range t.Definitions().Tables {
			if table.ID != rows.Table {
				continue
			}
			keyed := t.Keyed(table)
			if midway || t.Changed() {
				keyed.Moment = keys.Midway
			}
			return keyed, keyed.Storage != nil && keyed.Storage.Current() == rows
		}
		return keys.Table{}, false
	})
}
