// Package parquetfile writes batches as a Parquet file.
package parquetfile

import (
	"encoding/binary"
	"io"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"golang.org/x/sync/errgroup"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

const (
	wideBytes = 16
	// groupSize is about the most bytes of values in a row group, which is built in memory.
	groupSize = 64 << 20
)

// A Writer writes one file.
type Writer struct {
	file    *file.Writer
	group   file.BufferedRowGroupWriter // nil between two
	size    int                         // of the group
	columns []column
}

// New starts a file. It leaves w open in the end.
func New(w io.Writer, fields []catalog.SourceField) (*Writer, error) {
	nodes := make(schema.FieldList, len(fields))
	for i, f := range fields {
		logical, physical, length := typeOf(f.Type)
		var err error
		if nodes[i], err = schema.NewPrimitiveNodeLogical(f.Name, parquet.Repetitions.Optional, logical, physical, length, -1); err != nil {
			return nil, err
		}
	}
	root, err := schema.NewGroupNode("schema", parquet.Repetitions.Required, nodes, -1)
	if err != nil {
		return nil, err
	}
	// Such a file is read once or twice, and whole: dictionaries and statistics would not pay.
	properties := parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Snappy), parquet.WithDictionaryDefault(false), parquet.WithStats(false))
	unclosable := struct{ io.Writer }{w}
	return &Writer{file: file.NewParquetWriter(unclosable, root, file.WithWriterProps(properties)), columns: make([]column, len(fields))}, nil
}

func typeOf(t catalog.Type) (logical schema.LogicalType, physical parquet.Type, length int) {
	switch layout := batch.LayoutOf(t); {
	case layout == batch.Texts, t.Kind == catalog.Time: // Parquet's own times end at midnight
		return schema.StringLogicalType{}, parquet.Types.ByteArray, -1
	case layout == batch.Floats:
		return schema.NoLogicalType{}, parquet.Types.Double, -1
	case layout == batch.Wides && t.Kind != catalog.Decimal:
		return schema.NewDecimalLogicalType(20, 0), parquet.Types.FixedLenByteArray, wideBytes
	case layout == batch.Wides:
		return schema.NewDecimalLogicalType(int32(t.Size), int32(t.Scale)), parquet.Types.FixedLenByteArray, wideBytes
	case t.Kind == catalog.Decimal:
		return schema.NewDecimalLogicalType(int32(t.Size), int32(t.Scale)), parquet.Types.Int64, -1
	case t.Kind == catalog.Boolean:
		return schema.NoLogicalType{}, parquet.Types.Boolean, -1
	case t.Kind == catalog.Date:
		return schema.DateLogicalType{}, parquet.Types.Int32, -1
	case t.IsTime():
		return schema.NewTimestampLogicalType(false, schema.TimeUnitMicros), parquet.Types.Int64, -1
	}
	return schema.NoLogicalType{}, parquet.Types.Int64, -1
}

// Write adds rows, and encodes their columns side by side.
func (w *Writer) Write(batches ...batch.Batch) (err error) {
	if w.group == nil {
		if w.group, err = w.file.AppendBufferedRowGroupChecked(); err != nil {
			return err
		}
	}
	var encoding errgroup.Group
	encoding.SetLimit(runtime.GOMAXPROCS(0))
	for i := range w.columns {
		encoding.Go(func() error { return w.writeColumn(i, batches) })
	}
	if err := encoding.Wait(); err != nil {
		return err
	}
	for _, b := range batches {
		w.size += b.Size()
	}
	if w.size < groupSize {
		return nil
	}
	return w.endGroup()
}

func (w *Writer) writeColumn(i int, batches []batch.Batch) error {
	chunk, err := w.group.Column(i)
	if err != nil {
		return err
	}
	for _, b := range batches {
		if err := w.columns[i].write(chunk, &b[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) endGroup() error {
	group := w.group
	if group == nil {
		return nil
	}
	w.group, w.size = nil, 0
	return group.Close()
}

// Close ends the file.
func (w *Writer) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.file.Close()
}

// A column is the memory in which one column's values are handed over.
type column struct {
	levels []int16
	texts  []parquet.ByteArray
	floats []float64
	ints   []int64
	days   []int32
	truths []bool
	wides  []parquet.FixedLenByteArray
}

func (c *column) write(chunk file.ColumnChunkWriter, v *batch.Vector) (err error) {
	c.levels = slices.Grow(c.levels[:0], len(v.Nulls))[:len(v.Nulls)]
	for i, null := range v.Nulls {
		c.levels[i] = 1
		if null {
			c.levels[i] = 0
		}
	}
	switch w := chunk.(type) {
	case *file.ByteArrayColumnChunkWriter:
		text := func(i int) parquet.ByteArray { return v.Text(i) }
		if batch.LayoutOf(v.Type) != batch.Texts {
			text = func(i int) parquet.ByteArray { return v.Format(nil, i) }
		}
		_, err = w.WriteBatch(present(&c.texts, v, text), c.levels, nil)
	case *file.Float64ColumnChunkWriter:
		_, err = w.WriteBatch(present(&c.floats, v, func(i int) float64 { return v.Floats[i] }), c.levels, nil)
	case *file.Int64ColumnChunkWriter:
		_, err = w.WriteBatch(present(&c.ints, v, func(i int) int64 { return v.Ints[i] }), c.levels, nil)
	case *file.Int32ColumnChunkWriter:
		_, err = w.WriteBatch(present(&c.days, v, func(i int) int32 { return int32(v.Ints[i]) }), c.levels, nil)
	case *file.BooleanColumnChunkWriter:
		_, err = w.WriteBatch(present(&c.truths, v, func(i int) bool { return v.Ints[i] != 0 }), c.levels, nil)
	case *file.FixedLenByteArrayColumnChunkWriter:
		_, err = w.WriteBatch(present(&c.wides, v, func(i int) parquet.FixedLenByteArray {
			high := binary.BigEndian.AppendUint64(make([]byte, 0, wideBytes), uint64(v.Wides[i].Hi))
			return binary.BigEndian.AppendUint64(high, v.Wides[i].Lo)
		}), c.levels, nil)
	}
	return err
}

// present returns the values that are not NULL, in some memory that is used again.
func present[T any](memory *[]T, v *batch.Vector, value func(row int) T) []T {
	values := (*memory)[:0]
	for i, null := range v.Nulls {
		if !null {
			values = append(values, value(i))
		}
	}
	*memory = values
	return values
}
