package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// What becomes of a staged row.
const (
	inserts int64 = iota
	updates
	leaves
	deletes
	skips
)

var outcome = query.Ref{Name: "outcome", Type: catalog.Type{Kind: catalog.TinyInt}}

// A Rule says how staged rows meet stored ones.
type Rule struct {
	Key    []catalog.Field
	Insert bool // a row without a match is inserted, not skipped
	Delete bool // every row deletes its match
	// Among, unless nil, has all the stored rows that can match, which spares a scan of the table.
	Among query.Relation
}

// IsOneToOne reports whether a staged row has one match at most.
func (r Rule) IsOneToOne() bool { return r.Key[0].ID != catalog.LoadID }

// Matches is what a set of staged rows would do to the table.
type Matches struct {
	Counts catalog.Counts
	staged Staged
	// rows has each staged row with its outcome, and its match's columns as before() names them.
	rows query.Temp
}

func before(column query.Ref) query.Ref {
	return query.Ref{Name: "was_" + column.Name, Type: column.Type}
}

// Match joins count staged rows, no two with one key, to the table, and
// changes nothing. It is the only scan of the table's values that a change takes.
func (t *Target) Match(ctx context.Context, staged Staged, count int64, rule Rule) (*Matches, error) {
	candidates, err := t.candidates(ctx, staged, count, rule)
	if err != nil {
		return nil, err
	}
	result := t.outcome(staged, rule)
	s := &query.Select{
		Columns: []query.Column{{Name: outcome.Name, Expr: query.Call{Op: query.Cast, Args: []query.Expr{result}, Type: outcome.Type}}},
		From:    join(query.Left, staged.Relation, candidates, refs(rule.Key)),
	}
	for _, c := range staged.columns() {
		s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: c.Of("l")})
	}
	for _, c := range stored(t.table) {
		s.Columns = append(s.Columns, query.Column{Name: before(c).Name, Expr: c.Of("r")})
	}
	// Where a row has one match at most, the unchanged need not be kept to be counted.
	oneToOne := rule.IsOneToOne()
	if oneToOne {
		s.Where = query.Test(query.NotEqual, result, query.Int(leaves))
	}
	rows, kept, err := t.tx.Stage(ctx, s)
	if err != nil {
		return nil, err
	}
	m := &Matches{staged: staged, rows: rows}
	c := &m.Counts
	if oneToOne {
		c.Unchanged = count - kept
	}
	counters := [...]*int64{inserts: &c.Inserted, updates: &c.Updated, leaves: &c.Unchanged, deletes: &c.Deleted, skips: &c.Skipped}
	totals := &query.Select{
		Columns: append(query.Pick(outcome), query.Column{Name: "n", Expr: query.CountRows()}),
		From:    rows, GroupBy: []query.Expr{outcome},
	}
	return m, store.Each(ctx, t.tx, totals, func(b batch.Batch, i int) error {
		*counters[b[0].Ints[i]] = b[1].Ints[i]
		return nil
	})
}

// manyRows is how many staged rows may make a join spill.
const manyRows = 2 << 20

// candidates is the stored rows that may have a match. A join that spills
// writes out both of its sides, so a large one first sifts the table.
func (t *Target) candidates(ctx context.Context, staged Staged, count int64, rule Rule) (query.Relation, error) {
	if rule.Among != nil {
		return rule.Among, nil
	}
	if count < manyRows || t.Storage.Rows < 2*count {
		return t.Storage.Current(), nil
	}
	return t.tx.Sift(ctx, t.Storage.Current(), refs(rule.Key), staged.Relation, count)
}

func (t *Target) outcome(staged Staged, rule Rule) query.Expr {
	unmatched := query.Test(query.IsNull, rowID.Of("r"))
	if rule.Delete {
		return query.Apply(query.Case, unmatched, query.Int(skips), query.Int(deletes))
	}
	var cases, differences []query.Expr
	if staged.HasGone {
		cases = append(cases, Gone.Of("l"), query.Apply(query.Case, unmatched, query.Int(skips), query.Int(deletes)))
	}
	cases = append(cases, unmatched, query.Int(skips))
	if rule.Insert {
		cases[len(cases)-1] = query.Int(inserts)
	}
	for _, f := range staged.Fields {
		differs := query.Test(query.Differs, query.FieldRef("l", f), query.FieldRef("r", f))
		if staged.mayLack(f) {
			differs = query.Test(query.And, query.Test(query.Not, Absent(f).Of("l")), differs)
		}
		if mayDiffer(f, rule.Key) {
			differences = append(differences, differs)
		}
	}
	return query.Apply(query.Case, append(cases, query.Test(query.Or, differences...), query.Int(updates), query.Int(leaves))...)
}

// mayDiffer reports whether two rows that match by a key may differ in a field. They
// may in one of the key's own, where its collation takes several spellings for one.
func mayDiffer(f catalog.Field, key []catalog.Field) bool {
	return f.Type.Collation != catalog.ByBytes || !slices.ContainsFunc(key, sameID(f))
}

// Apply makes the changes that Match has found.
func (t *Target) Apply(ctx context.Context, m *Matches) error {
	if m.Counts.Updated+m.Counts.Deleted > 0 {
		s := &query.Select{From: m.rows, Where: query.Test(query.Or, is(outcome, updates), is(outcome, deletes))}
		for _, c := range stored(t.table) {
			s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: before(c)})
		}
		if err := t.retire(ctx, s); err != nil {
			return err
		}
	}
	if m.Counts.Updated+m.Counts.Inserted == 0 {
		return nil
	}
	_, err := t.add(ctx, m.rows, query.Test(query.Or, is(outcome, updates), is(outcome, inserts)),
		func(f catalog.Field) query.Expr { return t.after(m, f) })
	return err
}

// after is the value of a field in a row that is inserted or updated.
func (t *Target) after(m *Matches, f catalog.Field) query.Expr {
	var updated query.Expr = before(query.FieldRef("", f))
	switch {
	case f.OnUpdateNow:
		updated = t.stamped(m.staged, f)
	case m.staged.mayLack(f):
		updated = query.Apply(query.Case, Absent(f), updated, query.FieldRef("", f))
	case m.staged.sets(f):
		return query.FieldRef("", f)
	case f.ID == catalog.UpdateID:
		updated = query.Int(t.activity)
	case f.ID == catalog.UpdateTimestamp:
		updated = instant(t.now, f.Type)
	}
	if m.Counts.Inserted == 0 { // which spares the store most of its planning
		return updated
	}
	return query.Apply(query.Case, is(outcome, inserts), t.inserted(m.staged, f), updated)
}

// Incomplete finds the staged rows that leave out a field and have no match to take it from.
func (t *Target) Incomplete(ctx context.Context, staged Staged, key []catalog.Field, f catalog.Field) (Losers, error) {
	columns := append(refs(key), Position)
	lacking := &query.Select{Columns: query.Pick(columns...), From: staged.Relation, Where: Absent(f)}
	if staged.HasGone {
		lacking.Where = query.Test(query.And, Absent(f), query.Test(query.Not, Gone))
	}
	return t.losers(ctx, &query.Select{
		Columns: loserColumns(query.Int(Stored), refs(key)),
		From:    filter(query.Anti, lacking, columns, t.Storage.Current(), refs(key)),
	})
}

// Clashes finds, among rows that were matched by WPA_RowID, some that would
// take an external ID which another row has or takes. Once those are left out,
// more may show.
func (t *Target) Clashes(ctx context.Context, m *Matches) (Losers, error) {
	key := t.table.Key()
	if !slices.ContainsFunc(key, m.staged.sets) || m.Counts.Updated+m.Counts.Inserted == 0 {
		return Losers{}, nil
	}
	if losers, err := t.Taken(ctx, t.Matched(m), key); err != nil || losers.Count > 0 {
		return losers, err
	}
	return t.Repeated(ctx, t.Matched(m), key, false)
}
