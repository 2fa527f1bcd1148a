package state

import (
	"cmp"
	"strings"

	"github.com/prism/prism/catalog"
)

// Each subject is an event that lacks only its action.

func about(objectType string, name catalog.Name) catalog.Event {
	return catalog.Event{Object: catalog.Subject{Type: objectType, Name: name}}
}

func databaseSubject(name *string) catalog.Event {
	return about("DATABASE", catalog.Name{Database: *name, Name: *name})
}

func connectionSubject(c *Connection) catalog.Event {
	return about("CONNECTION", catalog.Name{Name: c.Name})
}

func taskSubject(task *catalog.Task) catalog.Event { return about("TASK", task.Name) }

// tableSubject is zero for a temporary table, which makes no events.
func tableSubject(table *catalog.Table) catalog.Event {
	if table.Session != 0 {
		return catalog.Event{}
	}
	e := about("TABLE", table.Name)
	if table.Dataset != nil {
		e.Object.Type = "DATASET"
	}
	e.Table = catalog.Object{Name: table.Name, ID: table.ID}
	return e
}

func viewSubject(view *catalog.View) catalog.Event {
	e := about(strings.ToUpper(view.Kind()), view.Name)
	e.Table = catalog.Object{Name: view.Name, ID: view.ID}
	return e
}

func accountSubject(a *catalog.Account) catalog.Event {
	if a.IsRole && a.Name != catalog.Root {
		return about("ROLE", catalog.Name{Name: a.Name})
	}
	return about("USER", catalog.Name{Name: a.Name})
}

// subjectByID finds what a grant is on.
func (s *Snapshot) subjectByID(id int64) (subject catalog.Event, found bool) {
	for _, table := range s.Tables {
		if table.ID == id {
			return tableSubject(table), table.Session == 0
		}
	}
	for _, view := range s.Views {
		if view.ID == id {
			return viewSubject(view), true
		}
	}
	for _, task := range s.Tasks {
		if task.ID == id {
			return taskSubject(task), true
		}
	}
	for _, c := range s.Connections {
		if c.ID == id {
			return connectionSubject(c), true
		}
	}
	return subject, false
}

// collationEvents leaves out the collation that comes or goes with its database.
func collationEvents(t transition, e edit[catalog.Collation]) []catalog.Event {
	name := t.after.Databases[e.key]
	if name == nil || t.before.Databases[e.key] == nil {
		return nil
	}
	return []catalog.Event{did(catalog.Altered, databaseSubject(name), "collation")}
}

// purgeEvents tells of a dropped table that is gone with its rows, and has not been brought back.
func purgeEvents(t transition, e edit[DroppedTable]) []catalog.Event {
	if e.is != nil || t.after.Storage[e.key] != nil {
		return nil
	}
	return []catalog.Event{did(catalog.Purged, tableSubject(&e.was.Table), "")}
}

// restrictionEvents tells of a table's row policies and masks, but for those that go and come back with it.
func restrictionEvents(t transition, e edit[catalog.Table]) (events []catalog.Event) {
	if e.is == nil || t.before.Dropped[IDKey(e.is.ID)] != nil {
		return nil
	}
	before, after := cmp.Or(e.was, &catalog.Table{}).Restrictions, e.is.Restrictions
	add := func(action catalog.Action, r catalog.Restriction, detail string) {
		subject := about(string(r.Kind), catalog.Name{Database: e.is.Name.Database, Name: r.Name})
		subject.Table = tableSubject(e.is).Table
		events = append(events, did(action, subject, detail))
	}
	for _, r := range after {
		if i := before.Index(r.Kind, r.Name); i < 0 {
			add(catalog.Created, r, "")
		} else if parts := changedParts(&before[i], &r); parts != nil {
			add(catalog.Altered, r, strings.Join(parts, ", "))
		}
	}
	for _, r := range before {
		if after.Index(r.Kind, r.Name) < 0 {
			add(catalog.Dropped, r, "")
		}
	}
	return events
}
