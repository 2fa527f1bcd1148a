package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A clauseLine is a clause of the task that would be saved, or of the one that it would replace.
type clauseLine struct {
	Text           string
	Added, Removed bool
}

// compareClauses merges the clauses of a task before and after an edit. Both have theirs in the same order.
func compareClauses(before, after []string) (lines []clauseLine) {
	for _, clause := range after {
		for len(before) > 0 && !slices.Contains(after, before[0]) {
			lines, before = append(lines, clauseLine{Text: before[0], Removed: true}), before[1:]
		}
		kept := len(before) > 0 && before[0] == clause
		if kept {
			before = before[1:]
		}
		lines = append(lines, clauseLine{Text: clause, Added: !kept})
	}
	for _, clause := range before {
		lines = append(lines, clauseLine{Text: clause, Removed: true})
	}
	return lines
}

// consequence says which rows a change removes. It is empty for one that removes none.
func consequence(c *catalog.Change) string {
	table, rows := data.Short(c.Target), "the rows"
	if c.Within != nil && len(c.Within.Each) > 0 {
		rows = "the rows, for each " + strings.Join(c.Within.Each, " and ") + " in its source,"
	} else if c.Within != nil {
		rows = "the rows where " + c.Within.Condition
	}
	switch {
	case c.Operation == catalog.Delete:
		return "It deletes the rows of " + table + " that its source names."
	case c.Empties(), c.Replaces, c.Operation == catalog.Publish:
		return "It replaces all of the rows of " + table + "."
	case c.Operation == catalog.Replace:
		return "In " + table + ", it replaces " + strings.TrimSuffix(rows, ",") + "."
	case c.DeleteMissing && c.DeleteWhen != "":
		return "In " + table + ", it deletes " + rows + " that its source lacks. It also deletes a row when the source's row has " + c.DeleteWhen + "."
	case c.DeleteMissing:
		return "In " + table + ", it deletes " + rows + " that its source lacks."
	case c.DeleteWhen != "":
		return "It deletes a row of " + table + " when the source's row has " + c.DeleteWhen + "."
	case c.Operation == catalog.Merge:
		return "Its MERGE may change or delete rows of " + table + "."
	}
	return ""
}

// unfilledFields lists the fields that a load gives no value, as far as that can be told.
func (v *visit) unfilledFields(d *draft) []catalog.Field {
	c, s := d.result().Change, v.look(d)
	if s.err != nil && !c.MapOnly || c.Operation == catalog.Delete {
		return nil
	}
	m := match(&c, d.table, s)
	return without(m.targets, func(target catalog.Field) bool { return m.filling(&c, target) != catalog.Assignment{} })
}

// Fate says what becomes of a field that nothing fills.
func (p reviewPage) Fate() string {
	const inserted, updated = "A new row gets the field's default, or else no value.", "A row that is updated keeps the value that it has."
	o := p.Task.Change.Operation
	return strings.TrimSpace(textIf(o.Inserts(), inserted) + " " + textIf(updates(o), updated))
}

type reviewPage struct {
	wizardFrame
	Task        catalog.Task
	Version     int
	Clauses     []clauseLine
	Consequence string
	Unfilled    []catalog.Field
	NewTable    *catalog.Table
	Files       []data.File
	Values      catalog.Values
	Trial       trial
	// Edited says that an edit changes something, and Outdated that someone else has saved the task meanwhile.
	Editing, Edited, Outdated bool
	MayRun, MayRunUnsaved     bool
}

func showReview(v *visit, d *draft, w wizardFrame) (err error) {
	task := d.result()
	if d.failure != "" {
		w.frame.Notice = &notice{Text: d.failure, Failed: true}
	}
	page := reviewPage{wizardFrame: w, Task: task, Version: d.version, Editing: d.editing(), Consequence: consequence(&task.Change), Values: d.values()}
	after := script.TaskClauses(&task)
	page.Clauses = compareClauses(after, after)
	if d.editing() {
		_, digest, err := v.db.SavedTask(v.Context(), task.Name)
		if err != nil {
			return err
		}
		page.Clauses, page.Outdated = compareClauses(d.savedClauses, after), digest != d.digest
		page.Edited = !slices.Equal(d.savedClauses, after)
	}
	if d.loads() {
		page.Unfilled = v.unfilledFields(d)
	}
	if d.creating {
		page.NewTable = d.table
	}
	if d.uploaded() {
		if page.Files, err = v.draftFiles(d); err != nil {
			return err
		}
	}
	page.MayRun = v.requireSample(d) == nil
	page.MayRunUnsaved = page.MayRun && d.runsUnsaved() && !keepsState(&task.Change)
	if page.Trial, err = v.try(d); err != nil {
		return err
	}
	return show(v, w.frame, page)
}

var errNotShown = data.Refuse(http.StatusConflict, "the draft was changed on another page after this one was shown, so nothing was saved or run; this is the draft as it is now")

func submitReview(v *visit, d *draft) (next string, err error) {
	if v.field("version") != fmt.Sprint(d.version) {
		return "", errNotShown
	}
	action := v.field("action")
	if action == "again" {
		v.stopDryRun(d)
		return d.path(reviewStep), nil
	}
	if err := d.check(); err != nil {
		return "", err
	}
	switch action {
	case "run":
		return d.path(reviewStep), v.runUnsaved(d)
	case "save", "save-run":
		return v.save(d, action == "save-run")
	}
	return "", nil
}
