package load

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// This file has the steps that all operations share: staging rows, and rejecting duplicates.

// errUnread says that a row must be rejected, which takes a reading of the source.
var errUnread = errors.New("the source has not been read")

// adopted is a source's rows that the store has staged by itself.
type adopted struct {
	apply.Staged
	count int64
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
	l.adopted = &adopted{staged, n}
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

// rejectDuplicates sends losers to the error file.
func (l *Load) rejectDuplicates(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
	if l.validator == nil {
		return errUnread
	}
	reject, err := l.validator.Recall()
	if err != nil {
		return err
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return reject(loser.Position, catalog.DuplicateKey, l.describe(loser, key))
	})
}

func (l *Load) describe(loser apply.Loser, key []catalog.Field) string {
	names := make([]string, len(key))
	for i, f := range key {
		names[i] = f.Name
	}
	subject := fmt.Sprintf("%s: %.200q", strings.Join(names, ", "), loser.Key)
	if loser.Winner == apply.Stored {
		return subject + " is already in the table"
	}
	return subject + " is also the key of " + catalog.Place(l.validator.Locate(loser.Winner))
}
