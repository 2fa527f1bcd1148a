package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
)

// No handle records that it has changed a definition. Each commit compares the
// records that it replaces with those that it writes, and makes the events of that.

// A transition is the definitions before a commit, and after it.
type transition struct{ before, after *Snapshot }

func (t transition) events(records []record) (events []catalog.Event) {
	for _, d := range definitions {
		events = append(events, d.events(t, records)...)
	}
	return events
}

// definitions is the kinds of record that users define, in the order in which a commit lists their events.
var definitions = []definitionKind{
	definition[string]{Databases, databaseSubject, nil},
	definition[catalog.Collation]{Collations, nil, collationEvents},
	definition[Connection]{Connections, connectionSubject, nil},
	definition[catalog.Table]{Tables, tableSubject, restrictionEvents},
	definition[DroppedTable]{Dropped, nil, purgeEvents},
	definition[catalog.View]{Views, viewSubject, nil},
	definition[catalog.Task]{Tasks, taskSubject, nil},
	definition[catalog.Account]{Accounts, accountSubject, grantEvents},
}

type definitionKind interface {
	kind
	events(t transition, records []record) []catalog.Event
}

// A definition is a kind of record whose changes are events.
type definition[T any] struct {
	Kind[T]
	// subject, unless nil, says what a record defines, so that its making, changes and end are events.
	subject func(*T) catalog.Event
	// more, unless nil, returns the further events of a change.
	more func(transition, edit[T]) []catalog.Event
}

// An edit is what a commit does to one definition. Either side is nil where that does not exist.
type edit[T any] struct {
	key     string
	was, is *T
}

func (d definition[T]) events(t transition, records []record) (events []catalog.Event) {
	for _, e := range d.edits(t, records) {
		if d.subject != nil {
			events = append(events, d.ownEvents(t, e)...)
		}
		if d.more != nil {
			events = append(events, d.more(t, e)...)
		}
	}
	return events
}

// edits pairs what some records replace with what they write. A table or view is
// known by its ID, since a new name is the end of one record and the start of another.
func (d definition[T]) edits(t transition, records []record) (edits []edit[T]) {
	var places map[string]int
	find := func(key string, value *T) *edit[T] {
		identity := "key " + key
		if d.subject != nil && d.subject(value).Table.ID != 0 {
			identity = IDKey(d.subject(value).Table.ID)
		}
		if _, known := places[identity]; !known {
			places[identity], edits = len(edits), append(edits, edit[T]{key: key})
		}
		return &edits[places[identity]]
	}
	for _, r := range records {
		if r.kind != d.name {
			continue
		}
		if places == nil {
			places = map[string]int{}
		}
		if was := (*d.set(&t.before.sets))[r.key]; was != nil {
			find(r.key, was).was = was
		}
		if is := (*d.set(&t.after.sets))[r.key]; is != nil {
			find(r.key, is).is = is
		}
	}
	return edits
}

func (d definition[T]) ownEvents(t transition, e edit[T]) (events []catalog.Event) {
	subject := d.subject(cmp.Or(e.is, e.was))
	switch {
	case subject.Object.Type == "":
		return nil
	case e.is == nil:
		return []catalog.Event{did(catalog.Dropped, subject, "")}
	case e.was == nil && t.before.Dropped[IDKey(subject.Table.ID)] != nil:
		return []catalog.Event{did(catalog.Undropped, subject, "")}
	case e.was == nil:
		return []catalog.Event{did(catalog.Created, subject, "")}
	}
	parts := changedParts(e.was, e.is)
	if old := d.subject(e.was).Object.Name; old != subject.Object.Name {
		events = append(events, did(catalog.Renamed, subject, "from "+old.String()))
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "api name" }) // which is only spelled out, so that it stays
	}
	if len(parts) > 0 {
		events = append(events, did(catalog.Altered, subject, strings.Join(parts, ", ")))
	}
	return events
}

func did(action catalog.Action, subject catalog.Event, detail string) catalog.Event {
	subject.Action, subject.Detail = action, detail
	return subject
}

// partNames has the word for each key of a record's JSON that is not its own. It is
// empty for the keys that only follow from others, or whose changes are events of their own.
var partNames = map[string]string{
	"verifiers": "password", "sealed": "options", "select": "query", "local_only": "host",
	"id": "", "name": "", "updated": "", "authors": "", "last_field_id": "", "layouts": "", "key_added": "", "create": "", "stamp": "",
	"is_role": "", "lineage": "", "needs": "", "reads": "", "restrictions": "", "admin": "", "roles": "", "objects": "", "databases": "",
}

// changedParts names the parts in which two records differ, and says nothing of their contents.
func changedParts[T any](was, is *T) (changed []string) {
	before, after := partsOf(was), partsOf(is)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		name, renamed := partNames[key]
		if !renamed {
			name = strings.ReplaceAll(key, "_", " ")
		}
		if name != "" && !bytes.Equal(before[key], after[key]) {
			changed = append(changed, name)
		}
	}
	return changed
}

func partsOf[T any](value *T) (parts map[string]json.RawMessage) {
	doc, _ := json.Marshal(value)   //nolint:errchkjson // it has come from JSON
	_ = json.Unmarshal(doc, &parts) // and has no parts unless that is an object
	return parts
}
