package apply

import (
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// Unended selects the Position of each staged row that has an end date, and that has stayed in effect
// past it, since no date of its subject is known by then. The rows must have been loaded.
//
// Sources differ on whether an end date is the last day or the one after it, so either will do.
// Many write a date in the year 9999 for no end.
func (tl *Timeline) Unended(staged Staged) *query.Select {
	noEnd := instant(time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC), tl.until.Type)
	ending := selectWhere(staged.Relation, append(tl.point, tl.until, Position), query.Test(query.And, not(Gone), query.Test(query.Less, tl.until, noEnd)))
	inTime := query.Test(query.And,
		query.Test(query.Less, tl.since.Of("l"), tl.since.Of("r")),
		query.Test(query.LessOrEqual, dayOf(tl.since.Of("r")), query.Apply(query.Add, dayOf(tl.until.Of("l")), query.Int(1))))
	ended := query.Union{
		{Columns: pickOf("l", Position), From: join(query.Inner, ending, tl.marked(keyMarker), tl.t.subject()), Where: inTime},
		{Columns: pickOf("l", Position), From: join(query.Inner, ending, tl.marked(snapshotMarker), nil), Where: inTime},
	}
	positions := []query.Ref{Position}
	return filter(query.Anti, ending, positions, ended, positions)
}

// dayOf counts the days from 1970 to a date or a time.
func dayOf(at query.Expr) query.Expr {
	date := query.Call{Op: query.Cast, Args: []query.Expr{at}, Type: catalog.Type{Kind: catalog.Date}}
	return query.Call{Op: query.Days, Args: []query.Expr{date}, Type: catalog.Type{Kind: catalog.BigInt}}
}
