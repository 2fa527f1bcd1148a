package dialect

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// narrow is the most digits of a decimal that DuckDB holds in 64 bits.
const narrow = 18

// numeric renders the casts and the arithmetic that DuckDB would not compute
// exactly as they stand.
func numeric(c query.Call, args []string) (sql string, ok bool) {
	if len(args) == 0 {
		return "", false
	}
	from := c.Args[0].ResultType()
	switch {
	case c.Op == query.Hash:
		return "CAST(hash(" + strings.Join(args, ", ") + ") >> 1 AS BIGINT)", true
	case c.Op == query.Cast:
		return convert(args[0], from, c.Type), true
	case c.Op == query.TryCast:
		return "TRY_" + cast(args[0], c.Type), true
	case c.Op == query.Round && from.Kind == catalog.Double:
		return "round_even(" + args[0] + ", 0)", true
	case c.Op == query.Multiply && c.Type.Size > narrow && from.Size <= narrow:
		// The product of two narrow decimals would be narrow too.
		from.Size = narrow + 1
		return fmt.Sprintf("(%s * %s)", cast(args[0], from), args[1]), true
	case c.Op == query.Divide && from.Kind != catalog.Double:
		return quotient(args[0], args[1], from, c.Args[1].ResultType(), c.Type), true
	}
	return "", false
}

func convert(sql string, from, to catalog.Type) string {
	switch {
	case from.Kind == catalog.Double && to.Kind == catalog.Decimal:
		// By way of its shortest spelling, 1.005 is not 1.00499….
		sql = cast(sql, catalog.Type{Kind: catalog.Text})
	case from.Kind == catalog.Decimal && from.Size == from.Scale && to.IsText():
		// Without room for it, the zero before the point is left out.
		from.Size++
		sql = cast(sql, from)
	}
	return cast(sql, to)
}

// quotient divides as integers, since DuckDB's decimal quotient is a DOUBLE.
func quotient(a, b string, dividend, divisor, result catalog.Type) string {
	if dividend.Bits() > 0 && divisor.Bits() > 0 && result.Bits() > 0 {
		return fmt.Sprintf("(%s // %s)", a, b)
	}
	shift := result.Scale - dividend.Scale + divisor.Scale
	sql := fmt.Sprintf("(%s // %s)", digits(a, dividend, max(shift, 0)), digits(b, divisor, max(-shift, 0)))
	if result.Scale == 0 {
		return cast(sql, result)
	}
	size := narrow
	if result.Size > narrow {
		size = catalog.MaxPrecision
	}
	return fmt.Sprintf("(CAST(%s AS DECIMAL(%d,0)) * 0.%s1)", sql, size, strings.Repeat("0", result.Scale-1))
}

// digits makes an integer of an exact number's digits and some more zeros, in
// 64 bits where it can, since those divide many times as fast.
func digits(sql string, t catalog.Type, zeros int) string {
	tenTo := func(n int) string { return "1" + strings.Repeat("0", n) }
	size := t.Size
	if t.Bits() > 0 {
		size = len(strconv.FormatUint(math.MaxUint64>>(64-t.Bits()), 10))
	}
	switch {
	case t.Scale == 0:
	case t.Size+t.Scale <= narrow:
		sql = fmt.Sprintf("CAST(%s * CAST(%s AS DECIMAL(%d,0)) AS BIGINT)", sql, tenTo(t.Scale), t.Scale+1)
	case t.Scale <= narrow/3:
		sql = fmt.Sprintf("CAST(%s AS DECIMAL(38,%d)) * %s", sql, t.Scale, tenTo(t.Scale))
	default: // moving the point would take as many digits again
		sql = fmt.Sprintf("replace(CAST(%s AS VARCHAR), '.', '')", sql)
	}
	whole := "HUGEINT"
	if size+zeros <= narrow {
		whole = "BIGINT"
	}
	return fmt.Sprintf("(CAST(%s AS %s) * %s)", sql, whole, tenTo(zeros))
}
