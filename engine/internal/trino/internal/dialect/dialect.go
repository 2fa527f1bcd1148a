// Package dialect renders query trees as Trino's SQL, with the meaning that
// package query gives them. What Trino cannot compute so is refused.
//
// Trino binds no values: it splices them in. Any constant that is more than
// letters, digits and a few marks therefore travels as hex.
package dialect

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
)

// maxLength leaves room for a statement around a query, within Trino's default limit.
const maxLength = 900_000

// maxCalls is about as many as Trino compiles in one expression, which must fit a method of the JVM.
const maxCalls = 1000

// A Finder spells query.Rows or a query.Temp as something to select from.
type Finder func(query.Relation) (string, error)

// Select renders a query. Each result column has exactly the Type of its expression's ResultType.
func Select(s *query.Select, find Finder) (string, error) {
	r := renderer{find: find}
	sql := r.query(s)
	if len(sql) > maxLength {
		r.refuse("a query of this size")
	}
	return sql, r.err
}

// Doubts are what may keep Trino from running a query that renders.
type Doubts struct {
	// HasSubquery says that one is among its expressions.
	HasSubquery bool
	// MayNotCompile says that one of them is larger than Trino is sure to take.
	MayNotCompile bool
}

// DoubtsOf returns those about a query.
func DoubtsOf(s *query.Select) Doubts {
	r := renderer{find: func(query.Relation) (string, error) { return "", nil }}
	r.query(s)
	return Doubts{HasSubquery: r.subqueries > 0, MayNotCompile: r.largest > maxCalls}
}

// Literal renders a constant.
func Literal(l query.Literal) (string, error) {
	var r renderer
	sql := r.literal(l)
	return sql, r.err
}

// Type is the type, in Trino and in Iceberg, that holds a field type's values.
func Type(t catalog.Type) string {
	t = t.Stored()
	switch {
	case isHuge(t):
		return "DECIMAL(20,0)"
	case t.Bits() > 0:
		return "BIGINT"
	case t.Kind == catalog.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Size, t.Scale)
	case t.Kind == catalog.Boolean, t.Kind == catalog.Double, t.Kind == catalog.Date:
		return string(t.Kind)
	case t.IsTime():
		return "TIMESTAMP(6)"
	}
	return "VARCHAR"
}

func isHuge(t catalog.Type) bool { return t.Kind == catalog.BigInt && t.Unsigned }

// Columns renders the list of a CREATE TABLE.
func Columns(columns []query.Ref) string {
	return standard.List(columns, ", ", func(c query.Ref) string { return standard.Quote(c.Name) + " " + Type(c.Type) })
}

// Null renders a result column that has no values.
func Null(c query.Ref) string { return cast("NULL", c.Type) + " AS " + standard.Quote(c.Name) }

// Text spells a setting, for the statements that take no expression.
func Text(setting string) string { return "'" + strings.ReplaceAll(setting, "'", "''") + "'" }

// A renderer notes the first thing that it cannot render, and carries on.
type renderer struct {
	find Finder
	err  error

	subqueries, tables, calls int // rendered so far
	largest                   int // the most calls in one expression
}

func (r *renderer) fail(err error) string {
	if r.err == nil {
		r.err = err
	}
	return "NULL"
}

func (r *renderer) refuse(what string) string {
	return r.fail(catalog.Unsupported.Errorf("Trino cannot run %s", what))
}

var plain = regexp.MustCompile(`^[\w .:%+-]*$`)

func (r *renderer) text(s string) string {
	switch {
	case plain.MatchString(s):
		return "'" + s + "'"
	case !utf8.ValidString(s):
		return r.fail(catalog.BadValue.Errorf("%.60q is not UTF-8 text", s))
	}
	return fmt.Sprintf("from_utf8(X'%x')", s)
}

func (r *renderer) literal(l query.Literal) string {
	if l.Null {
		return cast("NULL", l.Type)
	}
	return cast(r.text(l.Type.StoredText(l.Text)), l.Type)
}

func cast(sql string, t catalog.Type) string { return "CAST(" + sql + " AS " + Type(t) + ")" }

// with computes body once for a value, which body knows as v.
func with(value, body string) string {
	return "transform(ARRAY[" + value + "], v -> " + body + ")[1]"
}

// Reason finds, by the name of Trino's error, a failure that the values of a query have caused.
func Reason(name string) (catalog.Reason, bool) {
	switch name {
	case "SUBQUERY_MULTIPLE_ROWS":
		return catalog.Ambiguous, true
	case "GENERIC_USER_ERROR": // as query.Fail gives
		return catalog.Invalid, true
	}
	return catalog.OutOfRange, name == "NUMERIC_VALUE_OUT_OF_RANGE" || name == "INVALID_CAST_ARGUMENT"
}
