package apply

import (
	"context"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// Snapshots is staged rows that have all the subjects that there are on each of their dates.
// One marker makes a date known for every subject, even for one that is first loaded later.
type Snapshots struct {
	*Timeline
	staged Staged
	dates  query.Temp
	// unread is the points of the rows that were rejected, on which the snapshots are silent.
	unread query.Relation

	changes query.Relation
	changed int64 // how many those are
}

// A Tally is a number of subjects on a date.
type Tally struct {
	Date  string
	Count int64
}

var tally = integer("tally")

// Snapshots takes staged rows for snapshots. Unless it is nil, sent also has the rows
// that were rejected, as far as their subjects could be read.
func (tl *Timeline) Snapshots(ctx context.Context, staged Staged, sent query.Relation) (*Snapshots, error) {
	dates, _, err := tl.t.tx.Stage(ctx, distinct(staged.Relation, tl.since))
	if err != nil {
		return nil, err
	}
	s := &Snapshots{Timeline: tl, staged: staged, dates: dates}
	if sent == nil {
		return s, nil
	}
	// A row whose date cannot be read may belong to any of the snapshots.
	undated := selectWhere(sent, tl.t.subject(), query.Test(query.IsNull, tl.since))
	rejected := query.Union{
		filter(query.Semi, sent, tl.point, dates, []query.Ref{tl.since}),
		{Columns: append(pickOf("l", tl.t.subject()...), pickOf("r", tl.since)...), From: join(query.Inner, undated, dates, nil)},
	}
	s.unread, _, err = tl.t.tx.Stage(ctx, distinct(filter(query.Anti, rejected, tl.point, staged.Relation, tl.point), tl.point...))
	return s, err
}

// Continuity counts the rows of all the snapshots but the last, and those of them whose subject the next snapshot has too.
func (s *Snapshots) Continuity(ctx context.Context) (earlier, staying int64, err error) {
	next := query.Ref{Name: "next", Type: s.since.Type}
	later := query.Window{Call: query.Apply(query.Lead, s.since), OrderBy: []query.Order{{Expr: s.since}}}
	dates := &query.Select{Columns: append(query.Pick(s.since), as(next, later)), From: s.dates}
	expected := &query.Select{
		Columns: append(pickOf("l", s.t.subject()...), as(s.since, next.Of("r"))),
		From:    join(query.Inner, s.staged.Relation, dates, []query.Ref{s.since}),
		Where:   not(query.Test(query.IsNull, next.Of("r"))),
	}
	sent := query.Union{selectWhere(s.staged.Relation, s.point, nil)}
	if s.unread != nil {
		sent = append(sent, selectWhere(s.unread, s.point, nil))
	}
	if earlier, err = store.Int(ctx, s.t.tx, query.CountRows(), expected, nil); err != nil {
		return 0, 0, err
	}
	staying, err = store.Int(ctx, s.t.tx, query.CountRows(), filter(query.Semi, expected, s.point, sent, s.point), nil)
	return earlier, staying, err
}

// Census counts the versions that are in effect on each of the dates, in their order.
func (s *Snapshots) Census(ctx context.Context) ([]Tally, error) {
	asked := integer("asked")
	steps := func(rows query.Relation, date query.Ref, step, isAsked int64) *query.Select {
		return &query.Select{
			Columns: []query.Column{as(s.since, date), as(tally, query.Apply(query.Multiply, query.CountRows(), query.Int(step))), as(asked, query.Int(isAsked))},
			From:    rows, GroupBy: []query.Expr{date}, Having: not(query.Test(query.IsNull, date)),
		}
	}
	current := s.t.Storage.Current()
	total := query.Window{Call: query.Apply(query.Sum, tally), OrderBy: []query.Order{{Expr: s.since}}}
	running := &query.Select{
		Columns: append(query.Pick(s.since, asked), as(tally, total)),
		From:    query.Union{steps(current, s.since, 1, 0), steps(current, s.until, -1, 0), steps(s.dates, s.since, 0, 1)},
	}
	return s.tallies(ctx, selectWhere(running, []query.Ref{s.since, tally}, is(asked, 1)))
}

func (s *Snapshots) tallies(ctx context.Context, byDate *query.Select) (tallies []Tally, err error) {
	byDate.OrderBy = []query.Order{{Expr: s.since}}
	err = store.Each(ctx, s.t.tx, byDate, func(b batch.Batch, i int) error {
		tallies = append(tallies, Tally{Date: string(b[0].Format(nil, i)), Count: b[1].Ints[i]})
		return nil
	})
	return tallies, err
}

// inEffect selects the points of the dates at which a version is in effect, with its values and WPA_RowID.
func (s *Snapshots) inEffect() *query.Select {
	date, until := s.since.Of("r"), s.until.Of("l")
	// With a plain bound on each side, a store can sort the dates and the versions, and need not try every pair.
	endOfTime := instant(time.Date(9999, time.December, 31, 23, 59, 59, 999_999_000, time.UTC), until.Type)
	bounded := query.Test(query.And,
		query.Test(query.LessOrEqual, s.since.Of("l"), date), query.Test(query.LessOrEqual, date, query.Apply(query.Coalesce, until, endOfTime)))
	return &query.Select{
		Columns: slices.Concat(pickOf("l", s.t.subject()...), pickOf("r", s.since), pickOf("l", s.values...), pickOf("l", rowID)),
		From:    join(query.Inner, s.t.Storage.Current(), s.dates, nil),
		Where:   query.Test(query.And, bounded, isBefore(date, until)),
	}
}

// Compare finds the changes, and must come before Apply. It counts the versions
// in effect whose subjects the snapshots lack, for each date that has any.
func (s *Snapshots) Compare(ctx context.Context) (missing []Tally, err error) {
	changes := s.differing(s.staged, s.inEffect())
	if s.unread != nil {
		changes = filter(query.Anti, changes, s.state(), s.unread, s.point)
	}
	if s.changes, s.changed, err = s.t.tx.Stage(ctx, changes); err != nil {
		return nil, err
	}
	return s.tallies(ctx, &query.Select{
		Columns: append(query.Pick(s.since), as(tally, query.CountRows())),
		From:    s.changes, Where: query.Test(query.IsNull, Position), GroupBy: []query.Expr{s.since},
	})
}

// Apply loads the snapshots, which have count staged rows.
func (s *Snapshots) Apply(ctx context.Context, count int64) (catalog.Counts, error) {
	if err := s.markDates(ctx); err != nil {
		return catalog.Counts{}, err
	}
	return s.apply(ctx, s.staged, count, s.changes, s.changed)
}

// markDates makes the dates known. A rejected row leaves a gap in a new snapshot. In one
// that is sent again it leaves what was known, and the gaps of all other subjects are filled.
func (s *Snapshots) markDates(ctx context.Context) error {
	date := []query.Ref{s.since}
	filled := filter(query.Semi, s.marked(gapMarker), s.point, s.dates, date)
	if s.unread != nil {
		filled = filter(query.Anti, filled, s.point, s.unread, s.point)
		if err := s.t.mark(ctx, gapMarker, filter(query.Anti, s.unread, s.point, s.marked(snapshotMarker), date)); err != nil {
			return err
		}
	}
	if err := s.markPoints(ctx, filled); err != nil {
		return err
	}
	return s.t.mark(ctx, snapshotMarker, filter(query.Anti, s.dates, date, s.marked(snapshotMarker), date))
}

// nextSnapshots selects, for each of some points, its subject at the first snapshot after its date, if there is one.
func (tl *Timeline) nextSnapshots(points query.Relation) *query.Select {
	taken, next := query.Ref{Name: "taken", Type: tl.since.Type}, query.Ref{Name: "next", Type: tl.since.Type}
	dates := &query.Select{
		Columns: append(query.Pick(tl.since), as(taken, query.Apply(query.Max, taken))),
		From: query.Union{
			{Columns: append(query.Pick(tl.since), as(taken, tl.since)), From: tl.marked(snapshotMarker)},
			{Columns: append(query.Pick(tl.since), as(taken, null(taken))), From: points},
		},
		GroupBy: []query.Expr{tl.since},
	}
	later := query.Window{Call: query.Apply(query.Min, taken), OrderBy: []query.Order{{Expr: tl.since, Descending: true}}, Frame: &query.Frame{End: new(int64(-1))}}
	return &query.Select{
		Columns: append(pickOf("l", tl.t.subject()...), as(tl.since, next.Of("r"))),
		From:    join(query.Inner, points, &query.Select{Columns: append(query.Pick(tl.since), as(next, later)), From: dates}, []query.Ref{tl.since}),
		Where:   not(query.Test(query.IsNull, next.Of("r"))),
	}
}
