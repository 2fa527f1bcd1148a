package schema

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
)

// grantsTable tells owners whom their tables are shared with, which SHOW GRANTS tells only an administrator.
func grantsTable() *Virtual {
	type share struct {
		catalog.Grant
		to *catalog.Account
	}
	return listing("grants", Report[share]{
		Text("grantee", func(s share) string { return s.to.Name }),
		boolean("is_role", func(s share) bool { return s.to.IsRole }),
		Text("database_name", func(s share) string { return s.On.Database }),
		Text("table_name", func(s share) string { return s.On.Name }),
		Text("connection_name", func(s share) string { return s.Connection }),
		Text("rights", func(s share) string { return s.Rights.String() }),
	}, func(tx *engine.Tx) (list []share) {
		for _, s := range tx.Accounts().Shares() {
			list = append(list, share{s.Grant, s.To})
		}
		return list
	})
}

// domainsTable tells the user which security domains they have, also through their roles.
func domainsTable() *Virtual {
	type domain struct {
		name string
		held bool
	}
	return listing("domains", Report[domain]{
		Text("domain_name", func(d domain) string { return d.name }),
		boolean("held", func(d domain) bool { return d.held }),
	}, func(tx *engine.Tx) (list []domain) {
		for _, name := range catalog.Domains() {
			list = append(list, domain{name, tx.Accounts().Holds(name)})
		}
		return list
	})
}
