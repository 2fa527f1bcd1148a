package dialect

import (
	"fmt"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
)

// DuckDB takes tens of kilobytes to plan each constant, outside its limit on
// memory. Many constants therefore travel as one text, which it splits as it runs.
const (
	separator = "\x00"
	// longList is the most constants that an IN spells out. By those DuckDB can skip parts of a table.
	longList = 200
)

func (r *renderer) values(v query.Values) string {
	columns, texts := make([]string, len(v.Columns)), make([]string, len(v.Rows))
	for c, column := range v.Columns {
		for i, row := range v.Rows {
			texts[i] = column.Type.StoredText(row[c])
		}
		columns[c] = r.unpacked(texts, column.Type) + " AS " + standard.Quote(column.Name)
	}
	return "(SELECT " + strings.Join(columns, ", ") + ")"
}

// unpacked gives a row for each of some texts. Several of these in one SELECT advance together.
func (r *renderer) unpacked(texts []string, t catalog.Type) string {
	return cast(fmt.Sprintf("unnest(string_split(%s, chr(0)))", r.parameter(strings.Join(texts, separator))), t)
}

// longIn renders an IN of many constants of one type, and no other call.
func (r *renderer) longIn(c query.Call) (sql string, ok bool) {
	if c.Op != query.In || len(c.Args) <= 1+longList {
		return "", false
	}
	t, texts := c.Args[1].ResultType(), make([]string, len(c.Args)-1)
	for i, arg := range c.Args[1:] {
		constant, ok := arg.(query.Literal)
		if !ok || constant.Null || constant.Type != t || strings.Contains(constant.Text, separator) {
			return "", false
		}
		texts[i] = t.StoredText(constant.Text)
	}
	return fmt.Sprintf("(%s IN (SELECT %s))", r.expr(c.Args[0]), r.unpacked(texts, t)), true
}
