// Package constraint enforces a table's rules: CHECK, UNIQUE and FOREIGN KEY.
//
// A rule is a query over a draft of the table, so it judges a set of rows at a
// time, each as it would be stored. What becomes of the rows that it finds is
// for the caller to say. Only the rows whose values change are judged: any that
// were let in with foreign_key_checks = 0 may stay.
//
// Other tables' keys are read here with nobody's rights, so every message asks
// what its reader may see.
package constraint

import (
	"context"
	"errors"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/job"
)

// A Stage is some of the rules. A row that breaks those of one stage must not
// count against others in the next, so the stages are judged in turn.
type Stage int

// The stages.
const (
	// Alone is what a row decides by itself: CHECK, and a foreign key to another table.
	Alone Stage = iota
	// WithStored is UNIQUE, against the rows that keep their values.
	WithStored
	// WithOthers is UNIQUE among the new values, of which the first wins.
	WithOthers
	// WithParents is a foreign key to the table itself.
	WithParents
)

// Stages lists them all.
func Stages() []Stage { return []Stage{Alone, WithStored, WithOthers, WithParents} }

// A Judge applies the rules of a table that is locked.
type Judge struct {
	tx     *access.Tx
	table  *catalog.Table
	target *apply.Target
	rules  []catalog.Rule
	checks map[string]*job.Check // those that have been compiled, by name
}

// New returns the judge of a change to a table.
func New(tx *access.Tx, table *catalog.Table, target *apply.Target) *Judge {
	return &Judge{tx: tx, table: table, target: target, rules: table.Rules}
}

// Find returns the rows that break the first rule of some stages that any does break, or nil.
func (j *Judge) Find(ctx context.Context, d apply.Draft, stages ...Stage) (*Breach, error) {
	for _, stage := range stages {
		for _, rule := range j.rules {
			fields := j.table.FieldsNamed(rule.Fields)
			if !d.Changes(fields) {
				continue
			}
			rows, err := j.breaking(ctx, d, stage, rule, fields)
			if err != nil {
				return nil, err
			}
			if rows.Count > 0 {
				return &Breach{Rule: rule, Rows: rows, judge: j, quotable: d.Sent(fields) || j.mayRead(j.table)}, nil
			}
		}
	}
	return nil, nil
}

// Require fails, as an SQL statement would, if any new row of a draft breaks a rule.
func (j *Judge) Require(ctx context.Context, d apply.Draft) error {
	breach, err := j.Find(ctx, d, Stages()...)
	if breach == nil {
		return err
	}
	return j.target.Each(ctx, breach.Rows, breach.Error)
}

func (j *Judge) breaking(ctx context.Context, d apply.Draft, stage Stage, rule catalog.Rule, fields []catalog.Field) (apply.Losers, error) {
	switch {
	case rule.Kind == catalog.CheckRule && stage == Alone && !rule.NotEnforced:
		return j.failing(ctx, d, rule)
	case rule.Kind == catalog.UniqueRule && stage == WithStored:
		return j.target.Taken(ctx, d, fields)
	case rule.Kind == catalog.UniqueRule && stage == WithOthers:
		return j.target.Repeated(ctx, d, fields, true)
	case rule.Kind != catalog.ForeignKey || !job.ChecksForeignKeys(ctx):
	case rule.RefersTo(j.table) && stage == WithParents:
		key := j.table.FieldsNamed(rule.Parent.Fields)
		return j.target.Parentless(ctx, d, fields, apply.Key{Rows: apply.All(d, key), Fields: key})
	case !rule.RefersTo(j.table) && stage == Alone:
		return j.target.Parentless(ctx, d, fields, j.parents(rule))
	}
	return apply.Losers{}, nil
}

func (j *Judge) failing(ctx context.Context, d apply.Draft, rule catalog.Rule) (apply.Losers, error) {
	check := j.checks[rule.Name]
	if check == nil {
		var err error
		if check, err = compile(ctx, j.tx, j.table, rule); err != nil {
			return apply.Losers{}, err
		}
		if j.checks == nil {
			j.checks = map[string]*job.Check{}
		}
		j.checks[rule.Name] = check
	}
	if check.Fails != nil {
		rows, err := j.target.Failing(ctx, d, check.Fields, check.Fails)
		if !errors.Is(err, catalog.Unsupported) {
			return rows, err
		}
	}
	return j.target.FailingEach(ctx, d, check.Fields, check.Judge)
}

func compile(ctx context.Context, tx *access.Tx, table *catalog.Table, rule catalog.Rule) (*job.Check, error) {
	if tx.DB.CompileCheck == nil {
		return nil, catalog.Internal.Errorf("internal error: nothing can compute %s", rule)
	}
	return tx.DB.CompileCheck(ctx, table, rule)
}

// parents returns the keys that a foreign key may have.
func (j *Judge) parents(rule catalog.Rule) apply.Key {
	parent := j.tx.Parent(rule)
	if parent == nil {
		return apply.Key{}
	}
	return apply.Key{Rows: j.tx.Storage(parent).Current(), Fields: parent.FieldsNamed(rule.Parent.Fields)}
}

func (j *Judge) mayRead(table *catalog.Table) bool {
	return j.tx.ReadsAll(table)
}
