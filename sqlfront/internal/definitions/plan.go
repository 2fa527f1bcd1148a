package definitions

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A server is made to match a script in stages, each of which is planned on what
// the one before has left: Renames, Structure, Refresh and Access.

// Structure plans all that is made, altered or dropped.
func Structure(have, want *Set) ([]Step, error) {
	connections, err := saveConnections(have.Connections, want.Connections)
	if err != nil {
		return nil, err
	}
	wanted := index(want.Objects)
	var kept, early, late []Object
	for _, o := range slices.Backward(have.Objects) {
		switch w, found := wanted[o.key()]; {
		case found && o.canBecome(w):
			kept = append(kept, o)
		case o.Kind == Task: // once those that follow it have been changed
			late = append(late, o)
		default:
			early = append(early, o)
		}
	}
	steps := slices.Concat(makeFoundations(have, want), connections, dropObjects(early), changeTables(have.Tables, want.Tables))
	existing := index(kept)
	for _, w := range want.Objects {
		if o, found := existing[w.key()]; found {
			steps = append(steps, o.become(w)...)
		} else {
			steps = append(steps, w.create()...)
		}
	}
	return slices.Concat(steps, dropObjects(late), dropFoundations(have, want)), nil
}

func makeFoundations(have, want *Set) (steps []Step) {
	databases := index(have.Databases)
	for _, w := range want.Databases {
		switch d, found := databases[w.key()]; {
		case !found && w.Collation == catalog.ByBytes:
			steps = append(steps, Step{SQL: "CREATE DATABASE IF NOT EXISTS " + syntax.Quote(w.Name)})
		case !found && w.Name != catalog.DefaultDatabase:
			steps = append(steps, Step{SQL: "CREATE DATABASE IF NOT EXISTS " + syntax.Quote(w.Name) + " " + syntax.FormatCollation(w.Collation)})
		case d.Collation != w.Collation: // a new server has the default database already
			steps = append(steps, Step{SQL: "ALTER DATABASE " + syntax.Quote(w.Name) + " " + syntax.FormatCollation(w.Collation)})
		}
	}
	for _, a := range lacking(want.Accounts, have.Accounts) {
		steps = append(steps, Step{SQL: a.Create, Shown: a.Shown})
	}
	return steps
}

// dropFoundations leaves users, whose passwords no script has.
func dropFoundations(have, want *Set) (steps []Step) {
	for _, c := range lacking(have.Connections, want.Connections) {
		steps = append(steps, Step{SQL: "DROP CONNECTION " + syntax.Quote(c.Name)})
	}
	for _, d := range lacking(have.Databases, want.Databases) {
		steps = append(steps, Step{SQL: "DROP DATABASE " + syntax.Quote(d.Name), Loses: "drop database " + d.Name})
	}
	return steps
}

func dropObjects(objects []Object) (steps []Step) {
	for _, o := range objects {
		step := Step{SQL: "DROP " + o.String(), Locks: o.locks()}
		if o.Kind == Snapshot {
			step.SQL = "UNPUBLISH DATASET " + syntax.QuoteName(*o.Stored.Published) + " AS " + syntax.QuoteName(o.Name)
		}
		if o.Stored != nil {
			step.Loses = "drop " + strings.ToLower(string(o.Kind)) + " " + o.Name.String()
		}
		steps = append(steps, step)
	}
	return steps
}

// canBecome reports whether an object can be changed into another without being dropped.
func (o Object) canBecome(w Object) bool {
	switch {
	case o.Guard != "": // which would keep its table's fields from changing
		return o.Create == w.Create
	case o.Kind == Snapshot:
		return o.Stored.Published.Key() == w.Stored.Published.Key()
	case o.Stored != nil && w.Stored != nil:
		return readsTheSame(o, w)
	}
	return o.Stored == nil && w.Stored == nil
}

func (o Object) become(w Object) (steps []Step) {
	switch {
	case o.Stored != nil:
		steps = alterStored(o, w)
	case o.Create != w.Create || !strings.EqualFold(o.Database, w.Database):
		steps = []Step{w.replace()}
		if o.Labelled && !w.Labelled {
			steps = append(steps, Step{SQL: "ALTER " + w.String() + " DISPLAY NAME ''"})
		}
	}
	for i := range steps {
		steps[i].Changes, steps[i].Locks = w.key(), w.locks()
	}
	return steps
}

func (o Object) replace() Step {
	return Step{SQL: "CREATE OR REPLACE" + strings.TrimPrefix(o.Create, "CREATE"), Database: o.Database}
}

// Refresh plans to save again the policies and masks whose lookups have been changed.
func Refresh(have *Set) (steps []Step) {
	for _, o := range have.Objects {
		if o.Stale {
			steps = append(steps, o.replace())
		}
	}
	return steps
}

// Access plans who is the author of what, which tasks are suspended, the grants, and the roles that go.
//
// A view or a task has its author before anyone is given it. The author of a policy or a mask must own its table first.
func Access(have, want *Set) (steps []Step) {
	var last []Step
	objects := index(have.Objects)
	for _, w := range want.Objects {
		o := objects[w.key()]
		if w.Suspended && !o.Suspended {
			steps = append(steps, Step{SQL: "ALTER " + w.String() + " SUSPEND"})
		} else if o.Suspended && !w.Suspended {
			steps = append(steps, Step{SQL: "ALTER " + w.String() + " RESUME"})
		}
		sign := Step{SQL: "SET AUTHOR OF " + w.String() + " TO " + syntax.Quote(w.Author)}
		switch {
		case o.Author != w.Author && w.Guard != "":
			last = append(last, sign)
		case o.Author != w.Author, o.Suspended != w.Suspended && w.Author != catalog.Root: // an ALTER makes its user the author
			steps = append(steps, sign)
		}
	}
	for _, g := range lacking(have.Grants, want.Grants) {
		steps = append(steps, Step{SQL: syntax.Revoking(g.Text), Changes: grantsKey(g.To)})
	}
	for _, g := range lacking(want.Grants, have.Grants) {
		steps = append(steps, Step{SQL: g.Text, Changes: grantsKey(g.To)})
	}
	steps = append(steps, last...)
	for _, a := range lacking(have.Accounts, want.Accounts) {
		if a.IsRole {
			steps = append(steps, Step{SQL: "DROP ROLE " + syntax.Quote(a.Name)})
		}
	}
	return steps
}

func grantsKey(account string) string { return "grants of " + account }

// RefuseLoss fails if any of some steps would lose data.
func RefuseLoss(steps []Step) error {
	var losses []string
	for _, s := range steps {
		if s.Loses != "" {
			losses = append(losses, s.Loses)
		}
	}
	if len(losses) == 0 {
		return nil
	}
	return catalog.WrongState.Errorf("the script would %s. Nothing was changed; if that is meant, add --allow-loss, or ALLOW LOSS in SQL", strings.Join(losses, "; "))
}
