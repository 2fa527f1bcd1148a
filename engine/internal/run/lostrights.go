package run

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/load"
)

// checkRightsKept fails a run whose user has lost, while it waited, the sight of the table or the use
// of the task that it was admitted with. Any later check would say that a table does not exist.
func (r *run) checkRightsKept(ctx context.Context) error {
	if err := r.tx.Open(ctx); err != nil {
		return err
	}
	table := r.tx.Definitions().Tables[r.Change.Target.Key()]
	switch {
	case table == nil || table.ID != r.activity.TableID:
		return nil
	case !r.tx.Catalog().HasTable(table.Name):
		return load.Refuse(catalog.Denied, "its user lost the rights on table %s while the run waited", table.Name.Name)
	case r.task != nil && r.Correcting == 0 && !r.tx.MayUse(r.task):
		return load.Refuse(catalog.Denied, "its user lost rights that its task needs while the run waited, or a table that it reads was dropped")
	}
	return nil
}
