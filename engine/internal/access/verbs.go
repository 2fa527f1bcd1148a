package access

import (
	"slices"

	"github.com/prism/prism/catalog"
)

// verbs lists what an activity's state and the actor's rights let the actor do to it, so that a
// client offers no more. Each statement still checks for itself, and may find rows in its way.
func (t *Tx) verbs(a *catalog.Activity) (verbs []catalog.Verb) {
	if (!a.State.Ended() || a.State == catalog.Held) && t.RequireCancel(a) == nil {
		verbs = append(verbs, catalog.ToCancel)
	}
	table := t.target(a)
	if table == nil {
		return verbs
	}
	rights := t.unbound(t.holder(), table)
	if a.State == catalog.Held && rights.Has(catalog.MayEdit) {
		verbs = append(verbs, catalog.ToApprove)
	}
	if a.Stands() && rights.Has(catalog.MayEdit) && t.canUndo(a, table) {
		verbs = append(verbs, catalog.ToUndo)
	}
	if a.Stands() && a.OpenRejects() > 0 && t.mayCorrect(a, rights) {
		verbs = append(verbs, catalog.ToCorrect)
	}
	return verbs
}

func (t *Tx) canUndo(a *catalog.Activity, table *catalog.Table) bool {
	isKept := a.Version == 0 || a.Version > t.Storage(table).Horizon
	isCorrected := slices.ContainsFunc(a.Corrections, func(c catalog.Correction) bool { return !c.Undone && len(c.Rejects) > 0 })
	return isKept && !isCorrected && a.Operation != catalog.Erase
}

func (t *Tx) mayCorrect(a *catalog.Activity, rights catalog.Rights) bool {
	if a.Change == nil || a.Expired || a.Operation == catalog.Import || a.Operation == catalog.Merge {
		return false
	}
	readsSource := t.MayReadCells(a)
	if task := t.Definitions().TaskOf(a); task != nil && t.Granted(task.Name) != nil && task.Change.Source.IsUploaded() && readsSource {
		return true
	}
	if !readsSource && (len(a.Change.SQL()) > 0 || !t.ReadsTableOf(a)) {
		return false
	}
	// A correction is an upload, and removes no row that it does not name.
	correction := catalog.Change{Operation: a.Operation, DeleteWhen: a.Change.DeleteWhen, Source: catalog.Source{Kind: catalog.Container}}
	if correction.Operation == catalog.Replace {
		correction.Operation = catalog.Insert
	}
	return rights.Has(correction.Needs()) && t.RequireSource(&correction) == nil
}
