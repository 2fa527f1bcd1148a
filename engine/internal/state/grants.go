package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/prism/prism/catalog"
)

// grantEvents tells of all that an account gains and loses. One that is dropped loses everything.
func grantEvents(t transition, e edit[catalog.Account]) []catalog.Event {
	name := cmp.Or(e.is, e.was).Name
	was, is := cmp.Or(e.was, &catalog.Account{}), cmp.Or(e.is, &catalog.Account{})
	return append(t.excess(was, is, catalog.Revoked, " FROM "+name), t.excess(is, was, catalog.Granted, " TO "+name)...)
}

// excess makes an event of each thing that one state of an account has beyond another. Rights on what is gone make none.
func (t transition) excess(a, other *catalog.Account, action catalog.Action, whom string) (events []catalog.Event) {
	add := func(subject catalog.Event, what string) {
		events = append(events, did(action, subject, what+whom))
	}
	if a.Admin && !other.Admin {
		add(databaseSubject(new(catalog.EveryDatabase)), "ALL PRIVILEGES")
	}
	for _, role := range a.Roles {
		if !slices.Contains(other.Roles, role) {
			add(about("ROLE", catalog.Name{Name: role}), role)
		}
	}
	for _, database := range slices.Sorted(maps.Keys(a.Databases)) {
		if rights := a.Databases[database] &^ other.Databases[database]; rights != 0 {
			add(databaseSubject(&database), rights.String())
		}
	}
	for _, id := range slices.Sorted(maps.Keys(a.Objects)) {
		rights := a.Objects[id] &^ other.Objects[id]
		if rights == 0 {
			continue
		}
		if subject, found := t.after.subjectByID(id); found {
			add(subject, cmp.Or(rights.String(), "RUN WITH PARAMETERS")) // the one right that has no word of its own
		}
	}
	return events
}
