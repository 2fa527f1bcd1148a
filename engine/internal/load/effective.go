package load

import (
	"context"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// maxLacking is by how many rows, beyond the table's own, the snapshots of a run may together
// be smaller than the table on their dates. Rows that each have a date of their own are
// a great many snapshots that lack nearly everything, and the work is their product.
const maxLacking = 10_000_000

// writeVersions changes a table that is effective dated.
func (c *Change) writeVersions(ctx context.Context, l *Load, rows *staging) error {
	l.reserve() // first, since the versions that no row starts take their IDs after the source's
	timeline, err := l.target.Timeline(ctx)
	if err != nil {
		return err
	}
	rows.Staged = l.target.Whole(rows.Staged, c.Operation == catalog.Delete)
	if err := l.rejectBroken(ctx, rows); err != nil {
		return err
	}
	if c.Operation == catalog.Insert {
		taken, err := timeline.Taken(ctx, rows.Staged)
		if err != nil {
			return err
		}
		if err := l.dropDuplicates(ctx, rows, taken); err != nil {
			return err
		}
	}
	superseded, err := l.superseded(ctx, rows.Staged, l.table.Key())
	if err != nil {
		return err
	}
	if err := l.dropDuplicates(ctx, rows, superseded); err != nil {
		return err
	}
	var made catalog.Counts
	if c.DeleteMissing {
		made, err = c.writeSnapshots(ctx, l, timeline, rows)
	} else {
		made, err = timeline.ApplyEvents(ctx, rows.Staged, rows.count)
	}
	if err != nil {
		return err
	}
	counts := &l.activity.Counts
	counts.Inserted, counts.Updated, counts.Unchanged = made.Inserted, made.Updated, made.Unchanged
	counts.Deleted, counts.Skipped = counts.Deleted+made.Deleted, counts.Skipped+made.Skipped
	return c.checkEnds(ctx, l, timeline, rows)
}

func (l *Load) dropDuplicates(ctx context.Context, rows *staging, losers apply.Losers) error {
	if losers.Count == 0 {
		return nil
	}
	rows.drop(losers)
	return l.onDuplicates(ctx, losers, l.table.Key())
}

// writeSnapshots takes the rows of each date for all that there are on that date.
func (c *Change) writeSnapshots(ctx context.Context, l *Load, timeline *apply.Timeline, rows *staging) (counts catalog.Counts, err error) {
	if rows.count == 0 && l.rejects.Count() == 0 {
		return counts, Refuse(catalog.BadSource, "the source has no rows, and so no date on which to end the versions of %s; to end them all, send one row with that date, and DELETE WHEN", l.table.Name.Name)
	}
	var sent query.Relation
	if rows.count < rows.sentCount {
		sent = rows.sent.Relation
	}
	snapshots, err := timeline.Snapshots(ctx, rows.Staged, sent)
	if err != nil {
		return counts, err
	}
	before, err := snapshots.Census(ctx)
	if err != nil {
		return counts, err
	}
	if err := c.checkDates(ctx, l, snapshots, len(before)); err != nil {
		return counts, err
	}
	if err := c.compare(ctx, l, snapshots, before, rows.count); err != nil {
		return counts, err
	}
	if counts, err = snapshots.Apply(ctx, rows.count); err != nil {
		return counts, err
	}
	after, err := snapshots.Census(ctx)
	if err != nil {
		return counts, err
	}
	l.scope = mostShrunk(before, after)
	if n := len(after); n > 1 {
		l.activity.Confide(fmt.Sprintf("Took the source for %d snapshots, from %s to %s", n, after[0].Date, after[n-1].Date))
	}
	return counts, nil
}

// checkDates refuses a source whose dates are its rows' own, such as dates of hire, and not those of snapshots.
// Hardly any key of one date is then on the next. Files that have a date each are snapshots, however they differ.
func (c *Change) checkDates(ctx context.Context, l *Load, snapshots *apply.Snapshots, dates int) error {
	if _, files := c.Input.FileNames(); dates <= max(files, 1) || l.held != nil {
		return nil
	}
	earlier, staying, err := snapshots.Continuity(ctx)
	if err != nil || staying*10 >= earlier {
		return err
	}
	return Refuse(catalog.BadSource, "the source has %d dates, and hardly any key of one date is on the next; DELETE MISSING takes each date for a full snapshot, "+
		"so map %s to the snapshot's date, or leave the clause out, or give each snapshot a file of its own", dates, l.table.Effective.Since)
}

// compare finds what snapshots of so many rows change, and holds what they lack to its limits, which go by a census of the table.
func (c *Change) compare(ctx context.Context, l *Load, snapshots *apply.Snapshots, census []apply.Tally, rows int64) error {
	inEffect, lacking := map[string]int64{}, -rows
	for _, on := range census {
		inEffect[on.Date], lacking = on.Count, lacking+on.Count
	}
	if lacking > l.target.Storage.Rows+maxLacking {
		return Refuse(catalog.OverLimit, "the source has %d dates, and most have few of the table's keys; DELETE MISSING takes each date for a full snapshot, so map %s to the snapshot's date, or leave the clause out",
			len(census), l.table.Effective.Since)
	}
	missing, err := snapshots.Compare(ctx)
	if err != nil {
		return err
	}
	for _, on := range missing {
		if err := c.checkMissing(on.Count, inEffect[on.Date]); err != nil {
			return err
		}
	}
	return nil
}

// mostShrunk returns the date that has lost the greatest share of its versions, as a scope.
func mostShrunk(before, after []apply.Tally) *scope {
	worst, least := &scope{}, 0.0
	for i, was := range before {
		kept := float64(after[i].Count) / float64(max(was.Count, 1))
		if worst.before == 0 || was.Count > 0 && kept < least {
			worst, least = &scope{was.Count, after[i].Count}, kept
		}
	}
	return worst
}
