package sqltype

import (
	"encoding/hex"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Rows reads batches as rows.
func Rows(r batch.Reader) sql.RowIter { return &rows{reader: r} }

type rows struct {
	reader batch.Reader
	cells  sql.Row // of the rows of a batch that have not been returned
	width  int
}

func (r *rows) Next(*sql.Context) (sql.Row, error) {
	for len(r.cells) == 0 {
		b, err := r.reader.Next()
		if err != nil {
			return nil, err
		}
		r.width, r.cells = len(b), make(sql.Row, len(b)*b.Len())
		for c := range b {
			value := values(&b[c])
			for i, null := range b[c].Nulls {
				if !null {
					r.cells[i*r.width+c] = value(i)
				}
			}
		}
	}
	row := r.cells[:r.width:r.width]
	r.cells = r.cells[r.width:]
	return row, nil
}

// Batches is for a reader that takes no rows.
func (r *rows) Batches() batch.Reader { return r.reader }

func (r *rows) Close(*sql.Context) error { return r.reader.Close() }

// Value returns one row of v.
func Value(v *batch.Vector, row int) any {
	switch {
	case v.Nulls[row]:
		return nil
	case v.Type.IsText(), v.Type.Kind == catalog.Currency, v.Type.Kind == catalog.Instance:
		return string(v.Text(row))
	}
	return values(v)(row)
}

// values returns a function that gives a row of v, which must not be NULL, as
// a value of the type that Of returns.
func values(v *batch.Vector) func(row int) any {
	t := v.Type
	switch layout := batch.LayoutOf(t); {
	case t.Kind == catalog.MultiInstance, t.Kind == catalog.JSON:
		return func(i int) any {
			document, _ := functions.ParseDocument(string(v.Text(i))) // the validator wrote it
			return document
		}
	case t.IsBytes():
		return func(i int) any {
			raw, _ := hex.AppendDecode([]byte{}, v.Text(i)) // the validator wrote it
			return raw
		}
	case t.Kind == catalog.Time:
		return func(i int) any { return types.Timespan(v.Ints[i]) }
	case t.Kind == catalog.Year:
		return as[int16](v)
	case t.Kind == catalog.Bit && layout == batch.Ints:
		return as[uint64](v)
	case layout == batch.Texts:
		all := string(v.Bytes)
		return func(i int) any { return all[v.Start(i):v.Ends[i]] }
	case layout == batch.Floats:
		return func(i int) any { return v.Floats[i] }
	case t.IsTime():
		return func(i int) any { return v.Time(i) }
	case t.Kind == catalog.Decimal && layout == batch.Wides:
		return func(i int) any {
			return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(v.Wides[i].Big()), -int32(t.Scale))
		}
	case t.Kind == catalog.Decimal:
		return func(i int) any { return apd.New(v.Ints[i], -int32(t.Scale)) }
	case layout == batch.Wides:
		return func(i int) any { return v.Wides[i].Lo }
	case t.Bits() == 64:
		return as[int64](v)
	case t.Bits() > 16:
		return either[int32, uint32](v)
	case t.Bits() == 16:
		return either[int16, uint16](v)
	}
	return either[int8, uint8](v)
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func as[T integer](v *batch.Vector) func(int) any { return func(i int) any { return T(v.Ints[i]) } }

func either[Signed, Unsigned integer](v *batch.Vector) func(int) any {
	if v.Type.Unsigned {
		return as[Unsigned](v)
	}
	return as[Signed](v)
}
