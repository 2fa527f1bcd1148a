package statement

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/definitions"
	"github.com/prism/prism/sqlfront/internal/planner"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// gather returns all of the server's definitions, for an administrator.
func (x *execution) gather() (*definitions.Set, error) {
	if err := x.Tx.RequireAdmin("seeing all definitions"); err != nil {
		return nil, err
	}
	if err := x.Tx.Open(x.ctx); err != nil {
		return nil, err
	}
	set, c := new(definitions.Set), x.Tx.Catalog()
	for _, name := range c.Databases() {
		set.Databases = append(set.Databases, definitions.Database{Name: name, Collation: c.DatabaseCollation(name)})
	}
	for _, listed := range x.Tx.Connections().All() {
		connection, err := x.Tx.Connections().Find(listed.Name)
		if err != nil {
			return nil, err
		}
		set.Connections = append(set.Connections, definitions.Connection{Connection: connection})
	}
	for _, table := range c.Tables() {
		if table.CheckWritable() == nil {
			rows, _ := x.Tx.Read().Count(table)
			table = table.Clone()
			table.Rules = c.ShownRules(table)
			set.Tables = append(set.Tables, definitions.NewTable(table, rows > 0))
		}
	}
	readers, err := x.gatherReaders()
	if err != nil {
		return nil, err
	}
	guards, err := x.gatherGuards()
	if err != nil {
		return nil, err
	}
	set.Objects = slices.Concat(readers, x.gatherTasks(), guards)
	return set, x.gatherAccounts(set)
}

// gatherReaders lists the views, datasets and snapshots, each after those that it reads.
func (x *execution) gatherReaders() ([]definitions.Object, error) {
	var all []prerequisites
	for _, table := range x.Tx.Catalog().Tables() {
		if table.CheckWritable() == nil {
			continue
		}
		o, err := definitions.NewStored(table)
		if err != nil {
			return nil, err
		}
		var needs []catalog.Name
		if table.Published != nil {
			needs = append(needs, *table.Published)
		}
		all = append(all, prerequisites{o, needs})
	}
	for _, view := range x.Tx.Catalog().Views() {
		parsed, err := planner.ParseView(x.ctx, view.Create, syntax.ModeOfView(view))
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", view.Kind(), view.Name, err)
		}
		all = append(all, prerequisites{definitions.NewView(view), tablesIn(parsed.ViewSpec.ViewExpr, view.Name.Database)})
	}
	return inOrder(all), nil
}

// gatherTasks lists the tasks, each after those that it follows.
func (x *execution) gatherTasks() []definitions.Object {
	var all []prerequisites
	for _, task := range x.Tx.Catalog().Tasks() {
		all = append(all, prerequisites{definitions.NewTask(task), task.Parents()})
	}
	return inOrder(all)
}

// gatherGuards lists the row policies and masks.
func (x *execution) gatherGuards() (guards []definitions.Object, err error) {
	for _, table := range x.Tx.Catalog().Tables() {
		for _, kind := range []catalog.RestrictionKind{catalog.RowPolicy, catalog.Mask} {
			list, err := x.Tx.Catalog().Restrictions(table, kind)
			if err != nil {
				return nil, err
			}
			slices.SortFunc(list, func(a, b catalog.TableRestriction) int { return strings.Compare(a.Name, b.Name) })
			for _, r := range list {
				o := definitions.NewGuard(r)
				o.Stale = x.Tx.Read().CheckRestriction(x.ctx, table, r.Restriction) != nil
				guards = append(guards, o)
			}
		}
	}
	return guards, nil
}

// prerequisites is an object with the names of what must be made before it.
type prerequisites struct {
	object definitions.Object
	needs  []catalog.Name
}

// inOrder sorts objects by name, as far as what they need allows.
func inOrder(all []prerequisites) (sorted []definitions.Object) {
	left := map[string]prerequisites{}
	for _, p := range all {
		left[p.object.Name.Key()] = p
	}
	var place func(key string)
	place = func(key string) {
		p, found := left[key]
		if !found {
			return
		}
		delete(left, key)
		for _, name := range p.needs {
			place(name.Key())
		}
		sorted = append(sorted, p.object)
	}
	for _, key := range slices.Sorted(maps.Keys(left)) {
		place(key)
	}
	return sorted
}

// gatherAccounts adds the users and roles, with their grants.
func (x *execution) gatherAccounts(set *definitions.Set) error {
	for _, a := range x.Tx.Accounts().All() {
		if a.Name == catalog.Root {
			continue
		}
		grants, err := x.Tx.Accounts().Grants(a.Name, false)
		if err != nil {
			return err
		}
		var lines []string
		for _, g := range grants {
			lines = append(lines, syntax.FormatGrant(g, a.Name))
		}
		for _, line := range slices.Sorted(slices.Values(lines)) {
			set.Grants = append(set.Grants, definitions.Grant{To: a.Name, Text: line})
		}
		set.Accounts = append(set.Accounts, definitions.NewAccount(a))
	}
	return nil
}
