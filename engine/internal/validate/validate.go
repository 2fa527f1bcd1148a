// Package validate turns a source's blocks of text into batches of typed
// values, and sets aside each row that has a bad one. Every write passes
// through it. Any number of threads share the work, a block at a time.
package validate

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/keys"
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
	// Spellings has, by field, what Validator.Spellings said of the source that this one corrects.
	Spellings map[string]string
	Inputs    []Input
	// Gone, unless nil, tells the rows that delete their match, and so need only a key.
	Gone *Input
	// Skip, unless nil, tells the rows to leave out. With KeepSkipped they are staged as rejected ones are.
	Skip        *Input
	KeepSkipped bool
	// Window, unless nil, passes over rows that an earlier run has read.
	Window *Window
	// Absence is what to make of a field that a record leaves out.
	Absence Absence
	// Ruling, unless nil, says what has been decided about each row of an error file.
	Ruling func(file string, line int64) Ruling
	// KeepRejected stages each rejected row whose key can be read, marked as such.
	KeepRejected bool
	// Lenient makes NULL of bad and empty values, and rejects only the rows that cannot be cut into the source's fields.
	Lenient bool
	// Profiled asks for a Profile of the rows.
	Profiled bool
	// Reject takes each bad row, on any thread. An error from it ends the load.
	Reject func(catalog.Reject) error
}

// Targets lists the fields that the inputs fill.
func (p *Plan) Targets() []catalog.Field {
	fields := make([]catalog.Field, len(p.Inputs))
	for i, input := range p.Inputs {
		fields[i] = input.Target
	}
	return fields
}

// An Input is where one field's values come from: Expr, or else a source field.
type Input struct {
	Target catalog.Field
	Source int
	Expr   *batch.Expression
	Key    bool
	// Timing says that the field places a row in time, so that one which deletes needs it too.
	Timing bool
	Spaces value.Spaces
}

// A Validator carries out a Plan.
type Validator struct {
	plan      Plan
	columns   []*column
	gone      *column
	skip      *column
	readers   []*reader         // of every column, expression and window
	evidence  []*value.Evidence // by dialect
	window    *window
	keys      *keyHashes
	screen    *screen
	digest    *keys.Digest
	spellings map[string]string
	read      atomic.Int64
	spared    atomic.Int64
	skips     Skips
	profile   *Profile
	// staging describes the rows of the last reading. It has a Relation once Stage has kept them.
	staging apply.Staged
	// expressions serialises the SQL layer's evaluation.
	expressions sync.Mutex

	mu     sync.Mutex
	blocks source.Reader
	spans  []span
	end    int64 // the position after the last block
	notes  []string
}

// New checks a plan.
func New(plan Plan) (v *Validator, err error) {
	v = &Validator{plan: plan, notes: slices.Clone(plan.Source.Notes), spellings: map[string]string{}, evidence: newEvidence(plan.Source)}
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
	if err == nil && plan.Skip != nil {
		v.skip, err = v.newColumn(*plan.Skip)
	}
	if err == nil && plan.Window != nil {
		v.window, err = v.newWindow(*plan.Window)
	}
	return v, err
}

// Attach starts a reading of the source, as rows that one query of tx may
// consume. That query fails with value.ErrUnsettled if Settle must come first.
func (v *Validator) Attach(ctx context.Context, tx store.Tx) (apply.Staged, error) {
	staged, columns, err := v.start()
	if err != nil {
		return staged, err
	}
	staged.Relation, err = tx.Attach(ctx, store.Feed{Columns: columns, Bulk: v.plan.Size > bulkSize, Cursor: func() store.Cursor {
		c := newCursor(v, columns)
		return func() (batch.Batch, error) { return c.next(ctx) }
	}})
	return staged, err
}

// Literals reads a source of a few rows into constants, and counts the valid ones.
func (v *Validator) Literals(ctx context.Context) (apply.Staged, int64, error) {
	staged, columns, err := v.start()
	row := func(value func(column int) query.Literal) *query.Select {
		s := &query.Select{}
		for i, c := range columns {
			s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: value(i)})
		}
		return s
	}
	var rows query.Union
	for c := newCursor(v, columns); err == nil; {
		var b batch.Batch
		b, err = c.next(ctx)
		for i := 0; i < b.Len() && err == nil; i++ {
			rows = append(rows, row(func(c int) query.Literal {
				return query.Literal{Text: string(b[c].Format(nil, i)), Null: b[c].Nulls[i], Type: b[c].Type}
			}))
		}
	}
	if err != io.EOF {
		return staged, 0, err
	}
	switch staged.Relation = rows; len(rows) {
	case 0:
		none := row(func(c int) query.Literal { return query.Literal{Null: true, Type: columns[c].Type} })
		none.Limit, staged.Relation = new(int64(0)), none
	case 1:
		staged.Relation = rows[0]
	}
	return staged, int64(len(rows)), nil
}

func (v *Validator) start() (staged apply.Staged, columns []query.Ref, err error) {
	if err = v.closeBlocks(); err == nil {
		v.blocks, err = v.plan.Source.Open()
	}
	v.spans, v.end = nil, 0
	v.read.Store(0)
	v.skips.reset()
	v.spared.Store(0)
	v.window.reset()
	staged.Fields = v.plan.Targets()
	for _, f := range staged.Fields {
		columns = append(columns, query.FieldRef("", f))
	}
	columns = append(columns, apply.Position)
	if staged.HasGone = v.gone != nil; staged.HasGone {
		columns = append(columns, apply.Gone)
	}
	for _, c := range v.columns {
		if c.sparse != nil {
			staged.Sparse, columns = append(staged.Sparse, c.Target), append(columns, apply.Absent(c.Target))
		}
	}
	if v.plan.KeepRejected {
		columns = append(columns, apply.Rejected)
	}
	if v.plan.Profiled {
		v.profile = &Profile{}
	}
	v.staging = staged
	return staged, columns, err
}

// take reads the next block, and returns the position of its first line.
func (v *Validator) take(b *source.Block) (int64, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.blocks.Next(b); err != nil {
		return 0, err
	}
	start := v.end
	v.spans, v.end = append(v.spans, span{start, b.FirstLine, b.LineCount, b.File}), start+b.LineCount
	return start, nil
}

// Read is the number of rows that have been read.
func (v *Validator) Read() int64 { return v.read.Load() }

// Nulled counts, for each of the plan's Inputs, the bad values that a lenient reading has made NULL.
func (v *Validator) Nulled() []int64 {
	counts := make([]int64, len(v.columns))
	for i, c := range v.columns {
		counts[i] = c.nulled.Load()
	}
	return counts
}

// Notes say what was detected.
func (v *Validator) Notes() []string { return v.notes }

// Spellings has, by field, what Settle found.
func (v *Validator) Spellings() map[string]string { return v.spellings }

// Close ends the reading.
func (v *Validator) Close() error {
	v.ForgetKeys()
	return v.closeBlocks()
}

func (v *Validator) closeBlocks() error {
	if v.blocks == nil {
		return nil
	}
	defer func() { v.blocks = nil }()
	return v.blocks.Close()
}
