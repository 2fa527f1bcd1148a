package load

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/apply"
)

// This file has the steps that reject rows once they have been staged.

// errUnread says that a row must be rejected, which takes a reading of the source.
var errUnread = errors.New("the source has not been read")

// rejectAll sends some staged rows to the error file, as the source has them.
func (l *Load) rejectAll(ctx context.Context, rows apply.Losers, code catalog.Reason, message func(apply.Loser) string) error {
	if l.validator == nil {
		return l.rejectAdopted(ctx, rows, code, message)
	}
	reject, err := l.validator.Recall()
	if err != nil {
		return err
	}
	return l.target.Each(ctx, rows, func(row apply.Loser) error { return reject(row.Position, code, message(row)) })
}

// rejectAdopted is rejectAll where the store has staged the rows by itself.
func (l *Load) rejectAdopted(ctx context.Context, rows apply.Losers, code catalog.Reason, message func(apply.Loser) string) error {
	if l.adopted == nil || l.adopted.reject == nil {
		return errUnread
	}
	var speller speller
	return l.target.EachWithValues(ctx, rows, l.adopted.Staged, func(row apply.Loser, values batch.Batch, i int) error {
		r := catalog.Reject{Position: row.Position, Code: code, Message: message(row), Values: catalog.RejectValues(speller.spell(values, i))}
		r.File, r.Line = l.origin(row.Position)
		return l.adopted.reject(r)
	})
}

// origin tells where a staged row is in the source.
func (l *Load) origin(position int64) (file string, line int64) {
	if l.validator == nil {
		return "", position + 1
	}
	return l.validator.Locate(position)
}

func (l *Load) place(position int64) string { return catalog.Place(l.origin(position)) }

// rejectDuplicates sends losers to the error file.
func (l *Load) rejectDuplicates(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
	return l.rejectAll(ctx, losers, catalog.DuplicateKey, l.describeDuplicate(key))
}

// describeDuplicate returns a function that says why a row has given way to another with its key.
func (l *Load) describeDuplicate(key []catalog.Field) func(apply.Loser) string {
	names := make([]string, len(key))
	for i, f := range key {
		names[i] = f.Name
	}
	fields := strings.Join(names, ", ")
	return func(loser apply.Loser) string {
		if loser.Winner == apply.Stored {
			return fmt.Sprintf("%s: %.200q is already in the table", fields, loser.Key)
		}
		return fmt.Sprintf("%s: %.200q is also the key of %s", fields, loser.Key, l.place(loser.Winner))
	}
}

// A speller turns stored values back into cells.
type speller struct {
	cells [][]byte
	text  []byte
}

// spell returns a cell for each value of a row, which is nil only for NULL. They are valid until the next call.
func (s *speller) spell(values batch.Batch, row int) [][]byte {
	if s.text == nil {
		s.text = []byte{}
	}
	s.cells, s.text = s.cells[:0], s.text[:0]
	for i := range values {
		var cell []byte
		if !values[i].Nulls[row] {
			start := len(s.text)
			s.text = values[i].Format(s.text, row)
			cell = s.text[start:]
		}
		s.cells = append(s.cells, cell)
	}
	return s.cells
}
