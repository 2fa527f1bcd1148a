package rewrite

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	"github.com/dolthub/go-mysql-server/sql/expression/function/aggregation"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// readable casts the arguments that one of go-mysql-server's own expressions would misread.
func (m *mender) readable(expr sql.Expression, args []sql.Expression) []sql.Expression {
	switch e := expr.(type) {
	case *expression.CollatedExpression, *expression.Binary:
		return each(args, m.text)
	case *expression.Not, *expression.And, *expression.Or, *expression.Xor, *expression.IsTrue:
		return each(args, m.truth)
	case *aggregation.JsonArray:
		args[0] = m.member(args[0])
	case *aggregation.JSONObjectAgg:
		m.jsonArguments("json_objectagg", args[:2])
	case sql.FunctionExpression:
		return m.functionArguments(e.FunctionName(), args)
	}
	return args
}

// ofClocks read a TIME from whatever they are given.
var ofClocks = strings.Fields("time hour minute second microsecond time_to_sec time_format addtime subtime timediff")

func (m *mender) functionArguments(name string, args []sql.Expression) []sql.Expression {
	switch {
	case strings.HasPrefix(name, "json_"):
		m.jsonArguments(name, args)
	case strings.HasPrefix(name, "is_ipv"):
		m.onlyText(name, args[0])
	case slices.Contains(ofClocks, name):
		m.withoutJSON("read as a TIME", args...)
	case name == "if":
		args[0] = m.truth(args[0])
		return each(args, m.named)
	case name == "ifnull" || name == "coalesce":
		return each(args, m.named)
	case name == "field" || name == "strcmp":
		return m.keyed(args...)
	}
	return args
}

func (m *mender) text(e sql.Expression) sql.Expression {
	return m.fold(functions.Typed(m.ctx, e).Spelled().Expr)
}

func (m *mender) number(e sql.Expression) sql.Expression {
	return m.fold(functions.Typed(m.ctx, e).Counted().Expr)
}

func (m *mender) truth(e sql.Expression) sql.Expression {
	m.withoutJSON("a condition", e)
	if m.isBytes(e) {
		return m.decoded(m.hexadecimal(e))
	}
	if t := functions.TypeOf(m.ctx, e); t.IsClock() || t.IsCurrency() || t.HasMembers() || t.IsText() && functions.IsStrict(m.ctx) {
		return m.number(e)
	}
	return e
}

// kept readies a value for a user variable, in which a time would get six more digits.
func (m *mender) kept(e sql.Expression) sql.Expression {
	if t := functions.TypeOf(m.ctx, e); t.IsTime() || t.IsClock() {
		return m.text(m.local(e))
	}
	return e
}

// keptType is the type in which INTO gives a column to a user variable.
func keptType(c *sql.Column) sql.Type {
	if t := functions.Describe(c.Type); t.IsTime() || t.IsClock() {
		return functions.Type{Kind: functions.Text}.SQL()
	}
	return c.Type
}

// named makes text of an ENUM, such as information_schema has, of which
// go-mysql-server's functions would otherwise pass on the number.
func (m *mender) named(e sql.Expression) sql.Expression {
	if isReference(e) && types.IsEnum(e.Type(m.ctx)) {
		return expression.NewEnumToString(e)
	}
	return e
}
