package data

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// Grants is what the user may do. It tells what to show and offer; the engine decides what is done.
type Grants struct {
	// Admin says that the user may do everything.
	Admin               bool
	tables, connections map[string]catalog.Rights // by name, in lower case
	tasks               []catalog.Name
	domains             []string
}

// Grants returns the user's rights, with those of its roles.
func (c *Conn) Grants(ctx context.Context) (Grants, error) {
	g := Grants{tables: map[string]catalog.Rights{}, connections: map[string]catalog.Rights{}}
	granted, err := c.GrantsOf(ctx, c.User())
	if err != nil {
		return g, err
	}
	for _, grant := range granted {
		switch {
		case grant.Admin:
			g.Admin = true
		case grant.Connection != "":
			g.connections[strings.ToLower(grant.Connection)] |= grant.Rights
		case grant.Rights.Has(catalog.MayRun):
			g.tasks = append(g.tasks, grant.On)
		default:
			g.tables[grant.On.Key()] |= grant.Rights
		}
	}
	g.domains, err = list(ctx, c, "SELECT domain_name FROM prism_system.domains WHERE held", func(r row) string { return r.text("domain_name") })
	return g, err
}

// GrantsOf returns what SHOW GRANTS says of an account.
func (c *Conn) GrantsOf(ctx context.Context, account string) (grants []catalog.Grant, err error) {
	lines, err := list(ctx, c, "SHOW GRANTS FOR "+script.Name(account), func(r row) string { return r.text(r.columns[0]) })
	if err != nil {
		return nil, err
	}
	for _, line := range lines {
		grant, err := script.ParseGrant(line)
		if err != nil {
			return nil, err
		}
		if grant != (catalog.Grant{}) {
			grants = append(grants, grant)
		}
	}
	return grants, nil
}

// On returns the rights on a table, a view or a dataset.
func (g Grants) On(table catalog.Name) catalog.Rights {
	if g.Admin {
		return catalog.Owner
	}
	database, all := catalog.Name{Database: table.Database}, catalog.Name{Database: catalog.EveryDatabase}
	return g.tables[table.Key()] | g.tables[database.Key()] | g.tables[all.Key()]
}

// OnConnection returns the rights on a connection.
func (g Grants) OnConnection(name string) catalog.Rights {
	if g.Has(catalog.ManageConnections) {
		return catalog.ConnectionRights
	}
	return g.connections[strings.ToLower(name)]
}

// Has reports whether the user has a security domain, such as catalog.CreateTables.
func (g Grants) Has(domain string) bool { return slices.Contains(g.domains, domain) }
