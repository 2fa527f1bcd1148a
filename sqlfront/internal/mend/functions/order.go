package functions

import "github.com/dolthub/go-mysql-server/sql"

// SortKey is an operand that sorts by its bytes as this one sorts.
func (o Operand) SortKey() Operand {
	if !o.Type.IsCurrency() {
		return o.Ranked().GroupKey()
	}
	return derive(CurrencyKey, typeFor(Text), func(_ *sql.Context, _ *Call, v []Value) (Value, error) {
		return currencyKey(as[string](v[0]))
	}, o)
}

// GroupKey is an operand whose bytes are equal where this one's values are.
func (o Operand) GroupKey() Operand {
	if o.Type.IsJSON() {
		return o.jsonKey()
	}
	if !o.Type.IsCollated() {
		return o.StorableKey()
	}
	return o.Type.collation().keyOf(o)
}

// Order compares two values of the type, neither of which is NULL.
func (t Type) Order(a, b Value) (int, error) {
	switch {
	case t.IsCurrency():
		return compareCurrencies(as[string](a), as[string](b))
	case t.IsCollated():
		c := t.collation()
		return compare(c.key(as[string](a)), c.key(as[string](b))), nil
	}
	return compare(a, b), nil
}
