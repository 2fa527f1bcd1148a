package functions

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"
)

// The casts that keep a number's bits.
const (
	Unsigned = "as unsigned"
	Signed   = "as signed" // of one that is unsigned
)

func bitOperators() map[string]*definition {
	of := func(count int, f func(a, b uint64) uint64) *definition {
		return &definition{
			least: count, most: count, bind: bindBits,
			eval: func(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
				if err := checkWhole(ctx, v); err != nil {
					return nil, err
				}
				return fromBits(f(toBits(v[0]), toBits(v[count-1]))), nil
			},
		}
	}
	toInteger := func(f func(uint64) int64) *definition {
		return &definition{
			least: 1, most: 1,
			bind: func(args []Operand) ([]Operand, Type) { return []Operand{args[0].whole()}, typeFor(Integer) },
			eval: func(_ *sql.Context, _ *Call, v []Value) (Value, error) { return f(toBits(v[0])), nil },
		}
	}
	inBase := func(base int) *definition {
		return plain(typeFor(Text), takes(Text), func(v []Value) Value {
			if v[0] == "" {
				return nil
			}
			return strconv.FormatUint(toBits(v[0]), base)
		})
	}
	return map[string]*definition{
		"bin":       inBase(2),
		"oct":       inBase(8),
		"&":         of(2, and),
		"|":         of(2, or),
		"^":         of(2, xor),
		"<<":        of(2, func(a, b uint64) uint64 { return a << b }),
		">>":        of(2, func(a, b uint64) uint64 { return a >> b }),
		Unsigned:    of(1, and),
		Signed:      toInteger(func(n uint64) int64 { return int64(n) }),
		"bit_count": toInteger(func(n uint64) int64 { return int64(bits.OnesCount64(n)) }),
	}
}

func bitAggregations() map[string]*aggregation {
	of := func(start uint64, f func(a, b uint64) uint64) *aggregation {
		return &aggregation{least: 1, most: 1, bind: bindBits, start: func(Type) accumulator { return &bitFold{start, f} }}
	}
	return map[string]*aggregation{"bit_and": of(math.MaxUint64, and), "bit_or": of(0, or), "bit_xor": of(0, xor)}
}

func and(a, b uint64) uint64 { return a & b }
func or(a, b uint64) uint64  { return a | b }
func xor(a, b uint64) uint64 { return a ^ b }

type bitFold struct {
	bits uint64
	with func(a, b uint64) uint64
}

func (f *bitFold) add(v Value) error {
	f.bits = f.with(f.bits, toBits(v))
	return nil
}

func (f *bitFold) result() Value { return fromBits(f.bits) }

func bindBits(args []Operand) ([]Operand, Type) {
	for i, arg := range args {
		args[i] = arg.whole()
	}
	return args, Describe(types.Uint64)
}

// whole is the operand for toBits. Text stays text, since a DOUBLE would lose its last digits.
func (o Operand) whole() Operand {
	o = o.Ranked()
	if o.Type.IsText() && !o.Type.IsCurrency() {
		return o.to(Text)
	}
	return o.number()
}

// checkWhole warns of each text that is not wholly an integer.
func checkWhole(ctx *sql.Context, values []Value) error {
	for _, v := range values {
		if text, ok := v.(string); ok {
			if _, err := numberIn(ctx, text, typeFor(Integer)); err != nil {
				return err
			}
		}
	}
	return nil
}

// toBits rounds and clamps a number, and takes a negative one in two's complement.
func toBits(v Value) uint64 {
	n := new(big.Int)
	switch v := v.(type) {
	case int64:
		return uint64(v)
	case float64:
		big.NewFloat(math.RoundToEven(v)).Int(n)
	case *apd.Decimal:
		n.SetString(rescale(v, 0, halfAway).Text('f'), 10)
	case string:
		n.SetString(cmp.Or(strings.TrimSpace(leadingInteger.FindString(v)), "0"), 10)
	}
	switch {
	case n.IsUint64():
		return n.Uint64()
	case n.IsInt64():
		return uint64(n.Int64())
	case n.Sign() < 0:
		return 1 << 63
	}
	return math.MaxUint64
}

func fromBits(n uint64) *apd.Decimal { return apd.NewWithBigInt(new(apd.BigInt).SetUint64(n), 0) }
