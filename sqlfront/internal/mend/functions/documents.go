package functions

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"
	stock "github.com/dolthub/go-mysql-server/sql/expression/function/json"
	"github.com/dolthub/go-mysql-server/sql/types"
	"github.com/dolthub/vitess/go/mysql"

	"github.com/prism/prism/sqlfront/internal/mend/functions/calendar"
	"github.com/prism/prism/sqlfront/internal/mend/functions/jsonpath"
	"github.com/prism/prism/sqlfront/internal/mend/heap"
)

func jsonType() Type { return Type{Declared: types.JSON} }

// documents defines the functions of JSON that go-mysql-server gets wrong.
func documents() map[string]*definition {
	// of defines a function of a document and some texts.
	of := func(least, most int, result Type, f func(ctx *sql.Context, document jsonpath.Node, texts []Value) (Value, error)) *definition {
		return &definition{
			least: least, most: most,
			bind: func(args []Operand) ([]Operand, Type) {
				return append([]Operand{args[0].Document()}, castAll(args[1:], typeFor(Text))...), result
			},
			eval: func(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
				document, err := nodeOf(ctx, v[0])
				if err != nil {
					return nil, err
				}
				return f(ctx, document, v[1:])
			},
		}
	}
	return map[string]*definition{
		TableRows:            of(2, 2, jsonType(), tableRows),
		"json_pretty":        of(1, 1, typeFor(Text), indent),
		"json_contains":      relation((*pace).contains),
		"json_overlaps":      relation((*pace).overlaps),
		"json_extract":       of(2, many, jsonType(), extract),
		"json_value":         of(2, 2, typeFor(Text), extractScalar),
		"json_contains_path": of(3, many, booleanType(), containsPath),
		"json_type": of(1, 1, typeFor(Text), func(ctx *sql.Context, document jsonpath.Node, _ []Value) (Value, error) {
			return stock.JSONType{JSON: expression.NewLiteral(types.JSONDocument{Val: document}, types.JSON)}.Eval(ctx, nil)
		}),
	}
}

func nodeOf(ctx *sql.Context, v Value) (jsonpath.Node, error) {
	wrapper, ok := v.(sql.JSONWrapper)
	if !ok {
		const invalidType = 3146
		return nil, mysql.NewSQLError(invalidType, "22032", "Invalid data type for JSON data; a JSON string or JSON type is required")
	}
	return wrapper.ToInterface(ctx)
}

// relation defines a test of two documents.
func relation(holds func(p *pace, a, b jsonpath.Node) bool) *definition {
	return &definition{
		least: 2, most: 2,
		bind: func(args []Operand) ([]Operand, Type) {
			return []Operand{args[0].Document(), args[1].Document()}, booleanType()
		},
		eval: func(ctx *sql.Context, _ *Call, v []Value) (Value, error) {
			a, err := nodeOf(ctx, v[0])
			if err != nil {
				return nil, err
			}
			b, err := nodeOf(ctx, v[1])
			if err != nil {
				return nil, err
			}
			p := pace{ctx: ctx}
			return truth(holds(&p, a, b)), p.err
		},
	}
}

func indent(ctx *sql.Context, document jsonpath.Node, _ []Value) (Value, error) {
	spelled, err := types.JSON.SQL(ctx, nil, types.JSONDocument{Val: document})
	if err != nil {
		return nil, err
	}
	if err := heap.Require(4*indentation(document, 0), "json_pretty"); err != nil { // the buffer grows, and is copied
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, spelled.Raw(), "", "  ")
	return indented.String(), err
}

// indentation is at least the spaces that indent puts into a node at some depth.
func indentation(node jsonpath.Node, depth int64) int64 {
	spaces := 4 * depth // on its first line and its last
	for _, child := range jsonpath.Children(node) {
		spaces += indentation(child, depth+1)
	}
	return spaces
}

func extract(_ *sql.Context, document jsonpath.Node, paths []Value) (Value, error) {
	const nodeSize = 16
	var found []jsonpath.Node
	listed := len(paths) > 1
	for _, text := range paths {
		path, err := jsonpath.Parse(as[string](text))
		if err != nil {
			return nil, err
		}
		found, listed = append(found, path.Find(document)...), listed || path.Many
		if err := heap.Require(2*nodeSize*int64(len(found)), "json_extract"); err != nil { // for the list to grow again
			return nil, err
		}
	}
	switch {
	case len(found) == 0:
		return nil, nil
	case listed:
		return types.JSONDocument{Val: found}, nil
	}
	return types.JSONDocument{Val: found[0]}, nil
}

// extractScalar has no quotes, and is NULL for JSON's null.
func extractScalar(ctx *sql.Context, document jsonpath.Node, paths []Value) (Value, error) {
	v, err := extract(ctx, document, paths)
	found, _ := v.(types.JSONDocument)
	if found.Val == nil {
		return nil, err
	}
	return unquote(found.Val)
}

// Unquote names the call that Operand.Unquoted makes.
const Unquote = "json_unquote"

// Unquoted is JSON_UNQUOTE of JSON. go-mysql-server's would also undo the escapes within an array or an object.
func (o Operand) Unquoted() Operand { return o.ofDocument(Unquote, typeFor(Text), unquote) }

func unquote(document jsonpath.Node) (Value, error) {
	if text, ok := document.(string); ok {
		return text, nil
	}
	return types.JsonToMySqlString(context.Background(), spellable(document))
}

func containsPath(ctx *sql.Context, document jsonpath.Node, texts []Value) (Value, error) {
	quantifier, paths := strings.ToLower(as[string](texts[0])), texts[1:]
	if quantifier != "one" && quantifier != "all" {
		const oneOrAll = 3154
		return nil, mysql.NewSQLError(oneOrAll, mysql.SSClientError, "the second argument of JSON_CONTAINS_PATH is 'one' or 'all'")
	}
	present := 0
	for i := range paths {
		found, err := extract(ctx, document, paths[i:i+1])
		if err != nil {
			return nil, err
		}
		if found != nil {
			present++
		}
	}
	return truth(present == len(paths) || present > 0 && quantifier == "one"), nil
}

// Document reads a text as JSON, and leaves any other operand as it is.
// go-mysql-server would round each number to a DOUBLE, and so change a long id.
func (o Operand) Document() Operand {
	if !o.Type.IsText() {
		return o
	}
	return derive("as document", jsonType(), func(_ *sql.Context, _ *Call, v []Value) (Value, error) {
		return ParseDocument(as[string](v[0]))
	}, o.to(Text))
}

// ParseDocument reads JSON, and keeps every digit of its integers.
func ParseDocument(text string) (types.JSONDocument, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var document jsonpath.Node
	if decoder.Decode(&document) != nil || strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		const invalidText = 3141
		return types.JSONDocument{}, mysql.NewSQLError(invalidText, "22032", "Invalid JSON text: %.80q", text)
	}
	return types.JSONDocument{Val: mapScalars(document, readNumber)}, nil
}

// Member is the operand as a value within JSON. Text, a decimal and a truth value need no readying.
func (o Operand) Member() Operand {
	_, isField := o.Expr.(*expression.GetField)
	if t := o.Type; !t.IsTime() && !t.IsClock() && t.Kind != Double && (t.Kind != Integer || !isField) {
		return o
	}
	return derive("as member", jsonType(), func(_ *sql.Context, c *Call, v []Value) (Value, error) {
		member := v[0]
		switch v := member.(type) {
		case float64:
			member = jsonDouble(v)
		case types.Timespan:
			member = spellClock(v.AsTimeDuration(), timeScale)
		case time.Time:
			member = calendar.Spell(v, timeScale)
			if c.operands[0].Type.Kind == Date {
				member = v.Format(time.DateOnly)
			}
		}
		return types.JSONDocument{Val: member}, nil
	}, o)
}

// MemberName is the operand as the name of an object's member, which cannot be NULL.
func (o Operand) MemberName(ctx *sql.Context) (sql.Expression, error) {
	d := &definition{
		name: "as name", least: 1, most: 1, bind: bindTexts,
		choose: func(ctx *sql.Context, operands []Operand, row sql.Row) (Value, error) {
			v, err := operands[0].Eval(ctx, row)
			if v == nil && err == nil {
				const nullName = 3158
				return nil, mysql.NewSQLError(nullName, "22032", "JSON documents may not contain NULL member names")
			}
			return v, err
		},
	}
	return d.call(ctx, o.Expr)
}
