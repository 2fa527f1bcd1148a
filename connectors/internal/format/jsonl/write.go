package jsonl

import (
	"io"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors/internal/format/spell"
	"github.com/prism/prism/connectors/source"
)

// A Writer writes an object on each line, with a key for every field.
type Writer struct {
	*spell.Writer
	keys [][]byte // each with what goes before and after it
}

// NewWriter starts a file.
func NewWriter(to io.Writer, fields []catalog.SourceField) *Writer {
	w, before := &Writer{}, byte('{')
	for _, f := range fields {
		w.keys = append(w.keys, append(source.AppendJSONString([]byte{before}, []byte(f.Name)), ':'))
		before = ','
	}
	w.Writer = spell.NewWriter(to, w.appendRows)
	return w
}

// Close ends the file, which takes nothing.
func (*Writer) Close() error { return nil }

func (w *Writer) appendRows(dst []byte, b batch.Batch, _ int64) ([]byte, error) {
	for row := range b.Len() {
		for i := range b {
			dst = appendValue(append(dst, w.keys[i]...), &b[i], row)
		}
		dst = append(dst, '}', '\n')
	}
	return dst, nil
}

func appendValue(dst []byte, v *batch.Vector, row int) []byte {
	switch t := &v.Type; {
	case v.Nulls[row]:
		return append(dst, "null"...)
	case t.IsTime(), t.Kind == catalog.Time:
		return append(v.Format(append(dst, '"'), row), '"')
	case t.Kind == catalog.Year: // without the zeros of 0000
		return strconv.AppendInt(dst, v.Ints[row], 10)
	case t.Kind == catalog.JSON && (v.Text(row)[0] == '"' || v.Text(row)[0] == 'n'): // which would load as the text within, or as NULL
	case t.Kind.Form() != catalog.AsText, t.Kind == catalog.MultiInstance, t.Kind == catalog.JSON:
		return spell.Value(dst, v, row)
	}
	return source.AppendJSONString(dst, v.Text(row))
}
