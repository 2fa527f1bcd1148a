package functions

import (
	"slices"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/catalog"
)

// Percentile names MEDIAN and PERCENTILE_CONT. Its operands are the value, and the
// fraction of the way from the least to the greatest, which is a constant decimal.
const Percentile = "percentile_cont"

// maxFractionScale leaves a result room for the digits of its values.
const maxFractionScale = 18

// NewPercentile returns the aggregate. The result of exact numbers has all the digits that it takes to be exact.
func NewPercentile(ctx *sql.Context, value, fraction Operand, descending bool) (*Aggregate, error) {
	if value.Type.IsTime() || value.Type.IsClock() || value.Type.IsCurrency() || value.Type.IsJSON() {
		return nil, catalog.Invalid.Errorf("MEDIAN and PERCENTILE_CONT take numbers, and %s is not one", value.Expr)
	}
	f, err := readFraction(ctx, fraction)
	if err == nil && descending {
		f, err = exactly((*apd.Context).Sub, apd.New(1, 0), f)
	}
	if err != nil {
		return nil, err
	}
	d := &aggregation{
		name: Percentile, least: 2, most: 2, bind: bindPercentile,
		start: func(result Type) accumulator { return &percentile{typ: result, fraction: f} },
	}
	a := &Aggregate{definition: d, args: []sql.Expression{value.Expr, expression.NewLiteral(f, constantType(f, typeFor(Decimal).SQL()).SQL())}}
	a.operands, a.typ = d.bind(typedAll(ctx, a.args))
	return a, nil
}

// readFraction returns a constant from 0 to 1, without zeros at its end.
func readFraction(ctx *sql.Context, fraction Operand) (*apd.Decimal, error) {
	if _, isParameter := fraction.Expr.(*expression.BindVar); isParameter { // of a statement that is only being prepared
		return apd.New(5, -1), nil
	}
	wrong := catalog.Invalid.Errorf("PERCENTILE_CONT takes a constant from 0 to 1, with at most %d digits after the point, and not %s", maxFractionScale, fraction.Expr)
	if _, isConstant := fraction.literal(); !isConstant || fraction.Type.IsOpaque() {
		return nil, wrong
	}
	v, err := fraction.Eval(ctx, nil)
	if err != nil {
		return nil, err
	}
	f, _, err := apd.NewFromString(Spell(v, fraction.Type))
	if err != nil || f.Form != apd.Finite {
		return nil, wrong
	}
	f.Reduce(f)
	if f.Sign() < 0 || f.Cmp(apd.New(1, 0)) > 0 || -f.Exponent > maxFractionScale {
		return nil, wrong
	}
	return f, nil
}

func bindPercentile(args []Operand) ([]Operand, Type) {
	x, fraction := args[0].Shown().number(), args[1]
	if x.Type.Kind == Double {
		return []Operand{x, fraction}, typeFor(Double)
	}
	scale := x.Type.Scale + fraction.Type.Scale
	return []Operand{x.to(Decimal), fraction}, decimalType(x.Type.Digits, scale, scale)
}

// A percentile keeps all of its values, and sorts them when it is asked.
type percentile struct {
	typ      Type
	fraction *apd.Decimal
	values   []Value
	sorted   int // how many of the first values are
}

func (p *percentile) add(v Value) error {
	p.values = append(p.values, v)
	return nil
}

// sort puts a single new value in its place, since that is what each row of a growing frame brings.
func (p *percentile) sort() {
	switch last := len(p.values) - 1; {
	case p.sorted == last:
		v := p.values[last]
		at, _ := slices.BinarySearchFunc(p.values[:last], v, compare)
		p.values = slices.Insert(p.values[:last], at, v)
	case p.sorted < last:
		slices.SortFunc(p.values, compare)
	}
	p.sorted = len(p.values)
}

// result lies between the two values that are nearest to the fraction's position, as far from each as that is.
func (p *percentile) result() Value {
	if len(p.values) == 0 {
		return nil
	}
	p.sort()
	var position, below, share apd.Decimal
	exact := apd.MakeErrDecimal(&apd.BaseContext) // which neither rounds nor fails
	exact.Mul(&position, p.fraction, apd.New(int64(len(p.values)-1), 0)).Modf(&below, &share)
	at := exact.Int64(&below)
	low, high := p.values[at], p.values[at+int64(share.Sign())]
	if p.typ.Kind == Double {
		return between(as[float64](low), as[float64](high), toDouble(&share))
	}
	var d apd.Decimal
	exact.Sub(&d, as[*apd.Decimal](high), as[*apd.Decimal](low))
	exact.Mul(&d, &d, &share)
	exact.Add(&d, &d, as[*apd.Decimal](low))
	return rescale(&d, p.typ.Scale, halfAway)
}

// between is a share of the way from one number to another. The conversions
// round each product, as a store does, where a processor might not.
func between(low, high, share float64) float64 {
	if low < 0 && high > 0 { // whose difference may be too large to hold
		return float64(low*(1-share)) + float64(high*share)
	}
	return low + float64((high-low)*share)
}
