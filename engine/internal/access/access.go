// Package access decides what a user may see and do. What a user has no right
// on at all does not exist for that user.
//
// A Tx has a user, who answers for what it does, and an actor, whose rights
// apply. They differ within a view, and in a task that was granted.
package access

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
)

// A Principal is who asks. The zero value may do nothing.
type Principal struct {
	identity catalog.Identity
	system   bool
}

// System is Prism itself, which may do everything.
func System() Principal { return Principal{system: true} }

// User is the account that has a name now. Once that is dropped the principal
// may do nothing, even if the name is used again.
func User(db *txn.DB, name string) Principal {
	if a := db.State.Latest().Accounts[name]; a != nil {
		return Identified(a.Identity())
	}
	return Identified(catalog.Identity{Name: name})
}

// Identified is the account that something has recorded.
func Identified(identity catalog.Identity) Principal { return Principal{identity: identity} }

// Name is empty for the system.
func (p Principal) Name() string { return p.identity.Name }

// Identity is zero for the system.
func (p Principal) Identity() catalog.Identity { return p.identity }

// A Tx is a transaction that knows who is asking.
type Tx struct {
	*txn.Tx
	user, actor Principal
	// made has the maker of each thing whose owner the commit has yet to record.
	made     map[int64]Principal
	reads    *readLog
	indirect bool // it reads for a view
	versions map[int64]int64
	within   []int64 // the tables for whose restrictions it reads
}

// Begin returns a principal's transaction.
func Begin(db *txn.DB, p Principal) *Tx {
	return &Tx{Tx: db.Begin(), user: p, actor: p, made: map[int64]Principal{}, reads: new(readLog)}
}

// User is who answers for the transaction.
func (t *Tx) User() Principal { return t.user }

// Actor is whose rights apply.
func (t *Tx) Actor() Principal { return t.actor }

// ReadVersions has the transaction read some tables, by ID, as they were in some versions.
func (t *Tx) ReadVersions(versions map[int64]int64) { t.versions = versions }

// Version is the one in which the transaction reads a table unless it asks for another.
func (t *Tx) Version(table *catalog.Table) int64 {
	if version, ok := t.versions[table.ID]; ok {
		return version
	}
	return t.Storage(table).Version
}

// As returns the same transaction with another's rights.
func (t *Tx) As(actor Principal) *Tx {
	other := *t
	other.actor = actor
	return &other
}

// AsAuthor returns the same transaction as a view reads in it.
func (t *Tx) AsAuthor(view *catalog.View) *Tx {
	author := t.As(User(t.DB, view.Definer))
	author.indirect = true
	return author
}

// AsEditor returns the same transaction with the rights of whoever saved a task last.
func (t *Tx) AsEditor(task *catalog.Task) *Tx { return t.As(User(t.DB, task.Editor)) }

// Beside returns a new transaction that has the same rights, and whose reads count as this one's.
func (t *Tx) Beside() *Tx {
	other := *t
	other.Tx, other.made = t.DB.Begin(), map[int64]Principal{}
	other.State.Owner().SetParty(t.State.Owner().Party())
	return &other
}

// Commit makes the changes durable, or fails and makes none.
func (t *Tx) Commit(ctx context.Context) error {
	defer t.forget()
	t.State.Sign(t.user.Name())
	return t.Tx.Commit(ctx)
}

// Rollback discards the changes, and frees the locks.
func (t *Tx) Rollback() {
	t.Tx.Rollback()
	t.forget()
}

func (t *Tx) forget() {
	clear(t.made)
	t.reads = new(readLog)
}

// LockTables waits until the transaction alone may write the named tables, and
// sees their latest rows. After a catalog.Conflict error it has been rolled back.
func (t *Tx) LockTables(ctx context.Context, names ...catalog.Name) error {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = name.Key()
		// Waiting for a table would tell that it exists.
		if t.Definitions().Tables[keys[i]] != nil && !t.Catalog().HasTable(name) {
			return noTable(name)
		}
	}
	slices.Sort(keys)
	return t.lockWithChildren(ctx, keys)
}

// Own makes the actor the owner of what it has just made. The account is changed
// only at the commit, so that nothing that happens to it meanwhile is lost.
func (t *Tx) Own(id int64) {
	t.made[id] = t.actor
	t.AtCommit(func() error {
		a := t.Accounts()[t.actor.Name()]
		if a == nil || a.Name == catalog.Root {
			return nil
		}
		a = a.Clone()
		a.Objects[id] = catalog.Owner
		return state.Accounts.Put(t.State, a.Name, a)
	})
}
