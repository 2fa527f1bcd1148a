package load

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// A compiler gives the meaning of a default that is an expression.
type compiler func(context.Context, job.Formula) (*batch.Expression, error)

// generate gives the staged rows that will be inserted a value for each of some fields
// whose default differs from row to row. Key is what rows are matched by, or nil.
func (l *Load) generate(ctx context.Context, staged apply.Staged, fields, key []catalog.Field, compile compiler) (apply.Staged, error) {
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
func (l *Load) generator(ctx context.Context, staged apply.Staged, f catalog.Field, compile compiler) (*batch.Expression, error) {
	if !f.IsNumbered() {
		return compile(ctx, job.Formula{Database: l.table.Name.Database, Text: f.Default.Text, Over: ownFields(l.table), Target: f, Now: l.target.Clock})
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

// ownFields is a table's fields, as the source of an expression.
func ownFields(table *catalog.Table) *catalog.Mapping {
	over := &catalog.Mapping{}
	for _, f := range table.Fields {
		over.Source = append(over.Source, catalog.SourceField{Name: f.Name, Type: f.Type})
	}
	return over
}

// compute returns the position of each row that needs a field's default, and that value.
func (l *Load) compute(ctx context.Context, staged apply.Staged, f catalog.Field, key []catalog.Field, e *batch.Expression) (store.Feed, error) {
	parser, err := value.NewParser(f.Type, value.Insert().In(l.target.Clock.Location()))
	if err != nil {
		return store.Feed{}, err
	}
	var inputs []catalog.Field
	for _, in := range e.Inputs {
		inputs = append(inputs, l.table.Fields[in.Field])
	}
	computed, out := spool.New[batch.Batch](l.tx.DB.Dir.Temp()), batch.New(apply.Position.Type, f.Type)
	l.spools = append(l.spools, computed)
	err = store.EachBatch(ctx, l.tx.Store(), l.target.Lacking(staged, f, key, inputs), func(b batch.Batch) error {
		out.Reset()
		for row, position := range b[0].Ints {
			out[0].AppendInt(position)
			text, err := e.Eval(batch.Row{Inputs: b[1:], Index: row})
			if err == nil && text != nil {
				text, err = spellFor(f.Type, e.Type, text)
			}
			if err == nil {
				err = appendDefault(&out[1], parser, f, text)
			}
			if err != nil {
				return fmt.Errorf("the default of %s: %w", f.Name, err)
			}
		}
		return computed.Add(out)
	})
	return store.Spooled([]query.Ref{apply.Position, query.FieldRef("", f)}, computed), err
}

// spellFor turns a computed value into what it means, in SQL, to a field of another type.
func spellFor(field, computed catalog.Type, text []byte) ([]byte, error) {
	switch {
	case computed.IsBytes():
		raw, err := hex.AppendDecode([]byte{}, text)
		return field.FromString(raw), err
	case computed.IsText():
		return field.FromString(text), nil
	}
	return field.FromNumber(text), nil
}

func appendDefault(into *batch.Vector, parser *value.Parser, f catalog.Field, text []byte) error {
	if text == nil {
		into.AppendNull()
	} else if err := parser.Append(into, text); err != nil {
		return err
	}
	if f.Required && into.Nulls[len(into.Nulls)-1] {
		return catalog.Required.Errorf("it is NULL, and a value is required")
	}
	return nil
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
