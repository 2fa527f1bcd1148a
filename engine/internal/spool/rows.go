package spool

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// Rows is a stream that has been read to its end, and can be read again.
// A row's line is its number in the stream.
type Rows struct {
	source.Source
	Count  int64
	buffer *Buffer
	blocks []block
}

// A block is stored as its text and then its cells. A cell is two varints: its
// length plus one, or 0 alone for NULL, and its distance from the cell before.
type block struct {
	firstLine, count int64
	offset           int64
	text, size       int
	flaws            map[int64]string // by line
}

// Read spools a stream into dir, and closes it. A record that comes with a
// catalog.FieldCount error becomes a flaw.
func Read(ctx context.Context, dir string, stream *source.Stream) (*Rows, error) {
	defer stream.Close() //nolint:errcheck // all that it had to give has been read
	rows := &Rows{Source: source.Source{Fields: stream.Fields}, buffer: NewBuffer(dir)}
	rows.Open = func() (source.Reader, error) { return &rowReader{rows, rows.blocks}, nil }
	if err := rows.fill(ctx, stream); err != nil {
		_ = rows.Close()
		return nil, err
	}
	return rows, nil
}

// fill stores each block while it builds the next.
func (r *Rows) fill(ctx context.Context, stream *source.Stream) error {
	var storing errgroup.Group
	defer storing.Wait() //nolint:errcheck // it has been heard, unless there is another failure
	b, spare := new(source.Block), new(source.Block)
	var flaws map[int64]string
	b.Reset("", 1, len(stream.Fields))
	for ; ; r.Count++ {
		switch err := stream.Next(b); {
		case err == nil:
		case err == io.EOF:
			if err := storing.Wait(); err != nil {
				return err
			}
			return r.add(b, flaws)
		case !errors.Is(err, catalog.FieldCount):
			return err
		case flaws == nil:
			flaws = map[int64]string{r.Count + 1: err.Error()}
		default:
			flaws[r.Count+1] = err.Error()
		}
		b.EndRecord(r.Count + 1)
		if b.Full() {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			if err := storing.Wait(); err != nil {
				return err
			}
			full, itsFlaws := b, flaws
			storing.Go(func() error { return r.add(full, itsFlaws) })
			b, spare, flaws = spare, full, nil
			b.Reset("", r.Count+2, len(stream.Fields))
		}
	}
}

func (r *Rows) add(b *source.Block, flaws map[int64]string) error {
	text, end := len(b.Text), int32(0)
	for _, c := range b.Cells {
		if c.IsNull() {
			b.Text = append(b.Text, 0)
			continue
		}
		b.Text = binary.AppendVarint(binary.AppendUvarint(b.Text, uint64(c.End-c.Start)+1), int64(c.Start-end))
		end = c.End
	}
	r.blocks = append(r.blocks, block{b.FirstLine, b.LineCount, r.buffer.Size(), text, len(b.Text), flaws})
	_, err := r.buffer.Write(b.Text)
	return err
}

// Size is about how many bytes the rows take.
func (r *Rows) Size() int64 { return r.buffer.Size() }

// Close frees the rows.
func (r *Rows) Close() error { return r.buffer.Close() }

type rowReader struct {
	rows *Rows
	rest []block
}

func (r *rowReader) Next(b *source.Block) error {
	if len(r.rest) == 0 {
		return io.EOF
	}
	stored := &r.rest[0]
	b.Reset("", stored.firstLine, len(r.rows.Fields))
	b.Text, b.LineCount, b.Decode = slices.Grow(b.Text, stored.size)[:stored.size], stored.count, stored.decode
	r.rest = r.rest[1:]
	_, err := io.ReadFull(io.NewSectionReader(r.rows.buffer.Reader(), stored.offset, int64(stored.size)), b.Text)
	return err
}

func (stored *block) decode(b *source.Block) {
	cells, end := b.Text[stored.text:], int32(0)
	b.Text = b.Text[:stored.text]
	b.UTF8 = utf8.Valid(b.Text)
	// Cells touch, so each is valid alone only if no character spans two.
	splits := func(at int32) bool { return int(at) < len(b.Text) && !utf8.RuneStart(b.Text[at]) }
	for line := stored.firstLine; line < stored.firstLine+stored.count; line++ {
		first := len(b.Cells)
		for range b.Width {
			length, n := binary.Uvarint(cells)
			cells = cells[n:]
			if length == 0 {
				b.AppendNull()
				continue
			}
			gap, n := binary.Varint(cells)
			start := end + int32(gap)
			cells, end = cells[n:], start+int32(length-1)
			b.Cells, b.UTF8 = append(b.Cells, source.Cell{Start: start, End: end}), b.UTF8 && !splits(start) && !splits(end)
		}
		if message, flawed := stored.flaws[line]; flawed {
			b.Flaws = append(b.Flaws, source.Flaw{Line: line, Code: catalog.FieldCount, Message: message, Values: b.Values(b.Cells[first:])})
			b.Cells = b.Cells[:first]
		} else {
			b.Lines = append(b.Lines, line)
		}
	}
}

func (r *rowReader) Close() error { return nil }
