package access

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/state"
)

// Nobody reads through an activity what they may not read now. All that follows
// goes by present rights, and by IDs: a name may have had another bearer.

// target is an activity's table while that exists, and otherwise nil.
func (t *Tx) target(a *catalog.Activity) *catalog.Table {
	table := t.Definitions().Tables[a.Table.Key()]
	if table == nil || table.ID != a.TableID || table.Session != 0 && !t.started(a) {
		return nil
	}
	return table
}

func (t *Tx) onTarget(h holder, a *catalog.Activity) catalog.Rights {
	if table := t.target(a); table != nil {
		return t.unbound(h, table)
	}
	return 0
}

// BondOn is the actor's Bond on an activity's table.
func (t *Tx) BondOn(a *catalog.Activity) catalog.Bond { return t.Bond(t.target(a)) }

func (t *Tx) started(a *catalog.Activity) bool { return a.StartedBy() == t.user.identity }

// owns reports whether the user started an activity, and may still load its table.
func (t *Tx) owns(h holder, a *catalog.Activity) bool {
	if !t.started(a) {
		return false
	}
	if a.Operation == catalog.Export { // which has no table
		return true
	}
	task := t.Definitions().TaskOf(a)
	return t.onTarget(h, a)&anyChange != 0 || task != nil && h.mayRun(task) && t.hasTableOf(a)
}

func (t *Tx) hasTableOf(a *catalog.Activity) bool {
	return t.Definitions().HasTableOf(a) && t.Definitions().Dropped[state.IDKey(a.TableID)] == nil
}

func (t *Tx) usesTaskOf(a *catalog.Activity) bool {
	task := t.Definitions().TaskOf(a)
	return task != nil && t.MayUse(task)
}

// ReadsTableOf reports whether the actor may select every row of an activity's table.
func (t *Tx) ReadsTableOf(a *catalog.Activity) bool {
	return t.onTarget(t.holder(), a).Has(catalog.MaySelect) && !t.BondOn(a).HidesRows
}

// RequireCancel fails unless the actor may stop an activity that it sees.
func (t *Tx) RequireCancel(a *catalog.Activity) error {
	if h := t.holder(); !h.admin && !t.started(a) {
		return t.deny(t.onTarget(h, a), catalog.MayEdit, a.Table)
	}
	return nil
}

// Origin says what it takes to read all that the transaction has, with the
// source of a change. Without a change, the values are the user's own.
func (t *Tx) Origin(c *catalog.Change) *catalog.Origin {
	o := &catalog.Origin{Private: c == nil || c.Source.IsUploaded(), Screened: map[int64]catalog.Identity{}}
	if c != nil {
		t.noteOutside(o, c.Source.Kind, c.Source.Connection, catalog.MayUse)
	}
	if c != nil && c.To != nil {
		t.noteOutside(o, c.To.Kind, c.To.Connection, catalog.MayWrite)
	}
	for _, r := range t.Reads() {
		switch {
		case r.Indirect || !r.Allowed:
		case r.Connection() != "":
			t.noteOutside(o, catalog.ConnectionSource, r.Connection(), catalog.MayUse)
		case r.View != nil:
			o.Objects = append(o.Objects, catalog.Object{Name: r.Name, ID: r.View.ID})
		case r.Table != nil && r.Table.Session == 0:
			o.Objects = append(o.Objects, catalog.Object{Name: r.Name, ID: r.Table.ID})
			if r.Hidden != "" {
				o.Screened[r.Table.ID] = t.actor.identity
			}
		default:
			o.Private = true
		}
	}
	return o
}

// MayReadCells reports whether the actor may have all the cells of an activity's source.
func (t *Tx) MayReadCells(a *catalog.Activity) bool {
	switch h := t.holder(); {
	case h.admin:
		return true
	case a.Change == nil || !a.Change.Source.IsFiles():
		return t.MayReadMessages(a)
	case a.Change.Source.IsUploaded():
		return t.owns(h, a)
	default:
		return h.reaches(a.Origin) && !t.BondOn(a).Binds()
	}
}

// MayReadMessages reports whether the actor may have what an activity says of
// its source. That may also quote whatever its expressions have looked up.
func (t *Tx) MayReadMessages(a *catalog.Activity) bool {
	h, o := t.holder(), a.Origin
	switch {
	case h.admin:
		return true
	case t.BondOn(a).Binds(): // they may quote the table's own rows
		return false
	case o == nil: // it was not recorded, and only files without SQL tell it by themselves
		return a.Change != nil && a.Change.Source.IsFiles() && len(a.Change.SQL()) == 0 && t.MayReadCells(a)
	case !o.Private && !o.Connection && len(o.Objects) == 0: // the values are in the text of the change
		return t.owns(h, a) && a.Task.Name == "" || t.usesTaskOf(a)
	case o.Private && !t.owns(h, a), o.Connection && !h.reaches(o):
		return false
	}
	return !t.HidesSourceOf(a) && !slices.ContainsFunc(o.Objects, func(object catalog.Object) bool { return !t.onObject(h, object).Has(catalog.MaySelect) })
}

func (t *Tx) onObject(h holder, o catalog.Object) catalog.Rights {
	if table := t.Definitions().Tables[o.Name.Key()]; table != nil && table.ID == o.ID {
		return h.onTable(table)
	}
	if view := t.Definitions().Views[o.Name.Key()]; view != nil && view.ID == o.ID {
		return h.onView(view)
	}
	return 0
}

// HidesSourceOf reports whether a row policy or a mask keeps from the actor some of what an activity has read.
func (t *Tx) HidesSourceOf(a *catalog.Activity) bool {
	h := t.holder()
	return a.Origin != nil && slices.ContainsFunc(a.Origin.Objects, func(o catalog.Object) bool {
		return t.bond(h, t.latest(o)).Binds() && a.Origin.Screened[o.ID] != t.actor.identity
	})
}

// Seen returns an activity as the actor may see it, or nil.
func (t *Tx) Seen(a *catalog.Activity) *catalog.Activity {
	if h := t.holder(); a == nil || !h.admin && !t.owns(h, a) && !t.onTarget(h, a).Has(catalog.MaySelect) && !t.seesExport(a) {
		return nil
	}
	shown := t.Redact(a)
	shown.Allows = t.verbs(a)
	return shown
}

// Redact returns an activity without what the actor may not learn from it. One
// who may only select from its table does not learn of its task, or of its source.
func (t *Tx) Redact(a *catalog.Activity) *catalog.Activity {
	shown, task := *a, t.Definitions().TaskOf(a)
	if task != nil {
		shown.TaskID = task.ID // which older activities lack
	}
	if t.Sealed(a) {
		shown.Expire()
	}
	if t.IsAdmin() {
		return &shown
	}
	knowsChange := t.started(a) || t.usesTaskOf(a)
	shown.Change, shown.Fields, shown.Spellings, shown.Mark, shown.Feed = nil, nil, nil, nil, nil
	// A correction belongs to a task that its user may never have seen.
	if task := t.Definitions().TaskOf(a); !knowsChange || a.Corrects != 0 && !t.usesTaskOf(a) && (task == nil || !t.holder().mayRun(task)) {
		shown.Task, shown.TaskID = catalog.Name{}, 0
	}
	if !t.MayReadMessages(a) {
		shown.Message = shown.Discreet("the cause is shown to those who may read the source")
	}
	isSQL := a.Change == nil && a.Task.Name == "" && a.Operation != catalog.Import && a.Operation != catalog.Publish
	// The table's readers learn the names of its files from its rejects too.
	isFiles := a.Change != nil && a.Change.Source.IsFiles() && a.Change.Source.Kind != catalog.ConnectionSource && a.Operation != catalog.Import && t.ReadsTableOf(a)
	if mayRead := knowsChange && t.MayReadCells(a); !isSQL && !isFiles && !mayRead {
		shown.Source, shown.FileNames, shown.FileCount = "", nil, 0
	}
	if !t.usesTaskOf(a) && (!t.started(a) || !t.MayReadMessages(a)) { // a default may have been read from a table
		shown.Parameters = nil
	}
	if !t.started(a) {
		screen(&shown, t.BondOn(a))
	}
	return &shown
}

// screen takes out of another user's activity what it tells of rows and values that are hidden.
func screen(shown *catalog.Activity, bond catalog.Bond) {
	if bond.Binds() && shown.Message != "" {
		shown.Message = "the message is not shown to users whom a row policy or a mask binds"
		shown.Summary = shown.Message
	}
	if bond.HidesRows {
		shown.Counts, shown.Corrections, shown.Uncounted = catalog.Counts{}, nil, true
	}
}
