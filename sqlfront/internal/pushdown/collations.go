package pushdown

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// Package rewrite has put keys in the place of texts that are compared, sorted or grouped
// in a collation. This file has those keys, and the operators that compare texts themselves.

// collated translates a COLLATE, which changes no value.
func (t *translator) collated(e *expression.CollatedExpression) query.Expr {
	child := e.Children()[0]
	named, _ := sql.GetCoercibility(t.ctx, e)
	own, _ := sql.GetCoercibility(t.ctx, child)
	if !functions.TypeOf(t.ctx, child).IsText() || named.CharacterSet() != own.CharacterSet() {
		return t.refuse("%s", e) // for the server to refuse, or to convert
	}
	return t.expr(child)
}

// callInCollation translates a call that compares texts in a collation, or that casts text
// from or to one. Any other at most passes a collation on to its result, and is as it is by bytes.
func (t *translator) callInCollation(call *functions.Call) query.Expr {
	c, known := call.Collation()
	switch name := call.FunctionName(); {
	case name == "cast" && changesCollation(call.Operands()[0].Type, functions.TypeOf(t.ctx, call)):
		return cast(t.value(call.Operands()[0].Expr), text)
	case !known:
		return t.refuse("%s, in a collation that no field can have", call)
	case c == catalog.ByBytes:
	case strings.HasPrefix(name, functions.CollationKey):
		return query.SortKey(c, t.value(call.Operands()[0].Expr))
	case name == "greatest", name == "least", name == functions.RegexpLike && c.IgnoresCase():
		return t.refuse("%s, in %s", call, c)
	case name == "like" && c.IgnoresCase():
		return t.likeFolded(c, call)
	case name == "instr", name == "locate":
		args := t.operands(call.Operands())
		args[0], args[1] = query.Folded(c, args[0]), query.Folded(c, args[1])
		if found := textFunction(application{name: name, args: args, result: bigint, source: call}); found != nil {
			return found
		}
		return t.refuse("%s", call)
	}
	return t.call(call)
}

func changesCollation(from, to functions.Type) bool {
	return (from.IsCollated() || to.IsCollated()) && from.IsText() && to.IsText() && !to.IsCurrency()
}

// likeFolded folds a constant pattern here, since a character that is no wildcard may fold into one.
func (t *translator) likeFolded(c catalog.Collation, call *functions.Call) query.Expr {
	args := t.operands(call.Operands())
	pattern, isConstant := constantText(args[1])
	escape, isKnown := constantText(args[2])
	if !isConstant || !isKnown {
		return t.refuse("LIKE with a computed pattern, in %s", c)
	}
	var folded strings.Builder
	for _, r := range call.Pattern(pattern, escape) {
		switch r {
		case functions.AnyText:
			folded.WriteByte('%')
		case functions.AnyCharacter:
			folded.WriteByte('_')
		case '%', '_', '\\':
			folded.WriteString(`\` + string(r))
		case 0:
			return t.refuse("LIKE with a character that %s ignores", c)
		default:
			folded.WriteRune(r)
		}
	}
	args = []query.Expr{query.Folded(c, args[0]), literal(folded.String())}
	if strings.Contains(folded.String(), `\`) {
		args = append(args, literal(`\`))
	}
	return query.Test(query.Like, args...)
}

// keyOf is what a value of a type sorts by.
func (t *translator) keyOf(value query.Expr, of functions.Type) query.Expr {
	c, known := of.Collation()
	if !known {
		return t.refuse("text in a collation that no field can have")
	}
	return query.SortKey(c, value)
}

// extremeText makes a MIN or a MAX choose its text by the key.
func (t *translator) extremeText(c query.Call, of functions.Type) query.Call {
	op := map[query.Op]query.Op{query.Min: query.MinBy, query.Max: query.MaxBy}[c.Op]
	return query.Call{Op: op, Args: []query.Expr{c.Args[0], t.keyOf(c.Args[0], of)}, Type: c.Type}
}

func anyCollated(schema sql.Schema) bool {
	return slices.ContainsFunc(schema, func(c *sql.Column) bool { return functions.Describe(c.Type).IsCollated() })
}

// distinctInCollations leaves one of the rows that have the same keys, in a block that only selects columns.
func (t *translator) distinctInCollations(b *block, schema sql.Schema) *block {
	if len(b.OrderBy) > 0 || len(b.columns) != len(schema) {
		t.refuse("a DISTINCT of sorted rows, in a collation")
		return b
	}
	for i, c := range b.columns {
		of := functions.Describe(schema[i].Type)
		b.GroupBy = append(b.GroupBy, t.keyOf(c.expr, of))
		if of.IsCollated() {
			b.columns[i].expr = query.Apply(query.First, c.expr)
		}
	}
	t.nest(b)
	return b
}
