package state

import (
	"context"

	"github.com/prism/prism/catalog/query"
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
