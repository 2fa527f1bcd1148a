package validate

import (
	"bytes"
	"encoding/hex"
	"sync/atomic"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/value"
)

// A column makes the values of one Input. Most are read straight from a source
// field; the rest are computed from what is read, and parsed once more.
type column struct {
	Input
	readers []*reader
	convert *value.Parser // nil when readers[0] gives the target's type
	// formatted, unless nil, is tried first: computed text may be a date in the target's format.
	formatted *value.Parser
	// decodes says that the computed values are bytes, which stand for the text that they encode.
	decodes bool
	// respells says that they are text for a number, which may have been cut out of a cell.
	respells bool
	// sparse has the source fields that it reads and that some records leave out.
	sparse []int
	nulled atomic.Int64 // the bad values that a lenient reading has made NULL
}

func (v *Validator) newColumn(input Input) (c *column, err error) {
	c = &column{Input: input}
	wanted := []batch.Input{{Field: input.Source, As: input.Target}}
	if input.Expr != nil {
		wanted = input.Expr.Inputs
	}
	for _, in := range wanted {
		r, err := v.newReader(in.Field, in.As)
		if err != nil {
			return nil, err
		}
		c.readers = append(c.readers, r)
		if v.plan.Source.Fields[in.Field].Sparse && v.plan.Absence.matters(input) {
			c.sparse = append(c.sparse, in.Field)
		}
	}
	givesBytes := input.Expr != nil && input.Expr.Type.IsBytes() || input.Expr == nil && c.readers[0].valueType.IsBytes()
	c.decodes = givesBytes && !input.Target.Type.IsBytes()
	notation := v.plan.Notation.Typed()
	switch {
	case input.Expr == nil && c.readers[0].valueType == input.Target.Type:
		c.readers[0].spaces = input.Spaces
		return c, c.readers[0].makeParsers()
	case input.Expr == nil:
		c.Expr = identity(wanted)
	case input.Expr.Type.IsText() && input.Target.Format != "":
		formatted := notation
		formatted.DateFormat = input.Target.Format
		if c.formatted, err = value.NewParser(input.Target.Type, formatted); err != nil {
			return nil, err
		}
	}
	c.respells = c.Expr.Type.IsText() && input.Target.Type.IsNumber()
	if c.convert, err = value.NewParser(input.Target.Type, notation); err != nil {
		return nil, err
	}
	c.convert = c.convert.With(input.Spaces)
	return c, nil
}

// identity returns the expression that gives its one input.
func identity(inputs []batch.Input) *batch.Expression {
	var text []byte
	return &batch.Expression{Inputs: inputs, Eval: func(row batch.Row) ([]byte, error) {
		if row.Inputs[0].Nulls[row.Index] {
			return nil, nil
		}
		text = row.Inputs[0].Format(append(text[:0], ' '), row.Index) // the space keeps '' from being nil
		return text[1:], nil
	}}
}

// fill computes the column for a block.
func (v *Validator) fill(c *column, b *source.Block, into *batch.Vector, bad fault) {
	if c.convert == nil {
		c.readers[0].read(b, into, bad)
		return
	}
	width := len(c.readers)
	inputs, failed, faults := make(batch.Batch, width), make([]bool, len(b.Lines)), make([]error, len(b.Lines)*width)
	for i, r := range c.readers {
		inputs[i].Type = r.valueType
		r.read(b, &inputs[i], func(row int, err error) {
			if c.Expr.Inputs[i].Lazy && isRowFault(err) {
				faults[row*width+i] = err
				return
			}
			failed[row] = true
			bad(row, err)
		})
	}
	respell := func(row int, text []byte) ([]byte, error) { return c.respellExcerpt(text, b, row) }
	v.expressions.Lock()
	defer v.expressions.Unlock()
	into.Reset()
	for row := range b.Lines {
		if failed[row] {
			into.AppendNull()
			continue
		}
		file, _ := v.origin(b.File, b.Lines[row])
		if err := c.compute(into, batch.Row{Inputs: inputs, Index: row, File: file, Faults: faults[row*width:][:width], Respell: respell}); err != nil {
			into.AppendNull()
			bad(row, err)
		}
	}
}

// compute adds the expression's value for a row, or else nothing.
func (c *column) compute(into *batch.Vector, row batch.Row) error {
	text, err := c.Expr.Eval(row)
	if err == nil && c.respells {
		text, err = row.Respell(row.Index, text)
	}
	if err == nil && text != nil && c.decodes {
		text, err = hex.AppendDecode([]byte{}, text)
	}
	switch {
	case err != nil:
		return err
	case text == nil:
		into.AppendNull()
		return nil
	case !utf8.Valid(text):
		return catalog.BadValue.Errorf("%.60q is not UTF-8 text", text)
	case c.formatted != nil && c.formatted.Append(into, text) == nil:
		return nil
	}
	return c.convert.Append(into, text)
}

// respellExcerpt respells a number that text functions have only cut out of a
// file's cell, as REPLACE(pay, 'EUR ', ”) does, since it is in the file's notation.
func (c *column) respellExcerpt(number []byte, b *source.Block, row int) ([]byte, error) {
	if !value.MayBeThousands(number) {
		return number, nil
	}
	for _, r := range c.readers {
		if cell := b.Record(row)[r.source]; r.valueType.IsText() && b.Kind(cell) == source.Text && bytes.Contains(b.Bytes(cell), number) {
			return r.notations[b.Dialect].Excerpt(r.name, number)
		}
	}
	return number, nil
}
