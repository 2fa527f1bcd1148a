package definitions

import (
	"cmp"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Step is one statement of a script or a plan.
type Step struct {
	SQL string
	// Shown, unless empty, is the statement without its secrets.
	Shown string
	// Database, unless empty, must be the current one.
	Database string
	// Unchecked says that foreign_key_checks is off, so that a table can be made before its parents.
	Unchecked bool
	// Changes is the key of the thing that it alters. It is empty where it surely has an effect, as in making or dropping one.
	Changes string
	// Locks has the tables and views that it changes.
	Locks []catalog.Name
	// Loses says what is lost by it, if anything is.
	Loses string
}

// Statements spells some steps, with the USE and SET that they need.
func Statements(steps []Step) (statements []string) {
	var last Step
	check := func(unchecked bool) {
		if unchecked && !last.Unchecked {
			statements = append(statements, "SET foreign_key_checks = 0")
		} else if !unchecked && last.Unchecked {
			statements = append(statements, "SET foreign_key_checks = 1")
		}
		last.Unchecked = unchecked
	}
	for _, s := range steps {
		check(s.Unchecked)
		if s.Database != "" && s.Database != last.Database {
			statements, last.Database = append(statements, "USE "+syntax.Quote(s.Database)), s.Database
		}
		statements = append(statements, cmp.Or(s.Shown, s.SQL))
	}
	check(false)
	return statements
}

// Script returns the statements that make the set on a new server.
func (s *Set) Script() []string {
	steps := makeFoundations(&Set{Accounts: s.bystanders()}, s)
	for _, c := range s.Connections {
		steps = append(steps, Step{SQL: c.script()})
	}
	for _, t := range s.Tables {
		steps = append(steps, t.create())
	}
	for _, o := range s.Objects {
		steps = append(steps, o.create()...)
	}
	return Statements(append(steps, Access(s.asMadeBy(catalog.Root), s)...))
}

// bystanders lists the users who have no grant, and are the author of nothing.
func (s *Set) bystanders() []Account {
	named := map[string]bool{}
	for _, g := range s.Grants {
		named[g.To] = true
	}
	for _, o := range s.Objects {
		for _, name := range append(o.Binds, o.Author) {
			named[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Accounts), func(a Account) bool { return a.IsRole || named[a.Name] })
}

// asMadeBy is the set's objects as they are just after their CREATE statements.
func (s *Set) asMadeBy(user string) *Set {
	made := &Set{Objects: slices.Clone(s.Objects)}
	for i, o := range made.Objects {
		made.Objects[i].Suspended = false
		if o.Author != "" {
			made.Objects[i].Author = user
		}
	}
	return made
}

func (t Table) create() Step {
	return Step{SQL: t.Create, Database: t.Name.Database, Unchecked: true, Locks: []catalog.Name{t.Name}}
}

func (o Object) create() []Step {
	steps := []Step{{SQL: o.Create, Database: o.Database, Locks: o.locks()}}
	if o.Kind == Snapshot && o.Stored.RetainDays != catalog.DefaultRetainDays {
		steps = append(steps, Step{SQL: retention(o)})
	}
	return steps
}

func (o Object) locks() []catalog.Name {
	if o.Kind == Task {
		return nil
	}
	return []catalog.Name{o.Name}
}
