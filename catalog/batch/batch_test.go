package batch_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

func show(v *batch.Vector) (rows []string) {
	for i, null := range v.Nulls {
		if null {
			rows = append(rows, "NULL")
		} else {
			rows = append(rows, string(v.Format(nil, i)))
		}
	}
	return rows
}

func TestFormat(t *testing.T) {
	money := catalog.Type{Kind: catalog.Decimal, Size: 18, Scale: 2}
	for _, c := range []struct {
		typ  catalog.Type
		n    int64
		want string
	}{
		{catalog.Type{Kind: catalog.BigInt}, math.MinInt64, "-9223372036854775808"},
		{money, -5, "-0.05"},
		{money, 0, "0.00"},
		{money, 123450, "1234.50"},
		{catalog.Type{Kind: catalog.Date}, -1, "1969-12-31"},
		{catalog.Type{Kind: catalog.DateTime}, 1e6, "1970-01-01 00:00:01"},
		{catalog.Type{Kind: catalog.Timestamp, Scale: 3}, -750_000, "1969-12-31 23:59:59.250"},
	} {
		v := batch.Vector{Type: c.typ}
		v.AppendInt(c.n)
		assert.Equal(t, "x="+c.want, string(v.Format([]byte("x="), 0)))
	}
}

func TestEveryLayoutKeepsItsRowsInStep(t *testing.T) {
	b := batch.New(
		catalog.Type{Kind: catalog.Int}, catalog.Type{Kind: catalog.Decimal, Size: 38, Scale: 1},
		catalog.Type{Kind: catalog.Double}, catalog.Type{Kind: catalog.Text})
	for n, word := range []string{"zero", "one", ""} {
		b[0].AppendInt(int64(n))
		b[1].AppendWide(batch.Int128{Hi: -1, Lo: uint64(n)})
		b[2].AppendFloat(float64(n) / 4)
		b[3].AppendText([]byte(word))
		for i := range b {
			b[i].AppendNull()
		}
	}
	for i := range b {
		b[i].Remove([]bool{true, false, false, true, false, true})
	}
	assert.Equal(t, 3, b.Len())
	assert.Equal(t, []string{"NULL", "1", "2"}, show(&b[0]))
	assert.Equal(t, []string{"NULL", "-1844674407370955161.5", "-1844674407370955161.4"}, show(&b[1]))
	assert.Equal(t, []string{"NULL", "0.25", "0.5"}, show(&b[2]))
	assert.Equal(t, []string{"NULL", "one", ""}, show(&b[3]))

	b.Reset()
	b[3].AppendText([]byte("again"))
	assert.Zero(t, b.Len())
	assert.Equal(t, []string{"again"}, show(&b[3]))
}
