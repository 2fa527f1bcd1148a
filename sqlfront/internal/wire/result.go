package wire

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/sqltypes"
	"github.com/dolthub/vitess/go/vt/proto/query"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/sqlfront/internal/charset"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/heap"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// sendSize is about how many bytes of rows are sent at a time.
const (
	sendSize  = 1 << 20
	valueSize = 32
)

// A sender sends a result in parts.
type sender struct {
	schema  sql.Schema
	fields  []*query.Field // none for a statement without rows
	charset charset.Set
	shift   shift
	send    func(*sqltypes.Result) error
	// kept says that a part may still be in use after it has been sent, as by a cursor.
	kept bool
}

// stream sends all but the last part of some rows, and closes them.
func (s sender) stream(ctx *sql.Context, rows sql.RowIter) (last *sqltypes.Result, err error) {
	count := int64(-1)
	defer func() {
		closeErr := rows.Close(ctx)
		err = cmp.Or(err, closeErr)
		if count >= 0 {
			ctx.GetLastQueryInfo().FoundRows.Store(count)
		}
	}()
	if s.shift, err = shiftOf(ctx, s.schema); err != nil {
		return nil, err
	}
	if batches := batchesOf(rows); batches != nil {
		last, count, err = s.batches(ctx, batches)
	} else {
		last, err = s.rows(ctx, rows)
	}
	if err != nil {
		return nil, err
	}
	return last, s.encode(last)
}

// sendPart sends a part that is not the last.
func (s sender) sendPart(ctx *sql.Context, part *sqltypes.Result) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := s.encode(part); err != nil {
		return err
	}
	return s.send(part)
}

// encode converts a part's texts to the client's character set, in place.
func (s sender) encode(part *sqltypes.Result) error {
	if s.charset.IsUTF8() {
		return nil
	}
	for _, row := range part.Rows {
		for i, value := range row {
			if value.IsNull() || !isText(s.fields[i].Type) {
				continue
			}
			text, err := s.charset.Encode(value.Raw())
			if err != nil {
				return fmt.Errorf("%s: %w", s.schema[i].Name, err)
			}
			row[i] = sqltypes.MakeTrusted(value.Type(), text)
		}
	}
	return nil
}

// batchesOf returns the store's own result, if that is all there is to some rows.
func batchesOf(rows sql.RowIter) batch.Reader {
	switch rows := rows.(type) {
	case interface{ Batches() batch.Reader }:
		return rows.Batches()
	case interface{ GetIter() sql.RowIter }: // which acts only when it is closed
		return batchesOf(rows.GetIter())
	}
	return nil
}

func (s sender) rows(ctx *sql.Context, rows sql.RowIter) (*sqltypes.Result, error) {
	part, schema := &sqltypes.Result{Fields: s.fields}, s.shift.schema(s.schema)
	var text []byte // holds many values, to spare an allocation for each
	for size := 0; ; {
		row, err := rows.Next(ctx)
		if err == io.EOF {
			return functions.Respelled(part), nil
		} else if err != nil {
			return nil, err
		}
		if len(part.Fields) == 0 {
			noteOutcome(part, row)
			continue
		}
		// The row is copied here, and again into a packet.
		if err := heap.Require(2*functions.TotalSize(row), "a row of this length"); err != nil {
			return nil, err
		}
		row = s.shift.row(row)
		values := make([]sqltypes.Value, len(schema))
		for i, column := range schema {
			if cap(text) < 64 {
				text = make([]byte, 0, 8<<10)
			}
			if row[i] != nil {
				if values[i], err = column.Type.SQL(ctx, text, functions.Spellable(row[i])); err != nil {
					return nil, err
				}
			}
			n := values[i].Len()
			text, size = text[min(n, cap(text)):min(n, cap(text))], size+n+valueSize
		}
		if part.Rows = append(part.Rows, values); size >= sendSize {
			if err := s.sendPart(ctx, functions.Respelled(part)); err != nil {
				return nil, err
			}
			part, size = &sqltypes.Result{Fields: part.Fields}, 0
		}
	}
}

func noteOutcome(result *sqltypes.Result, row sql.Row) {
	if types.IsOkResult(row) {
		ok := types.GetOkResult(row)
		result.RowsAffected, result.InsertID = ok.RowsAffected, ok.InsertID
		if ok.Info != nil {
			// vitess writes a # before the text, which the mariadb client takes for its length.
			result.Info = fmt.Sprintf("%-*s", int('#'), ok.Info)
		}
	}
}

// batches spells values a column at a time, and never boxes one.
func (s sender) batches(ctx *sql.Context, r batch.Reader) (part *sqltypes.Result, count int64, err error) {
	part = &sqltypes.Result{Fields: s.fields}
	var text []byte
	var values []sqltypes.Value
	for {
		b, err := r.Next()
		if err == io.EOF {
			return part, count, nil
		} else if err != nil {
			return nil, 0, err
		}
		s.shift.batch(b)
		first, width := len(values), len(b)
		values, count = slices.Grow(values, width*b.Len())[:first+width*b.Len()], count+int64(b.Len())
		for c := range b {
			if text, err = spell(ctx, text, s.schema[c].Type, &b[c], values[first+c:], width); err != nil {
				return nil, 0, err
			}
		}
		if part.Rows = slices.AppendSeq(part.Rows, slices.Chunk(values[first:], width)); len(text)+valueSize*len(values) < sendSize {
			continue
		}
		if err := s.sendPart(ctx, part); err != nil {
			return nil, 0, err
		}
		if s.kept {
			part, text, values = &sqltypes.Result{Fields: part.Fields}, nil, nil
		}
		part.Rows, text, values = part.Rows[:0], text[:0], values[:0]
	}
}

// spell appends a vector's values to text, and points every so many of the values at them.
func spell(ctx *sql.Context, text []byte, t sql.Type, v *batch.Vector, values []sqltypes.Value, stride int) (_ []byte, err error) {
	kind, asStored := t.Type(), isSpelledAsStored(t, v.Type)
	for i, null := range v.Nulls {
		start := len(text)
		switch {
		case null:
			values[i*stride] = sqltypes.NULL
			continue
		case asStored:
			text = v.Format(text, i)
		default:
			if text, err = sqltype.AppendText(ctx, text, t, sqltype.Value(v, i)); err != nil {
				return nil, err
			}
		}
		values[i*stride] = sqltypes.MakeTrusted(kind, text[start:])
	}
	return text, nil
}

func isSpelledAsStored(t sql.Type, stored catalog.Type) bool {
	declared, ok := sqltype.From(t)
	switch {
	case !ok, stored.Kind == catalog.Double, stored.Kind == catalog.MultiInstance, stored.Kind == catalog.Bit, stored.IsBytes(), declared.Zerofill > 0:
		return false
	case batch.LayoutOf(stored) == batch.Texts:
		return batch.LayoutOf(declared) == batch.Texts
	}
	return declared.Kind == stored.Kind && declared.Scale == stored.Scale
}
