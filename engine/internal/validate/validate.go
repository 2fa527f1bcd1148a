// Package validate turns a source's blocks of text into batches of typed
// values, and sets aside each row that has a bad one. Every write passes
// through it. Any number of threads share the work, a block at a time.
package validate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/value"
)

// bulkSize is the size of source from which every core is worth the loss of
// order in a SELECT that asks for none.
const bulkSize = 8 << 20

// A Plan says what to make of a source.
type Plan struct {
	Source *source.Source
	Size   int64 // about how many bytes it has
	// Fields is the source's fields, with FIELDS applied.
	Fields []catalog.SourceField
	// Notation is how the source spells the fields that come without a type.
	Notation value.Notation
	Inputs   []Input
	// Gone, unless nil, tells the rows that delete their match, and so need only a key.
	Gone *Input
	// Window, unless nil, passes over rows that an earlier run has read.
	Window *Window
	// KeepRejected stages each rejected row whose key can be read, marked as such.
	KeepRejected bool
	// Lenient makes NULL of bad and empty values, and rejects nothing.
	Lenient bool
	// Reject takes each bad row, on any thread. An error from it ends the load.
	Reject func(catalog.Reject) error
}

// An Input is where one field's values come from: Expr, or else a source field.
type Input struct {
	Target catalog.Field
	Source int
	Expr   *batch.Expression
	Key    bool
}

// A Validator carries out a Plan.
type Validator struct {
	plan    Plan
	columns []*column
	gone    *column
	readers []*reader // of every column, expression and window
	window  *window
	read    atomic.Int64
	// expressions serialises the SQL layer's evaluation.
	expressions sync.Mutex

	mu     sync.Mutex
	blocks source.Reader
	spans  []span
	end    int64 // the position after the last block
	notes  []string
}

// A span places a block's lines among the positions of the whole source.
type span struct {
	position, line int64
	file           string
}

// New checks a plan.
func New(plan Plan) (v *Validator, err error) {
	v = &Validator{plan: plan, notes: slices.Clone(plan.Source.Notes)}
	for _, input := range plan.Inputs {
		c, err := v.newColumn(input)
		if err != nil {
			return nil, err
		}
		v.columns = append(v.columns, c)
	}
	if plan.Gone != nil {
		v.gone, err = v.newColumn(*plan.Gone)
	}
	if err == nil && plan.Window != nil {
		v.window, err = v.newWindow(*plan.Window)
	}
	return v, err
}

// Attach starts a reading of the source, as rows that one query of tx may
// consume. That query fails with value.ErrUnsettled if Settle must come first.
func (v *Validator) Attach(ctx context.Context, tx store.Tx) (staged apply.Staged, err error) {
	if err := v.Close(); err != nil {
		return staged, err
	}
	if v.blocks, err = v.plan.Source.Open(); err != nil {
		return staged, err
	}
	v.spans, v.end = nil, 0
	v.read.Store(0)
	v.window.reset()
	var columns []query.Ref
	for _, input := range v.plan.Inputs {
		staged.Fields = append(staged.Fields, input.Target)
		columns = append(columns, query.FieldRef("", input.Target))
	}
	columns = append(columns, apply.Position)
	if staged.HasGone = v.gone != nil; staged.HasGone {
		columns = append(columns, apply.Gone)
	}
	if v.plan.KeepRejected {
		columns = append(columns, apply.Rejected)
	}
	staged.Relation, err = tx.Attach(ctx, store.Feed{Columns: columns, Bulk: v.plan.Size > bulkSize, Cursor: func() store.Cursor {
		c := newCursor(v, columns)
		return func() (batch.Batch, error) { return c.next(ctx) }
	}})
	return staged, err
}

// take reads the next block, and returns the position of its first line.
func (v *Validator) take(b *source.Block) (int64, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.blocks.Next(b); err != nil {
		return 0, err
	}
	start := v.end
	v.spans, v.end = append(v.spans, span{start, b.FirstLine, b.File}), start+b.LineCount
	if b.Note != "" && !slices.Contains(v.notes, b.Note) {
		v.notes = append(v.notes, b.Note)
	}
	return start, nil
}

// Read is the number of rows that have been read.
func (v *Validator) Read() int64 { return v.read.Load() }

// Positions is more than the position of any row, once all are read.
func (v *Validator) Positions() int64 { return v.end }

// Notes say what was detected.
func (v *Validator) Notes() []string { return v.notes }

// Locate returns where the row at a position is in the source.
func (v *Validator) Locate(position int64) (file string, line int64) {
	after, _ := slices.BinarySearchFunc(v.spans, position+1, func(s span, p int64) int { return cmp.Compare(s.position, p) })
	s := v.spans[after-1]
	return s.file, s.line + position - s.position
}

// Close ends the reading.
func (v *Validator) Close() error {
	if v.blocks == nil {
		return nil
	}
	defer func() { v.blocks = nil }()
	return v.blocks.Close()
}

// Settle reads the whole source to learn how each field spells its values.
func (v *Validator) Settle(ctx context.Context) error {
	surveys := map[*reader]*value.Survey{}
	for _, r := range v.readers {
		if s := value.NewSurvey(r.valueType, r.notation); s != nil {
			surveys[r] = s
		}
	}
	err := eachBlock(ctx, v.plan.Source, func(b *source.Block) {
		for r, s := range surveys {
			eachValue(b, r.source, s.Add)
		}
	})
	for _, r := range v.readers {
		if s := surveys[r]; s != nil && err == nil {
			var note string
			if note, err = r.settle(s); note != "" && !slices.Contains(v.notes, note) {
				v.notes = append(v.notes, note)
			}
		}
	}
	return err
}

func eachBlock(ctx context.Context, rows *source.Source, visit func(*source.Block)) error {
	blocks, err := rows.Open()
	if err != nil {
		return err
	}
	defer blocks.Close()
	var b source.Block
	for {
		if err := cmp.Or(context.Cause(ctx), blocks.Next(&b)); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		decode(&b)
		visit(&b)
	}
}

func decode(b *source.Block) {
	if b.Decode != nil {
		b.Decode(b)
	}
}

// eachValue visits the cells of one field that are text and not NULL.
func eachValue(b *source.Block, field int, visit func([]byte)) {
	for i := field; i < len(b.Cells); i += b.Width {
		if cell := b.Cells[i]; !cell.IsNull() && isText(b, cell) {
			visit(b.Bytes(cell))
		}
	}
}
