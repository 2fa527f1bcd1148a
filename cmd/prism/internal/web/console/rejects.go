package console

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A rejectForm is a reject with a control for each of its cells.
type rejectForm struct {
	data.Reject
	Controls []cellControl
	// Retried says that it is to be loaded even if nothing in it is changed.
	Retried bool
}

type cellControl struct {
	Name, Field, Value string
	Edited, Multiline  bool
}

// mayMend reports whether the user may load an activity's rejects. Those of a correction
// are the first run's, rejected again, and only the latest correction has them as they now are.
func (v *visit) mayMend(a data.Activity) (bool, error) {
	if a.Corrects == 0 || !a.May(catalog.ToCorrect) {
		return a.May(catalog.ToCorrect), nil
	}
	first, err := v.db.Activity(v.Context(), a.Corrects)
	if data.Is(err, http.StatusNotFound) {
		return false, nil
	}
	isLater := func(c catalog.Correction) bool { return c.Activity > a.ID && !c.Undone }
	return first.May(catalog.ToCorrect) && !slices.ContainsFunc(first.Corrections, isLater), err
}

// mendRejects shows a page of the open rejects as a form, and loads those that come back mended.
func mendRejects(v *visit, a data.Activity) error {
	var refusal error
	if v.Method == http.MethodPost {
		correction, err := v.loadMended(a)
		if err == nil {
			return v.redirect(activityPath(correction.ID))
		}
		refusal = err
	} else if may, err := v.mayMend(a); err != nil {
		return err
	} else if !may {
		return v.report(activityPath(a.ID), "", data.Refuse(http.StatusConflict, "this activity has no open rejects that you may load"))
	}

	var fields []string
	rows, err := turnTo(v, pageSize, func(skip, limit int) ([]rejectForm, error) {
		rejects, err := v.db.OpenRejects(v.Context(), a, skip, limit)
		if err != nil {
			return nil, err
		}
		fields = rejects.Fields
		forms := make([]rejectForm, len(rejects.Rows))
		for i, r := range rejects.Rows {
			forms[i] = v.rejectForm(r, fields)
		}
		return forms, nil
	})
	if err != nil {
		return err
	}
	rows.Total = a.OpenRejects()
	return show(v, frame{Template: "rejects", Title: fmt.Sprint("Rejects of activity ", a.ID), Section: "activities"}.failing(v, refusal), struct {
		data.Activity
		Fields    []string
		Numbering string
		Rows      paged[rejectForm]
	}{a, fields, numbering(a, fields), rows})
}

// numbering changes whenever the numbers in a form's names come to mean other rows or other fields.
func numbering(a data.Activity, fields []string) string {
	return fmt.Sprintf("%d.%d", len(fields), a.ErasedRejects)
}

// rejectForm fills a reject's controls with what has been posted, or else with its cells.
func (v *visit) rejectForm(r data.Reject, fields []string) rejectForm {
	form := rejectForm{Reject: r, Retried: v.PostForm.Has(fmt.Sprint("row.", r.Number, ".retry"))}
	for i, cell := range r.Cells {
		c := cellControl{Name: fmt.Sprint("row.", r.Number, ".", i), Field: fields[i]}
		if cell != nil {
			c.Value = asBrowsersKeep(*cell)
		}
		if typed := asBrowsersKeep(v.PostForm.Get(c.Name)); v.PostForm.Has(c.Name) && typed != c.Value {
			c.Value, c.Edited = typed, true
		}
		c.Multiline = strings.Contains(c.Value, "\n")
		form.Controls = append(form.Controls, c)
	}
	return form
}

// asBrowsersKeep is what a control makes of a text, so that such a change is not taken for the user's.
func asBrowsersKeep(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD").Replace(strings.ToValidUTF8(text, "\uFFFD"))
}

// loadMended starts a correction with the rows that were edited or ticked. Each
// cell that was not edited is the reject's own, and has not been through the browser.
func (v *visit) loadMended(a data.Activity) (data.Activity, error) {
	posted := map[int64]bool{}
	for name := range v.PostForm {
		digits, _, _ := strings.Cut(strings.TrimPrefix(name, "row."), ".")
		if number, err := strconv.ParseInt(digits, 10, 64); err == nil {
			posted[number] = true
		}
	}
	rejects, err := v.db.Rejects(v.Context(), a, len(posted), func(number int64) bool { return posted[number] })
	if err != nil {
		return a, err
	}
	if a, err = v.db.Activity(v.Context(), a.ID); err != nil { // again, so that it is no older than its rejects
		return a, err
	}
	if v.field("numbering") != numbering(a, rejects.Fields) {
		v.PostForm = nil // whose cells would be shown in the places of others
		return a, data.Refuse(http.StatusConflict, "since the page was shown, some rejects were erased or your rights changed; nothing was loaded")
	}
	mended := &data.Rejects{Fields: rejects.Fields}
	for _, r := range rejects.Rows {
		form := v.rejectForm(r, rejects.Fields)
		if !form.Retried && !slices.ContainsFunc(form.Controls, func(c cellControl) bool { return c.Edited }) {
			continue
		}
		if r.Corrected {
			return a, data.Refuse(http.StatusConflict, "the row on line %s has been corrected since the page was shown, so nothing was loaded; look the others over, and load them again", r.Line)
		}
		mended.Rows = append(mended.Rows, form.mended())
	}
	if len(mended.Rows) == 0 {
		return a, data.Refuse(http.StatusBadRequest, "mend a row first, or tick one to try it as it is")
	}
	return v.db.Correct(v.Context(), a, mended)
}

// mended is the reject with its edits. A cell that was emptied is NULL.
func (f rejectForm) mended() data.Reject {
	r := f.Reject
	r.Cells = slices.Clone(r.Cells)
	for i, c := range f.Controls {
		switch {
		case c.Edited && c.Value == "":
			r.Cells[i] = nil
		case c.Edited:
			r.Cells[i] = &c.Value
		}
	}
	return r
}
