package access

import (
	"cmp"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/txn"
	"github.com/prism/prism/engine/job"
)

// Bond returns what a table's row policies and masks mean for the actor. As with
// accounts they are the latest, so that a new one does not wait for a transaction to end.
func (t *Tx) Bond(table *catalog.Table) catalog.Bond { return t.bond(t.holder(), table) }

// Binds reports whether a row policy or a mask of a table binds the actor.
func (c Catalog) Binds(table *catalog.Table) bool { return c.tx.Bond(table).Binds() }

func (t *Tx) bond(h holder, table *catalog.Table) catalog.Bond {
	if table == nil || h.onTable(table).Has(catalog.MayShare) {
		return catalog.Bond{}
	}
	return cmp.Or(t.latest(catalog.Object{Name: table.Name, ID: table.ID}), table).Restrictions.Bond(h.holds)
}

// BondUnder is Bond for the restrictions that a definition has itself, which need not have been committed.
func (t *Tx) BondUnder(table *catalog.Table) catalog.Bond {
	h := t.holder()
	if h.onTable(table).Has(catalog.MayShare) {
		return catalog.Bond{}
	}
	return table.Restrictions.Bond(h.holds)
}

// latest returns a table's last committed definition, whatever its name now is, or nil if it has none.
func (t *Tx) latest(table catalog.Object) *catalog.Table {
	definitions := t.DB.State.Latest()
	if named := definitions.Tables[table.Name.Key()]; named != nil && named.ID == table.ID {
		return named
	}
	if dropped := definitions.Dropped[state.IDKey(table.ID)]; dropped != nil {
		return &dropped.Table
	}
	if definitions.Storage[state.IDKey(table.ID)] == nil { // which spares the search
		return nil
	}
	for _, renamed := range definitions.Tables {
		if renamed.ID == table.ID {
			return renamed
		}
	}
	return nil
}

// unbound is the rights on a table, less those that its restrictions take away.
func (t *Tx) unbound(h holder, table *catalog.Table) catalog.Rights {
	if t.bond(h, table).Binds() {
		return h.onTable(table) & catalog.MaySelect
	}
	return h.onTable(table)
}

func (t *Tx) bindsOn(h holder, name catalog.Name) bool {
	return t.bond(h, t.Definitions().Tables[name.Key()]).Binds()
}

// ReadsAll reports whether the actor may read every row and value of a table.
func (t *Tx) ReadsAll(table *catalog.Table) bool {
	h := t.holder()
	return h.onTable(table).Has(catalog.MaySelect) && !t.bond(h, table).Binds()
}

// holds reports whether the holder is an account, or has it as a role or a domain.
func (h holder) holds(identity catalog.Identity) bool {
	if _, isDomain := catalog.Domain(identity.Name); isDomain {
		return slices.Contains(h.roles, identity.Name)
	}
	return slices.ContainsFunc(h.accounts, func(a *catalog.Account) bool { return a.Identity() == identity })
}

// Identify finds the user, role or domain that has a name now.
func (t *Tx) Identify(name string) (catalog.Identity, error) {
	if domain, isDomain := catalog.Domain(name); isDomain || name == catalog.Root {
		return catalog.Identity{Name: domain}, nil
	}
	if a := t.Accounts()[name]; a != nil {
		return a.Identity(), nil
	}
	return catalog.Identity{}, catalog.NoAccount.Errorf("there is no user or role '%s'", name)
}

// HasRole reports whether the user has a role or a domain, directly or through another role.
func (c Catalog) HasRole(name string) bool {
	c.tx.reads.add(Read{Role: name, Allowed: true})
	role, err := c.tx.Identify(name)
	return err == nil && role != c.tx.user.identity && c.tx.holderOf(c.tx.user).holds(role)
}

// Restrictions lists the policies or the masks of a table, for its owners. It leaves out
// the accounts that have been dropped, so that no statement gives their place to a namesake.
func (c Catalog) Restrictions(table *catalog.Table, kind catalog.RestrictionKind) (list []catalog.TableRestriction, err error) {
	if err := c.tx.RequireRights(table.Name, catalog.MayShare); err != nil {
		return nil, err
	}
	for _, r := range table.Restrictions {
		if r.Kind != kind {
			continue
		}
		isEveryones := len(r.To) == 0
		r.To, r.Except = c.tx.existing(r.To), c.tx.existing(r.Except)
		if len(r.To) == 0 && !isEveryones {
			r.To = []catalog.Identity{{Name: catalog.Root}} // whom nothing binds, so that it is nobody's
		}
		field, _ := table.FieldByID(r.Field) // which a snapshot may have lost
		list = append(list, catalog.TableRestriction{Restriction: r, Table: table.Name, FieldName: field.Name})
	}
	return list, nil
}

func (t *Tx) existing(accounts []catalog.Identity) []catalog.Identity {
	return slices.DeleteFunc(slices.Clone(accounts), func(was catalog.Identity) bool {
		now, err := t.Identify(was.Name)
		return err != nil || now != was
	})
}

// Compiling returns a transaction as a restriction's expression reads in it: with its
// author's rights, for one reader, and with every table as it is now.
func Compiling(tx *txn.Tx, c job.Compilation) *Tx {
	return &Tx{Tx: tx, user: Identified(c.Reader), actor: Identified(c.Author), reads: new(readLog), within: append(slices.Clip(c.Within), c.Table.ID)}
}

// Compilation asks what one of a table's restrictions means for the actor.
func (t *Tx) Compilation(table *catalog.Table, r catalog.Restriction) job.Compilation {
	return job.Compilation{Restriction: r, Table: table, Reader: t.actor.identity, Within: t.within}
}
