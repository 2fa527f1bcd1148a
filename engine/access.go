package engine

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Every decision on what a user may see or do is in this file. What a user has
// no right on at all does not exist for that user. The user "" is Prism itself.

// As returns a view of the transaction that reads with another user's rights.
func (t *Tx) As(user string) *Tx {
	return &Tx{engine: t.engine, user: t.user, actor: user, state: t.state}
}

// Beside returns a new transaction that has the same rights.
func (t *Tx) Beside() *Tx {
	return &Tx{engine: t.engine, user: t.user, actor: t.actor, state: t.engine.db.Begin()}
}

// accounts are the latest, so that a REVOKE does not wait for a transaction to
// end, unless this one is itself changing them.
func (t *Tx) accounts() state.Set[catalog.Account] {
	if t.state.Holds(definitionsLock) {
		return t.view().Accounts
	}
	return t.engine.db.Latest().Accounts
}

// A holder is a user with all the roles that it has, however nested.
type holder struct {
	admin    bool
	roles    []string
	accounts []*catalog.Account
}

func (t *Tx) holder() holder {
	if t.actor == "" || t.actor == catalog.Root {
		return holder{admin: true}
	}
	all, h := t.accounts(), holder{roles: []string{t.actor}}
	for i := 0; i < len(h.roles); i++ {
		if a := all[h.roles[i]]; a != nil {
			h.admin, h.accounts = h.admin || a.Admin, append(h.accounts, a)
			for _, role := range a.Roles {
				if !slices.Contains(h.roles, role) {
					h.roles = append(h.roles, role)
				}
			}
		}
	}
	return h
}

func (h holder) has(domains ...string) bool {
	return h.admin || slices.ContainsFunc(domains, func(d string) bool { return slices.Contains(h.roles, d) })
}

func (h holder) on(id int64, database string) (rights catalog.Rights) {
	if h.admin {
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
	case table.Session != 0, table.Dataset == nil && h.has(catalog.OwnTables):
		return catalog.Owner
	case table.Dataset == nil && h.has(catalog.ManageTables):
		return rights | catalog.Editor
	}
	return rights
}

func (h holder) onView(view *catalog.View) catalog.Rights { return h.on(view.ID, view.Name.Database) }

// IsAdmin reports whether the user may do everything.
func (t *Tx) IsAdmin() bool { return t.holder().admin }

// RequireAdmin fails unless the user may do everything.
func (t *Tx) RequireAdmin(what string) error {
	if !t.IsAdmin() {
		return catalog.NoPrivilege.Errorf("Access denied; %s takes ALL PRIVILEGES ON *.*", what)
	}
	return nil
}

func (t *Tx) requireDomain(domains ...string) error {
	if !t.holder().has(domains...) {
		return catalog.NoPrivilege.Errorf("Access denied; user '%s' needs the domain '%s'", t.actor, domains[0])
	}
	return nil
}

func (t *Tx) deny(has, needs catalog.Rights, name catalog.Name) error {
	if !has.Has(needs) {
		return catalog.Denied.Errorf("%s command denied to user '%s' for table '%s'", needs&^has, t.actor, name.Name)
	}
	return nil
}

func (t *Tx) require(needs catalog.Rights, table *catalog.Table) error {
	return t.deny(t.holder().onTable(table), needs, table.Name)
}

// mayChange reports whether there is such a table, with rows that the user may change in some way.
func (t *Tx) mayChange(name catalog.Name) bool {
	const changes = catalog.MayInsert | catalog.MayUpdate | catalog.MayDelete | catalog.MayTruncate
	table := t.view().Tables[name.Key()]
	return table != nil && table.CheckWritable() == nil && t.holder().onTable(table)&changes != 0
}

// CheckRead reports whether the user may select from a table or view.
func (t *Tx) CheckRead(name catalog.Name) error {
	if t.reads != nil && !slices.Contains(*t.reads, name) {
		*t.reads = append(*t.reads, name)
	}
	return t.deny(t.rightsOn(t.holder(), name), catalog.MaySelect, name)
}

// connectionName stands for a connection among what a task reads. No table has such a name.
func connectionName(connection string) catalog.Name {
	return catalog.Name{Database: "a connection", Name: strings.ToLower(connection)}
}

func (t *Tx) checkConnections() error { return t.requireDomain(catalog.ManageConnections) }

func (t *Tx) rightsOn(h holder, name catalog.Name) catalog.Rights {
	if name == connectionName(name.Name) {
		if h.has(catalog.ManageConnections) {
			return catalog.MaySelect
		}
		return 0
	}
	if table := t.view().Tables[name.Key()]; table != nil {
		return h.onTable(table)
	}
	if view := t.view().Views[name.Key()]; view != nil {
		return h.onView(view)
	}
	return h.on(0, name.Database)
}

// Shown returns a view as the user may see it. Its text names other tables, and
// so is for its editors.
func (t *Tx) Shown(view *catalog.View) *catalog.View {
	if t.holder().onView(view).Has(catalog.MayEdit) {
		return view
	}
	shown := *view
	shown.Select = "SELECT * FROM `" + view.Name.Database + "`.`" + view.Name.Name + "`" // which has the same columns
	shown.Create = "CREATE VIEW `" + view.Name.Name + "` AS " + shown.Select
	return &shown
}

// ShownSource returns a base dataset's source as the user may see it, for the same reason.
func (t *Tx) ShownSource(dataset *catalog.Table) catalog.Source {
	if t.require(catalog.MayEdit, dataset) == nil {
		return dataset.Dataset.Source
	}
	hidden := catalog.Source{Kind: dataset.Dataset.Source.Kind, Text: "hidden", Database: dataset.Name.Database}
	if hidden.Kind == catalog.ConnectionSource {
		hidden.Connection = hidden.Text
	}
	return hidden
}

// checkSource reports whether the user may take rows from where a source says.
// A source that no table is to get also suits one who may make datasets.
func (t *Tx) checkSource(c *catalog.Change) error {
	switch {
	case c.Source.Kind == catalog.ServerFile, c.Source.Kind == catalog.ConnectionSource:
		return t.checkConnections()
	case !c.Source.IsFiles():
		return nil
	case c.Operation == "":
		return t.requireDomain(catalog.ManageContainers, catalog.CreateDatasets)
	}
	return t.requireDomain(catalog.ManageContainers)
}

// mayUse reports whether the user could have made a task, and so may see, change and run it.
func (t *Tx) mayUse(task *catalog.Task) bool {
	h := t.holder()
	unreadable := func(name catalog.Name) bool { return !t.rightsOn(h, name).Has(catalog.MaySelect) }
	return h.admin || t.rightsOn(h, task.Change.Target).Has(task.Needs) && t.checkSource(&task.Change) == nil && !slices.ContainsFunc(task.Reads, unreadable)
}

func (h holder) mayRun(task *catalog.Task) bool { return h.on(task.ID, "").Has(catalog.MayRun) }

// checkUpload lets a user fill a file container, for any use or for a task that was granted.
func (t *Tx) checkUpload() error {
	if slices.ContainsFunc(t.view().Tasks.Sorted(), t.holder().mayRun) {
		return nil
	}
	return t.requireDomain(catalog.ManageContainers)
}

func (t *Tx) checkCreate(table *catalog.Table) error {
	switch {
	case table.Session != 0:
		return nil
	case table.Inferred || table.Dataset != nil || table.Published != nil:
		return t.requireDomain(catalog.CreateDatasets)
	}
	return t.requireDomain(catalog.CreateTables)
}

// seesDatabase is true of the default one, and of those that the user has a use for.
func (t *Tx) seesDatabase(name string) bool {
	h := t.holder()
	if h.has(catalog.CreateTables, catalog.CreateDatasets) || name == catalog.DefaultDatabase || h.on(0, name) != 0 {
		return true
	}
	return slices.ContainsFunc(t.Tables(), func(table *catalog.Table) bool { return table.Name.Database == name }) ||
		slices.ContainsFunc(t.Views(), func(view *catalog.View) bool { return view.Name.Database == name }) ||
		slices.ContainsFunc(t.view().Tasks.Sorted(), func(task *catalog.Task) bool { return task.Name.Database == name && h.mayRun(task) })
}

// onTarget is the user's rights on an activity's table, while that exists.
func (t *Tx) onTarget(h holder, a *catalog.Activity) catalog.Rights {
	if table := t.view().Tables[a.Table.Key()]; table != nil && table.ID == a.TableID {
		return h.onTable(table)
	}
	return 0
}

// seen returns an activity as the user may see it, or nil. One who may only
// select from its table does not learn of its task, or of other tables.
func (t *Tx) seen(a *catalog.Activity) *catalog.Activity {
	h := t.holder()
	if a == nil || h.admin {
		return a
	}
	own, task := a.User == t.user, t.view().Tasks[a.Task.Key()]
	if !own && !t.onTarget(h, a).Has(catalog.MaySelect) {
		return nil
	}
	if task != nil && task.Lineage == a.Lineage && t.mayUse(task) || own && a.Task.Name == "" {
		return a
	}
	shown := *a
	if !own {
		shown.Task = catalog.Name{}
	}
	if a.Change != nil && (!a.Change.Source.IsFiles() || a.Change.Source.Kind == catalog.ConnectionSource) || a.Operation == catalog.Import || a.Operation == catalog.Publish {
		if shown.Source = ""; a.State.Succeeded() {
			shown.Message = ""
		} else if a.State == catalog.Failed && a.Counts.Rejected == 0 {
			shown.Message = "the cause is shown to those who may use the source"
		}
	}
	return &shown
}
