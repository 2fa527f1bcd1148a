package syntax

import (
	"strings"

	"github.com/prism/prism/catalog"
)

func kindOf(word string) catalog.Kind {
	switch kind := catalog.Kind(strings.ToUpper(word)); kind {
	case catalog.Text, catalog.VarChar, catalog.Char, catalog.TinyInt, catalog.SmallInt, catalog.MediumInt, catalog.Int,
		catalog.BigInt, catalog.Double, catalog.Decimal, catalog.Boolean, catalog.Date, catalog.DateTime,
		catalog.Timestamp, catalog.Currency, catalog.Instance, catalog.MultiInstance:
		return kind
	case "TINYTEXT", "MEDIUMTEXT", "LONGTEXT":
		return catalog.Text
	case "NVARCHAR":
		return catalog.VarChar
	case "CHARACTER", "NCHAR":
		return catalog.Char
	case "INTEGER":
		return catalog.Int
	case "FLOAT", "REAL":
		return catalog.Double
	case "NUMERIC", "DEC":
		return catalog.Decimal
	case "BOOL":
		return catalog.Boolean
	case "JSON": // how SHOW CREATE TABLE spells a list for MySQL, before it names the object
		return catalog.MultiInstance
	}
	return ""
}

func (p *parser) fieldType() catalog.Type {
	t := catalog.Type{Kind: kindOf(p.token.Text)}
	if t.Kind == "" || p.token.Kind != Word {
		p.fail("a type: TEXT, VARCHAR(n), CHAR(n), TINYINT to BIGINT, DOUBLE, NUMERIC(p,s), BOOLEAN, DATE, DATETIME, TIMESTAMP, CURRENCY, INSTANCE OF x or MULTI_INSTANCE OF x")
	}
	if !p.next().Is("JSON") && (t.Kind == catalog.Instance || t.Kind == catalog.MultiInstance) {
		p.expect("OF")
		t.Object = p.identifier()
	}
	var sizes []int
	if p.accept("PRECISION"); p.sees("(") {
		sizes = enclosed(p, p.size)
	}
	switch n := len(sizes); {
	case t.Kind == catalog.Decimal && n <= 2:
		sizes = append(sizes, []int{10, 0}[n:]...)
		t.Size, t.Scale = sizes[0], sizes[1]
	case t.Kind == catalog.Char && n <= 1, t.Kind == catalog.VarChar && n == 1:
		t.Size = append(sizes, 1)[0]
	case t.IsTime() && t.Kind != catalog.Date && n == 1:
		t.Scale = sizes[0]
	case t.Kind == catalog.VarChar:
		p.fail("a length, as in VARCHAR(100)")
	case n > 1, n == 1 && t.Bits() == 0: // an integer's display width means nothing
		p.refuse(catalog.Syntax.Errorf("%s takes no such size", t.Kind))
	}
	if t.Bits() > 0 {
		t.Unsigned = p.either("UNSIGNED", "SIGNED") == "UNSIGNED"
	}
	return t
}
