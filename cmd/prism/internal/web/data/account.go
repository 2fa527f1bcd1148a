package data

import (
	"context"
	"strings"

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
	// On has no Name if it is a whole database, and is zero if Connection is not.
	On         catalog.Name
	Connection string
}

// Shares lists the grants that the user could revoke.
func (c *Conn) Shares(ctx context.Context) ([]Share, error) {
	return list(ctx, c, "SELECT * FROM prism_system.grants", func(r row) Share {
		return Share{r.text("grantee"), r.text("rights"), r.int("is_role") != 0, r.name("table_name"), r.text("connection_name")}
	})
}

// Covers reports whether the grant is on a table, or on all of those in its database.
func (s Share) Covers(table catalog.Name) bool {
	if s.On.Name != "" {
		return s.On.Key() == table.Key()
	}
	return s.On.Database == catalog.EveryDatabase || strings.EqualFold(s.On.Database, table.Database)
}
