package validate

import (
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/value"
)

// Recall reads the source again, to reject rows that were found wanting after
// they were staged. The function that it returns takes them in order of position.
func (v *Validator) Recall() (reject func(position int64, code catalog.Reason, message string) error, err error) {
	r, err := v.reread()
	return func(position int64, code catalog.Reason, message string) error {
		row, err := r.find(position)
		if err != nil {
			return err
		}
		return v.reject(&r.block, row, position, &verdict{code: code, message: message})
	}, err
}

// Sent reads the source again. The function that it returns takes rows in order
// of position, and gives their cells as asSent does, valid until its next call.
func (v *Validator) Sent() (cells func(position int64) ([][]byte, error), err error) {
	r, err := v.reread()
	var texts [][]byte
	return func(position int64) ([][]byte, error) {
		row, err := r.find(position)
		if err != nil {
			return nil, err
		}
		texts = v.asSent(texts[:0], &r.block, r.block.Record(row))
		return texts, nil
	}, err
}

// asSent fills an empty list with a record for the error file, in which every cell is text, and only
// NULL is nil. A typed one is spelled so that it has the same value when the file is loaded.
func (v *Validator) asSent(texts [][]byte, b *source.Block, record []source.Cell) [][]byte {
	for _, cell := range record {
		text := b.Bytes(cell)
		if text == nil && !cell.IsNull() {
			text = []byte{}
		}
		texts = append(texts, text)
	}
	for _, r := range v.readers {
		switch cell := record[r.source]; {
		case b.Kind(cell) == source.Number && r.valueType.IsNumber():
			texts[r.source] = r.notations[b.Dialect].Spell(b.Bytes(cell))
		case b.IsRaw(cell) && r.valueType.IsBytes():
			texts[r.source] = r.valueType.FromString(b.Bytes(cell))
		case b.Kind(cell) == source.Date && r.swapped[b.File]:
			texts[r.source] = value.Swap(b.Bytes(cell))
		}
	}
	return texts
}

// A rereading goes through the source once more, and decodes only the blocks that it is asked about.
type rereading struct {
	*Validator
	block source.Block
	start int64 // the position of the block's first line
}

func (v *Validator) reread() (r *rereading, err error) {
	if err := v.closeBlocks(); err != nil {
		return nil, err
	}
	v.blocks, err = v.plan.Source.Open()
	return &rereading{Validator: v}, err
}

// find moves on to the block that has a position, and returns its row there.
func (r *rereading) find(position int64) (row int, err error) {
	b := &r.block
	for position >= r.start+b.LineCount {
		r.start += b.LineCount
		if err := r.blocks.Next(b); err != nil {
			return 0, fmt.Errorf("cannot read the source again: %w", err)
		}
		if position < r.start+b.LineCount {
			decode(b)
		}
	}
	row, found := slices.BinarySearch(b.Lines, b.FirstLine+position-r.start)
	if !found {
		return 0, catalog.BadSource.Errorf("the source changed while it was being loaded")
	}
	r.unguard(b, row)
	return row, nil
}
