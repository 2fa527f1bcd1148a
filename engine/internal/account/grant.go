package account

import (
	"context"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/connection"
	"github.com/prism/prism/engine/internal/txn"
)

// Grant gives a user or role something, or with revoke takes it away. Rights on
// a table, or on a task that loads it, are its owners' to give, and those on a connection its managers'.
func (h Handle) Grant(ctx context.Context, g catalog.Grant, to string, revoke bool) error {
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	id, err := h.checkGrant(ctx, &g)
	if err != nil {
		return err
	}
	a, err := h.find(to)
	if err != nil {
		return err
	}
	switch {
	case g.Role != "":
		a.Roles = slices.DeleteFunc(a.Roles, func(role string) bool { return role == g.Role })
		if !revoke {
			a.Roles = append(a.Roles, g.Role)
		}
	case g.Admin && revoke:
		a.Admin = false
		delete(a.Databases, catalog.EveryDatabase)
	case g.Admin:
		a.Admin = true
	case g.On.Name == "" && g.Connection == "":
		adjust(a.Databases, strings.ToLower(g.On.Database), g.Rights, revoke)
	default:
		adjust(a.Objects, id, g.Rights, revoke)
	}
	return h.save(a)
}

// adjust changes one set of rights. Whoever loses a part of an editor's is one no more.
func adjust[K comparable](all map[K]catalog.Rights, key K, rights catalog.Rights, revoke bool) {
	if !revoke {
		all[key] |= rights
		return
	}
	all[key] &^= rights | catalog.MayEdit | catalog.MayShare
	if all[key] == 0 {
		delete(all, key)
	}
}

// checkGrant returns the ID of what a grant is on, if that is one thing.
func (h Handle) checkGrant(ctx context.Context, g *catalog.Grant) (id int64, err error) {
	switch view := h.tx.Catalog().View(g.On); {
	case g.Connection != "":
		return connection.Identify(h.tx, g.Connection)
	case g.On.Name == "":
		return 0, h.checkWideGrant(g)
	case g.Rights&(catalog.MayRun|catalog.MayGiveParameters) != 0:
		task, err := h.tx.Catalog().Task(g.On)
		if err != nil {
			return 0, err
		}
		return task.ID, h.tx.RequireShare(task)
	case view != nil:
		return view.ID, h.tx.RequireRights(view.Name, catalog.MayShare)
	}
	table, err := h.tx.Require(ctx, g.On, catalog.MayShare)
	if err != nil {
		return 0, err
	}
	return table.ID, nil
}

// checkWideGrant is for a role, or for rights on a whole database. It spells a domain's name.
func (h Handle) checkWideGrant(g *catalog.Grant) error {
	if err := h.tx.RequireAdmin("granting a role, or rights on a whole database,"); err != nil {
		return err
	}
	if g.Role == "" && g.On.Database != catalog.EveryDatabase {
		_, err := h.tx.Catalog().Database(g.On.Database)
		return err
	}
	var builtIn bool
	if g.Role, builtIn = catalog.Domain(g.Role); builtIn || g.Role == "" {
		return nil
	}
	if role := h.tx.Accounts()[g.Role]; role == nil || !role.IsRole || g.Role == catalog.Root {
		return catalog.NoAccount.Errorf("there is no role or security domain '%s'", g.Role)
	}
	return nil
}

// Grants lists what an account has been given itself or, with effective, also through its roles.
func (h Handle) Grants(name string, effective bool) ([]catalog.Grant, error) {
	if err := h.tx.RequireSelfOrAdmin(name, "seeing another user's grants"); err != nil {
		return nil, err
	}
	a, err := h.find(name)
	if err != nil {
		return nil, err
	}
	grants := h.tx.Grants(a, effective)
	for _, role := range a.Roles {
		grants = append(grants, catalog.Grant{Role: role})
	}
	return grants, nil
}

// RevokeDatabase takes from everyone their rights on a database that is being dropped.
func RevokeDatabase(tx *txn.Tx, name string) error {
	key := strings.ToLower(name)
	return editAll(tx, func(a *catalog.Account) bool {
		defer delete(a.Databases, key)
		return a.Databases[key] != 0
	})
}

// RevokeObject takes from everyone their rights on one table, view or task.
func RevokeObject(tx *txn.Tx, id int64) error {
	return editAll(tx, func(a *catalog.Account) bool {
		defer delete(a.Objects, id)
		return a.Objects[id] != 0
	})
}
