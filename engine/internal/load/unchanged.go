package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/keys"
)

// Most rows of a snapshot are as the table has them. This file has the steps that leave
// those out as the source is read, so that only the rest is staged and matched.

// unchanged is the source's rows that have been left out. Its zero value has none.
type unchanged struct {
	digest *keys.Digest
	count  int64
	// rest, unless nil, is the stored rows but for those that they are the same as.
	rest query.Relation
	// staged is the source's other rows, with their columns.
	staged  apply.Staged
	columns []query.Ref
}

// expectsUnchanged reports whether a run is likely to leave much of its table as it is, and can leave such rows out.
func (c *Change) expectsUnchanged(l *Load) bool {
	switch {
	case c.Operation != catalog.Upsert && c.Operation != catalog.Update, !l.isTableKey(c.mapping.Key):
		return false
	case l.validator == nil, l.padded, l.partial, l.table.IsTimed(), c.Within != nil, l.activity.Corrects != 0:
		return false
	case slices.ContainsFunc(c.mapping.Key, func(f catalog.Field) bool { return !c.mapping.Maps(f) }):
		return false
	}
	var last catalog.Counts
	if l.memory != nil {
		last = l.memory.counts
	}
	rows := l.target.Storage.Rows
	return last.Unchanged > rows/3 || c.DeleteMissing && last.Updated < rows/2
}

func (l *Load) isTableKey(key []catalog.Field) bool {
	return slices.EqualFunc(key, l.table.Key(), func(a, b catalog.Field) bool { return a.ID == b.ID })
}

// stageChanged is stage, but leaves out the unchanged rows where that is likely to pay.
func (c *Change) stageChanged(ctx context.Context, l *Load) (staged apply.Staged, n int64, err error) {
	if !c.expectsUnchanged(l) {
		return l.stage(ctx)
	}
	u := &l.unchanged
	table := keys.Table{Table: l.table, Storage: l.target.Storage, Store: l.tx.Store()}
	if u.digest, err = l.tx.DB.Keys.Digest(ctx, table, c.plan.Targets()); err != nil {
		return staged, 0, err
	}
	l.validator.LeaveOut(u.digest)
	defer l.validator.LeaveOut(nil)
	if staged, n, err = l.stage(ctx); err != nil || u.digest == nil {
		return staged, n, err
	}
	temp, _ := staged.Relation.(query.Temp)
	u.staged, u.columns, u.count = staged, temp.Columns, u.digest.Count(keys.Settled)

	open, err := l.tx.Store().Attach(ctx, u.digest.Rows(keys.Open, apply.Position))
	if err != nil {
		return staged, 0, err
	}
	if u.rest, err = l.target.RowsWith(ctx, open, l.target.Storage.Rows-u.count); err != nil {
		return staged, 0, err
	}
	contested := u.digest.Count(keys.Contested)
	if contested > 0 {
		l.validator.ForgetKeys()
		u.staged, err = l.restage(ctx, keys.Contested, u.rest)
	}
	return u.staged, n + contested, err
}

// restage returns the staged rows and those that were left out and have a standing.
func (l *Load) restage(ctx context.Context, standing keys.Standing, among query.Relation) (apply.Staged, error) {
	u := &l.unchanged
	claims, err := l.tx.Store().Attach(ctx, u.digest.Rows(standing, apply.Position))
	if err != nil {
		return apply.Staged{}, err
	}
	return l.target.Restage(ctx, u.staged, u.columns, claims, among)
}

// withUnchanged returns all of the source's rows, of which some are staged. The load may have been applied.
func (l *Load) withUnchanged(ctx context.Context, staged apply.Staged) (apply.Staged, error) {
	if l.unchanged.digest == nil {
		return staged, nil
	}
	return l.restage(ctx, keys.Settled, l.target.Storage.Current())
}
