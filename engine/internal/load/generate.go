package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/defaults"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/store"
)

// generate gives the staged rows that will be inserted a value for each of some fields
// whose default differs from row to row. Key is what rows are matched by, or nil.
func (l *Load) generate(ctx context.Context, staged apply.Staged, fields, key []catalog.Field, compile defaults.Compiler) (apply.Staged, error) {
	for _, f := range fields {
		if f.IsNumbered() {
			staged = staged.NullsAbsent([]catalog.Field{f})
		}
		if !staged.Omits(f) {
			continue
		}
		e, err := l.generator(ctx, staged, f, compile)
		if err != nil {
			return staged, err
		}
		values, err := l.compute(ctx, staged, f, key, e)
		if err != nil {
			return staged, err
		}
		if staged, err = l.target.WithGenerated(ctx, staged, f, values); err != nil {
			return staged, err
		}
	}
	return staged, nil
}

// generatedFields lists those of a table whose default differs from row to row.
func generatedFields(table *catalog.Table) []catalog.Field {
	return slices.DeleteFunc(slices.Clone(table.Fields), func(f catalog.Field) bool { return !f.IsGenerated() })
}

// generator returns the expression of a field's default, whose inputs are the table's fields.
// Numbers start above all that the source brings, so that none clashes with a later row's.
func (l *Load) generator(ctx context.Context, staged apply.Staged, f catalog.Field, compile defaults.Compiler) (*batch.Expression, error) {
	if !f.IsNumbered() {
		return compile(ctx, defaults.Formula(l.table, f, l.target.Clock))
	}
	c := l.counter(f)
	if fieldIndex(staged.Fields, f) >= 0 {
		brought, err := apply.HighestNumber(ctx, l.tx.Store(), staged.Relation, f)
		if err != nil {
			return nil, err
		}
		c.last = max(c.last, brought)
	}
	var digits [20]byte
	return &batch.Expression{Type: f.Type, Eval: func(batch.Row) ([]byte, error) { return c.next(digits[:0]) }}, nil
}

// compute returns the position of each row that needs a field's default, and that value.
func (l *Load) compute(ctx context.Context, staged apply.Staged, f catalog.Field, key []catalog.Field, e *batch.Expression) (store.Feed, error) {
	computed := spool.New[batch.Batch](l.tx.DB.Dir.Temp())
	l.spools = append(l.spools, computed)
	rows := l.target.Lacking(staged, f, key, defaults.Inputs(l.table, e))
	err := defaults.Compute(ctx, l.tx.Store(), rows, f, e, l.target.Clock.Location(), computed)
	return store.Spooled([]query.Ref{apply.Position, query.FieldRef("", f)}, computed), err
}

// generate completes the rows of a run.
func (c *Change) generate(ctx context.Context, l *Load, staged apply.Staged) (apply.Staged, error) {
	fields := generatedFields(l.table)
	var key []catalog.Field
	switch {
	case len(fields) == 0:
		return staged, nil
	case l.table.IsTimed() && c.Operation != catalog.Delete: // whose rows are whole, and have only the defaults of required fields
		fields = slices.DeleteFunc(fields, func(f catalog.Field) bool { return !f.Required })
	case !c.Operation.Inserts():
		return staged, nil
	case c.Operation.Matches():
		key = c.mapping.Key
	}
	return l.generate(ctx, staged, fields, key, c.SQL.Expression)
}

// omittedExpressions lists the fields that a statement's new rows leave to a default which is an expression.
func (e *Edit) omittedExpressions(table *catalog.Table) []catalog.Field {
	if e.byRowID() && e.Operation != catalog.Merge {
		return nil
	}
	return slices.DeleteFunc(generatedFields(table), func(f catalog.Field) bool { return f.IsNumbered() || fieldIndex(e.Fields, f) >= 0 })
}
