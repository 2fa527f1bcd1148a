package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/validate"
)

// Prism works out when a version ends, and stores no end date of a source's. It reads those
// dates all the same, so that a version which has ended is not left in effect.

// sentEnds returns the input for the source's end dates, if it has some that the change makes no use of.
func (c *Change) sentEnds(table *catalog.Table, m *catalog.Mapping) (validate.Input, bool) {
	if table.Effective == nil || c.MapOnly || c.Operation == catalog.Delete {
		return validate.Input{}, false
	}
	_, until := table.Period()
	i, err := m.Lookup(until.Name)
	return validate.Input{Target: until, Source: i}, err == nil && slices.Contains(m.Unused, m.Source[i].Name)
}

// checkEnds refuses a source whose rows, now that they are loaded, are in effect past their own end dates.
func (c *Change) checkEnds(ctx context.Context, l *Load, timeline *apply.Timeline, rows *staging) error {
	if _, sent := c.sentEnds(l.table, c.mapping); !sent {
		return nil
	}
	unended, n, err := l.tx.Store().Stage(ctx, timeline.Unended(rows.Staged))
	if err != nil || n == 0 {
		return err
	}
	first, err := store.Int(ctx, l.tx.Store(), query.Apply(query.Min, apply.Position), unended, nil)
	if err != nil {
		return err
	}
	return catalog.BadSource.Errorf("%s has an end date, but would stay in effect past it, since Prism keeps %s itself (%d such rows); "+
		"first load the end dates with DELETE FROM %s … MAP (%s = %[2]s) SKIP WHEN (%[2]s IS NULL), or ignore them with MAP ONLY",
		l.place(first), l.table.Effective.Until, n, l.table.Name.Name, l.table.Effective.Since)
}
