package keys

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/value"
)

// keysIn returns the only keys that a row under an alias can have and meet a condition.
// It returns nil unless the condition plainly gives a few.
func keysIn(condition query.Expr, alias string, key []catalog.Field) batch.Batch {
	if len(key) == 0 {
		return nil
	}
	choices, count := make([][]query.Literal, len(key)), 1
	for i, f := range key {
		choices[i] = constantsFor(condition, query.FieldRef(alias, f))
		count *= len(choices[i])
		if count == 0 || count > Few {
			return nil
		}
	}
	keys, run := make(batch.Batch, len(key)), 1
	for i, f := range key {
		add, ok := appender(&keys[i], f.Type)
		for row := 0; ok && row < count; row++ {
			ok = add(choices[i][row/run%len(choices[i])])
		}
		if !ok {
			return nil
		}
		run *= len(choices[i])
	}
	return keys
}

// constantsFor returns those that a condition requires a column to equal one of, or nil.
func constantsFor(condition query.Expr, column query.Ref) []query.Literal {
	call, _ := condition.(query.Call)
	switch {
	case len(call.Args) == 0:
	case call.Op == query.And:
		for _, part := range call.Args {
			if constants := constantsFor(part, column); constants != nil {
				return constants
			}
		}
	case call.Op == query.Equal && standsFor(call.Args[1], column):
		return literals(call.Args[:1])
	case (call.Op == query.Equal || call.Op == query.In) && standsFor(call.Args[0], column):
		return literals(call.Args[1:])
	}
	return nil
}

// standsFor reports whether an expression is a column, as it is compared with another value of its kind.
func standsFor(e query.Expr, column query.Ref) bool {
	call, isCall := e.(query.Call)
	switch {
	case column.Type.Collation != catalog.ByBytes:
		return isCall && call.Op == query.CollationKey && call.Collation == column.Type.Collation && is(call.Args[0], column)
	case isCall:
		return call.Op == query.Cast && column.Type.Bits() > 0 && call.Type.Kind == catalog.Decimal && is(call.Args[0], column)
	}
	return is(e, column)
}

func is(e query.Expr, column query.Ref) bool {
	ref, isRef := e.(query.Ref)
	return isRef && ref.Alias == column.Alias && ref.Name == column.Name
}

// literals returns nil unless all of some expressions are constants other than NULL.
func literals(exprs []query.Expr) (constants []query.Literal) {
	for _, e := range exprs {
		constant, isConstant := e.(query.Literal)
		if !isConstant || constant.Null {
			return nil
		}
		constants = append(constants, constant)
	}
	return constants
}

// appender starts a vector that hashes as a column of some type does. Its function
// adds a constant, unless a store may find that equal to a value with another hash.
func appender(v *batch.Vector, t catalog.Type) (add func(query.Literal) bool, ok bool) {
	if t.IsText() { // whose constants are collation keys already, if it has a collation
		v.Type = catalog.Type{Kind: catalog.Text}
		return func(constant query.Literal) bool {
			v.AppendText([]byte(constant.Text))
			return constant.Type.IsText()
		}, true
	}
	v.Type = t
	parser, err := value.NewParser(t, value.Canonical())
	return func(constant query.Literal) bool {
		return areAlike(t, constant.Type) && parser.Append(v, []byte(constant.Text)) == nil
	}, err == nil
}

// areAlike reports whether values of two types are equal just when their texts mean the same.
func areAlike(a, b catalog.Type) bool {
	isExact := func(t catalog.Type) bool { return t.Bits() > 0 || t.Kind == catalog.Decimal }
	return isExact(a) && isExact(b) || a.Kind == b.Kind && (a.Kind == catalog.Date || a.Kind == catalog.DateTime)
}
