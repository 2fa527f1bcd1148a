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

// Restrictions lists a table's row policies, and then its masks.
func (c *Conn) Restrictions(ctx context.Context, table catalog.Name) (policies, masks []Restriction, err error) {
	read := func(r row) Restriction {
		return Restriction{
			Name: r.text("policy_name") + r.text("mask_name"), Field: r.text("field_name"), To: r.text("to_accounts"), Except: r.text("except_accounts"),
			Expression: r.text("expression"), Author: r.text("author"), Problem: r.text("problem"), Definition: r.text("definition"),
		}
	}
	if policies, err = list(ctx, c, "SHOW ROW POLICIES ON "+Quote(table), read); err != nil {
		return nil, nil, err
	}
	masks, err = list(ctx, c, "SHOW MASKS ON "+Quote(table), read)
	return policies, masks, err
}
