package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
)

// A plan is a change that has met its source's header.
type plan struct {
	mapping *catalog.Mapping
	mark    *catalog.Mark // where the last incremental run stopped
}

// plan opens the source, binds the change to it and readies the validator.
func (r *run) plan(ctx context.Context, table *catalog.Table) (p plan, err error) {
	c := &r.Change
	var from *catalog.Mark
	if c.Incremental != nil && !r.Full {
		if p.mark, from, err = r.resume(ctx, table); err != nil {
			return p, err
		}
	}
	rows, err := r.input.open(ctx, c.Knows(table), from)
	if err != nil {
		return p, err
	}
	if rows.Corrections && c.IsSnapshot() {
		return p, errors.New("this is an error file, and the run would remove every row that is not in it; add CORRECTING ACTIVITY id")
	}
	r.activity.Fields = rows.Fields
	v := validate.Plan{Source: rows, Size: r.input.size, Notation: r.input.notation(), Habits: r.habits, KeepRejected: c.DeleteMissing, Reject: r.reject}
	if p.mapping, err = r.tx.bind(ctx, &r.Request, table, rows.Fields, &v); err != nil {
		return p, err
	}
	if r.activity.Fields = p.mapping.Source; v.Window != nil {
		v.Window.From = from
	}
	r.load.validator, err = validate.New(v)
	return p, err
}

// resume finds what a task's earlier runs have read: files, or rows up to a mark.
func (r *run) resume(ctx context.Context, table *catalog.Table) (mark, from *catalog.Mark, err error) {
	earlier := state.RunOf(r.activity.Lineage).And(state.On(table.ID)).And(state.Standing())
	if r.Change.Incremental.By == "" {
		return nil, nil, r.input.passOver(ctx, earlier)
	}
	last, err := r.tx.state.Last(ctx, earlier.And(state.Marked()))
	if err != nil || last == nil || catalog.Simplify(last.Change.Incremental.By) != catalog.Simplify(r.Change.Incremental.By) {
		return nil, nil, err
	}
	rewound, err := validate.Rewind(*last.Mark, r.Change.Incremental.Lookback)
	return last.Mark, &rewound, err
}

// bind pairs a table's fields with a source's, and fills in how v gets their values.
func (t *Tx) bind(ctx context.Context, r *Request, table *catalog.Table, fields []catalog.SourceField, v *validate.Plan) (*catalog.Mapping, error) {
	c := &r.Change
	m, err := c.Bind(table, fields)
	if err != nil {
		return nil, err
	}
	used := func(i int) {
		m.Unused = slices.DeleteFunc(m.Unused, func(name string) bool { return name == m.Source[i].Name })
	}
	compile := func(clause, text string, input *validate.Input) (err error) {
		if input.Expr, err = r.Resolver.Expression(ctx, t, c.Source.Database, text, m); err != nil {
			return fmt.Errorf("%s: %w", clause, err)
		}
		for _, i := range input.Expr.Inputs {
			used(i)
		}
		return nil
	}
	v.Fields = m.Source
	for _, pair := range m.Pairs {
		isTarget := func(f catalog.Field) bool { return f.ID == pair.Target.ID }
		input := validate.Input{Target: pair.Target, Source: pair.Source, Key: slices.ContainsFunc(m.Key, isTarget)}
		if pair.Source < 0 {
			if err := compile("MAP "+pair.Target.Name, pair.Expr, &input); err != nil {
				return nil, err
			}
		}
		v.Inputs = append(v.Inputs, input)
	}
	if c.DeleteWhen != "" {
		v.Gone = &validate.Input{Target: catalog.Field{Name: "DELETE WHEN", Type: apply.Gone.Type}}
		if err := compile("DELETE WHEN", "("+c.DeleteWhen+"\n) IS TRUE", v.Gone); err != nil {
			return nil, err
		}
	}
	if c.Incremental != nil && c.Incremental.By != "" {
		if v.Window, err = window(m, c.Incremental); err != nil {
			return nil, fmt.Errorf("INCREMENTAL BY: %w", err)
		}
		used(v.Window.Source)
	}
	return m, nil
}

func window(m *catalog.Mapping, by *catalog.Incremental) (*validate.Window, error) {
	i, err := m.Lookup(by.By)
	if err != nil {
		return nil, err
	}
	w := &validate.Window{Source: i, Field: catalog.Field{Type: m.Source[i].Type}}
	if at := slices.IndexFunc(m.Pairs, func(p catalog.Pair) bool { return p.Source == i }); at >= 0 && w.Field.Type.Kind == "" {
		w.Field = m.Pairs[at].Target
	}
	switch {
	case w.Field.Type.Kind == "":
		return nil, fmt.Errorf("%s has no type to order it by; add FIELDS (%[1]s type)", by.By)
	case by.Lookback != 0 && !w.Field.Type.IsTime():
		return nil, fmt.Errorf("LOOKBACK is for dates and times, and %s is %s", by.By, w.Field.Type)
	}
	return w, nil
}

// apply validates the source and changes the table.
func (r *run) apply(ctx context.Context, p plan) error {
	l, c := r.load, &r.Change
	l.keepFirst, l.onDuplicates = c.Duplicates == catalog.KeepFirst, r.duplicates
	if c.Operation == catalog.Replace {
		if err := l.truncate(ctx); err != nil {
			return err
		}
	}
	nothingToMatch := c.Operation == catalog.Upsert && l.target.Storage.Rows == 0 && c.DeleteWhen == "" && !c.DeleteMissing
	if !c.Operation.Matches() || nothingToMatch {
		return l.insertAll(ctx)
	}
	staged, n, err := l.stage(ctx)
	if l.target.Reserve(l.positions()); err == nil && c.DeleteMissing {
		if err = r.deleteMissing(ctx, staged); l.adopted == nil {
			staged, n = staged.Accepted(), l.validator.Read()-l.rejects.Count()
		}
	}
	if err != nil {
		return err
	}
	m, err := l.match(ctx, staged, n, apply.Rule{Key: p.mapping.Key, Insert: c.Operation == catalog.Upsert, Delete: c.Operation == catalog.Delete})
	if err != nil {
		return err
	}
	return l.apply(ctx, m)
}

func (r *run) deleteMissing(ctx context.Context, staged apply.Staged) error {
	target := r.load.target
	missing, n, err := target.Missing(ctx, staged)
	if err != nil || n == 0 {
		return err
	}
	if limit := r.Change.MaxMissing; limit != nil && limit.Passed(n, target.Storage.Rows) {
		return fmt.Errorf("DELETE MISSING would delete %d of %d rows, which is past MAX %s; is the source complete?", n, target.Storage.Rows, limit)
	}
	r.activity.Counts.Deleted += n
	return target.Delete(ctx, missing)
}

// summarize says in the activity what the user may not have expected.
func (r *run) summarize(p plan) (err error) {
	a, v := r.activity, r.load.validator
	var notes []string
	if a.DryRun {
		notes = append(notes, "Dry run: nothing was changed")
	}
	if v != nil && len(v.Notes()) > 0 {
		notes = append(notes, "Detected "+strings.Join(v.Notes(), ", "))
	}
	if unused := p.mapping.Unused; len(unused) > 0 {
		notes = append(notes, fmt.Sprintf("Unused source fields: %.2000s", strings.Join(unused, ", ")))
	}
	if a.Counts.Rejected > 0 {
		notes = append(notes, fmt.Sprintf("See SHOW REJECTED ROWS FOR ACTIVITY %d", a.ID))
	}
	if a.Message = strings.Join(notes, ". "); r.Change.Incremental != nil && r.Change.Incremental.By != "" {
		a.Mark, err = v.Mark(p.mark)
	}
	return err
}
