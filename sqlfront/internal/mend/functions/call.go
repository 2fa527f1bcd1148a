package functions

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/sqlfront/internal/mend/functions/calendar"
)

// many is the most arguments of a function that takes any number.
const many = math.MaxInt

// A binder casts a call's arguments to the types that it works on, and gives
// the result's type. That is Other where the arguments are not for it.
type binder func(args []Operand) (operands []Operand, result Type)

// An evaluator computes a result from operands none of which is NULL.
type evaluator func(ctx *sql.Context, c *Call, v []Value) (Value, error)

// A definition is a function or an operator.
type definition struct {
	name        string
	least, most int // arguments
	bind        binder
	eval        evaluator
	// start stands in for eval where each call keeps something from row to row.
	start func() evaluator
	// choose stands in for eval where NULL is no end, or not every operand is computed.
	choose func(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error)
	// takesNull says that eval is also given the operands that are NULL.
	takesNull bool
	cost      cost
	// misplaced stands in for eval in one of the markers.
	misplaced func() error
	// leaves finds the arguments, besides opaque ones, that are for go-mysql-server to compare.
	leaves func(args []Operand) bool
	// varies says that equal arguments may give another result each time.
	varies bool
	// setting names the system variable that stands for a last argument which is left out.
	setting string
	// collation, unless nil, finds the one in which a call searches and gives its text.
	collation func(ctx *sql.Context, args, operands []Operand) collation
	// givesKey says that its text is a key in that collation, and so compares by bytes.
	givesKey bool

	stock sql.Function // go-mysql-server's function of the same name
	// readings has one for each argument of stock, or one for all from there on.
	readings []reading
}

func (d *definition) accepts(args []Operand) bool {
	opaque := func(o Operand) bool { return o.Type.IsOpaque() }
	return d.bind != nil && !slices.ContainsFunc(args, opaque) && (d.leaves == nil || !d.leaves(args))
}

func (d *definition) call(ctx *sql.Context, args ...sql.Expression) (sql.Expression, error) {
	typed := typedAll(ctx, args)
	fits := len(args) >= d.least && len(args) <= d.most
	switch {
	case d.stock != nil && (!fits || !d.accepts(typed)):
		return d.callStock(ctx, args)
	case !fits:
		return nil, sql.ErrInvalidArgumentNumber.New(d.name, d.least, len(args))
	}
	if d.setting != "" && len(args) < d.most {
		value, err := ctx.GetSessionVariable(ctx, d.setting)
		if err != nil {
			return nil, err
		}
		typed = append(typed, integerConstant(as[int64](value)))
	}
	operands, result := d.bind(slices.Clone(typed))
	if result == (Type{}) && d.stock != nil {
		return d.callStock(ctx, args)
	}
	c := &Call{definition: d, args: args, operands: operands, typ: result, eval: d.eval}
	if d.start != nil {
		c.eval = d.start()
	}
	if d.collation != nil {
		c.collation = d.collation(ctx, typed, operands)
		if c.collation != byBytes && result.Kind == Text && !result.IsCurrency() && !d.givesKey {
			c.typ = c.collation.text()
		}
	}
	return c, nil
}

// derive makes a call that has no name in SQL, and that takes its operands as they are.
func derive(name string, result Type, eval evaluator, operands ...Operand) Operand {
	d := &definition{
		name: name, least: len(operands), most: len(operands), eval: eval,
		bind: func(args []Operand) ([]Operand, Type) { return args, result },
	}
	d.cost, _ = costOf(name)
	c := &Call{definition: d, operands: operands, typ: result, eval: eval}
	for _, o := range operands {
		c.args = append(c.args, o.Expr)
	}
	return Operand{c, result}
}

// A Call applies a function or an operator.
type Call struct {
	definition *definition
	args       []sql.Expression
	operands   []Operand
	typ        Type
	collation  collation
	eval       evaluator
}

// FunctionName implements sql.FunctionExpression. Synonyms share one name.
func (c *Call) FunctionName() string { return c.definition.name }

// Description implements sql.FunctionExpression.
func (c *Call) Description() string { return "MySQL's " + strings.ToUpper(c.definition.name) }

// Operands returns the arguments as the function works on them: cast, and with
// those that were left out filled in.
func (c *Call) Operands() []Operand { return c.operands }

// Resolved implements sql.Expression.
func (c *Call) Resolved() bool { return expression.ExpressionsResolved(c.args...) }

// Type implements sql.Expression.
func (c *Call) Type(*sql.Context) sql.Type { return c.typ.SQL() }

// IsNonDeterministic implements sql.NonDeterministicExpression.
func (c *Call) IsNonDeterministic() bool { return c.definition.varies }

// IsNullable implements sql.Expression.
func (c *Call) IsNullable(*sql.Context) bool { return true }

// Children implements sql.Expression.
func (c *Call) Children() []sql.Expression { return c.args }

// WithChildren implements sql.Expression.
func (c *Call) WithChildren(ctx *sql.Context, children ...sql.Expression) (sql.Expression, error) {
	return c.definition.call(ctx, children...)
}

// CollationCoercibility implements sql.CollationCoercible.
func (c *Call) CollationCoercibility(ctx *sql.Context) (collation sql.CollationID, coercibility byte) {
	if c.collation != byBytes && c.typ.IsCollated() {
		return c.collation.id, c.collation.coercibility
	}
	return c.Type(ctx).CollationCoercibility(ctx)
}

func (c *Call) String() string {
	name := c.definition.name
	switch {
	case name == "cast":
		return "cast(" + c.args[0].String() + " as " + c.typ.SQL().String() + ")"
	case len(name) == 1:
		return "(" + join(c.args, " "+name+" ") + ")"
	}
	return name + "(" + join(c.args, ", ") + ")"
}

func join(exprs []sql.Expression, separator string) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = e.String()
	}
	return strings.Join(texts, separator)
}

// Eval implements sql.Expression.
func (c *Call) Eval(ctx *sql.Context, row sql.Row) (Value, error) {
	v, err := c.value(ctx, row)
	if err != nil {
		return nil, err
	}
	return c.typ.export(ctx, v)
}

func (c *Call) value(ctx *sql.Context, row sql.Row) (Value, error) {
	if err := c.Misplaced(); err != nil {
		return nil, err
	}
	if c.definition.choose != nil {
		return c.definition.choose(ctx, c.operands, row)
	}
	values := make([]Value, len(c.operands))
	for i, o := range c.operands {
		v, err := o.Eval(ctx, row)
		if err != nil || v == nil && !c.definition.takesNull {
			return nil, err
		}
		values[i] = v
	}
	v, err := c.definition.bounded(ctx, values, func() (Value, error) { return c.eval(ctx, c, values) })
	switch v := v.(type) {
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return nil, OutOfRange(c.typ.Kind, c.String())
		}
	case time.Time:
		if !calendar.Valid(v) && !IsZeroDate(v) {
			return nil, err
		}
	}
	return v, err
}

// plain defines a function from arguments of fixed kinds to a result of a
// fixed type. The last arguments may be left out where they have defaults.
func plain(result Type, kinds []Kind, f func(v []Value) Value, defaults ...Operand) *definition {
	return &definition{
		least: len(kinds) - len(defaults),
		most:  len(kinds),
		bind: func(args []Operand) ([]Operand, Type) {
			args = append(args, defaults[len(defaults)-(len(kinds)-len(args)):]...)
			for i, kind := range kinds {
				args[i] = args[i].to(kind)
			}
			return args, result
		},
		eval: func(_ *sql.Context, _ *Call, v []Value) (Value, error) { return f(v), nil },
	}
}

// collating makes some functions heed the collations of their arguments.
func collating(family map[string]*definition) map[string]*definition {
	for _, d := range family {
		d.collation = collationOf
	}
	return family
}

// takes lists the kinds of a function's arguments.
func takes(kinds ...Kind) []Kind { return kinds }
