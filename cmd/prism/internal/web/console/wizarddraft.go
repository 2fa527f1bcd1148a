package console

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A draft is a task on its way through the wizard. A request holds its lock throughout.
//
// The draft is the task itself, and each control changes only the clause that it shows. A clause
// that a choice makes pointless, as INSERT does DELETE WHEN, stays in the draft and is left out of
// its result. Taking the choice back therefore brings the clause back.
type draft struct {
	sync.Mutex
	choices
	id string
	// first is the choices with which it began.
	first choices
	// taskID and digest are those of the task that it edits, if any. A draft
	// does not pass to a later task of the same name, or replace a newer version.
	taskID int64
	digest string
	// savedClauses spells that task, for Review to compare with.
	savedClauses []string
	// reached is the position of the furthest step that has been opened.
	reached int
	// version counts the forms that may have changed it. Review acts only on the version that it showed.
	version int
	// typed is the last survey that read the whole source. It is never shown itself.
	typed *survey
	// table is the target's definition, as the last request that needed it found it.
	table *catalog.Table
	// dryRun is the activity that Review shows, and run that of Run Without Saving, unless that has failed.
	dryRun, run int64
	// failure is what Review says of such a run, until the next form is posted.
	failure string
	// made is the new table, from when it has been made until it has been put to use.
	made *data.Table
}

// choices is all that the controls can change.
type choices struct {
	// task has a Schedule, and each of its change's optional parts, whether or not they are turned on.
	task        catalog.Task
	trigger     trigger
	increment   increment
	scope       scope
	ignoreNulls bool
	// pinned says that MAP ONLY was not asked for, and is only there to leave a matching field out.
	pinned bool

	// targetID is that of the table. A draft does not pass to a later one of its name.
	targetID int64
	creating bool
	newTable plannedTable
	// samples is the values that the parameters have in this draft's own runs.
	samples catalog.Values

	// What was chosen for another source, table or number of columns waits here for the user's return.
	sources  map[string]catalog.Source
	mappings map[string]tableMapping
	fields   map[int][]catalog.SourceField
	// columns is how many the files had when they were last read without a header.
	columns int
}

func draftOf(task catalog.Task) *draft {
	c := choices{
		task: task, trigger: triggerOf(task.Schedule), increment: incrementOf(task.Change.Incremental),
		scope: scopeOf(task.Change.Within), ignoreNulls: task.Change.IgnoreNulls != nil,
		samples: catalog.Values{}, sources: map[string]catalog.Source{}, mappings: map[string]tableMapping{}, fields: map[int][]catalog.SourceField{},
	}
	if headerless(&task.Change) {
		c.columns = len(task.Change.Fields)
	}
	return &draft{id: data.NewID(), choices: c.clone(), first: c.clone()}
}

// clone returns choices that share nothing which a control changes in place.
func (c choices) clone() choices {
	change := &c.task.Change
	c.task.Schedule = copyOrNew(c.task.Schedule)
	change.Incremental, change.Within, change.IgnoreNulls = copyOrNew(change.Incremental), copyOrNew(change.Within), copyOrNew(change.IgnoreNulls)
	if change.To != nil {
		change.To = copyOrNew(change.To)
	}
	c.samples, c.sources, c.mappings, c.fields = maps.Clone(c.samples), maps.Clone(c.sources), maps.Clone(c.mappings), maps.Clone(c.fields)
	return c
}

func copyOrNew[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return new(*p)
}

func (d *draft) editing() bool { return d.taskID != 0 }

func (d *draft) exports() bool { return d.task.Change.To != nil }

// loads reports whether the draft maps a source to a table. A MERGE, an IMPORT and a PUBLISH are statements of their own.
func (d *draft) loads() bool {
	o := d.task.Change.Operation
	return o.Inserts() || o.Matches()
}

func (d *draft) uploaded() bool { return d.task.Change.Source.Kind == catalog.Upload }

func (d *draft) container() string { return uploadPrefix + d.id }

// result is the task that a save would make.
func (d *draft) result() catalog.Task {
	c := d.clone()
	task, change := &c.task, &c.task.Change
	task.Schedule = c.trigger.of(*task.Schedule)
	change.Parameters = without(change.Parameters, func(p catalog.Parameter) bool { return p.Name == "" })
	change.Audits = without(change.Audits, func(a catalog.Audit) bool { return a.Select == "" })
	change.Incremental = c.increment.of(*change.Incremental, change.Operation)
	change.Fields = givenFields(change, d.first.task.Change.Fields)
	if change.Operation != catalog.Upsert {
		change.DeleteWhen, change.DeleteMissing = "", false
	}
	if !change.DeleteMissing {
		change.MaxMissing = nil
	}
	change.Within = c.scope.of(change)
	if !c.ignoreNulls || !updates(change.Operation) {
		change.IgnoreNulls = nil
	}
	if change.Operation == catalog.Delete && change.OnNewField == catalog.AddNewField {
		change.OnNewField = ""
	}
	if change.Operation.Inserts() && systemKey(change) != "" {
		change.Key = nil
	}
	if d.table != nil {
		change.Map = usableMap(change, d.table, d.creating)
	}
	if d.exports() {
		change.To.Changes = change.To.Changes && change.Source.Kind != catalog.Query
		if change.Source.Kind == catalog.DatasetSource { // which an export calls a table too
			change.Source.Kind = catalog.TableSource
		}
	}
	task.Name.Name = cmp.Or(task.Name.Name, defaultName(change))
	return *task
}

func updates(o catalog.Operation) bool { return o == catalog.Update || o == catalog.Upsert }

// defaultName names a task for the worst that it does.
func defaultName(c *catalog.Change) string {
	verb, object := "load", c.Target.Name
	switch {
	case c.To != nil && c.Source.Kind == catalog.Query:
		verb, object = "export", "query"
	case c.To != nil:
		verb, object = "export", c.Source.Text
	case c.Operation == catalog.Delete:
		verb = "delete from"
	case c.Operation == catalog.Replace:
		verb = "replace"
	case c.DeleteMissing || c.DeleteWhen != "":
		verb = "load and delete from"
	}
	return catalog.DeriveName(verb + " " + object)
}

// runnable is the result's change as it runs by itself: on the draft's files, and with its sample values.
func (d *draft) runnable() catalog.Change {
	c := d.result().Change
	if d.uploaded() {
		c.Source = catalog.Source{Kind: catalog.Container, Text: d.container()}
	}
	for i, p := range c.Parameters {
		if value, given := d.samples[p.Name]; given {
			c.Parameters[i].Default = script.Text(value)
		}
	}
	return c
}

func (d *draft) spell(c catalog.Change) string { return script.Change(&c, d.task.Name.Database) }

// without returns a copy of a list that lacks some of its entries.
func without[S ~[]T, T any](list S, unwanted func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// withEntry returns a copy of a list in which an entry takes the place of those with its key. One
// that the draft began with goes back among those, so that its removal can be taken back exactly.
func withEntry[T any](list, first []T, entry T, key func(T) string) []T {
	list = slices.Clone(list)
	if i := slices.IndexFunc(list, func(old T) bool { return key(old) == key(entry) }); i >= 0 {
		list[i] = entry
		return list
	}
	rank := func(e T) int { return slices.IndexFunc(first, func(f T) bool { return key(f) == key(e) }) }
	at, own := len(list), rank(entry)
	if own >= 0 {
		if later := slices.IndexFunc(list, func(e T) bool { return rank(e) < 0 || rank(e) > own }); later >= 0 {
			at = later
		}
	}
	return slices.Insert(list, at, entry)
}

// entryAt returns a list's entry, or the zero one past its end.
func entryAt[T any](list []T, i int) (entry T) {
	if i < len(list) {
		return list[i]
	}
	return entry
}

// withEntryAt returns a copy of a list with another entry at an index, which may be past its end.
func withEntryAt[S ~[]T, T any](list S, i int, entry T) S {
	grown := make(S, max(len(list), i+1))
	copy(grown, list)
	grown[i] = entry
	return grown
}
