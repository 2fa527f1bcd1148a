package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Account returns the user who logs in under a name, or nil.
func (e *Engine) Account(user string) *catalog.Account {
	if a := e.db.Latest().Accounts[user]; a != nil && !a.IsRole {
		return a
	}
	return nil
}

// Accounts lists the users and roles, or to one who is no administrator that user alone.
func (t *Tx) Accounts() []*catalog.Account {
	admin := t.IsAdmin()
	return slices.DeleteFunc(t.accounts().Sorted(), func(a *catalog.Account) bool { return !admin && a.Name != t.user })
}

// CreateAccount makes a user or a role.
func (t *Tx) CreateAccount(ctx context.Context, a catalog.Account) error {
	if err := cmp.Or(t.RequireAdmin("making a user or role"), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if a.Name == "" || len(a.Name) > 255 || !utf8.ValidString(a.Name) || strings.ContainsFunc(a.Name, unicode.IsControl) {
		return catalog.BadName.Errorf("a user or role has a name of 1 to 255 bytes on one line, and not %q", a.Name)
	}
	if _, builtIn := catalog.Domain(a.Name); builtIn || a.Name == catalog.Root || t.accounts()[a.Name] != nil {
		return catalog.AccountExists.Errorf("there already is a user or role '%s'", a.Name)
	}
	a.Stamp = rand.Text()
	return state.Accounts.Put(t.state, a.Name, &a)
}

// account returns a copy to change. Root's is made when it is first needed.
func (t *Tx) account(name string) (*catalog.Account, error) {
	if a := t.accounts()[name]; a != nil {
		return a.Clone(), nil
	} else if name == catalog.Root {
		return (&catalog.Account{Name: name, IsRole: true}).Clone(), nil // which cannot log in
	}
	return nil, catalog.NoAccount.Errorf("there is no user or role '%s'", name)
}

// SetPassword changes the user's own password or, for an administrator, anyone's.
func (t *Tx) SetPassword(ctx context.Context, user string, verifiers map[string][]byte) error {
	if err := t.RequireAdmin("changing another user's password"); err != nil && user != t.user {
		return err
	}
	if err := t.lock(ctx, definitionsLock); err != nil {
		return err
	}
	a, err := t.account(user)
	if err != nil {
		return err
	}
	if a.IsRole && user != catalog.Root {
		return fmt.Errorf("'%s' is a role, which has no password", user)
	}
	a.Verifiers, a.IsRole, a.Stamp = verifiers, false, rand.Text()
	return state.Accounts.Put(t.state, user, a)
}

// DropAccount removes a user or role. A later one of that name inherits nothing.
func (t *Tx) DropAccount(ctx context.Context, name string) error {
	if err := cmp.Or(t.RequireAdmin("dropping a user or role"), t.lock(ctx, definitionsLock)); err != nil {
		return err
	}
	if _, err := t.account(name); err != nil {
		return err
	} else if name == catalog.Root {
		return errors.New("root cannot be dropped")
	}
	for _, task := range t.Tasks() {
		if task.Editor == name {
			return fmt.Errorf("task %s runs as '%s', who saved it last; drop it, or save it as another user, first", task.Name, name)
		}
	}
	for _, view := range t.Views() {
		if view.Definer == name {
			return fmt.Errorf("%s reads as '%s', who saved it last; drop it, or save it as another user, first", view.Name, name)
		}
	}
	err := state.Accounts.Delete(t.state, name)
	for key := range t.view().Shelves {
		if strings.HasSuffix(key, containerOwner(name)) {
			err = cmp.Or(err, t.clearShelf(key))
		}
	}
	return cmp.Or(err, t.editAccounts(func(a *catalog.Account) bool {
		before := len(a.Roles)
		a.Roles = slices.DeleteFunc(a.Roles, func(role string) bool { return role == name })
		return len(a.Roles) < before
	}))
}

// editAccounts saves each account for which edit returns true.
func (t *Tx) editAccounts(edit func(*catalog.Account) bool) error {
	for _, stored := range t.view().Accounts.Sorted() {
		if a := stored.Clone(); edit(a) {
			if err := state.Accounts.Put(t.state, a.Name, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// own makes the user the owner of what it has just made.
func (t *Tx) own(id int64) error {
	a := t.accounts()[t.actor]
	if a == nil || t.actor == catalog.Root {
		return nil
	}
	a = a.Clone()
	a.Objects[id] = catalog.Owner
	return state.Accounts.Put(t.state, a.Name, a)
}

// Grant gives a user or role something, or with revoke takes it away. Rights on
// a table, or on a task that loads it, are its owners' to give.
func (t *Tx) Grant(ctx context.Context, g catalog.Grant, to string, revoke bool) error {
	if err := t.lock(ctx, definitionsLock); err != nil {
		return err
	}
	id, err := t.checkGrant(ctx, &g)
	if err != nil {
		return err
	}
	a, err := t.account(to)
	if err != nil {
		return err
	}
	switch {
	case g.Role != "":
		if a.Roles = slices.DeleteFunc(a.Roles, func(role string) bool { return role == g.Role }); !revoke {
			a.Roles = append(a.Roles, g.Role)
		}
	case g.Admin && revoke:
		a.Admin = false
		delete(a.Databases, catalog.EveryDatabase)
	case g.Admin:
		a.Admin = true
	case g.On.Name == "":
		adjust(a.Databases, strings.ToLower(g.On.Database), g.Rights, revoke)
	default:
		adjust(a.Objects, id, g.Rights, revoke)
	}
	return state.Accounts.Put(t.state, to, a)
}

// adjust changes one set of rights. Whoever loses a part of an editor's is one no more.
func adjust[K comparable](all map[K]catalog.Rights, key K, rights catalog.Rights, revoke bool) {
	if !revoke {
		all[key] |= rights
	} else if all[key] &^= rights | catalog.MayEdit | catalog.MayShare; all[key] == 0 {
		delete(all, key)
	}
}

// checkGrant returns the ID of what a grant is on, if that is one thing.
func (t *Tx) checkGrant(ctx context.Context, g *catalog.Grant) (id int64, err error) {
	switch view := t.View(g.On); {
	case g.On.Name == "":
		var builtIn bool
		g.Role, builtIn = catalog.Domain(g.Role)
		switch role := t.accounts()[g.Role]; {
		case !t.IsAdmin():
			err = t.RequireAdmin("granting a role, or rights on a whole database,")
		case g.Role != "" && !builtIn && (role == nil || !role.IsRole || g.Role == catalog.Root):
			err = catalog.NoAccount.Errorf("there is no role or security domain '%s'", g.Role)
		case g.Role == "" && g.On.Database != catalog.EveryDatabase:
			_, err = t.Database(g.On.Database)
		}
		return 0, err
	case g.Rights == catalog.MayRun:
		task, err := t.Task(g.On)
		if err != nil {
			return 0, err
		}
		return task.ID, t.deny(t.rightsOn(t.holder(), task.Change.Target), catalog.MayShare, task.Change.Target)
	case view != nil:
		return view.ID, t.deny(t.holder().onView(view), catalog.MayShare, view.Name)
	}
	table, err := t.Table(ctx, g.On)
	if err != nil {
		return 0, err
	}
	return table.ID, t.require(catalog.MayShare, table)
}

// Grants lists what an account has been given itself or, with effective, also through its roles.
func (t *Tx) Grants(name string, effective bool) (grants []catalog.Grant, err error) {
	if err := t.RequireAdmin("seeing another user's grants"); err != nil && name != t.user {
		return nil, err
	}
	a, err := t.account(name)
	if err != nil {
		return nil, err
	}
	h := holder{admin: a.Admin || name == catalog.Root, accounts: []*catalog.Account{a}}
	if effective {
		h = t.As(name).holder()
	}
	if h.admin {
		grants = append(grants, catalog.Grant{Admin: true, On: catalog.Name{Database: catalog.EveryDatabase}})
	} else {
		grants = t.objectGrants(h)
	}
	for _, role := range a.Roles {
		grants = append(grants, catalog.Grant{Role: role})
	}
	return grants, nil
}

func (t *Tx) objectGrants(h holder) (grants []catalog.Grant) {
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
	for _, table := range t.view().Tables.Sorted() {
		if rights := objects[table.ID]; table.Session == 0 {
			add(rights|holder{roles: h.roles}.onTable(table), table.Name)
		}
	}
	for _, view := range t.view().Views.Sorted() {
		add(objects[view.ID], view.Name)
	}
	for _, task := range t.view().Tasks.Sorted() {
		add(objects[task.ID], task.Name)
	}
	return grants
}
