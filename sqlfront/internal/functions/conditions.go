package functions

import (
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/sqlfront/internal/functions/calendar"
)

func conditions() map[string]*definition {
	extreme := func(pick func([]Value, func(a, b Value) int) Value) *definition {
		return &definition{
			least: 2, most: many, bind: Unify,
			eval: func(_ *sql.Context, _ *Call, v []Value) (Value, error) { return pick(v, compare), nil },
		}
	}
	return map[string]*definition{
		// Conditions and results in turn, and then the result when none holds.
		"case":     {least: 3, most: many, bind: bindCase, choose: chooseCase},
		"if":       {least: 3, most: 3, bind: bindCase, choose: chooseCase},
		"coalesce": {least: 1, most: many, bind: Unify, choose: chooseFirst},
		"ifnull":   {least: 2, most: 2, bind: Unify, choose: chooseFirst},
		"nullif":   {least: 2, most: 2, bind: bindNullIf, choose: chooseNullIf},
		Untyped: {
			least: 1, most: 1, choose: chooseFirst,
			bind: func(args []Operand) ([]Operand, Type) { return args, typeFor(Null) },
		},
		"greatest": extreme(slices.MaxFunc[[]Value]),
		"least":    extreme(slices.MinFunc[[]Value]),
		"between": {
			least: 3, most: 3, choose: chooseBetween,
			bind: func(args []Operand) ([]Operand, Type) { return Compared(args...), booleanType() },
		},
	}
}

// Unify casts operands to their Common type.
func Unify(args []Operand) ([]Operand, Type) {
	t := Type{Kind: Null}
	for _, arg := range args {
		t = Common(t, arg.Type)
	}
	return castAll(args, t), t
}

func castAll(args []Operand, to Type) []Operand {
	operands := make([]Operand, len(args))
	for i, arg := range args {
		operands[i] = arg.As(to)
	}
	return operands
}

// Compared casts operands to the one kind in which MySQL compares them.
func Compared(args ...Operand) []Operand {
	has := func(is func(Type) bool) bool {
		return slices.ContainsFunc(args, func(o Operand) bool { return is(o.Type) })
	}
	args = slices.Clone(args)
	times, exact := has(Type.IsTime), has(Type.IsExact)
	for i, arg := range args {
		args[i] = arg.reread(times, exact)
	}
	isText := func(t Type) bool { return t.Kind == Text }
	switch {
	case has(Type.IsNumber) && (has(isText) || has(Type.IsTime)):
		return castAll(args, typeFor(Double))
	case has(Type.IsTime) && has(isText):
		return castAll(args, typeFor(DateTime))
	}
	operands, _ := Unify(args)
	return operands
}

// reread takes a constant for a date or an exact number where it spells one
// and is compared with one, so that nothing is lost on the way through DOUBLE.
func (o Operand) reread(asTime, asExact bool) Operand {
	v, ok := o.literal()
	if !ok || o.Type.Kind != Text && o.Type.Kind != Integer {
		return o
	}
	text := Spell(v, o.Type)
	if reading, ok := calendar.Parse(text); asTime && ok && reading.Zone == nil {
		if reading.Time.Equal(calendar.Midnight(reading.Time)) {
			return Constant(reading.Time, typeFor(Date))
		}
		return Constant(reading.Time, typeFor(DateTime))
	}
	if asTime || !asExact || o.Type.Kind != Text || len(text) > maxScale || strings.ContainsAny(text, "eE") {
		return o
	}
	d, _, err := apd.NewFromString(text)
	if err != nil || d.Form != apd.Finite {
		return o
	}
	if n, err := d.Int64(); err == nil {
		return integerConstant(n)
	}
	return Constant(d, constantType(d, typeFor(Decimal).SQL()))
}

// Condition is the operand as a number that is zero where it is false.
func (o Operand) Condition() Operand { return o.number() }

func bindCase(args []Operand) ([]Operand, Type) {
	isResult := func(i int) bool { return i%2 == 1 || i == len(args)-1 }
	t := Type{Kind: Null}
	for i, arg := range args {
		if isResult(i) {
			t = Common(t, arg.Type)
		}
	}
	for i, arg := range args {
		if isResult(i) {
			args[i] = arg.As(t)
		} else {
			args[i] = arg.Condition()
		}
	}
	return args, t
}

func chooseCase(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error) {
	for ; len(operands) > 1; operands = operands[2:] {
		holds, err := operands[0].Eval(ctx, row)
		if err != nil {
			return nil, err
		}
		if holds != nil && sign(holds) != 0 {
			return operands[1].Eval(ctx, row)
		}
	}
	return operands[0].Eval(ctx, row)
}

func chooseFirst(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error) {
	for _, o := range operands {
		if v, err := o.Eval(ctx, row); v != nil || err != nil {
			return v, err
		}
	}
	return nil, nil
}

// bindNullIf gives the two sides as they are compared, and then the result.
func bindNullIf(args []Operand) ([]Operand, Type) {
	return append(Compared(args...), args[0]), args[0].Type
}

func chooseNullIf(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error) {
	v, err := evalAll(ctx, operands, row)
	if err != nil || compare(v[0], v[1]) == 0 && v[0] != nil {
		return nil, err
	}
	return v[2], nil
}

func chooseBetween(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error) {
	v, err := evalAll(ctx, operands, row)
	if err != nil || v[0] == nil {
		return nil, err
	}
	switch x, low, high := v[0], v[1], v[2]; {
	case low != nil && compare(x, low) < 0, high != nil && compare(x, high) > 0:
		return truth(false), nil
	case low == nil || high == nil:
		return nil, nil
	}
	return truth(true), nil
}

func evalAll(ctx *sql.Context, operands []Operand, row sql.Row) ([]Value, error) {
	values := make([]Value, len(operands))
	for i, o := range operands {
		var err error
		if values[i], err = o.Eval(ctx, row); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
