package functions

import (
	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Grouping is GROUPING(…).
const Grouping = "grouping"

// markers defines the calls that carry syntax through the binder. Package
// rewrite replaces each where it has a meaning, and any that is left is an error.
func markers() map[string]*definition {
	marker := func(least, most int, result func([]Operand) Type, code int, misplaced string) *definition {
		return &definition{
			least: least, most: most,
			bind:      func(args []Operand) ([]Operand, Type) { return nil, result(args) },
			misplaced: func() error { return mysql.NewSQLError(code, mysql.SSClientError, "%s", misplaced) },
		}
	}
	ofLast := func(args []Operand) Type { return args[len(args)-1].Type }
	integer := func([]Operand) Type { return typeFor(Integer) }
	const quantifier = "ANY, SOME and ALL take a subquery, and are the whole right side of a comparison in a query"
	return map[string]*definition{
		syntax.Assign:  marker(2, 2, ofLast, mysql.ERNotSupportedYet, "':=' assigns to a user variable only in a query or a change of rows"),
		syntax.AnyRow:  marker(1, 1, ofLast, mysql.ERParseError, quantifier),
		syntax.AllRows: marker(1, 1, ofLast, mysql.ERParseError, quantifier),
		syntax.Rollup:  marker(0, 0, integer, mysql.ERParseError, "WITH ROLLUP follows the keys of a GROUP BY"),
		syntax.Percentile: marker(0, many, func([]Operand) Type { return typeFor(Double) }, mysql.ERInvalidGroupFuncUse,
			"MEDIAN and PERCENTILE_CONT belong in the select list, HAVING or ORDER BY of a query"),
		Grouping: marker(1, 63, integer, mysql.ERInvalidGroupFuncUse,
			"GROUPING belongs in the select list, HAVING or ORDER BY of a query with GROUP BY, outside of aggregates"),
	}
}

// Misplaced is the error for a call that only marks syntax, and nil for any other.
func (c *Call) Misplaced() error {
	if c.definition.misplaced == nil {
		return nil
	}
	return c.definition.misplaced()
}

// Marked returns the arguments of an expression that is a call of the named marker.
func Marked(e sql.Expression, name string) (args []sql.Expression, ok bool) {
	if c, ok := e.(*Call); ok && c.definition.name == name {
		return c.args, true
	}
	return nil, false
}
