package define

import (
	"context"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/defaults"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/state"
)

// computeDefaults gives the stored rows a value in each new field whose default is an expression.
// It goes in the order of the fields, since a default may read those before it.
func (h Handle) computeDefaults(ctx context.Context, table, old *catalog.Table, s *state.Storage, now time.Time, compile defaults.Compiler) error {
	for _, f := range table.Fields {
		if _, existed := old.FieldByID(f.ID); existed || !f.IsGenerated() || f.IsNumbered() {
			continue
		}
		e, err := compile(ctx, defaults.Formula(table, f, now))
		if err != nil {
			return err
		}

		if err := h.computeDefault(ctx, table, s, f, e, now.Location()); err != nil {
			return err
		}
	}
	return nil
}

func (h Handle) computeDefault(ctx context.Context, table *catalog.Table, s *state.Storage, f catalog.Field, e *batch.Expression, zone *time.Location) error {
	values := spool.New[batch.Batch](h.tx.DB.Dir.Temp())
	defer values.Close()
	if err := defaults.Compute(ctx, h.tx.Store(), apply.Latest(s, defaults.Inputs(table, e)), f, e, zone, values); err != nil {
		return err
	}
	return apply.FillStored(ctx, h.tx.Store(), table, s, f, values)
}
