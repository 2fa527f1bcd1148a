// Package functions holds the operators, functions and aggregates whose types
// or values go-mysql-server gets wrong or lacks, with MySQL's meaning.
//
// Each is a Call or an Aggregate, which casts its arguments to the types that
// it works on and knows its own exactly. Evaluating one here and translating it
// for a store therefore start from the same facts. Arguments that cannot be
// cast, such as bytes, are left to go-mysql-server's own function.
package functions

import (
	"maps"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression/function"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// Functions that are put into a statement's syntax, and that no user writes.
const (
	// DistinctWindow stands for an aggregate with both DISTINCT and OVER, and is refused.
	DistinctWindow = "distinct over"
	// ClashingWindow stands for a call whose window cannot build on the one that it names, and is refused.
	ClashingWindow = "clashing over"
	// CastInCharacterSet stands for a CAST to text in a character set other than UTF-8, and is refused.
	CastInCharacterSet = "as char in"
	// NestedMember stands for the left side of a MEMBER OF that has another in it, and is refused.
	NestedMember = "member in member"
	// Untyped is its argument, with the type of NULL.
	Untyped = "as untyped"
)

// A Provider finds functions by name, ahead of go-mysql-server's own.
type Provider struct {
	scalars    map[string]*definition
	aggregates map[string]*aggregation
	refused    map[string]error
	stock      function.Registry
}

// New returns the provider of every function in the package.
func New() *Provider {
	p := &Provider{
		scalars:    map[string]*definition{},
		aggregates: aggregations(),
		stock:      function.NewRegistry(),
		refused: map[string]error{
			"load_file": mysql.NewSQLError(mysql.EROptionPreventsStatement, mysql.SSUnknownSQLState,
				"LOAD_FILE is not allowed: load files with a data change task"),
			DistinctWindow: mysql.NewSQLError(mysql.ERNotSupportedYet, mysql.SSClientError,
				"a window function cannot take DISTINCT"),
			CastInCharacterSet: catalog.Unsupported.Errorf("CAST gives text only in UTF-8; use CONVERT(… USING …) for another character set"),
			syntax.EffectiveOn: errNotDated,
			Percentile:         catalog.Syntax.Errorf("write PERCENTILE_CONT(fraction) WITHIN GROUP (ORDER BY x)"),
			NestedMember:       catalog.Unsupported.Errorf("the left side of MEMBER OF cannot have another MEMBER OF; use JSON_CONTAINS"),
			ClashingWindow:     catalog.Invalid.Errorf("a window that builds on another may add only the clauses that the other lacks, and none may build on itself"),
		},
	}
	maps.Copy(p.aggregates, windowFunctions())
	maps.Copy(p.aggregates, bitAggregations())
	for _, family := range []map[string]*definition{
		arithmetic(), numbers(), numerals(), bitOperators(), conditions(), texts(), searches(), regexps(), times(), currencies(), documents(), borrowed(), markers(),
		effectiveDating(),
	} {
		maps.Copy(p.scalars, family)
	}
	for name, d := range p.scalars {
		d.name, d.stock = name, p.stock[name]
		d.cost, _ = costOf(name)
	}
	// go-mysql-server's own fail on extreme arguments. These take no bytes, and can cast all else.
	for _, name := range []string{"repeat", "space", "lpad", "rpad", "week", "yearweek", "json_value"} {
		p.scalars[name].stock = nil
	}
	// Its own is needed without an argument, and panics on bytes.
	p.scalars["unix_timestamp"].readings = []reading{func(o Operand) Operand { return o.to(DateTime) }}
	for name, a := range p.aggregates {
		a.name, a.stock = name, p.stock[name]
	}
	for synonym, name := range map[string]string{
		"ceiling": "ceil", "pow": "power", "mod": "%", "lcase": "lower", "ucase": "upper", "substr": "substring",
		"mid": "substring", "octet_length": "length", "character_length": "char_length", "dayofmonth": "day",
		"current_date": "curdate", "current_time": "curtime",
		"current_timestamp": "now", "localtime": "now", "localtimestamp": "now",
	} {
		p.scalars[synonym] = p.scalars[name]
	}
	p.scalars["%"].stock = p.stock["mod"]
	for synonym, name := range map[string]string{"std": "stddev_pop", "stddev": "stddev_pop", "variance": "var_pop"} {
		p.aggregates[synonym] = p.aggregates[name]
	}
	for name := range p.stock {
		if p.refused[name] == nil && !slices.Contains(asTheyAre, name) && p.scalars[name] == nil && p.aggregates[name] == nil {
			p.refused[name] = catalog.Unsupported.Errorf("Prism does not have the function %s", strings.ToUpper(name))
		}
	}
	return p
}

// Function implements sql.FunctionProvider.
func (p *Provider) Function(_ *sql.Context, _, name string) (sql.Function, bool) {
	f := sql.FunctionN{Name: name}
	if d, ok := p.scalars[name]; ok {
		f.Fn = d.call
	} else if a, ok := p.aggregates[name]; ok {
		f.Fn = a.call
	} else if err, ok := p.refused[name]; ok {
		f.Fn = func(*sql.Context, ...sql.Expression) (sql.Expression, error) { return nil, err }
	} else {
		return nil, false
	}
	return f, true
}

// Apply calls a function, an aggregate or an operator, which is named by its sign.
func (p *Provider) Apply(ctx *sql.Context, name string, args ...sql.Expression) (sql.Expression, error) {
	f, ok := p.Function(ctx, "", name)
	if !ok {
		return nil, sql.ErrFunctionNotFound.New(name)
	}
	return f.NewInstance(ctx, args)
}

// Accepts reports whether a function or an operator takes some arguments
// itself, and does not leave them to go-mysql-server.
func (p *Provider) Accepts(ctx *sql.Context, name string, args ...sql.Expression) bool {
	d, ok := p.scalars[name]
	return !ok || d.accepts(typedAll(ctx, args))
}

// OutOfRange is the error for a result that its kind cannot hold.
func OutOfRange(kind Kind, of string) error {
	return mysql.NewSQLError(mysql.ERDataOutOfRange, mysql.SSDataOutOfRange, "%s value is out of range in '%s'", kind, of)
}
