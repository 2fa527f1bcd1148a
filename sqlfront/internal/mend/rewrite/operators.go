package rewrite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/expression/function/json"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// operator replaces what the binder builds without asking a function provider.
// It is nil for anything else. The arguments are e's children, mended.
func (m *mender) operator(expr sql.Expression, args []sql.Expression) sql.Expression {
	switch e := expr.(type) {
	case expression.ArithmeticOp:
		return m.arithmetic(strings.ToLower(e.Operator()), args[0], args[1])
	case *function.DateAdd:
		return m.arithmetic("+", args[0], args[1])
	case *function.DateSub:
		return m.arithmetic("-", args[0], args[1])
	case *expression.BitOp:
		return m.apply(e.Op, args...)
	case *expression.Interval:
		return m.interval(e.Unit, args[0])
	case *expression.UnaryMinus:
		return m.apply("negate", args...)
	case *expression.InTuple:
		return m.inList(args[0], args[1])
	case expression.Comparer:
		return m.comparison(e, args[0], args[1])
	case *expression.Between:
		return m.between(args[0], args[1], args[2])
	case *expression.Like:
		return m.like(args[0], args[1], e.Escape)
	case *function.RegexpLike:
		return m.apply(functions.RegexpLike, args...)
	case *expression.ConvertUsing:
		return m.using(e.TargetCharSet, args[0])
	case *expression.Case:
		return m.cases(e, args)
	case *expression.Convert:
		return m.cast(e, args[0])
	case *function.Substring:
		return m.apply("substring", args...)
	case *function.Char:
		return m.char(e, args)
	case *json.JSONExtract:
		return m.apply("json_extract", args...)
	case *function.Trim:
		return m.apply(trimName(e), args...)
	case *function.TimestampDiff:
		return m.apply("timestampdiff", args...)
	case *function.Extract:
		return m.extract(args[0], args[1])
	case *aggregation.Count:
		return m.aggregate("count", e, args, false)
	case *aggregation.CountDistinct:
		return m.aggregate("count", e, args, true)
	case *aggregation.Min:
		return m.aggregate("min", e, args, false)
	case *aggregation.Max:
		return m.aggregate("max", e, args, false)
	case sql.FunctionExpression:
		if first := functions.Typed(m.ctx, args[0]); e.FunctionName() == functions.Unquote && first.Type.IsJSON() {
			return first.Unquoted().Expr
		}
		if e.FunctionName() == "nullif" && len(args) == 2 {
			return m.nullIf(args[0], args[1])
		}
		if name := e.FunctionName(); (name == "strcmp" || name == "field") && m.anyCollation(args...) {
			return m.withChildren(e, m.keyed(each(args, m.shown)...))
		}
	}
	return nil
}

func (m *mender) arithmetic(operator string, left, right sql.Expression) sql.Expression {
	if _, ok := left.(*expression.Interval); ok {
		left, right = right, left
	}
	interval, ok := right.(*expression.Interval)
	if !ok {
		return m.apply(operator, left, right)
	}
	count, unit := interval.Child, interval.Unit
	if _, ok := functions.UnitNamed(unit); !ok {
		return nil
	}
	if t := functions.TypeOf(m.ctx, count); unit == "SECOND" && (!t.IsExact() && !t.IsOpaque() || t.Scale > 0) {
		count, unit = m.fold(m.apply("*", count, expression.NewLiteral(int64(1e6), types.Int64))), "MICROSECOND"
	}
	name := map[string]string{"+": "plus interval", "-": "minus interval"}[operator]
	return m.apply(name, left, count, expression.NewLiteral(unit, types.LongText))
}

// interval counts a compound unit in its last field.
func (m *mender) interval(unit string, value sql.Expression) sql.Expression {
	compound, ok := functions.CompoundNamed(unit)
	if !ok {
		return nil
	}
	return expression.NewInterval(m.inUnit(functions.CountInterval, unit, value), compound.Last())
}

// inUnit calls a function of a compound unit and a value.
func (m *mender) inUnit(function, unit string, value sql.Expression) sql.Expression {
	if e := m.applyToAny(function, expression.NewLiteral(unit, types.LongText), m.shown(value)); e != nil {
		return m.fold(e)
	}
	return value
}

func (m *mender) cases(e *expression.Case, args []sql.Expression) sql.Expression {
	if e.Else == nil {
		args = append(args, expression.NewLiteral(nil, types.Null))
	}
	if e.Expr == nil {
		for i := range e.Branches {
			args[2*i] = m.truth(args[2*i])
		}
		return m.apply("case", args...)
	}
	values := make([]sql.Expression, len(e.Branches))
	for i := range values {
		values[i] = args[1+2*i]
	}
	if m.mixesTextAndNumbers(values) && !m.anyCurrency(args[0]) {
		return nil
	}
	for i, key := range m.keyed(m.besideNumbers(m.asScalars(append([]sql.Expression{args[0]}, values...)))...) {
		args[max(2*i-1, 0)] = key
	}
	return m.apply("case of", args...)
}

// maxPadded is the most bytes of a CAST(… AS BINARY(n)).
const maxPadded = 1 << 16

// cast reads the target from the text of the node, which keeps it private and
// whose type forgets a DECIMAL that has no scale.
func (m *mender) cast(e *expression.Convert, arg sql.Expression) sql.Expression {
	text := e.String()
	name, sizes, _ := strings.Cut(strings.TrimSuffix(text[strings.LastIndex(text, ", ")+2:], ")"), "(")
	var size, scale int
	_, _ = fmt.Sscanf(sizes, "%d,%d", &size, &scale) // either may be left out

	to := functions.Describe(e.Type(m.ctx))
	switch {
	case to.IsNumber(), name == expression.ConvertToYear:
		arg = m.decoded(m.hexadecimal(arg))
	case to.IsTime(), to.IsClock():
		arg = m.decoded(arg)
	case to.IsText() && m.isBytes(arg):
		arg = m.using(sql.CharacterSet_utf8mb4, arg)
	}
	switch name {
	case expression.ConvertToDecimal:
		size = cmp.Or(size, 10)
		if _, err := types.CreateDecimalType(uint8(min(size, functions.MaxPrecision+1)), uint8(min(scale, size+1))); m.failed(err) {
			return nil
		}
		to = functions.Type{Kind: functions.Decimal, Digits: size - scale, Scale: scale}
	case expression.ConvertToTime:
		m.withoutJSON("read as a TIME", arg)
		to = functions.ClockType(size)
	case expression.ConvertToJSON:
		m.withoutBytes("JSON", []sql.Expression{arg})
		return m.withChildren(e, []sql.Expression{m.member(m.document(arg))})
	case expression.ConvertToUnsigned:
		return m.apply(functions.Unsigned, arg)
	case expression.ConvertToSigned:
		if arg.Type(m.ctx).Equals(types.Uint64) {
			return m.apply(functions.Signed, arg)
		}
	case expression.ConvertToYear:
		return m.apply(functions.YearOf, arg)
	case expression.ConvertToFloat:
		return m.withChildren(e, []sql.Expression{m.number(arg)})
	case expression.ConvertToBinary:
		if size > maxPadded {
			m.failed(catalog.Invalid.Errorf("CAST pads to at most %d bytes", maxPadded))
		}
		return m.withChildren(e, []sql.Expression{m.text(arg)})
	}
	if to.Kind == functions.Other && !to.IsClock() || functions.TypeOf(m.ctx, arg).IsOpaque() {
		return nil
	}
	converted := m.fold(functions.Typed(m.ctx, arg).Cast(to).Expr)
	if to.Kind == functions.Text && size > 0 {
		return m.apply(functions.CutText, converted, expression.NewLiteral(int64(size), types.Int64))
	}
	return converted
}

// char is CHAR(…), which gives bytes unless it has a USING.
func (m *mender) char(e *function.Char, codes []sql.Expression) sql.Expression {
	bytes := m.apply("char", codes...)
	if bytes == nil || e.Collation == sql.Collation_Unspecified || e.Collation == sql.Collation_binary {
		return bytes
	}
	return m.using(e.Collation.CharacterSet(), m.fold(bytes))
}

func (m *mender) using(set sql.CharacterSetID, arg sql.Expression) sql.Expression {
	if set == sql.CharacterSet_binary {
		return expression.NewBinary(m.text(arg))
	}
	if set.Encoder() == nil {
		m.failed(sql.ErrCharSetNotYetImplementedTemp.New(set.Name()))
		return arg
	}
	converted, err := functions.Typed(m.ctx, m.named(arg)).Using(m.ctx, set)
	if m.failed(err) {
		return nil
	}
	return converted
}

// trimName reads the direction from the text of the node, which keeps it private.
func trimName(e *function.Trim) string {
	switch text := e.String(); {
	case strings.HasPrefix(text, "trim(leading "):
		return "ltrim"
	case strings.HasPrefix(text, "trim(trailing "):
		return "rtrim"
	}
	return "trim both"
}

func (m *mender) extract(unit, from sql.Expression) sql.Expression {
	name := strings.Trim(unit.String(), "'")
	m.withoutJSON("given to EXTRACT", from)
	o := functions.Typed(m.ctx, from)
	if o.Type.IsClock() && strings.EqualFold(name, "YEAR_MONTH") {
		from = o.Cast(functions.Type{Kind: functions.Date}).Expr
	}
	// Unlike HOUR and its kin, EXTRACT keeps the sign of a TIME.
	if length, simple := functions.UnitNamed(name); !simple || !length.WholeDays() && !o.Type.IsTime() {
		return m.inUnit(functions.ExtractFields, name, from)
	}
	return m.apply(strings.ToLower(name), from)
}

// aggregate replaces one of go-mysql-server's, whose children end in those of its window.
func (m *mender) aggregate(name string, e sql.Aggregation, children []sql.Expression, distinct bool) sql.Expression {
	split := len(children) - len(e.Window().ToExpressions())
	args := each(children[:split], m.shown)
	if distinct { // which a TIME and JSON are as their texts are
		args = each(args, func(arg sql.Expression) sql.Expression {
			if t := functions.TypeOf(m.ctx, arg); t.IsClock() || t.IsJSON() {
				return m.text(m.groupKey(arg))
			}
			return m.groupKey(arg)
		})
	}
	if slices.ContainsFunc(m.typed(args), func(o functions.Operand) bool { return o.Type.IsForeign() }) {
		return nil
	}
	if distinct {
		args[0] = expression.NewDistinctExpression(args[0])
	}
	window, err := e.Window().FromExpressions(m.ctx, children[split:])
	mended, ok := m.apply(name, args...).(*functions.Aggregate)
	if m.failed(err) || !ok {
		return nil
	}
	return mended.WithWindow(m.ctx, window).WithId(e.Id())
}
