// Package definitions writes all of a server's definitions as a script, reads
// such a script, and plans the statements that make a server match it. It does no I/O.
package definitions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Set is all that a script makes, or all that a server has. Each list is in an order in which it can be made.
type Set struct {
	Databases   []Database
	Accounts    []Account
	Connections []Connection
	Tables      []Table
	Objects     []Object
	Grants      []Grant
}

// A Database has the collation that its new tables get.
type Database struct {
	Name      string
	Collation catalog.Collation
}

// An Account is a role, or a user whom the definitions name.
type Account struct {
	Name   string
	IsRole bool
	// Create is the statement that makes it. Shown, unless empty, is that without its password.
	Create, Shown string
}

// A Table is one that is neither a dataset nor a snapshot.
type Table struct {
	*catalog.Table
	Create  string
	HasRows bool
}

// A Kind is a sort of Object, as DROP spells it.
type Kind string

// The kinds of object, beside those of catalog.RestrictionKind.
const (
	View     Kind = "VIEW"
	Dataset  Kind = "DATASET"
	Snapshot Kind = "SNAPSHOT"
	Task     Kind = "DATA CHANGE TASK"
)

// An Object is something that reads tables, and so is made after them.
type Object struct {
	Kind Kind
	Name catalog.Name
	// Guard is the name of a policy or a mask, whose Name is its table's.
	Guard string
	// Create is the statement that makes it, while Database is the current one.
	Create, Database string
	// Author is the user with whose rights it works. It is empty if it has none.
	Author    string
	Suspended bool
	// Labelled says that a derived dataset has a display name.
	Labelled bool
	// Binds is the users and roles that a policy or a mask names, and Stale says that what it looks up has changed since it was saved.
	Binds []string
	Stale bool
	// Stored is the table of a base dataset or a snapshot.
	Stored *catalog.Table
}

// A Grant is one line of SHOW GRANTS.
type Grant struct{ To, Text string }

// String spells the object as DROP and SET AUTHOR take it.
func (o Object) String() string {
	if o.Guard != "" {
		return string(o.Kind) + " " + syntax.Quote(o.Guard) + " ON " + syntax.QuoteName(o.Name)
	}
	return string(o.Kind) + " " + syntax.QuoteName(o.Name)
}

func (o Object) key() string     { return strings.ToLower(o.String()) }
func (t Table) key() string      { return "table " + t.Name.Key() }
func (d Database) key() string   { return "database " + strings.ToLower(d.Name) }
func (a Account) key() string    { return "account " + a.Name }
func (c Connection) key() string { return "connection " + strings.ToLower(c.Name) }
func (g Grant) key() string      { return g.Text }

type keyed interface{ key() string }

// index finds things by their keys.
func index[T keyed](items []T) map[string]T {
	byKey := make(map[string]T, len(items))
	for _, item := range items {
		byKey[item.key()] = item
	}
	return byKey
}

// lacking returns those of some things that are not among others.
func lacking[T keyed](items, others []T) []T {
	known := index(others)
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		_, found := known[item.key()]
		return found
	})
}

// NewAccount describes a role or a user. The script holds no password, so nobody can log in as a user that it makes.
func NewAccount(a *catalog.Account) Account {
	create := "CREATE USER IF NOT EXISTS " + syntax.Quote(a.Name)
	switch {
	case a.IsRole:
		create = "CREATE ROLE IF NOT EXISTS " + syntax.Quote(a.Name)
	case a.LocalOnly:
		create += "@`localhost` PASSWORD UNSET"
	default:
		create += " PASSWORD UNSET"
	}
	return Account{Name: a.Name, IsRole: a.IsRole, Create: create}
}

// NewTable describes a table.
func NewTable(t *catalog.Table, hasRows bool) Table {
	return Table{Table: t, Create: syntax.EscapePlaceholders(syntax.FormatTable(t)), HasRows: hasRows}
}

// NewView describes a view or a derived dataset.
func NewView(v *catalog.View) Object {
	o := Object{Kind: View, Name: v.Name, Database: v.Name.Database, Author: v.Definer, Labelled: v.DisplayName != ""}
	if v.IsDataset {
		o.Kind, o.Create = Dataset, syntax.EscapePlaceholders(syntax.FormatDerived(v))
	} else {
		o.Create = syntax.EscapePlaceholders(syntax.FormatView(v))
	}
	return o
}

// NewTask describes a task.
func NewTask(t *catalog.Task) Object {
	home := *t
	home.Name.Database = homeOf(&t.Change, t.Name)
	create := qualify(syntax.FormatTask(&home), t.Name, home.Name.Database)
	return Object{Kind: Task, Name: t.Name, Database: home.Name.Database, Create: syntax.EscapePlaceholders(create), Author: t.Editor, Suspended: t.Suspended}
}

// NewGuard describes a row policy or a mask.
func NewGuard(r catalog.TableRestriction) Object {
	return Object{
		Kind: Kind(r.Kind), Name: r.Table, Guard: r.Name, Database: r.Table.Database, Create: syntax.EscapePlaceholders(syntax.FormatRestriction(r)),
		Author: r.Author.Name, Binds: catalog.Names(slices.Concat(r.To, r.Except)),
	}
}

// homeOf is the database in which the SQL of a task or a dataset finds its tables.
func homeOf(c *catalog.Change, name catalog.Name) string {
	if c.Source.Kind == catalog.TableSource || c.Source.Kind == catalog.DatasetSource || c.IsForDataset() || len(c.SQL()) == 0 {
		return name.Database
	}
	return cmp.Or(c.Source.Database, name.Database)
}

// qualify gives the thing that a statement makes its database, unless that is the current one.
func qualify(create string, name catalog.Name, current string) string {
	if strings.EqualFold(name.Database, current) {
		return create
	}
	return strings.Replace(create, syntax.Quote(name.Name), syntax.QuoteName(name), 1)
}

// Texts has all that defines each thing, by the key that its steps have. A thing has changed if its text has.
func (s *Set) Texts() map[string]string {
	texts := map[string]string{}
	for _, d := range s.Databases {
		texts[d.key()] = d.Collation.String()
	}
	for _, t := range s.Tables {
		texts[t.key()] = t.Create
	}
	for _, o := range s.Objects {
		texts[o.key()] = o.Create + retention(o)
	}
	for _, g := range s.Grants {
		texts[grantsKey(g.To)] += g.Text
	}
	return texts
}
