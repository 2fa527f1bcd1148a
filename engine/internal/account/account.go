// Package account keeps users, roles, their grants and their API clients.
package account

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/files"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// Login returns the user who logs in under a name, or nil.
func Login(db *txn.DB, name string) *catalog.Account {
	if a := db.State.Latest().Accounts[name]; a != nil && !a.IsRole {
		return a
	}
	return nil
}

// A Handle is a user's way to accounts.
type Handle struct{ tx *access.Tx }

// In returns the handle of a transaction.
func In(tx *access.Tx) Handle { return Handle{tx} }

// All lists the users and roles, or to one who is no administrator that user alone.
func (h Handle) All() []*catalog.Account {
	admin, own := h.tx.IsAdmin(), h.tx.User().Identity()
	return slices.DeleteFunc(h.tx.Accounts().Sorted(), func(a *catalog.Account) bool { return !admin && a.Identity() != own })
}

// lockAsAdmin readies the transaction for what only an administrator may do.
func (h Handle) lockAsAdmin(ctx context.Context, what string) error {
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	return h.tx.RequireAdmin(what)
}

// Create makes a user or a role.
func (h Handle) Create(ctx context.Context, a catalog.Account) error {
	if err := h.lockAsAdmin(ctx, "making a user or role"); err != nil {
		return err
	}
	if a.Name == "" || len(a.Name) > 255 || !utf8.ValidString(a.Name) || strings.ContainsFunc(a.Name, unicode.IsControl) {
		return catalog.BadName.Errorf("a user or role has a name of 1 to 255 bytes on one line, and not %q", a.Name)
	}
	if _, builtIn := catalog.Domain(a.Name); builtIn || a.Name == catalog.Root || h.tx.Accounts()[a.Name] != nil {
		return catalog.AccountExists.Errorf("there already is a user or role '%s'", a.Name)
	}
	a.ID, a.Stamp = h.tx.DB.State.NewID(), rand.Text()
	return h.save(&a)
}

// find returns a copy to change. Root's is made when it is first needed.
func (h Handle) find(name string) (*catalog.Account, error) {
	if a := h.tx.Accounts()[name]; a != nil {
		return a.Clone(), nil
	}
	if name == catalog.Root {
		return (&catalog.Account{Name: name, IsRole: true}).Clone(), nil // which cannot log in
	}
	return nil, catalog.NoAccount.Errorf("there is no user or role '%s'", name)
}

func (h Handle) save(a *catalog.Account) error { return state.Accounts.Put(h.tx.State, a.Name, a) }

// SetPassword changes the user's own password or, for an administrator, anyone's.
func (h Handle) SetPassword(ctx context.Context, user string, verifiers map[string][]byte) error {
	if err := h.tx.LockDefinitions(ctx); err != nil {
		return err
	}
	if err := h.tx.RequireSelfOrAdmin(user, "changing another user's password"); err != nil {
		return err
	}
	a, err := h.find(user)
	if err != nil {
		return err
	}
	if a.IsRole && user != catalog.Root {
		return catalog.Invalid.Errorf("'%s' is a role, which has no password", user)
	}
	a.Verifiers, a.IsRole, a.Stamp = verifiers, false, rand.Text()
	return h.save(a)
}

// Drop removes a user or role. A later one of that name inherits nothing.
func (h Handle) Drop(ctx context.Context, name string) error {
	if err := h.lockAsAdmin(ctx, "dropping a user or role"); err != nil {
		return err
	}
	dropped, err := h.find(name)
	if err != nil {
		return err
	}
	if err := h.checkUnused(dropped); err != nil {
		return err
	}
	if err := state.Accounts.Delete(h.tx.State, name); err != nil {
		return err
	}
	if err := files.DropContainersOf(h.tx.Tx, name); err != nil {
		return err
	}
	return editAll(h.tx.Tx, func(a *catalog.Account) bool {
		before := len(a.Roles)
		a.Roles = slices.DeleteFunc(a.Roles, func(role string) bool { return role == name })
		return len(a.Roles) < before
	})
}

func (h Handle) checkUnused(a *catalog.Account) error {
	name := a.Name
	if name == catalog.Root {
		return catalog.Invalid.Errorf("root cannot be dropped")
	}
	for _, task := range h.tx.Definitions().Tasks.Sorted() {
		if task.Editor == name {
			return catalog.WrongState.Errorf("task %s runs as '%s', who saved it last; drop it, or save it as another user, first", task.Name, name)
		}
	}
	for _, view := range h.tx.Definitions().Views.Sorted() {
		if view.Definer == name {
			return catalog.WrongState.Errorf("%s reads as '%s', who saved it last; drop it, or save it as another user, first", view.Name, name)
		}
	}
	for _, table := range h.tx.Definitions().Tables.Sorted() {
		for _, r := range table.Restrictions {
			if r.Author == a.Identity() {
				return catalog.WrongState.Errorf("%s of %s reads as '%s', who saved it last; drop it, or save it as another user, first", r, table.Name, name)
			}
		}
	}
	return nil
}

// editAll saves each account for which edit returns true.
func editAll(tx *txn.Tx, edit func(*catalog.Account) bool) error {
	for _, stored := range tx.Definitions().Accounts.Sorted() {
		if a := stored.Clone(); edit(a) {
			if err := state.Accounts.Put(tx.State, a.Name, a); err != nil {
				return err
			}
		}
	}
	return nil
}
