// Package parquet reads Parquet files, a page of each column at a time, as the
// text that MySQL spells their values in. Lists and maps arrive as JSON.
package parquet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

const (
	maxPage = 128 << 20
	maxRow  = 32 << 20
)

var errLongRow = catalog.OverLimit.Errorf("a row takes more than 32 MiB")

// Open reads a file's schema. A row's line is its number, from 1.
func Open(f source.File) (*source.Source, error) {
	r, err := newReader(f, nil)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	binary := r.findBinary()
	rows := &source.Source{Open: func() (source.Reader, error) { return newReader(f, binary) }}
	for _, n := range r.fields {
		field := catalog.SourceField{Name: n.name, Type: textType}
		if n.form == scalar {
			field.Type = r.leaves[n.first].typ
		}
		rows.Fields = append(rows.Fields, field)
		if slices.Contains(binary[n.first:n.end], true) {
			rows.Notes = append(rows.Notes, n.name+": bytes, as hexadecimal")
		}
	}
	return rows, nil
}

type reader struct {
	io.Closer
	assembler
	name   string
	file   *file.Reader
	fields []*node
	// broken has, by field, why the rest of the row group cannot be read. That
	// stops only a load which reads the field.
	broken []error
	group  int   // the next one
	left   int64 // rows in the group
	rows   int64 // read so far
}

// newReader spells as hexadecimal the columns that are marked in binary, which may be nil.
func newReader(f source.File, binary []bool) (*reader, error) {
	contents, err := f.Open()
	if err != nil {
		return nil, err
	}
	r := &reader{Closer: contents, name: f.Name}
	if err := r.readSchema(io.NewSectionReader(contents, 0, f.Size), binary); err != nil {
		_ = contents.Close()
		return nil, err
	}
	return r, nil
}

func (r *reader) readSchema(contents *io.SectionReader, binary []bool) (err error) {
	defer contain(&err)
	if err := checkFooter(contents); err != nil {
		return unreadable(err)
	}
	props := parquet.NewReaderProperties(nil)
	props.BufferedStreamEnabled = true // or a whole column of a row group is held
	props.MaxCompressedPageSize, props.MaxUncompressedPageSize = maxPage, maxPage
	if r.file, err = file.NewParquetReader(contents, file.WithReadProps(props)); err != nil {
		return unreadable(err)
	}
	schema := r.file.MetaData().Schema
	r.fields = flatten("", new(shaper).members(schema.Root(), levels{}))
	if n := len(r.fields); n == 0 || n > catalog.MaxFields {
		return catalog.OverLimit.Errorf("it has %d fields, and a table holds from 1 to 1000", n)
	}
	for i := range schema.NumColumns() {
		r.leaves = append(r.leaves, describe(schema.Column(i), binary != nil && binary[i]))
	}
	r.columns, r.broken = make([]column, len(r.leaves)), make([]error, len(r.fields))
	return nil
}

// findBinary marks the columns of plain bytes that are not text. Only their
// values can tell, since older writers store strings as plain bytes.
func (r *reader) findBinary() []bool {
	binary := make([]bool, len(r.leaves))
	for i, l := range r.leaves {
		for group := 0; l.isBytes && !binary[i] && group < r.file.NumRowGroups(); group++ {
			c, err := r.openColumn(group, i)
			binary[i] = err == nil && holdsBinary(c) // the reading meets any error again
		}
	}
	return binary
}

func (r *reader) openColumn(group, leaf int) (c column, err error) {
	defer contain(&err)
	chunk, err := r.file.RowGroup(group).Column(leaf)
	if err != nil {
		return nil, unreadable(err)
	}
	return r.leaves[leaf].open(chunk), nil
}

func (r *reader) Next(b *source.Block) (err error) {
	defer contain(&err)
	b.Reset(r.name, r.rows+1, len(r.fields))
	for !b.Full() && (r.left > 0 || r.group < r.file.NumRowGroups()) {
		if r.left <= 0 {
			r.nextGroup()
		} else if err := r.addRow(b); err != nil {
			return err
		}
	}
	switch {
	case len(b.Lines) > 0:
		return nil
	case r.rows < r.file.NumRows(): // some writers leave the total at 0
		return unreadable(fmt.Errorf("it holds %d of its %d rows", r.rows, r.file.NumRows()))
	}
	return io.EOF
}

func (r *reader) nextGroup() {
	r.left = r.file.RowGroup(r.group).NumRows()
	for i, n := range r.fields {
		r.broken[i] = nil
		for leaf := n.first; leaf < n.end && r.left > 0 && r.broken[i] == nil; leaf++ {
			var err error
			if r.columns[leaf], err = r.openColumn(r.group, leaf); err != nil {
				r.breakField(i, r.rows+1, err)
			}
		}
	}
	r.group++
}

func (r *reader) breakField(i int, row int64, cause error) {
	r.broken[i] = fmt.Errorf("%s: row %d: %s: %w", r.name, row, r.fields[i].name, cause)
}

// addRow fails only where no field can be read, and so nothing shows that the row is there.
func (r *reader) addRow(b *source.Block) error {
	r.rows, r.left = r.rows+1, r.left-1
	rowStart := len(b.Text)
	for i := range r.fields {
		if r.broken[i] == nil {
			r.addCell(b, i, rowStart)
		}
		if r.broken[i] != nil {
			b.Cells = append(b.Cells, b.StoreBad([]byte("unreadable"), r.broken[i]))
		}
	}
	if !slices.Contains(r.broken, nil) {
		return errors.Unwrap(r.broken[0])
	}
	b.EndRecord(r.rows)
	return nil
}

func (r *reader) addCell(b *source.Block, field, rowStart int) {
	n, start := r.fields[field], len(b.Text)
	text, isNull, err := r.appendField(b.Text, n)
	if err == nil && len(text)-rowStart > maxRow {
		err = errLongRow
	}
	switch {
	case err != nil:
		r.breakField(field, r.rows, err)
	case isNull:
		b.AppendNull()
	default:
		cell := source.Cell{Start: int32(start), End: int32(len(text))}
		b.Text, b.Cells = text, append(b.Cells, cell)
		switch {
		case n.form != scalar, len(text) == start:
		case r.leaves[n.first].typ.Kind == "":
			b.Mark(cell, source.Number)
		case r.leaves[n.first].isBytes:
			b.MarkRaw(cell)
		}
	}
}

// contain turns into an error the panics with which the decoder meets some
// damaged files.
func contain(err *error) {
	if p := recover(); p != nil {
		*err = unreadable(fmt.Errorf("%v", p))
	}
}

func unreadable(err error) error {
	return catalog.BadSource.Errorf("it cannot be read as Parquet (%w); if it is damaged or cut short, get the file again", err)
}
