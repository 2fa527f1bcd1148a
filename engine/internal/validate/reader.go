package validate

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/value"
)

// A reader parses one source field as one type.
type reader struct {
	name      string
	source    int
	valueType catalog.Type
	isTime    bool // as valueType says, which takes too long to ask for each cell
	dialects  []source.Dialect
	notations []value.Notation // of text, by dialect
	parsers   []*value.Parser  // likewise
	typed     *value.Parser    // of number cells and date cells
	spaces    value.Spaces

	// A column with both date cells and text may be half converted, which takes
	// Settle to tell. Until then swapped, which is by file, is nil.
	metDate, metText atomic.Bool
	swapped          map[string]bool

	metPoint atomic.Bool // a number has proved that its point is a decimal one
}

// newReader reads a source field as the type that FIELDS gives it, or else as target's.
func (v *Validator) newReader(field int, target catalog.Field) (*reader, error) {
	rows := v.plan.Source
	if err := rows.Gaps[field]; err != nil {
		return nil, err
	}
	sent, declared := rows.Fields[field], v.plan.Fields[field]
	r := &reader{name: sent.Name, source: field, valueType: declared.Type, dialects: rows.Dialects}
	if declared.Type == sent.Type && declared.Format == "" && (!sent.Type.IsBytes() || target.Type.IsBytes()) {
		r.valueType = target.Type
	}
	r.isTime = r.valueType.IsTime()
	n := v.plan.Notation.For(sent.Name).Assuming(v.plan.Spellings[sent.Name])
	switch {
	case !sent.IsUntyped() && (!sent.Type.IsText() || declared.Type == sent.Type):
		n = n.Typed()
	case target.Learned:
		n.DateFormat, n.UsualFormat = cmp.Or(declared.Format, n.DateFormat), cmp.Or(n.UsualFormat, target.Format)
	default:
		n.DateFormat = cmp.Or(declared.Format, n.DateFormat, target.Format)
	}
	r.notations = inDialects(n, v.evidence)
	v.readers = append(v.readers, r)
	return r, r.makeParsers()
}

func (r *reader) makeParsers() (err error) {
	r.parsers = make([]*value.Parser, len(r.notations))
	for i, n := range r.notations {
		if r.parsers[i], err = value.NewParser(r.valueType, n); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		r.parsers[i] = r.parsers[i].With(r.spaces)
	}
	r.typed, err = value.NewParser(r.valueType, r.notations[0].Typed())
	return err
}

// A fault takes the error of one row, whose value is then NULL.
type fault func(row int, err error)

func (r *reader) read(b *source.Block, into *batch.Vector, bad fault) {
	into.Reset()
	parser, plain := r.parsers[b.Dialect], b.UTF8 && !b.HasKinds()
	verbatim := parser.Verbatim()
	for row, i := 0, r.source; i < len(b.Cells); row, i = row+1, i+b.Width {
		var err error
		switch cell := b.Cells[i]; {
		case !plain || cell.IsNull():
			err = r.append(into, b, cell)
		case int(cell.End-cell.Start) < verbatim:
			into.AppendText(b.Text[cell.Start:cell.End])
		default:
			err = parser.Append(into, b.Text[cell.Start:cell.End])
		}
		if err != nil {
			into.AppendNull()
			bad(row, err)
		}
	}
	r.seekPoint(b, into)
	if r.swapped == nil && r.mayHaveDateCells(b) {
		r.watchDates(b, bad)
	}
}

// append adds the value of any cell, or else nothing.
func (r *reader) append(into *batch.Vector, b *source.Block, cell source.Cell) error {
	switch kind, text := b.Kind(cell), b.Bytes(cell); {
	case cell.IsNull():
		into.AppendNull()
		return nil
	case kind == source.Bad:
		return b.Problem(cell)
	case kind == source.Date && r.swapped[b.File]:
		return r.typed.Append(into, value.Swap(text))
	case b.IsRaw(cell) && r.valueType.IsBytes():
		return r.typed.Append(into, r.valueType.FromString(text))
	case r.isTyped(kind):
		return r.typed.Append(into, text)
	case isText(b, cell):
		return r.parsers[b.Dialect].Append(into, text)
	default:
		return catalog.BadValue.Errorf("%.60q is not UTF-8 text", text)
	}
}

// isTyped reports whether a cell's kind says how to read it. As a date, the
// number 31122024 is only its digits.
func (r *reader) isTyped(kind source.Kind) bool {
	return kind == source.Date || kind == source.Number && !r.isTime
}

func isText(b *source.Block, cell source.Cell) bool { return b.UTF8 || utf8.Valid(b.Bytes(cell)) }

func (r *reader) mayHaveDateCells(b *source.Block) bool {
	return r.isTime && len(r.dialects) > 0 && r.dialects[b.Dialect].Delimiter == ""
}

// watchDates asks for Settle once the column has had both date cells and text.
func (r *reader) watchDates(b *source.Block, bad fault) {
	for row := range b.Lines {
		cell, met := b.Record(row)[r.source], &r.metText
		if b.Kind(cell) == source.Date {
			met = &r.metDate
		}
		if !cell.IsNull() && !met.Load() {
			met.Store(true)
		}
		if r.metDate.Load() && r.metText.Load() {
			bad(row, value.ErrUnsettled)
		}
	}
}
