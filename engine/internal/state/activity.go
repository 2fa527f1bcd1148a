package state

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// An activity is stored as JSON, beside the parts that it is found by.
var (
	activities      = query.Rows{Table: 2}
	activityID      = integer("id")
	activityTable   = integer("table_id")
	activityVersion = integer("version")
	activityCommit  = integer("commit_seq")
	activityEnded   = integer("ended_micros")
	activityLineage = integer("lineage")
	activityLabel   = text("label")
	activityStands  = query.Ref{Name: "stands", Type: catalog.Type{Kind: catalog.Boolean}}
	activityMarked  = query.Ref{Name: "marked", Type: catalog.Type{Kind: catalog.Boolean}}
	activityRetires = query.Ref{Name: "retires", Type: catalog.Type{Kind: catalog.Boolean}}
	activityDoc     = text("doc")

	activityColumns = []query.Ref{
		activityID, activityTable, activityVersion, activityCommit, activityEnded,
		activityLineage, activityLabel, activityStands, activityMarked, activityRetires, activityDoc,
	}
)

// Record adds an activity that has ended. The commit gives it its place in
// order and its end time.
func (t *Tx) Record(a *catalog.Activity) { t.pending, t.touched = append(t.pending, a), true }

// Amend replaces the records of activities that are already committed. The
// transaction's own queries see the new ones.
func (t *Tx) Amend(ctx context.Context, amended ...*catalog.Activity) error {
	for some := range slices.Chunk(amended, 1000) {
		ids := make([]int64, len(some))
		for i, a := range some {
			ids[i] = a.ID
		}
		if err := t.removeActivities(ctx, ids...); err != nil {
			return err
		}
		if err := t.insertActivities(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) removeActivities(ctx context.Context, ids ...int64) error {
	t.touched = true
	f := all(among(activityID, ids))
	for a, err := range t.Activities(ctx, f) {
		if err != nil {
			return err
		}
		t.removed = append(t.removed, a)
	}
	_, err := t.Rows.Delete(ctx, activities, activityID.Name, &query.Select{Columns: query.Pick(activityID), From: activities, Where: f.where})
	return err
}

func (t *Tx) writeActivities(ctx context.Context, seq int64) error {
	for _, a := range t.pending {
		a.Commit, a.EndedAt = seq, t.db.now()
	}
	return t.insertActivities(ctx, t.pending)
}

func (t *Tx) insertActivities(ctx context.Context, list []*catalog.Activity) error {
	rows := make([][]string, len(list))
	for i, a := range list {
		doc, err := json.Marshal(a)
		if err != nil {
			return err
		}
		t.inserted = append(t.inserted, new(*a))
		rows[i] = []string{
			IDKey(a.ID), IDKey(a.TableID), IDKey(a.Version), IDKey(a.Commit), IDKey(a.EndedAt.UnixMicro()),
			IDKey(a.Lineage), a.Label, strconv.FormatBool(a.Stands()), strconv.FormatBool(a.Mark != nil),
			strconv.FormatBool(a.Counts.Updated+a.Counts.Deleted > 0), string(doc),
		}
	}
	return insert(ctx, t.Rows, activities, activityColumns, rows)
}

// A Filter selects activities.
type Filter struct{ where query.Expr }

func all(conditions ...query.Expr) Filter { return Filter{query.Test(query.And, conditions...)} }

func is(column query.Ref, n int64) query.Expr { return query.Test(query.Equal, column, query.Int(n)) }

// Any selects every activity.
func Any() Filter { return all() }

// Is selects one activity.
func Is(id int64) Filter { return all(is(activityID, id)) }

// Made selects the activity that made a version of a table.
func Made(table, version int64) Filter {
	return all(is(activityTable, table), is(activityVersion, version))
}

// Labelled selects the activity that holds a label in a table.
func Labelled(table int64, label string) Filter {
	return all(is(activityTable, table), equal(activityLabel, label), activityStands)
}

// RunOf selects a task's runs.
func RunOf(lineage int64) Filter { return all(is(activityLineage, lineage)) }

// Standing selects the activities that took effect and have not been undone.
func Standing() Filter { return Filter{activityStands} }

// Marked selects the runs that left a mark for the next.
func Marked() Filter { return Filter{activityMarked} }

// Retiring selects the activities that updated or deleted rows, in versions
// after one and up to another.
func Retiring(after, upTo int64) Filter {
	return all(activityRetires, query.Test(query.Between, activityVersion, query.Int(after+1), query.Int(upTo)))
}

// On selects the activities of some tables.
func On(tables ...int64) Filter { return all(among(activityTable, tables)) }

// CommittedAfter selects the activities that came after a commit.
func CommittedAfter(commit int64) Filter {
	return all(query.Test(query.Greater, activityCommit, query.Int(commit)))
}

// Emptying selects a table's truncates that stand and, if asked to, its replaces of all rows.
func Emptying(table int64, replaces bool) Filter {
	operation := holding(`"operation":"` + string(catalog.Truncate) + `"`)
	if replaces {
		operation = operation.Or(holding(`"operation":"` + string(catalog.Replace) + `"`).And(holding(`"within":{`).Not()))
	}
	return On(table).And(Standing()).And(operation)
}

// Wordy selects the activities that have a message, a change or rejects, and so may quote a value.
func Wordy() Filter { return holding(`"message":`).Or(holding(`"change":`)).Or(holding(`"fields":`)) }

// MayHaveRead selects the activities whose Origin has a table, and few others.
func MayHaveRead(table int64) Filter { return holding(`"id":` + IDKey(table) + `}`) }

// MayBeOn selects the activities whose table has been given a name, in whatever database, and few others.
func MayBeOn(name string) Filter {
	quoted, _ := json.Marshal(name) //nolint:errchkjson // it takes any string
	return holding(`"name":` + string(quoted) + `}`)
}

// EndedBy selects the activities that had ended by an instant.
func EndedBy(at time.Time) Filter {
	return all(query.Test(query.LessOrEqual, activityEnded, query.Int(at.UnixMicro())))
}

func among(column query.Ref, values []int64) query.Expr {
	list := []query.Expr{column, query.Int(-1)}
	for _, n := range values {
		list = append(list, query.Int(n))
	}
	return query.Test(query.In, list...)
}

// holding selects the activities in whose JSON a text occurs. Users' text has
// its quotes escaped there, and so cannot pass for a key.
func holding(fragment string) Filter {
	position := query.Call{Op: query.Position, Args: []query.Expr{activityDoc, query.Literal{Text: fragment, Type: activityDoc.Type}}, Type: activityID.Type}
	return all(query.Test(query.Greater, position, query.Int(0)))
}

// Not selects what the filter does not.
func (f Filter) Not() Filter { return all(query.Test(query.Not, f.where)) }

// Or selects what either filter does.
func (f Filter) Or(g Filter) Filter { return all(query.Test(query.Or, f.where, g.where)) }

// And selects what both filters do.
func (f Filter) And(g Filter) Filter { return all(f.where, g.where) }

// Activity finds an activity by its ID, or returns nil.
func (t *Tx) Activity(ctx context.Context, id int64) (*catalog.Activity, error) {
	if i := slices.IndexFunc(t.pending, func(a *catalog.Activity) bool { return a.ID == id }); i >= 0 {
		return t.pending[i], nil
	}
	return t.Last(ctx, Is(id))
}

// Last returns the selected activity that was committed last, or nil.
func (t *Tx) Last(ctx context.Context, f Filter) (found *catalog.Activity, err error) {
	s := &query.Select{
		Columns: query.Pick(activityDoc), From: activities, Where: f.where,
		OrderBy: []query.Order{{Expr: activityCommit, Descending: true}}, Limit: new(int64(1)),
	}
	err = store.Each(ctx, t.Rows, s, func(b batch.Batch, i int) error { return json.Unmarshal(b[0].Text(i), &found) })
	return found, err
}

// firstPage is how many activities are found before the rest are sorted, since most readers stop sooner.
const firstPage = 100

// Activities yields the selected activities that are committed, newest first.
func (t *Tx) Activities(ctx context.Context, f Filter) iter.Seq2[*catalog.Activity, error] {
	return func(yield func(*catalog.Activity, error) bool) {
		first := newestFirst(f)
		first.Limit = new(int64(firstPage))
		var n, last int64
		for a, err := range each(ctx, t.Rows, first, decodeActivity) {
			if !yield(a, err) || err != nil {
				return
			}
			n, last = n+1, a.ID
		}
		if n == firstPage {
			older := f.And(all(query.Test(query.Less, activityID, query.Int(last))))
			each(ctx, t.Rows, newestFirst(older), decodeActivity)(yield)
		}
	}
}

func newestFirst(f Filter) *query.Select {
	return &query.Select{Columns: query.Pick(activityDoc), From: activities, Where: f.where, OrderBy: []query.Order{{Expr: activityID, Descending: true}}}
}

func decodeActivity(b batch.Batch, row int) (a *catalog.Activity, err error) {
	err = json.Unmarshal(b[0].Text(row), &a)
	return a, err
}

// VersionAfter returns the version that a table had just after an activity.
func (t *Tx) VersionAfter(ctx context.Context, table int64, a *catalog.Activity) (int64, error) {
	if a.TableID == table && a.Version > 0 {
		return a.Version, nil
	}
	return t.versionBy(ctx, table, activityCommit, a.Commit)
}

// FirstEnd returns when a table's first activity ended, or zero if it has none.
func (t *Tx) FirstEnd(ctx context.Context, table int64) (time.Time, error) {
	micros, err := store.Int(ctx, t.Rows, query.Apply(query.Min, activityEnded), activities, is(activityTable, table))
	if err != nil || micros == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(micros).UTC(), nil
}

// VersionAt returns the version that a table had at an instant.
func (t *Tx) VersionAt(ctx context.Context, table int64, at time.Time) (int64, error) {
	return t.versionBy(ctx, table, activityEnded, at.UnixMicro())
}

func (t *Tx) versionBy(ctx context.Context, table int64, column query.Ref, limit int64) (int64, error) {
	f := all(is(activityTable, table), query.Test(query.LessOrEqual, column, query.Int(limit)))
	return store.Int(ctx, t.Rows, query.Apply(query.Max, activityVersion), activities, f.where)
}
