package access

import (
	"maps"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Accounts are the latest, so that a REVOKE does not wait for a transaction to
// end, unless this one is itself changing them.
func (t *Tx) Accounts() state.Set[catalog.Account] {
	if t.HoldsDefinitions() {
		return t.Definitions().Accounts
	}
	return t.DB.State.Latest().Accounts
}

// A holder is a principal with all the roles that it has, however nested.
// The zero value is one whose account is gone.
type holder struct {
	principal Principal
	exists    bool
	admin     bool
	roles     []string
	accounts  []*catalog.Account
	made      map[int64]Principal
}

func (t *Tx) holder() holder { return t.holderOf(t.actor) }

func (t *Tx) holderOf(p Principal) holder {
	if p.system || p.Name() == catalog.Root {
		return holder{principal: p, exists: true, admin: true}
	}
	all := t.Accounts()
	if own := all[p.Name()]; own == nil || own.Identity() != p.identity {
		return holder{}
	}
	h := holder{principal: p, exists: true, roles: []string{p.Name()}, made: t.made}
	for i := 0; i < len(h.roles); i++ {
		a := all[h.roles[i]]
		if a == nil { // a domain
			continue
		}
		h.admin, h.accounts = h.admin || a.Admin, append(h.accounts, a)
		for _, role := range a.Roles {
			if !slices.Contains(h.roles, role) {
				h.roles = append(h.roles, role)
			}
		}
	}
	return h
}

// has reports whether the holder has any of some domains.
func (h holder) has(domains ...string) bool {
	return h.admin || slices.ContainsFunc(domains, func(d string) bool { return slices.Contains(h.roles, d) })
}

func (h holder) on(id int64, database string) (rights catalog.Rights) {
	if maker, isNew := h.made[id]; h.admin || isNew && maker == h.principal {
		return catalog.Owner
	}
	for _, a := range h.accounts {
		rights |= a.Objects[id] | a.Databases[strings.ToLower(database)] | a.Databases[catalog.EveryDatabase]
	}
	return rights
}

func (h holder) onTable(table *catalog.Table) catalog.Rights {
	rights := h.on(table.ID, table.Name.Database)
	switch {
	case table.Session != 0 && h.exists: // only its session can spell its name
		return catalog.Owner
	case table.Dataset == nil && h.has(catalog.OwnTables):
		return catalog.Owner
	case table.Dataset == nil && h.has(catalog.ManageTables):
		return rights | catalog.Editor
	}
	return rights
}

func (h holder) onView(view *catalog.View) catalog.Rights { return h.on(view.ID, view.Name.Database) }

// onName is the rights on whatever has a name now, or would have it.
func (h holder) onName(definitions *state.Snapshot, name catalog.Name) catalog.Rights {
	if name == connectionName(name.Name) {
		if h.onConnection(connectionID(definitions, name.Name)).Has(catalog.MayUse) {
			return catalog.MaySelect
		}
		return 0
	}
	if table := definitions.Tables[name.Key()]; table != nil {
		return h.onTable(table)
	}
	if view := definitions.Views[name.Key()]; view != nil {
		return h.onView(view)
	}
	return h.on(0, name.Database)
}

// Grants lists an account's rights on things: those that it was given itself or,
// with effective, also those that it has through its roles.
func (t *Tx) Grants(a *catalog.Account, effective bool) (grants []catalog.Grant) {
	h := holder{admin: a.Admin || a.Name == catalog.Root, accounts: []*catalog.Account{a}}
	if effective {
		h = t.holderOf(Identified(a.Identity()))
	}
	if h.admin {
		return []catalog.Grant{{Admin: true, On: catalog.Name{Database: catalog.EveryDatabase}}}
	}
	databases, objects := map[string]catalog.Rights{}, map[int64]catalog.Rights{}
	for _, a := range h.accounts {
		for name, rights := range a.Databases {
			databases[name] |= rights
		}
		for id, rights := range a.Objects {
			objects[id] |= rights
		}
	}
	add := func(rights catalog.Rights, on catalog.Name) {
		if rights != 0 {
			grants = append(grants, catalog.Grant{Rights: rights, On: on})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(databases)) {
		add(databases[name], catalog.Name{Database: name})
	}
	definitions, byDomain := t.Definitions(), holder{roles: h.roles}
	for _, table := range definitions.Tables.Sorted() {
		if table.Session == 0 {
			add(objects[table.ID]|byDomain.onTable(table), table.Name)
		}
	}
	for _, view := range definitions.Views.Sorted() {
		add(objects[view.ID], view.Name)
	}
	for _, task := range definitions.Tasks.Sorted() {
		add(objects[task.ID], task.Name)
	}
	for _, c := range definitions.Connections.Sorted() {
		if rights := objects[c.ID]; rights != 0 {
			grants = append(grants, catalog.Grant{Rights: rights, Connection: c.Name})
		}
	}
	return grants
}
