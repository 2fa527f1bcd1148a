package access

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
)

// RequireAccount fails once the user has been dropped.
func (t *Tx) RequireAccount() error {
	if !t.holderOf(t.user).exists {
		return catalog.NoPrivilege.Errorf("Access denied; user '%s' has been dropped", t.user.Name())
	}
	return nil
}

// IsAdmin reports whether the actor may do everything.
func (t *Tx) IsAdmin() bool { return t.holder().admin }

// RequireAdmin fails unless the actor may do everything.
func (t *Tx) RequireAdmin(what string) error {
	if !t.IsAdmin() {
		return catalog.NoPrivilege.Errorf("Access denied; %s takes ALL PRIVILEGES ON *.*", what)
	}
	return nil
}

// RequireSelfOrAdmin fails for another user's account, unless the actor may do everything.
func (t *Tx) RequireSelfOrAdmin(account, what string) error {
	if account == t.user.Name() {
		return t.RequireAccount()
	}
	return t.RequireAdmin(what)
}

// RequireDomain fails unless the actor has one of some domains.
func (t *Tx) RequireDomain(domains ...string) error {
	if !t.holder().has(domains...) {
		return catalog.NoPrivilege.Errorf("Access denied; user '%s' needs the domain '%s'", t.actor.Name(), domains[0])
	}
	return nil
}

// RequireRights fails unless the actor has some rights on the table or view of a name.
// One whom a row policy or a mask binds may do no more than select.
func (t *Tx) RequireRights(name catalog.Name, needs catalog.Rights) error {
	h := t.holder()
	if err := t.deny(h.onName(t.Definitions(), name), needs, name); err != nil {
		return err
	}
	if changes := needs &^ catalog.MaySelect; changes != 0 && t.bindsOn(h, name) {
		return catalog.Denied.Errorf("%s command denied to user '%s' for table '%s', since a row policy or a mask of it binds that user; an owner can name the user in its EXCEPT",
			changes, t.actor.Name(), name.Name)
	}
	return nil
}

func (t *Tx) deny(has, needs catalog.Rights, name catalog.Name) error {
	if !has.Has(needs) {
		return catalog.Denied.Errorf("%s command denied to user '%s' for table '%s'", needs&^has, t.actor.Name(), name.Name)
	}
	return nil
}

// Require finds a table on which the actor has some rights.
func (t *Tx) Require(ctx context.Context, name catalog.Name, needs catalog.Rights) (*catalog.Table, error) {
	table, err := t.Catalog().Table(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := t.RequireRights(table.Name, needs); err != nil {
		return nil, err
	}
	return table, nil
}

const anyChange = catalog.MayInsert | catalog.MayUpdate | catalog.MayDelete | catalog.MayTruncate

// MayChange reports whether there is such a table, with rows that the actor may change in some way.
func (t *Tx) MayChange(name catalog.Name) bool {
	table := t.Definitions().Tables[name.Key()]
	return table != nil && table.CheckWritable() == nil && t.unbound(t.holder(), table)&anyChange != 0
}

// RequireCreate fails unless the actor may make a table of this sort.
func (t *Tx) RequireCreate(table *catalog.Table) error {
	switch {
	case table.Session != 0:
		return t.RequireAccount()
	case table.Inferred || table.Dataset != nil || table.Published != nil:
		return t.RequireDomain(catalog.CreateDatasets)
	}
	return t.RequireDomain(catalog.CreateTables)
}

// RequireSource fails unless the actor may take rows from where a change says, and put an export's there.
// The tables that its SQL reads are for the gate to check. An upload that no
// table is to get also suits one who may make datasets.
func (t *Tx) RequireSource(c *catalog.Change) error {
	switch {
	case c.To != nil: // whose source is a table or a query
		return t.requireOutside(c.To.Kind, c.To.Connection, catalog.MayWrite)
	case c.Source.Kind == catalog.ServerFile, c.Source.Kind == catalog.ConnectionSource:
		return t.requireOutside(c.Source.Kind, c.Source.Connection, catalog.MayUse)
	case !c.Source.IsFiles():
		return nil
	case c.Operation == "", c.Operation == catalog.Import:
		return t.RequireDomain(catalog.ManageContainers, catalog.CreateDatasets)
	}
	return t.RequireDomain(catalog.ManageContainers)
}

// RequireUpload lets a user fill a file container, for any use or for a task that was granted.
func (t *Tx) RequireUpload() error {
	if slices.ContainsFunc(t.Definitions().Tasks.Sorted(), t.holder().mayRun) {
		return nil
	}
	return t.RequireDomain(catalog.ManageContainers)
}
