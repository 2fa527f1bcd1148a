package spool

import (
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// Rows is a stream that has been read to its end, and can be read again.
// A row's line is its number in the stream.
type Rows struct {
	source.Source
	Count int64
	full  *List[block]
	last  block // kept apart, since most streams have no more than this
}

type block struct {
	FirstLine, Count int64
	Text             []byte
	Cells            []int32          // each cell's start and end
	Flaws            map[int64]string // by line
}

// Read spools a stream into dir, and closes it. A record that comes with a
// catalog.FieldCount error becomes a flaw.
func Read(ctx context.Context, dir string, stream *source.Stream) (*Rows, error) {
	defer stream.Close() //nolint:errcheck // all that it had to give has been read
	rows := &Rows{Source: source.Source{Fields: stream.Fields}, full: New[block](dir)}
	rows.Open = func() (source.Reader, error) { return &rowReader{rows: rows}, nil }
	var b source.Block
	flaws := map[int64]string{}
	b.Reset("", 1, len(stream.Fields))
	for line := int64(1); ; line++ {
		err := stream.Next(&b)
		if err == io.EOF {
			rows.last, rows.Count = pack(&b, flaws), line-1
			return rows, nil
		}
		if errors.Is(err, catalog.FieldCount) {
			flaws[line], err = err.Error(), nil
		}
		if b.EndRecord(line); err == nil && b.Full() {
			if err = context.Cause(ctx); err == nil {
				err = rows.full.Add(pack(&b, flaws))
			}
			b.Reset("", line+1, b.Width)
			clear(flaws)
		}
		if err != nil {
			_ = rows.Close()
			return nil, err
		}
	}
}

func pack(b *source.Block, flaws map[int64]string) block {
	cells := make([]int32, 0, 2*len(b.Cells))
	for _, c := range b.Cells {
		cells = append(cells, c.Start, c.End)
	}
	return block{b.FirstLine, b.LineCount, b.Text, cells, flaws}
}

// Size is about how many bytes the rows take.
func (r *Rows) Size() int64 { return r.full.Size() }

// Close frees the rows.
func (r *Rows) Close() error { return r.full.Close() }

type rowReader struct {
	rows  *Rows
	full  *Reader[block]
	ended bool
}

func (r *rowReader) Next(b *source.Block) error {
	packed, err := r.next()
	if err != nil {
		return err
	}
	b.Reset("", packed.FirstLine, len(r.rows.Fields))
	b.Text, b.LineCount = append(b.Text, packed.Text...), packed.Count
	b.Decode = packed.decode
	return nil
}

func (packed block) decode(b *source.Block) {
	// Cells touch, so only ASCII shows that each of them is valid alone.
	b.UTF8 = utf8.RuneCount(b.Text) == len(b.Text) && utf8.Valid(b.Text)
	cells := packed.Cells
	for line := packed.FirstLine; line < packed.FirstLine+packed.Count; line++ {
		first := len(b.Cells)
		for range b.Width {
			b.Cells, cells = append(b.Cells, source.Cell{Start: cells[0], End: cells[1]}), cells[2:]
		}
		if message, flawed := packed.Flaws[line]; flawed {
			b.Flaws = append(b.Flaws, source.Flaw{Line: line, Code: catalog.FieldCount, Message: message, Values: b.Values(b.Cells[first:])})
			b.Cells = b.Cells[:first]
		} else {
			b.Lines = append(b.Lines, line)
		}
	}
}

func (r *rowReader) next() (packed block, err error) {
	if r.ended {
		return packed, io.EOF
	}
	if r.rows.full.Size() > 0 {
		if r.full == nil {
			r.full = r.rows.full.Values()
		}
		if err := r.full.Next(&packed); err != io.EOF {
			return packed, err
		}
	}
	r.ended = true
	return r.rows.last, nil
}

func (r *rowReader) Close() error { return nil }
