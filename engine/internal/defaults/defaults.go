// Package defaults computes, for each of some rows, a default that differs from row to row.
package defaults

import (
	"context"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/value"
	"github.com/prism/prism/engine/job"
)

// A Compiler gives the meaning of a default that is an expression.
type Compiler func(context.Context, job.Formula) (*batch.Expression, error)

// Formula is a field's default, as an expression over its table's fields.
func Formula(table *catalog.Table, f catalog.Field, now time.Time) job.Formula {
	return job.Formula{Database: table.Name.Database, Text: f.Default.Text, Over: OwnFields(table), Target: f, Now: now}
}

// OwnFields is a table's fields, as the source of an expression.
func OwnFields(table *catalog.Table) *catalog.Mapping {
	over := &catalog.Mapping{}
	for _, f := range table.Fields {
		over.Source = append(over.Source, catalog.SourceField{Name: f.Name, Type: f.Type})
	}
	return over
}

// Inputs lists the fields that the expression of a Formula reads.
func Inputs(table *catalog.Table, e *batch.Expression) []catalog.Field {
	var inputs []catalog.Field
	for _, in := range e.Inputs {
		inputs = append(inputs, table.Fields[in.Field])
	}
	return inputs
}

// Compute reads rows that have a number and then the Inputs of an expression. It spools each one's number and its value for a field.
func Compute(ctx context.Context, tx store.Tx, rows *query.Select, f catalog.Field, e *batch.Expression, zone *time.Location, into *spool.List[batch.Batch]) error {
	parser, err := value.NewParser(f.Type, value.Insert().In(zone))
	if err != nil {
		return err
	}
	out := batch.New(catalog.Type{Kind: catalog.BigInt}, f.Type)
	return store.EachBatch(ctx, tx, rows, func(b batch.Batch) error {
		out.Reset()
		for row, number := range b[0].Ints {
			out[0].AppendInt(number)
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
		return into.Add(out)
	})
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
