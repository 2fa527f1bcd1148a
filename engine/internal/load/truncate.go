package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/validate"
)

// Truncate removes all of a table's rows, as an activity that can be undone.
func (h Handle) Truncate(ctx context.Context, name catalog.Name) (*catalog.Activity, error) {
	table, err := h.tx.Writable(ctx, name, catalog.MayTruncate)
	if err != nil {
		return nil, err
	}
	return Do(ctx, h.tx, table, activity.New(h.tx, catalog.Truncate, table.Name, "SQL"), truncate{})
}

// noSource is the Read of an operation that has no rows to validate.
type noSource struct{}

func (noSource) Read(context.Context, *Load) (*validate.Plan, error) { return nil, nil }

type truncate struct{ noSource }

// Apply also starts AUTO_INCREMENT again, as scripts for MySQL count on.
func (truncate) Apply(ctx context.Context, l *Load) error {
	l.tx.SetBack(l.target.Storage, 0)
	return l.truncate(ctx)
}
