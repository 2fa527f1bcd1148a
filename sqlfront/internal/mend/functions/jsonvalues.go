package functions

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions/jsonpath"
)

// mapScalars copies a document, with each of its scalars replaced.
func mapScalars(node jsonpath.Node, f func(scalar jsonpath.Node) jsonpath.Node) jsonpath.Node {
	switch n := node.(type) {
	case map[string]jsonpath.Node:
		object := make(map[string]jsonpath.Node, len(n))
		for name, member := range n {
			object[name] = mapScalars(member, f)
		}
		return object
	case []jsonpath.Node:
		array := make([]jsonpath.Node, len(n))
		for i, cell := range n {
			array[i] = mapScalars(cell, f)
		}
		return array
	}
	return f(node)
}

// readNumber keeps every digit of an integer.
func readNumber(scalar jsonpath.Node) jsonpath.Node {
	n, ok := scalar.(json.Number)
	if !ok {
		return scalar
	}
	if signed, err := n.Int64(); err == nil {
		return signed
	}
	if unsigned, err := strconv.ParseUint(n.String(), 10, 64); err == nil {
		return unsigned
	}
	return jsonDouble(toDouble(n.String()))
}

// jsonDouble keeps the .0 of a whole DOUBLE, which go-mysql-server writes only for a decimal.
func jsonDouble(f float64) jsonpath.Node {
	if f == math.Trunc(f) && math.Abs(f) < 1e15 {
		return apd.New(int64(f)*10, -1)
	}
	return f
}

// Spellable readies a value to be spelled by its type. go-mysql-server would write a great DOUBLE of JSON as an integer.
func Spellable(v Value) Value {
	if document, ok := v.(types.JSONDocument); ok {
		return spellable(document.Val)
	}
	return v
}

func spellable(document jsonpath.Node) types.JSONDocument {
	return types.JSONDocument{Val: mapScalars(document, func(scalar jsonpath.Node) jsonpath.Node {
		if f, ok := scalar.(float64); ok && (f == math.Trunc(f) || math.Abs(f) < 1) {
			return json.RawMessage(SpellDouble(f))
		}
		return scalar
	})}
}

// exactNumber is nil for any other value.
func exactNumber(node jsonpath.Node) *apd.Decimal {
	switch n := node.(type) {
	case *apd.Decimal:
		return n
	case int8, int16, int32, int64, uint8, uint16, uint32:
		return apd.New(toInt64(n), 0)
	case uint64:
		return fromBits(n)
	case float64:
		d, _ := new(apd.Decimal).SetFloat64(n) // JSON's numbers are finite
		return d
	}
	return nil
}

// ofDocument derives a call from an operand that is JSON.
func (o Operand) ofDocument(name string, result Type, f func(document jsonpath.Node) (Value, error)) Operand {
	return derive(name, result, func(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
		document, err := nodeOf(ctx, v[0])
		if err != nil {
			return nil, err
		}
		return f(document)
	}, o)
}

// Editable readies JSON for one of go-mysql-server's functions that change it, which would make null of a decimal.
func (o Operand) Editable() Operand {
	if !o.Type.IsJSON() {
		return o
	}
	return o.ofDocument("as editable", jsonType(), func(document jsonpath.Node) (_ Value, err error) {
		copied := mapScalars(document, func(scalar jsonpath.Node) jsonpath.Node {
			d, ok := scalar.(*apd.Decimal)
			if !ok {
				return scalar
			}
			if exactNumber(toDouble(d)).Cmp(d) != 0 {
				err = catalog.Unsupported.Errorf("JSON that holds a decimal of more than 15 digits cannot be changed; put the number in last, or as text")
			}
			return toDouble(d)
		})
		return types.JSONDocument{Val: copied}, err
	})
}

// jsonKey is JSON in which equal numbers are spelled alike, as 10 and 10.0 are not.
func (o Operand) jsonKey() Operand {
	return derive("as key", jsonType(), func(ctx *sql.Context, _ *Call, v []Value) (Value, error) { return JSONKey(ctx, v[0]) }, o)
}

// JSONKey returns a document that is the same for all JSON values that are equal.
func JSONKey(ctx *sql.Context, v Value) (Value, error) {
	document, err := nodeOf(ctx, v)
	if err != nil {
		return nil, err
	}
	return types.JSONDocument{Val: mapScalars(document, func(scalar jsonpath.Node) jsonpath.Node {
		d := exactNumber(scalar)
		if d == nil {
			return scalar
		}
		if n, err := d.Int64(); err == nil {
			return n
		}
		shortest, _ := new(apd.Decimal).Reduce(d)
		return shortest
	})}, nil
}

// AsExact is JSON as it compares with an exact number, which go-mysql-server
// would round. Its null comes before every number, and any other value after.
func (o Operand) AsExact() Operand {
	t := typeFor(Decimal)
	return o.ofDocument("as exact", t, func(document jsonpath.Node) (Value, error) {
		d, beyond := exactNumber(document), t.Largest()
		if d != nil && wholeDigits(d) <= t.Digits {
			return rescale(d, t.Scale, halfAway), nil
		}
		beyond.Negative = document == nil || d != nil && d.Negative
		return beyond, nil
	})
}

func equalNodes(a, b jsonpath.Node) bool {
	switch a := a.(type) {
	case []jsonpath.Node:
		b, ok := b.([]jsonpath.Node)
		return ok && slices.EqualFunc(a, b, equalNodes)
	case map[string]jsonpath.Node:
		b, ok := b.(map[string]jsonpath.Node)
		return ok && maps.EqualFunc(a, b, equalNodes)
	}
	if x, y := exactNumber(a), exactNumber(b); x != nil && y != nil {
		return x.Cmp(y) == 0
	}
	return a == b
}

// cells takes any value but an array for an array of itself.
func cells(node jsonpath.Node) []jsonpath.Node {
	if array, ok := node.([]jsonpath.Node); ok {
		return array
	}
	return []jsonpath.Node{node}
}

// contains is JSON_CONTAINS.
func (p *pace) contains(whole, part jsonpath.Node) bool {
	if !p.goesOn() {
		return false
	}
	switch whole := whole.(type) {
	case []jsonpath.Node:
		for _, wanted := range cells(part) {
			if !slices.ContainsFunc(whole, func(cell jsonpath.Node) bool { return p.contains(cell, wanted) }) {
				return false
			}
		}
		return true
	case map[string]jsonpath.Node:
		members, isObject := part.(map[string]jsonpath.Node)
		for name, wanted := range members {
			if member, ok := whole[name]; !ok || !p.contains(member, wanted) {
				return false
			}
		}
		return isObject
	}
	return equalNodes(whole, part)
}

// overlaps is JSON_OVERLAPS.
func (p *pace) overlaps(a, b jsonpath.Node) bool {
	first, firstIsObject := a.(map[string]jsonpath.Node)
	second, secondIsObject := b.(map[string]jsonpath.Node)
	if !firstIsObject || !secondIsObject {
		return slices.ContainsFunc(cells(a), func(x jsonpath.Node) bool {
			return slices.ContainsFunc(cells(b), func(y jsonpath.Node) bool { return !p.goesOn() || equalNodes(x, y) })
		})
	}
	for name, member := range first {
		if other, ok := second[name]; ok && equalNodes(member, other) {
			return true
		}
	}
	return false
}
