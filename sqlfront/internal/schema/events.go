package schema

import (
	"context"
	"iter"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
)

func eventsTable() *Virtual {
	type e = catalog.Event
	return describing("events", Report[e]{
		Int("event_id", func(e e) int64 { return e.ID }),
		instant("occurred_at", func(e e) time.Time { return e.At }),
		Text("user_name", func(e e) string { return e.User }),
		Text("action", func(e e) string { return string(e.Action) }),
		Text("object_type", func(e e) string { return e.Object.Type }),
		Text("database_name", func(e e) string { return e.Object.Name.Database }),
		Text("object_name", func(e e) string { return e.Object.Name.Name }),
		Text("table_name", func(e e) string { return e.Table.Name.Name }),
		id("table_id", func(e e) int64 { return e.Table.ID }),
		id("activity_id", func(e e) int64 { return e.Activity }),
		Text("detail", func(e e) string { return e.Detail }),
	}, func(ctx context.Context, tx *engine.Tx) iter.Seq2[e, error] { return tx.Events().All(ctx) })
}
