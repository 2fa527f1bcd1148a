package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/validate"
)

// A key that a JSON record leaves out is like a field that the source lacks: an
// update keeps the stored value, and an insert takes the default. It makes no
// difference whether other records have the key. IGNORE NULLS says the same of a NULL.

// inheritSparse marks the fields of an error file that its rows may have left out.
func (c *Change) inheritSparse(rows *source.Source) {
	for i, f := range rows.Fields {
		if slices.ContainsFunc(c.corrected, func(was catalog.SourceField) bool { return was.Sparse && was.Name == f.Name }) {
			rows.Fields[i].Sparse = true
		}
	}
}

// planAbsence completes a plan, once its inputs are bound.
func (c *Change) planAbsence(plan *validate.Plan, table *catalog.Table) {
	for i, in := range plan.Inputs {
		if c.IgnoresNullIn(table, in.Target) { // only the matching shows whether the row needs a value
			plan.Inputs[i].Target.Required = false
		}
		if in.Target.IsNumbered() && c.Operation.Inserts() { // a row that has no number gets one
			plan.Inputs[i].Target.Required = false
		}
		if table.Times(in.Target) { // a row whose date is bad still has a key, which is not missing
			plan.Inputs[i].Key, plan.Inputs[i].Timing = false, true
		}
	}
	switch {
	case table.IsTimed(): // whose rows are whole, and so need only the defaults of required fields
		plan.Absence = validate.AbsentIsDefault
	case c.Input.AbsentIsNull():
		c.clearUnmapped(plan, table)
	case c.Operation == catalog.Update:
		plan.Absence = validate.AbsentIsKept
	case c.Operation == catalog.Upsert:
		plan.Absence = validate.AbsentIsKept
		isSparse := func(f catalog.SourceField) bool { return f.Sparse }
		c.mayLack = slices.ContainsFunc(plan.Source.Fields, isSparse) && slices.ContainsFunc(table.Fields, needsValue)
	default:
		plan.Absence = validate.AbsentIsDefault
	}
}

func needsValue(f catalog.Field) bool { return f.Required && f.Default == nil }

// clearUnmapped makes NULL of the fields whose keys no record has, as far as they can be NULL.
func (c *Change) clearUnmapped(plan *validate.Plan, table *catalog.Table) {
	if c.MapOnly || c.Operation == catalog.Delete || !plan.Source.Keyed && !plan.Source.Corrections {
		return
	}
	null := &batch.Expression{Eval: func(batch.Row) ([]byte, error) { return nil, nil }}
	for _, f := range table.Fields {
		_, notSent := c.mapping.Lookup(f.Name)
		if notSent != nil && !c.mapping.Maps(f) && !f.Required && !table.InKey(f) {
			plan.Inputs = append(plan.Inputs, validate.Input{Target: f, Expr: null})
		}
	}
}

// ignoreNulls makes staged rows leave out the values that IGNORE NULLS passes over.
func (c *Change) ignoreNulls(table *catalog.Table, staged apply.Staged) apply.Staged {
	if c.IgnoreNulls == nil {
		return staged
	}
	return staged.NullsAbsent(slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool { return !c.IgnoresNullIn(table, f) }))
}

// rejectIncomplete rejects the rows that would be inserted without a required value.
func (l *Load) rejectIncomplete(ctx context.Context, rows *staging, key []catalog.Field) error {
	for _, f := range rows.Sparse {
		if !needsValue(f) {
			continue
		}
		losers, err := l.target.Incomplete(ctx, rows.Staged, key, f)
		if err != nil {
			return err
		}
		if err := l.rejectStaged(ctx, rows, losers, catalog.Required, fmt.Sprintf("%s: %v", f.Name, validate.ErrRequired)); err != nil {
			return err
		}
	}
	return nil
}
