package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

const pageSize = 25

func activityRoutes() routes {
	return routes{
		"GET /activities":                 listActivities,
		"GET /activities/{id}":            showActivity,
		"GET /activities/{id}/errors.csv": errorFile,
		"POST /activities/{id}/{verb}":    changeActivity,
	}
}

func activityPath(id int64) string { return fmt.Sprint("/activities/", id) }

// A history is one page of activities, with the addresses of those beside it.
type history struct {
	Items        []data.Activity
	Newer, Older string
}

// Running reports whether the page is still changing.
func (h history) Running() bool { return slices.ContainsFunc(h.Items, data.Activity.Running) }

func (v *visit) history(f data.Filter) (history, error) {
	return v.pageOf(f, func(f data.Filter) ([]data.Activity, error) { return v.db.Activities(v.Context(), f) })
}

// pageOf narrows a filter to the page that the request asks for, and lists that.
func (v *visit) pageOf(f data.Filter, list func(data.Filter) ([]data.Activity, error)) (h history, err error) {
	page, err := strconv.ParseUint(cmp.Or(v.query("page"), "1"), 10, 24)
	if err != nil || page == 0 {
		return h, data.Invalid("page", "page is a number from 1")
	}
	turn := func(to uint64) string {
		query := v.URL.Query()
		query.Set("page", fmt.Sprint(to))
		return "?" + query.Encode()
	}
	f.Limit, f.Skip = pageSize+1, int(page-1)*pageSize
	h.Items, err = list(f)
	if len(h.Items) > pageSize {
		h.Items, h.Older = h.Items[:pageSize], turn(page+1)
	}
	if page > 1 {
		h.Newer = turn(page - 1)
	}
	return h, err
}

// day reads a date of the query, and gives the start of the day so many after it.
func (v *visit) day(name string, after int) (time.Time, error) {
	if v.query(name) == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, v.query(name))
	if err != nil || day.Year() < 1000 || day.Year() > 9998 {
		return day, data.Invalid(name, "%q is not a date such as 2025-06-30", v.query(name))
	}
	return day.AddDate(0, 0, after), nil
}

func listActivities(v *visit) error {
	page := struct {
		From, To, Table string
		State           catalog.State
		DryRuns         bool
		States          []catalog.State
		Activities      history
	}{
		From: v.query("from"), To: v.query("to"), Table: v.query("table"), State: catalog.State(v.query("state")), DryRuns: v.query("dry") != "",
		States: []catalog.State{catalog.Queued, catalog.Processing, catalog.Success, catalog.Warning, catalog.Held, catalog.Failed, catalog.Canceled},
	}
	since, err := v.day("from", 0)
	until, wrong := v.day("to", 1)
	if err = cmp.Or(err, wrong); err == nil {
		page.Activities, err = v.history(data.Filter{Table: data.Named(page.Table), State: page.State, Since: since, Until: until, DryRuns: page.DryRuns})
	}
	return show(v, frame{Template: "activities", Title: "Activities", Section: "activities"}.failing(v, err), page)
}

// An outcome is an activity with its first rejects.
type outcome struct {
	data.Activity
	Rejects *rejects
	// Problem is why its rejects cannot be shown.
	Problem string
}

// rejects has the error's columns apart from the source's, so that a page can put them first.
type rejects struct {
	Fields []string
	Rows   []reject
}

type reject struct {
	Code, Message, File, Line *string
	Cells                     []*string
}

// Shown is how many of its rejects are on the page.
func (o outcome) Shown() int64 { return int64(len(o.Rejects.Rows)) }

func (v *visit) outcome(id int64, limit int) (o outcome, err error) {
	if o.Activity, err = v.db.Activity(v.Context(), id); err != nil || o.Running() || o.Counts.Rejected == 0 {
		return o, err
	}
	grid, err := v.db.Rejects(v.Context(), id, limit)
	if err != nil {
		o.Problem = v.explain(err).Message
		return o, nil
	}
	n := len(grid.Columns) - 4
	o.Rejects = &rejects{Fields: grid.Columns[:n]}
	for _, cells := range grid.Cells {
		o.Rejects.Rows = append(o.Rejects.Rows, reject{cells[n], cells[n+1], cells[n+2], cells[n+3], cells[:n]})
	}
	return o, nil
}

func showActivity(v *visit) error {
	var page struct {
		outcome
		MayUndo, MayCorrect, MayApprove bool
		Cells, Summary                  *data.Grid // of a held run
	}
	id, err := data.ActivityID(v.PathValue("id"))
	if err == nil {
		page.outcome, err = v.outcome(id, sampleRows)
	}
	if err != nil {
		return err
	}
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	a := page.Activity
	rights := grants.On(a.Table)
	if a.State == catalog.Held && rights.Has(catalog.MaySelect) {
		if page.Cells, page.Summary, err = v.db.Changes(v.Context(), id, sampleRows); err != nil {
			return err
		}
	}
	page.MayApprove = a.State == catalog.Held && rights.Has(catalog.MayEdit)
	page.MayUndo = a.Stands() && a.Counts.Changed() > 0 && rights.Has(catalog.MayEdit)
	page.MayCorrect = a.Stands() && page.Rejects != nil && a.Source != "SQL" && (a.Operation.Inserts() || a.Operation.Matches())
	return show(v, frame{Template: "activity", Title: fmt.Sprint("Activity ", id), Section: "activities"}, page)
}

func (v *visit) findActivity() (data.Activity, error) {
	id, err := data.ActivityID(v.PathValue("id"))
	if err != nil {
		return data.Activity{}, err
	}
	return v.db.Activity(v.Context(), id)
}

func errorFile(v *visit) error {
	a, err := v.findActivity()
	if err != nil {
		return err
	}
	return v.db.ServeErrorFile(v.Context(), v.w, a.ID)
}

func changeActivity(v *visit) error {
	a, err := v.findActivity()
	if err != nil {
		return err
	}
	page := activityPath(a.ID)
	switch v.PathValue("verb") {
	case "cancel":
		_, err := v.db.Act(v.Context(), fmt.Sprint("CANCEL ACTIVITY ", a.ID))
		return v.report(page, "The run is canceled, and changed nothing.", err)
	case "approve":
		_, err := v.db.Act(v.Context(), fmt.Sprint("APPROVE ACTIVITY ", a.ID))
		return v.report(page, "The run is approved, and its rows are loaded.", err)
	case "undo":
		undo, err := v.db.Act(v.Context(), fmt.Sprint("UNDO ACTIVITY ", a.ID))
		return v.report(page, fmt.Sprintf("Activity %d has put the rows back as they were.", undo.ID), err)
	case "correct":
		return v.runWithFiles(page, func(container string) (data.Activity, error) { return v.correct(a, container) })
	}
	return data.NotFound("page")
}

// correct loads a corrected error file: through the activity's task if the user
// was granted only that, and else by itself.
func (v *visit) correct(a data.Activity, container string) (data.Activity, error) {
	if container == "" {
		return a, data.Refuse(http.StatusBadRequest, "choose the corrected error file first")
	}
	tasks, err := v.db.Tasks(v.Context())
	if err != nil {
		return a, err
	}
	// CORRECTING takes the operation, and all else but the files, from the activity.
	change := script.Change(&catalog.Change{Operation: catalog.Insert, Target: a.Table, Source: catalog.Source{Kind: catalog.Container, Text: container}}, "")
	if i := slices.IndexFunc(tasks, func(t data.Task) bool { return t.RunOnly && t.Name == a.Task }); i >= 0 {
		change = "TASK " + data.Quote(tasks[i].Name) + " WITH FILE CONTAINER " + script.Name(container)
	}
	return v.db.Act(v.Context(), fmt.Sprint("RUN DATA CHANGE ", change, " ASYNC CORRECTING ACTIVITY ", a.ID))
}
