package constraint

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/job"
)

// Prepare checks and completes the rules of a table that is being changed or,
// where old is nil, made. It takes locks, so the transaction must have no changes yet.
func Prepare(ctx context.Context, tx *access.Tx, table, old *catalog.Table) error {
	for i := range table.Rules {
		var err error
		switch rule := &table.Rules[i]; {
		case rule.Kind == catalog.CheckRule:
			err = noteFields(ctx, tx, table, rule)
		case rule.Kind == catalog.ForeignKey && !has(old, *rule):
			err = link(ctx, tx, table, rule)
		}
		if err != nil {
			return err
		}
		if err := table.CheckVersioned(table.Rules[i]); err != nil {
			return err
		}
	}
	if err := checkCollations(ctx, tx, table, old); err != nil {
		return err
	}
	if old == nil {
		if err := adopt(ctx, tx, table); err != nil {
			return err
		}
	}
	return checkLinks(tx, table)
}

func has(table *catalog.Table, rule catalog.Rule) bool {
	return table != nil && slices.ContainsFunc(table.Rules, func(r catalog.Rule) bool { return reflect.DeepEqual(r, rule) })
}

// noteFields compiles a CHECK, and records which fields it reads.
func noteFields(ctx context.Context, tx *access.Tx, table *catalog.Table, rule *catalog.Rule) error {
	check, err := compile(ctx, tx, table, *rule)
	if err != nil {
		return err
	}
	rule.Fields = nil
	for _, f := range check.Fields {
		rule.Fields = append(rule.Fields, f.Name)
	}
	return nil
}

// Verify fails unless a table's rows meet the rules that it did not have in old.
func Verify(ctx context.Context, tx *access.Tx, table, old *catalog.Table) error {
	target := apply.New(tx.Store(), table, tx.Storage(table), 0, tx.DB.Now())
	j := New(tx, table, target)
	j.rules = slices.DeleteFunc(slices.Clone(table.Rules), func(r catalog.Rule) bool {
		// A key may mean something else once a field has another collation, and a condition once it has another type.
		fields := table.FieldsNamed(r.Fields)
		return has(old, r) && !catalog.Recollated(fields, old) && (r.Kind != catalog.CheckRule || sameTypes(fields, old.FieldsNamed(r.Fields)))
	})
	if len(table.ExternalID) > 0 && (len(old.ExternalID) == 0 || catalog.Recollated(table.Key(), old)) {
		j.rules = append(j.rules, primary(table))
	}
	return j.Require(ctx, target.Fresh())
}

func sameTypes(a, b []catalog.Field) bool {
	return slices.EqualFunc(a, b, func(f, g catalog.Field) bool { return f.Type == g.Type })
}

// primary is the external ID, as a rule.
func primary(table *catalog.Table) catalog.Rule {
	return catalog.Rule{Kind: catalog.UniqueRule, Name: "PRIMARY", Fields: table.ExternalID}
}

// RequireKey fails if the new rows of a draft repeat an external ID.
func (j *Judge) RequireKey(ctx context.Context, d apply.Draft) error {
	keyed := *j
	keyed.rules = []catalog.Rule{primary(j.table)}
	return keyed.Require(ctx, d)
}

// LockParents readies a dropped table to be brought back. The transaction must have no
// changes yet. With foreign_key_checks = 0, it unbinds a key that its parent no longer fits.
func LockParents(ctx context.Context, tx *access.Tx, table *catalog.Table) error {
	for i, rule := range table.Rules {
		parent := tx.Parent(rule)
		if parent == nil {
			continue
		}
		if err := tx.Lock(ctx, parent.Name.Key()); err != nil {
			return err
		}
		parent = tx.Parent(rule)
		if parent != nil && !job.ChecksForeignKeys(ctx) && fits(table, rule, parent) != nil {
			table.Rules[i].Parent.ID = 0
		}
	}
	return nil
}

// Restored fails unless the foreign keys of a table that has been brought back still hold.
func Restored(ctx context.Context, tx *access.Tx, table *catalog.Table) error {
	if err := checkLinks(tx, table); err != nil {
		return fmt.Errorf("%w; change the parent back first, or SET foreign_key_checks = 0", err)
	}
	unlinked := table.Clone()
	unlinked.CopyRules(table)
	if err := Verify(ctx, tx, table, unlinked); err != nil {
		return fmt.Errorf("%w; bring the parents back first, or SET foreign_key_checks = 0", err)
	}
	return nil
}
