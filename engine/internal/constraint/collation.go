package constraint

import (
	"context"
	"errors"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/job"
)

// checkCollations refuses the collations by which a table's rows could not be matched rightly.
func checkCollations(ctx context.Context, tx *access.Tx, table, old *catalog.Table) error {
	if err := checkStoreCollates(ctx, tx, table); err != nil || old == nil {
		return err
	}
	// What such a table remembers of two subjects cannot be made the history of one.
	isVersioned := table.Effective != nil || len(old.SequenceBy) > 0
	if isVersioned && tx.Storage(old).Version > 0 && catalog.Recollated(slices.Concat(table.Key(), table.Sequence()), old) {
		return catalog.WrongState.Errorf("table %s has been loaded by dates or by a sequence, so the collations of its external ID and "+
			"of its sequence cannot change; load a new table from it", table.Name.Name)
	}
	if !job.ChecksForeignKeys(ctx) {
		return nil
	}
	for _, child := range append(tx.Children(table), table) {
		for _, rule := range child.Rules {
			if !rule.RefersTo(table) {
				continue
			}
			if f, found := stricter(table.FieldsNamed(rule.Parent.Fields), old); found {
				return concealing(tx, table, child, catalog.Invalid.Errorf("%s of %s refers to %s, and in another collation its rows may "+
					"lose their parents; drop it first and add it again, or SET foreign_key_checks = 0", rule, child.Name.Name, f.Name))
			}
		}
	}
	return nil
}

// stricter finds a field whose new collation may tell apart texts that its old one did not.
func stricter(fields []catalog.Field, old *catalog.Table) (catalog.Field, bool) {
	for _, f := range fields {
		if was, _ := old.FieldByID(f.ID); was.Type.Collation != catalog.ByBytes && was.Type.Collation != f.Type.Collation {
			return f, true
		}
	}
	return catalog.Field{}, false
}

// checkStoreCollates asks the store whether it can compare each of a table's keys.
func checkStoreCollates(ctx context.Context, tx *access.Tx, table *catalog.Table) error {
	for _, f := range slices.Concat(append(table.Keys(), table.Sequence())...) {
		if f.Type.Collation == catalog.ByBytes {
			continue
		}
		compare := query.Identity
		if table.InSequence(f) {
			compare = query.SortKey
		}
		key := compare(f.Type.Collation, query.Literal{Type: f.Type})
		err := tx.Store().Check(ctx, &query.Select{Columns: []query.Column{{Name: "k", Expr: key}}})
		if errors.Is(err, catalog.Unsupported) {
			return catalog.Unsupported.Errorf("%s is part of a key, and this server's store cannot match keys in %s; give the field COLLATE %s",
				f.Name, f.Type.Collation, catalog.ByBytes)
		} else if err != nil {
			return err
		}
	}
	return nil
}
