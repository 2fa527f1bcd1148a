package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/hold"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/task"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/internal/validate"
)

// A memory is what a load knows of the runs before it. A load that has one adds to it.
type memory struct {
	feed   *catalog.Feed  // may be nil
	first  bool           // no run of its task stands
	counts catalog.Counts // of the last that does
}

// LastLearned returns the activity that has the latest Feed of a lineage, or nil.
func LastLearned(ctx context.Context, tx *txn.Tx, lineage, table int64) (*catalog.Activity, error) {
	teaching := state.Learned().And(state.Standing().Or(state.Sampling()))
	return tx.State.Last(ctx, state.RunOf(lineage).And(state.On(table)).And(teaching))
}

// Remember has the load read its source as its task's earlier runs have, and learn from
// it in turn. A dry run without a task learns too, since it may become the sample of one.
func (l *Load) Remember(ctx context.Context) error {
	a := l.activity
	if a.Corrects != 0 || a.Lineage == 0 && !a.DryRun {
		return nil
	}
	l.memory = &memory{first: true}
	if a.Lineage == 0 {
		return nil
	}
	last, err := LastLearned(ctx, l.tx.Tx, a.Lineage, l.table.ID)
	if err != nil {
		return err
	}
	if last != nil {
		l.memory.feed = last.Feed
	}
	if last == nil || last.Sample {
		last, err = l.tx.State.Last(ctx, l.earlierRuns())
	}
	l.memory.first = last == nil
	if last != nil {
		l.memory.counts = last.Counts
	}
	return err
}

func (l *Load) feed() *catalog.Feed {
	if l.memory == nil {
		return nil
	}
	return l.memory.feed
}

// learn gives the activity its Feed, and returns the ways in which it is unlike the runs before it.
func (g Guard) learn(ctx context.Context, l *Load) ([]hold.Doubt, error) {
	if l.memory == nil {
		return nil, nil
	}
	c, a := g.Change, l.activity
	run := hold.Run{
		First: l.memory.first, Before: l.tx.Storage(l.table).Rows, After: l.target.Storage.Rows,
		MayShrink: c.Operation == catalog.Delete || c.MaxMissing != nil && c.MaxMissing.Percent,
	}
	if l.scope != nil {
		run.Before, run.After = l.scope.before, l.scope.after
	}
	if c.IsSnapshot() && c.Within == nil && !l.table.IsTimed() && (g.Task == nil || !c.Parameters.AreIn(g.Task.Change.Source.Text)) {
		for _, f := range g.Input.Entries() {
			run.Snapshots = append(run.Snapshots, f.Name)
		}
	}
	if a.Turn != nil && c.Accumulates() && a.Counts.Changed() > 0 {
		run.Stale = slices.DeleteFunc(slices.Clone(a.Turn.Stale), func(table int64) bool {
			return !task.ReadsAhead(l.tx.Definitions(), g.Task, &catalog.Turn{Versions: map[int64]int64{table: 0}})
		})
	}
	if l.validator != nil {
		run.Proved = l.validator.Proved()
		for _, change := range hold.Respelled(l.feed(), run.Proved) {
			a.Confide("The spelling has changed: " + change)
		}
	}
	if l.change != nil {
		run.Known = l.change.known()
	}
	if c.Operation != catalog.Delete && c.Operation != catalog.Merge {
		profile, err := l.profile(ctx)
		if err != nil {
			return nil, err
		}
		run.Rows, run.Fields = profile.Rows(), l.filled(profile)
	}
	var doubts []hold.Doubt
	a.Feed, doubts = hold.Judge(l.feed(), run)
	return doubts, nil
}

// profile is that of the rows that have arrived. Those that no one validator has seen are sampled in the store.
func (l *Load) profile(ctx context.Context) (*validate.Profile, error) {
	switch {
	case l.adopted != nil:
		return validate.Measure(ctx, l.tx.Store(), l.adopted.Relation, l.adopted.count, apply.Position, l.adopted.Fields)
	case l.validator != nil && l.validator.Profile() != nil:
		return l.validator.Profile(), nil
	}
	rowID := query.FieldRef("", catalog.SystemFields()[0])
	return validate.Measure(ctx, l.tx.Store(), l.target.Born(), l.activity.Counts.Inserted, rowID, l.table.Fields)
}

// filled says what the run has given each of the table's fields.
func (l *Load) filled(profile *validate.Profile) []hold.Field {
	fields := make([]hold.Field, len(l.table.Fields))
	for i, f := range l.table.Fields {
		fields[i] = hold.Field{Field: f, From: f.Name}
		if l.change != nil {
			fields[i].From, fields[i].MayLack = l.change.filling(l.table, f)
		}
		if l.reading != nil && l.reading.lacked[f.ID] {
			fields[i].From = ""
		}
		if tally := profile.Of(f); tally != nil {
			fields[i].Values, fields[i].Amounts, fields[i].Median = tally.Values, tally.Amounts, tally.Median()
		}
	}
	return fields
}

// filling says what fills a field, if anything does, and
// whether a missing value there is meant: as no change, or because MAP ONLY leaves the field out.
func (c *Change) filling(table *catalog.Table, f catalog.Field) (from string, mayLack bool) {
	keepsAbsent := c.plan != nil && c.plan.Source.Keyed && c.plan.Absence == validate.AbsentIsKept
	mayLack = c.IgnoresNullIn(table, f)
	switch pair, mapped := c.mapping.Find(f); {
	case !mapped:
		return "", mayLack || keepsAbsent || c.MapOnly
	case pair.Source < 0:
		return "an expression", mayLack || keepsAbsent && slices.ContainsFunc(c.mapping.Source, func(s catalog.SourceField) bool { return s.Sparse })
	default:
		return c.mapping.Source[pair.Source].Name, mayLack || keepsAbsent && c.mapping.Source[pair.Source].Sparse
	}
}
