package data

import (
	"context"

	"github.com/prism/prism/catalog"
)

// An Account is a row of prism_system.users.
type Account struct {
	Name   string
	IsRole bool
	// Roles names, for a person to read, the roles and domains that it was given.
	Roles string
}

// Accounts lists the users and roles or, to one who is no administrator, that user alone.
func (c *Conn) Accounts(ctx context.Context) ([]Account, error) {
	return list(ctx, c, "SELECT * FROM prism_system.users", func(r row) Account {
		return Account{r.text("user_name"), r.int("is_role") != 0, r.text("roles")}
	})
}

// A Share is a row of prism_system.grants.
type Share struct {
	Grantee, Rights string
	IsRole          bool
	// On has no Name if it is a whole database.
	On catalog.Name
}

// Shares lists the grants that bear on a table, as far as the user could revoke them.
func (c *Conn) Shares(ctx context.Context, table catalog.Name) (shares []Share, err error) {
	all, err := list(ctx, c, "SELECT * FROM prism_system.grants", func(r row) Share {
		return Share{r.text("grantee"), r.text("rights"), r.int("is_role") != 0, r.name("table_name")}
	})
	for _, s := range all {
		switch s.On.Key() {
		case table.Key(), catalog.Name{Database: table.Database}.Key(), catalog.Name{Database: catalog.EveryDatabase}.Key():
			shares = append(shares, s)
		}
	}
	return shares, err
}
