// Package dialect renders query trees as DuckDB's SQL. Every constant becomes
// a bound parameter, so that no user's text reaches DuckDB as SQL.
package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// Select renders a query and the text of its parameters. Each result column
// has exactly the Type of its expression's ResultType.
func Select(s *query.Select) (sql string, args []string) {
	r := renderer{positions: map[string]int{}}
	sql = r.query(s)
	return sql, r.args
}

// Expr renders an expression without constants, for a view, which takes no parameters.
func Expr(e query.Expr) string { return new(renderer).expr(e) }

// Values renders one row to insert. Its SQL is the same whatever the texts, and
// says that each parameter is a text, so that DuckDB plans it only once.
func Values(row []query.Literal) (sql string, args []string) {
	list := make([]string, len(row))
	for i, value := range row {
		list[i] = "NULL"
		if !value.Null {
			list[i], args = cast("?::VARCHAR", value.Type), append(args, value.Type.StoredText(value.Text))
		}
	}
	return "VALUES (" + strings.Join(list, ", ") + ")", args
}

// Type is the DuckDB type that holds a field type's values.
func Type(t catalog.Type) string {
	t = t.Stored()
	switch {
	case t.Bits() > 0 && t.Unsigned:
		return "U" + integer(t.Bits())
	case t.Bits() > 0:
		return integer(t.Bits())
	case t.Kind == catalog.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Size, t.Scale)
	case t.Kind == catalog.Boolean, t.Kind == catalog.Double, t.Kind == catalog.Date:
		return string(t.Kind)
	case t.IsTime():
		return "TIMESTAMP"
	}
	return "VARCHAR"
}

func integer(bits int) string {
	switch {
	case bits <= 8:
		return "TINYINT"
	case bits <= 16:
		return "SMALLINT"
	case bits <= 32:
		return "INTEGER"
	}
	return "BIGINT"
}

// Temp is the name of a transaction's own table.
func Temp(t query.Temp) string { return "temp.s" + strconv.FormatInt(t.ID, 10) }

// A renderer collects the parameters of one statement.
type renderer struct {
	args      []string
	positions map[string]int
}

// parameter binds a text. Equal texts share a parameter, because DuckDB
// matches a result column to a GROUP BY key by its spelling.
func (r *renderer) parameter(text string) string {
	position, ok := r.positions[text]
	if !ok {
		r.args = append(r.args, text)
		position = len(r.args)
		r.positions[text] = position
	}
	return "$" + strconv.Itoa(position) + "::VARCHAR"
}

func cast(sql string, t catalog.Type) string { return "CAST(" + sql + " AS " + Type(t) + ")" }

// Reason finds, by the class and the text of DuckDB's error, a failure that the
// values of a query have caused.
func Reason(class, cause string) (catalog.Reason, bool) {
	switch {
	case class == "Invalid Input" && strings.HasPrefix(cause, "More than one row"):
		return catalog.Ambiguous, true
	case class == "Invalid Input": // as query.Fail gives
		return catalog.Invalid, true
	}
	return catalog.OutOfRange, class == "Out of Range" || class == "Conversion"
}
