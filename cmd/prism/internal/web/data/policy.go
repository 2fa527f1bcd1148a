package data

import (
	"context"

	"github.com/prism/prism/catalog"
)

// A Restriction is a row of SHOW ROW POLICIES or of SHOW MASKS.
type Restriction struct {
	// Field is empty for a row policy, and To for a mask.
	Name, Field, To, Except     string
	Expression, Author, Problem string
	Definition                  string
}

// Restrictions lists a table's row policies, or its masks.
func (c *Conn) Restrictions(ctx context.Context, table catalog.Name, kind catalog.RestrictionKind) ([]Restriction, error) {
	statement, name := "SHOW ROW POLICIES", "policy_name"
	if kind == catalog.Mask {
		statement, name = "SHOW MASKS", "mask_name"
	}
	return list(ctx, c, statement+" ON "+Quote(table), func(r row) Restriction {
		return Restriction{
			Name: r.text(name), Field: r.text("field_name"), To: r.text("to_accounts"), Except: r.text("except_accounts"),
			Expression: r.text("expression"), Author: r.text("author"), Problem: r.text("problem"), Definition: r.text("definition"),
		}
	})
}
