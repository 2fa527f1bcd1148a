package account

import "github.com/prism/prism/catalog"

// A Share is rights that an account has itself been given on a table, a view, a dataset, a whole database or a connection.
type Share struct {
	catalog.Grant
	To *catalog.Account
}

// Shares lists, in order of account, those that the user could revoke: the ones on what
// the user owns or manages and, for an administrator, also those on whole databases.
func (h Handle) Shares() (shares []Share) {
	for _, a := range h.tx.Accounts().Sorted() {
		for _, g := range h.tx.Grants(a, false) {
			if g.Rights&(catalog.Owner|catalog.ConnectionRights) != 0 && h.mayRevoke(g) {
				shares = append(shares, Share{g, a})
			}
		}
	}
	return shares
}

func (h Handle) mayRevoke(g catalog.Grant) bool {
	switch {
	case g.Connection != "":
		return h.Holds(catalog.ManageConnections)
	case g.On.Name == "":
		return h.tx.IsAdmin()
	}
	return h.tx.RequireRights(g.On, catalog.MayShare) == nil
}

// Holds reports whether the user has a security domain, directly or through any role.
func (h Handle) Holds(domain string) bool { return h.tx.RequireDomain(domain) == nil }
