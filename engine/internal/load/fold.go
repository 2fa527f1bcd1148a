package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/job"
)

// This file has ON DUPLICATE KEY UPDATE, which folds new rows into the stored ones that have their keys.

// fewFolds is how many rows are quicker to fold in this process than with the store's further queries.
const fewFolds = 1000

// foldAll has the statement make new rows of n staged ones and their matches, and upserts those.
func (e *Edit) foldAll(ctx context.Context, l *Load, staged apply.Staged, n int64) error {
	validator, adopted := l.validator, l.adopted // one of which has counted the statement's rows
	l.validator, l.adopted = nil, nil
	defer func() {
		l.closeValidator()
		l.validator, l.adopted = validator, adopted
	}()
	upsert := &Edit{Edit: &job.Edit{Operation: catalog.Upsert, Now: e.Now, Fields: l.table.Fields, Ignore: e.Ignore, Carried: e.Carried}}
	folded, err := e.foldInStore(ctx, l, staged, n)
	if err != nil {
		return err
	}
	if !folded {
		return e.foldInTurn(ctx, l, staged, upsert)
	}
	if err := upsert.Apply(ctx, l); err != nil {
		return err
	}
	l.activity.Counts.Unchanged += n - l.adopted.count // which the store has left out
	return nil
}

// foldInStore has the store stage those of the new rows that may change the table,
// and reports whether it could. It is only a speed-up.
func (e *Edit) foldInStore(ctx context.Context, l *Load, staged apply.Staged, n int64) (bool, error) {
	if n <= fewFolds || e.Ignore != nil || e.Assign == nil {
		return false, nil
	}
	rows, err := l.target.Folded(ctx, staged, e.Assign)
	if err != nil || rows == nil {
		return false, err
	}
	return l.adopt(ctx, rows, l.table.Fields)
}

// foldInTurn gives the statement one pair after another, and applies the upsert to the rows that it makes.
func (e *Edit) foldInTurn(ctx context.Context, l *Load, staged apply.Staged, upsert *Edit) error {
	pairs, err := l.target.Pairs(ctx, staged)
	if err != nil {
		return err
	}
	upsert.Rows = e.OnDuplicate(pairs)
	plan, err := upsert.Read(ctx, l)
	if err != nil {
		return err
	}
	if err := l.validate(plan); err != nil {
		return err
	}
	return upsert.Apply(ctx, l)
}
