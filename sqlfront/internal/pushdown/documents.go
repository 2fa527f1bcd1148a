package pushdown

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/expression"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/functions"
	"github.com/prism/prism/sqlfront/internal/mend/functions/jsonpath"
)

// The only JSON that reaches a store is that of a field, or a part of that. It is held as MySQL spells it.

// compareWithoutJSON refuses to have whole rows compared if they hold JSON, since the store would tell 1 from 1.0.
func (t *translator) compareWithoutJSON(schema sql.Schema) {
	if slices.ContainsFunc(schema, func(c *sql.Column) bool { return functions.Describe(c.Type).IsJSON() }) {
		t.refuse("a comparison of rows that hold JSON")
	}
}

// extract translates JSON_EXTRACT with one constant path, which names members and counts cells.
func (t *translator) extract(c *functions.Call) query.Expr {
	args := c.Children()
	constant, _ := args[1].(*expression.Literal)
	if len(args) > 2 || constant == nil {
		return t.refuse("%s", c)
	}
	written, _ := constant.Val.(string)
	path, err := jsonpath.Parse(written)
	if err != nil || !path.IsPlain() {
		return t.refuse("%s", c)
	}
	found, document := t.result(args[0]), catalog.Type{Kind: catalog.JSON}
	for _, leg := range path.Legs {
		switch {
		case leg.Name == nil:
			found = call(query.Cell, document, found, query.Int(int64(leg.Place)))
		case storable(*leg.Name, functions.Type{Kind: functions.Text}):
			found = call(query.Member, document, found, literal(*leg.Name))
		default:
			return t.refuse("%s", c)
		}
	}
	return found
}
