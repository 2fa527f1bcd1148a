package load

import (
	"context"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// This file has the steps that all operations share to stage a source's rows.

// adopted is a source's rows that the store has staged by itself.
type adopted struct {
	apply.Staged
	count int64
	// reject, unless nil, takes a bad row. It is for staged rows that have all of the source's fields, in order.
	reject func(catalog.Reject) error
}

// adopt has the store stage the rows of a query, and reports whether it could:
// it cannot if a value needs converting or refusing.
func (l *Load) adopt(ctx context.Context, rows *query.Changes, fields []catalog.Field) (bool, error) {
	narrowed := *rows
	var err error
	if narrowed.Rows, err = l.tx.Narrow(ctx, rows.Rows, l.target.HasWritten()); err != nil {
		return false, err
	}
	staged, n, err := l.target.Adopt(ctx, &narrowed, fields)
	if err != nil || n < 0 {
		return false, err
	}
	l.adopted = &adopted{Staged: staged, count: n}
	return true, nil
}

func (l *Load) truncate(ctx context.Context) (err error) {
	l.activity.Counts.Deleted, err = l.target.Truncate(ctx, l.tx.DB.State.NewID())
	return err
}

// stage keeps the valid rows apart from the table, and counts them.
func (l *Load) stage(ctx context.Context) (apply.Staged, int64, error) {
	if l.adopted != nil {
		return l.adopted.Staged, l.adopted.count, nil
	}
	if !l.padded { // or else keys that differ may yet come to be the same
		l.validator.NoteKeys(l.tx.DB.Dir.Temp())
	}
	return l.validator.Stage(ctx, l.tx.Store())
}

// align spells staged keys as the table does. Extra is any columns beside the fields and their marks.
func (l *Load) align(ctx context.Context, staged apply.Staged, extra ...query.Ref) (apply.Staged, error) {
	if !l.padded {
		return staged, nil
	}
	return l.target.AlignKeys(ctx, staged, extra...)
}

// reserve takes a WPA_RowID for each position of the source, once all its rows are staged.
func (l *Load) reserve() {
	if l.adopted != nil {
		l.target.Reserve(l.adopted.count)
	} else {
		l.target.Reserve(l.validator.Positions())
	}
}

// superseded finds the rows that give way to another of the source's.
func (l *Load) superseded(ctx context.Context, staged apply.Staged, key []catalog.Field) (apply.Losers, error) {
	if distinct, err := l.validator.Distinct(key); distinct || err != nil {
		return apply.Losers{}, err
	}
	return l.target.Superseded(ctx, staged, key, l.keepFirst)
}
