package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// In a table with SEQUENCE BY, what is known of a key is its row, or else the
// marker of its deletion. Staged rows must be Whole here.

// Outdated finds the staged rows that are older than what is known of their key, or than
// another staged row. The second is not looked for if their keys are known to be distinct.
func (t *Target) Outdated(ctx context.Context, staged Staged, keysDistinct bool) (Losers, error) {
	key, sequence := t.subject(), refs(t.table.Sequence())
	positions := query.Union{{
		Columns: pickOf("r", Position), From: join(query.Inner, t.known(sequence), staged.Relation, key), Where: isNewer(sequence),
	}}
	if !keysDistinct {
		positions = append(positions, selectWhere(t.ranked(query.Rank, staged.Relation, Position), []query.Ref{Position}, query.Test(query.Greater, rank, query.Int(1))))
	}
	temp, n, err := t.tx.Stage(ctx, distinct(positions, Position))
	return Losers{Temp: temp, Count: n}, err
}

// Prevailing lists the activities that last wrote the rows and markers which are newer than staged rows.
func (t *Target) Prevailing(ctx context.Context, staged Staged) ([]int64, error) {
	sequence := refs(t.table.Sequence())
	known := t.known(slices.Concat(sequence, []query.Ref{loadID, updateID}))
	return t.writersOf(ctx, &query.Select{
		Columns: pickOf("l", loadID, updateID), From: join(query.Inner, known, staged.Relation, t.subject()), Where: isNewer(sequence),
	})
}

// Writers lists the activities that last wrote the rows and markers which were born in a version.
func (t *Target) Writers(ctx context.Context, version int64) ([]int64, error) {
	return t.writersOf(ctx, selectWhere(t.known([]query.Ref{loadID, updateID, born}), []query.Ref{loadID, updateID}, is(born, version)))
}

func (t *Target) writersOf(ctx context.Context, rows query.Relation) (activities []int64, err error) {
	writers := &query.Select{Distinct: true, Columns: []query.Column{as(loadID, query.Apply(query.Coalesce, updateID, loadID))}, From: rows}
	err = store.Each(ctx, t.tx, writers, func(b batch.Batch, row int) error {
		activities = append(activities, b[0].Ints[row])
		return nil
	})
	return activities, err
}

// Tied finds the staged rows that have the sequence of what is known of their key, and say something else.
func (t *Target) Tied(ctx context.Context, staged Staged) (Losers, error) {
	key, fields := t.subject(), refs(t.table.Fields)
	contradicts := query.Test(query.Or,
		query.Test(query.NotEqual, Gone.Of("l"), Gone.Of("r")),
		query.Test(query.And, not(Gone.Of("l")), anyDiffers(fields)))
	return t.losers(ctx, &query.Select{
		Distinct: true,
		Columns:  append([]query.Column{as(Position, Position.Of("r")), as(winner, query.Int(Stored))}, pickOf("r", key...)...),
		From:     join(query.Inner, t.known(fields), staged.Relation, slices.Concat(key, refs(t.table.Sequence()))),
		Where:    contradicts,
	})
}

// known selects the key and some more columns of the rows and of the markers, which are Gone.
func (t *Target) known(more []query.Ref) query.Union {
	columns := t.subject()
	for _, c := range more {
		if !slices.Contains(columns, c) {
			columns = append(columns, c)
		}
	}
	part := func(rows query.Rows) *query.Select {
		return &query.Select{Columns: append(query.Pick(columns...), as(Gone, truth(rows.Markers))), From: rows}
	}
	if markers, exist := t.Storage.Markers(); exist {
		return query.Union{part(t.Storage.Current()), part(markers)}
	}
	return query.Union{part(t.Storage.Current())}
}

// isNewer tests whether the left side of a join comes after the right in a sequence.
func isNewer(sequence []query.Ref) query.Expr {
	l, r := sequence[0].Of("l").SortKey(), sequence[0].Of("r").SortKey()
	if len(sequence) == 1 {
		return query.Test(query.Greater, l, r)
	}
	return query.Test(query.Or, query.Test(query.Greater, l, r), query.Test(query.And, query.Test(query.Equal, l, r), isNewer(sequence[1:])))
}

var rank = integer("rank")

// ranked selects some columns of rows, and their rank among those of their key, from 1 for the newest.
func (t *Target) ranked(ranking query.Op, rows query.Relation, columns ...query.Ref) *query.Select {
	w := query.Window{Call: query.Call{Op: ranking, Type: rank.Type}, PartitionBy: identities(t.subject())}
	for _, c := range refs(t.table.Sequence()) {
		w.OrderBy = append(w.OrderBy, query.Order{Expr: c.SortKey(), Descending: true})
	}
	return &query.Select{Columns: append(query.Pick(columns...), as(rank, w)), From: rows}
}

// NoteDeletes has Finish remember the staged rows that delete, whether or not they have a match.
func (t *Target) NoteDeletes(staged Staged) {
	t.deletes = append(t.deletes, selectWhere(staged.Relation, staged.columns(), Gone))
}

// Finish ends the version. In a table with a sequence, it leaves a marker for each key that
// has been deleted in whatever way: at the sequence that the source gave, or else at the row's.
func (t *Target) Finish(ctx context.Context) error {
	if len(t.table.SequenceBy) == 0 || t.undoing {
		return nil
	}
	key, sequence := t.subject(), refs(t.table.Sequence())
	columns := slices.Concat(key, sequence)
	var removed query.Union
	for _, rows := range slices.Concat(t.retired, t.deletes) {
		removed = append(removed, selectWhere(rows, columns, nil))
	}
	if len(removed) == 0 {
		return nil
	}
	deleted := filter(query.Anti, removed, columns, t.Storage.Current(), key)
	if markers, exist := t.Storage.Markers(); exist {
		deleted = filter(query.Anti, deleted, columns, markers, columns)
	}
	newest := selectWhere(t.ranked(query.RowNumber, deleted, columns...), columns, is(rank, 1))
	// Most changes delete nothing, and then need no place for markers.
	if found, err := store.Int(ctx, t.tx, query.Int(1), deleted, nil); err != nil || found == 0 {
		return err
	}
	return t.mark(ctx, keyMarker, newest)
}
