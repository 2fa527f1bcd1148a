package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// A Timeline changes a table that is effective dated.
//
// A subject's state, which is its values or its absence, is known on some dates:
// those on which it was sent, and those of all snapshots. It holds from each such
// date to the next. The markers say which dates are known, and the versions say
// what the state is on any date, so a date that changed nothing needs no version.
//
// A change sets the state from its date to the next known one, and leaves the
// rest as it is. That is why the order of loading does not matter. A load
//
//  1. adds the markers of its dates,
//  2. finds the changes, which are the states that differ from the stored ones,
//  3. lays those out among the known dates of their subjects, and joins equal
//     neighbours into versions, and
//  4. writes the versions that differ from the stored ones.
//
// A point is a subject and a date. Points have the columns of the external ID,
// with the date in since. Staged rows must be Whole, and no two at one point.
// Where a collation lets a subject be spelled in several ways, its spelling is
// a part of its state.
type Timeline struct {
	t            *Target
	markers      query.Rows
	since, until query.Ref
	point        []query.Ref
	values       []query.Ref // the rest of the fields
}

// Timeline returns the table's.
func (t *Target) Timeline(ctx context.Context) (*Timeline, error) {
	markers, err := t.openMarkers(ctx)
	if err != nil {
		return nil, err
	}
	since, until := t.table.Period()
	tl := &Timeline{t: t, markers: markers, since: query.FieldRef("", since), until: query.FieldRef("", until)}
	tl.point = slices.Clip(append(t.subject(), tl.since))
	tl.values = slices.DeleteFunc(refs(t.table.Fields), func(c query.Ref) bool { return c == tl.until || slices.Contains(tl.point, c) })
	return tl, nil
}

// compared lists the columns in which two states of one subject may differ.
func (tl *Timeline) compared() []query.Ref {
	spelled := slices.DeleteFunc(tl.t.subject(), func(c query.Ref) bool { return !isCollated(c) })
	return append(spelled, tl.values...)
}

// state lists the columns of a point with its state.
func (tl *Timeline) state() []query.Ref {
	return slices.Concat(tl.point, tl.values, []query.Ref{Gone, Position})
}

// marked selects the points of the markers of one kind.
func (tl *Timeline) marked(kind int64) *query.Select {
	return selectWhere(tl.markers, tl.point, is(markerKind, kind))
}

// markPoints makes some points known, unless they are.
func (tl *Timeline) markPoints(ctx context.Context, points query.Relation) error {
	return tl.t.mark(ctx, keyMarker, filter(query.Anti, points, tl.point, tl.marked(keyMarker), tl.point))
}

// Taken finds the staged rows whose subject has a version that starts on their date.
func (tl *Timeline) Taken(ctx context.Context, staged Staged) (Losers, error) {
	return tl.t.existing(ctx, staged.Relation, tl.t.Storage.Current())
}

// ApplyEvents loads count staged rows that say nothing of other subjects.
func (tl *Timeline) ApplyEvents(ctx context.Context, staged Staged, count int64) (catalog.Counts, error) {
	if err := tl.markPoints(ctx, staged.Relation); err != nil {
		return catalog.Counts{}, err
	}
	versions := filter(query.Semi, tl.t.Storage.Current(), stored(tl.t.table), staged.Relation, tl.t.subject())
	changes, n, err := tl.t.tx.Stage(ctx, tl.differing(staged, tl.inEffectAt(staged.Relation, versions)))
	if err != nil {
		return catalog.Counts{}, err
	}
	return tl.apply(ctx, staged, count, changes, n)
}

// inEffectAt selects the points at which one of some versions is in effect, with its values and WPA_RowID.
// It sorts the points among the versions, since a join would pair each with every version of its subject.
func (tl *Timeline) inEffectAt(points, versions query.Relation) *query.Select {
	start, asked := query.Ref{Name: "start", Type: tl.since.Type}, query.Ref{Name: "asked", Type: Gone.Type}
	mingled := query.Union{
		{Columns: append(query.Pick(tl.point...), as(start, tl.since), as(asked, truth(false))), From: versions},
		{Columns: append(query.Pick(tl.point...), as(start, null(start)), as(asked, truth(true))), From: points},
	}
	latest := &query.Select{Columns: append(query.Pick(tl.point...), as(asked, asked), as(start, tl.inOrder(query.Max, start))), From: mingled}
	started := &query.Select{Columns: append(query.Pick(stored(tl.t.table)...), as(start, tl.since)), From: versions}
	return &query.Select{
		Columns: slices.Concat(pickOf("r", tl.t.subject()...), pickOf("l", tl.since), pickOf("r", tl.values...), pickOf("r", rowID)),
		From:    join(query.Inner, selectWhere(latest, append(tl.point, start), asked), started, append(tl.t.subject(), start)),
		Where:   isBefore(tl.since.Of("l"), tl.until.Of("r")),
	}
}

// isBefore tests whether a date comes before the end of a version, which may have none.
func isBefore(date, until query.Expr) query.Expr {
	return query.Test(query.Or, query.Test(query.IsNull, until), query.Test(query.Greater, until, date))
}

// inOrder applies a function to a column of each subject's points, in the order of their dates.
func (tl *Timeline) inOrder(op query.Op, column query.Ref) query.Window {
	return query.Window{Call: query.Apply(op, column), PartitionBy: identities(tl.t.subject()), OrderBy: []query.Order{{Expr: tl.since}}}
}

// differing selects the staged rows whose state is not the one in effect at their point.
// A version in effect at a point that no staged row has gives an absence, with no Position.
func (tl *Timeline) differing(staged Staged, inEffect query.Relation) *query.Select {
	absent, gone := query.Test(query.IsNull, rowID.Of("r")), query.Apply(query.Coalesce, Gone.Of("l"), truth(true))
	s := &query.Select{
		From:  join(query.Full, staged.Relation, inEffect, tl.point),
		Where: query.Apply(query.Case, gone, not(absent), query.Test(query.Or, absent, anyDiffers(tl.compared()))),
	}
	s.Columns = slices.Concat(tl.eitherPoint("l", "r"), pickOf("l", tl.values...), []query.Column{as(Gone, gone)}, pickOf("l", Position))
	return s
}

// eitherPoint selects the point of one side of a join, or where that has none, the other's.
func (tl *Timeline) eitherPoint(side, other string) (columns []query.Column) {
	for _, c := range tl.point {
		columns = append(columns, as(c, query.Apply(query.Coalesce, c.Of(side), c.Of(other))))
	}
	return columns
}

// apply makes the changes, n of them, that count staged rows have brought.
func (tl *Timeline) apply(ctx context.Context, staged Staged, count int64, changes query.Relation, n int64) (counts catalog.Counts, err error) {
	if n > 0 {
		if counts, err = tl.write(ctx, changes); err != nil {
			return counts, err
		}
	}
	deletes := selectWhere(staged.Relation, append(tl.point, Position), Gone)
	deleting, err := store.Int(ctx, tl.t.tx, query.CountRows(), deletes, nil)
	if err != nil {
		return counts, err
	}
	differing, err := store.Int(ctx, tl.t.tx, query.CountRows(), changes, not(Gone))
	if err != nil {
		return counts, err
	}
	counts.Unchanged = count - deleting - differing
	if deleting == 0 {
		return counts, nil
	}
	// A delete is skipped if it has changed nothing, and no version ends at it.
	idle := filter(query.Anti, deletes, tl.point, changes, []query.Ref{Position})
	counts.Skipped, err = store.Int(ctx, tl.t.tx, query.CountRows(), filter(query.Anti, idle, tl.point, tl.ends(tl.t.Storage.Current()), tl.point), nil)
	return counts, err
}

// ends selects the points at which some versions end.
func (tl *Timeline) ends(versions query.Relation) *query.Select {
	return &query.Select{
		Columns: append(query.Pick(tl.t.subject()...), as(tl.since, tl.until)),
		From:    versions, Where: not(query.Test(query.IsNull, tl.until)),
	}
}

// write works out the versions of the subjects that have changes, and counts those that it writes.
func (tl *Timeline) write(ctx context.Context, changes query.Relation) (catalog.Counts, error) {
	t := tl.t
	was, _, err := t.tx.Stage(ctx, filter(query.Semi, t.Storage.Current(), stored(t.table), changes, t.subject()))
	if err != nil {
		return catalog.Counts{}, err
	}
	kept, _, err := t.tx.Stage(ctx, filter(query.Anti, tl.knownPoints(changes, was), tl.point, changes, tl.point))
	if err != nil {
		return catalog.Counts{}, err
	}
	versions, _, err := t.tx.Stage(ctx, tl.versions(query.Union{selectWhere(changes, tl.state(), nil), {
		Columns: slices.Concat(tl.eitherPoint("r", "l"), pickOf("r", tl.values...),
			[]query.Column{as(Gone, query.Test(query.IsNull, rowID.Of("r"))), as(Position, null(Position))}),
		From: join(query.Left, kept, tl.inEffectAt(kept, was), tl.point),
	}}))
	if err != nil {
		return catalog.Counts{}, err
	}
	edits, n, err := tl.edits(ctx, was, versions)
	if err != nil {
		return catalog.Counts{}, err
	}
	m, err := t.Match(ctx, edits, n, Rule{Key: t.table.Key(), Insert: true, Among: was})
	if err != nil {
		return catalog.Counts{}, err
	}
	return m.Counts, t.Apply(ctx, m)
}

// knownPoints selects, for the subjects that have changes, the known dates that may bound a
// version. Of the snapshots those are only the ones that do so now, or that end a change.
func (tl *Timeline) knownPoints(changes, versions query.Relation) *query.Select {
	subject := tl.t.subject()
	gaps := filter(query.Semi, tl.marked(gapMarker), tl.point, changes, subject)
	snapshots := tl.nextSnapshots(query.Union{selectWhere(changes, tl.point, nil), gaps})
	return distinct(query.Union{
		selectWhere(versions, tl.point, nil),
		tl.ends(versions),
		filter(query.Semi, tl.marked(keyMarker), tl.point, changes, subject),
		filter(query.Anti, snapshots, tl.point, gaps, tl.point),
	}, tl.point...)
}

// versions selects the versions that a series of states makes, each with the Position that starts it.
func (tl *Timeline) versions(states query.Relation) *query.Select {
	differs := func(c query.Ref) query.Expr { return query.Test(query.Differs, c, tl.inOrder(query.Lag, c)) }
	var differences []query.Expr
	for _, c := range tl.compared() {
		differences = append(differences, differs(c))
	}
	isNew := query.Ref{Name: "is_new", Type: Gone.Type}
	novelty := query.Test(query.Or, differs(Gone), query.Test(query.And, not(Gone), query.Test(query.Or, differences...)))
	compared := &query.Select{Columns: append(query.Pick(tl.state()...), as(isNew, novelty)), From: states}
	periods := &query.Select{Columns: append(query.Pick(tl.state()...), as(tl.until, tl.inOrder(query.Lead, tl.since))), From: compared, Where: isNew}
	return selectWhere(periods, append(refs(tl.t.table.Fields), Position), not(Gone))
}

// edits stages the rows that turn some stored versions into others, and counts them.
func (tl *Timeline) edits(ctx context.Context, was, versions query.Relation) (Staged, int64, error) {
	t, fields, number := tl.t, refs(tl.t.table.Fields), integer("number")
	both := query.Union{
		{Columns: append(query.Pick(fields...), as(Gone, truth(false)), as(Position, Position)), From: versions},
		{Columns: append(query.Pick(fields...), as(Gone, truth(true)), as(Position, null(Position))), From: filter(query.Anti, was, fields, versions, tl.point)},
	}
	numbered, n, err := t.tx.Number(ctx, selectWhere(both, append(fields, Gone, Position), nil), number)
	if err != nil {
		return Staged{}, 0, err
	}
	// A version that no row of the source starts, such as the rest of one that is split, gets a position past them all.
	spare := query.Apply(query.Add, number, query.Int(t.Storage.LastRowID+1-t.firstID))
	t.Reserve(n)
	rows := &query.Select{Columns: append(query.Pick(fields...), as(Gone, Gone), as(Position, query.Apply(query.Coalesce, Position, spare))), From: numbered}
	return Staged{Relation: rows, Fields: t.table.Fields, HasGone: true}, n, nil
}
