package read

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/job"
)

// Rejects returns an activity's rejected rows, in source order. One who may
// read the source gets them whole. Another reader of the table gets only the
// cells that the table would have had, and that no mask replaces. No row policy
// can be tested on a reject, so one whom any binds gets only those of their own uploads.
// Nor does anyone get those that came from a table of which they may not see all.
func (g Gate) Rejects(ctx context.Context, id int64) (job.Rejects, error) {
	a, err := activity.Visible(ctx, g.tx, id)
	if err != nil {
		return job.Rejects{}, err
	}
	if !a.State.Ended() {
		return job.Rejects{}, catalog.WrongState.Errorf("activity %d has not ended; use WAIT FOR ACTIVITY %[1]d", a.ID)
	}
	if g.tx.Sealed(a) {
		return job.Rejects{}, catalog.WrongState.Errorf("the rejected rows of activity %d have gone with its table; UNDROP TABLE brings them back", a.ID)
	}
	whole, withMessages := g.tx.MayReadCells(a), g.tx.MayReadMessages(a)
	if !whole && (g.tx.BondOn(a).HidesRows || g.tx.HidesSourceOf(a)) {
		return job.Rejects{All: func(func(catalog.Reject, error) bool) {}}, nil
	}
	kept, err := g.tx.State.HasRejects(ctx, a.ID)
	if err != nil {
		return job.Rejects{}, err
	}
	if !kept && a.Counts.Rejected > a.ErasedRejects {
		return job.Rejects{}, catalog.WrongState.Errorf("the rejected rows of activity %d are no longer kept: they go with its table, or after the table's RETAIN days", a.ID)
	}
	if !whole && !g.tx.ReadsTableOf(a) && kept {
		return job.Rejects{}, catalog.Denied.Errorf("the rejected rows of activity %d are shown to those who may read its source or its table", a.ID)
	}
	rejects, stored := job.Rejects{Fields: a.Fields}, g.tx.State.Rejects(ctx, a.ID)
	var cells []int
	if !whole {
		rejects.Fields, cells = g.loadedCells(a)
	}
	rejects.All = func(yield func(catalog.Reject, error) bool) {
		for r, err := range stored {
			if !whole {
				r.Values = pick(r, cells)
			}
			if !withMessages {
				r.Message = "the message is shown to those who may read the source"
			}
			if !yield(r, err) {
				return
			}
		}
	}
	return rejects, nil
}

// loadedCells returns the source's fields that the table has too, and where they are among all of them.
func (g Gate) loadedCells(a *catalog.Activity) (fields []catalog.SourceField, cells []int) {
	if a.Origin == nil || !g.tx.ReadsTableOf(a) {
		return nil, nil
	}
	table, bond := g.tx.Definitions().Tables[a.Table.Key()], g.tx.BondOn(a)
	for i, f := range a.Fields {
		if id, fills := a.Origin.Cells[i]; fills && !bond.HidesField(id) {
			if _, exists := table.FieldByID(id); exists || (catalog.Field{ID: id}).IsSystem() {
				fields, cells = append(fields, f), append(cells, i)
			}
		}
	}
	return fields, cells
}

// pick returns some of a reject's cells. Of a row whose cells may be shifted, it shows none.
func pick(r catalog.Reject, cells []int) []*string {
	picked := make([]*string, len(cells))
	for i, cell := range cells {
		if cell < len(r.Values) && r.Code != catalog.FieldCount && r.Code != catalog.Malformed {
			picked[i] = r.Values[cell]
		}
	}
	return picked
}
