package load

import (
	"bytes"
	"context"
	"io"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/apply"
)

// keptRows makes a source of a held run's kept rows, in which each has the file, the line
// and the position that it had. Its fields have the names of their columns, and the last is KeptCells.
type keptRows struct {
	// tx is one of its own, since the load's is busy while it pulls the rows in.
	tx      *access.Tx
	kept    apply.Kept
	columns []query.Ref
	index   map[query.Ref]int // among the columns
	shown   []shownColumn     // as the source's fields
}

// A shownColumn has the index of a source field's values and, if rows may leave it out, of their Absent marks.
type shownColumn struct {
	values, absent int
	sparse         bool
}

func newKeptRows(tx *access.Tx, kept apply.Kept) *keptRows {
	k := &keptRows{tx: tx, kept: kept, columns: kept.All()[kept.SourceRows()], index: map[query.Ref]int{}}
	for i, c := range k.columns {
		k.index[c] = i
	}
	for i, c := range k.columns {
		switch fields := kept.Source.Fields; {
		case i < len(fields):
			absent, sparse := k.index[apply.Absent(fields[i])]
			k.shown = append(k.shown, shownColumn{values: i, absent: absent, sparse: sparse})
		case c == apply.Gone, c == apply.Rejected, c == apply.KeptCells:
			k.shown = append(k.shown, shownColumn{values: i})
		}
	}
	return k
}

func (k *keptRows) close() { k.tx.Rollback() }

func (k *keptRows) source(ctx context.Context) *source.Source {
	rows := &source.Source{Open: func() (source.Reader, error) { return k.open(ctx) }}
	for _, shown := range k.shown {
		c := k.columns[shown.values]
		rows.Fields = append(rows.Fields, catalog.SourceField{Name: c.Name, Type: c.Type, Sparse: shown.sparse})
	}
	return rows
}

func (k *keptRows) open(ctx context.Context) (source.Reader, error) {
	if err := k.tx.Open(ctx); err != nil {
		return nil, err
	}
	s := &query.Select{Columns: query.Pick(k.columns...), From: k.kept.SourceRows(), OrderBy: []query.Order{{Expr: apply.Position}}}
	batches, err := k.tx.Store().Query(ctx, s)
	if err != nil {
		return nil, err
	}
	return &keptReader{keptRows: k, batches: batches}, nil
}

type keptReader struct {
	*keptRows
	batches batch.Reader
	batch   batch.Batch // a copy, which blocks keep until they are decoded
	row     int
	start   int64 // the position of the next block's first line
}

// Next makes a block of those of a batch's rows that are in one file, and whose lines are all as far from their positions.
func (r *keptReader) Next(b *source.Block) error {
	if err := r.advance(); err != nil {
		return err
	}
	rows, first := r.batch, r.row
	files, lines, positions := &rows[r.index[apply.KeptFile]], rows[r.index[apply.KeptLine]].Ints, rows[r.index[apply.Position]].Ints
	file, offset := files.Text(first), lines[first]-positions[first]
	for r.row < rows.Len() && lines[r.row]-positions[r.row] == offset && bytes.Equal(files.Text(r.row), file) {
		r.row++
	}
	end := r.row
	b.Reset(string(file), r.start+offset, len(r.shown))
	b.UTF8, b.LineCount = true, positions[end-1]-r.start+1
	b.Decode = func(b *source.Block) {
		for row := first; row < end; row++ {
			r.appendRecord(b, rows, row)
			b.EndRecord(lines[row])
		}
	}
	r.start += b.LineCount
	return nil
}

// advance fetches a batch, if the rows of the last have all been read.
func (r *keptReader) advance() error {
	for r.row == r.batch.Len() {
		if r.batches == nil {
			return io.EOF
		}
		next, err := r.batches.Next()
		if err != nil {
			_ = r.Close() // it has only been read
			return err
		}
		r.batch, r.row = make(batch.Batch, len(next)), 0
		for i := range next {
			r.batch[i].Type = next[i].Type
		}
		next.CopyTo(r.batch)
	}
	return nil
}

func (k *keptRows) appendRecord(b *source.Block, rows batch.Batch, row int) {
	for _, c := range k.shown {
		switch values, absent := &rows[c.values], &rows[c.absent]; {
		case c.sparse && !absent.Nulls[row] && absent.Ints[row] != 0:
			b.Cells = append(b.Cells, source.Absent())
		case values.Nulls[row]:
			b.AppendNull()
		default:
			b.AppendCell(values.Format(b.Text[len(b.Text):], row))
		}
	}
}

func (r *keptReader) Close() error {
	if r.batches == nil {
		return nil
	}
	defer func() { r.batches = nil }()
	return r.batches.Close()
}
