package schema

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Restriction is a row policy or a mask, with what keeps it from working, if anything does.
type Restriction struct {
	catalog.TableRestriction
	problem string
}

// ListRestrictions lists a table's policies or masks, for one of its owners.
func ListRestrictions(ctx context.Context, tx *engine.Tx, table *catalog.Table, kind catalog.RestrictionKind) (list []Restriction, err error) {
	all, err := tx.Catalog().Restrictions(table, kind)
	for _, r := range all {
		shown := Restriction{TableRestriction: r}
		if problem := tx.Read().CheckRestriction(ctx, table, r.Restriction); problem != nil {
			shown.problem = sqlerr.Of(problem).Message
		}
		list = append(list, shown)
	}
	return list, err
}

// Restrictions is the report of SHOW ROW POLICIES or SHOW MASKS.
func Restrictions(kind catalog.RestrictionKind) Report[Restriction] {
	type r = Restriction
	name := func(r r) string { return r.Name }
	own := Report[r]{
		Text("policy_name", name),
		Text("to_accounts", func(r r) string { return strings.Join(catalog.Names(r.To), ", ") }),
	}
	if kind == catalog.Mask {
		own = Report[r]{Text("mask_name", name), Text("field_name", func(r r) string { return r.FieldName })}
	}
	return slices.Concat(Report[r]{
		Text("database_name", func(r r) string { return r.Table.Database }),
		Text("table_name", func(r r) string { return r.Table.Name }),
	}, own, Report[r]{
		Text("except_accounts", func(r r) string { return strings.Join(catalog.Names(r.Except), ", ") }),
		Text("expression", func(r r) string { return r.Expression }),
		Text("author", func(r r) string { return r.Author.Name }),
		Text("problem", func(r r) string { return r.problem }),
		Text("definition", func(r r) string { return syntax.FormatRestriction(r.TableRestriction) }),
	})
}
