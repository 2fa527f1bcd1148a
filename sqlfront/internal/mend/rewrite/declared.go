package rewrite

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/functions/calendar"
)

// A YEAR, a BIT, a DOUBLE(m,d) and an integer with ZEROFILL keep their types only while
// they are passed on whole. Whatever computes with one is given a plain number, or its text.

// ofText names go-mysql-server's functions that take their first argument for a text.
var ofText = strings.Fields("ascii ord bit_length md5 sha sha1 sha2 crc32 to_base64")

// ofDigits names the functions to which a BIT is the digits of its number, where they want a text.
var ofDigits = strings.Fields("coalesce ifnull if bin oct conv")

// declaredReadied readies those among the arguments of an expression.
func (m *mender) declaredReadied(expr sql.Expression, args []sql.Expression) []sql.Expression {
	if _, passesOn := expr.(*aggregation.AnyValue); passesOn {
		return args
	}
	switch expr.(type) {
	case expression.Comparer, *expression.Between:
		if slices.ContainsFunc(m.typed(args), func(o functions.Operand) bool { return o.Type.Field().Kind == catalog.Year }) {
			args = each(args, inItsCentury)
		}
	}
	_, collates := expr.(*expression.CollatedExpression)
	for i, o := range m.typed(args) {
		field := o.Type.Field()
		switch {
		case field.Kind == "":
		case field.IsText() && collates:
			args[i] = o.Plain().Expr
		case field.IsText(), field.IsBytes():
		case m.takesText(expr, i, field):
			args[i] = o.AsShown().Expr
		default:
			args[i] = o.Plain().Expr
		}
	}
	return args
}

// takesText reports whether an expression reads one of its arguments as text.
func (m *mender) takesText(expr sql.Expression, place int, field catalog.Type) bool {
	switch e := expr.(type) {
	case *expression.Like, *expression.ConvertUsing, *expression.Binary, *function.Trim, *function.RegexpLike:
		return true
	case *function.Substring:
		return place == 0
	case *expression.Convert:
		to := functions.TypeOf(m.ctx, e)
		return to.IsText() || to.IsBytes()
	case *functions.Call:
		return place < len(e.Operands()) && e.Operands()[place].Type.IsText() && (field.Kind != catalog.Bit || !slices.Contains(ofDigits, e.FunctionName()))
	case sql.FunctionExpression:
		name := e.FunctionName()
		return place < leadingTexts[name] || place == 0 && slices.Contains(ofText, name)
	}
	return false
}

// declaredCompared readies the values that are compared with each other. Beside a number, an ENUM or a SET is its own.
func (m *mender) declaredCompared(exprs []sql.Expression) []sql.Expression {
	operands := m.typed(exprs)
	hasNumber := slices.ContainsFunc(operands, func(o functions.Operand) bool { return o.Type.IsNumber() })
	return each(operands, func(o functions.Operand) sql.Expression {
		switch {
		case o.Type.IsNumber():
			return o.Plain().Expr
		case hasNumber:
			return o.Ranked().Expr
		}
		return o.Expr
	})
}

// inItsCentury completes a constant year of one or two digits, or a list of them.
func inItsCentury(e sql.Expression) sql.Expression {
	switch e := e.(type) {
	case expression.Tuple:
		return expression.Tuple(each(e, inItsCentury))
	case *expression.Literal:
		// The number 0 is the year 0000, but the texts '0' and '00' are 2000.
		year, err := strconv.ParseFloat(fmt.Sprint(e.Val), 64)
		if err == nil && year == math.Trunc(year) && year >= 1 && year <= 99 || e.Val == "0" || e.Val == "00" {
			return expression.NewLiteral(int64(calendar.Century(int(year))), types.Int64)
		}
	}
	return e
}
