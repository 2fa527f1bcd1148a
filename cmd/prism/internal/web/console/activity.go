package console

import (
	"fmt"
	"net/http"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

func activityRoutes() routes {
	return routes{
		"GET /activities":                  listActivities,
		"GET /activities/{id}":             onActivity(showActivity),
		"GET /activities/{id}/changes":     onActivity(showChanges),
		"GET /activities/{id}/changes.csv": onActivity(func(v *visit, a data.Activity) error { return v.db.ServeChanges(v.Context(), v.w, a.ID) }),
		"GET /activities/{id}/errors.csv":  onActivity(func(v *visit, a data.Activity) error { return v.db.ServeErrorFile(v.Context(), v.w, a.ID) }),
		"GET /activities/{id}/rejects":     onActivity(mendRejects),
		"POST /activities/{id}/rejects":    onActivity(mendRejects),
		"POST /activities/{id}/correct":    onActivity(loadCorrectedFile),
		"POST /activities/{id}/cancel":     onActivity(cancelActivity),
		"POST /activities/{id}/approve":    onActivity(approveActivity),
		"POST /activities/{id}/undo":       onActivity(undoActivity),
	}
}

func activityPath(id int64) string { return fmt.Sprint("/activities/", id) }

// onActivity makes a handler for the activity that a path names.
func onActivity(handle func(*visit, data.Activity) error) func(*visit) error {
	return func(v *visit) error {
		id, err := data.ActivityID(v.PathValue("id"))
		if err != nil {
			return err
		}
		a, err := v.db.Activity(v.Context(), id)
		if err != nil {
			return err
		}
		return handle(v, a)
	}
}

// An outcome is an activity with its first rejects.
type outcome struct {
	data.Activity
	Rejects *data.Rejects
	// Problem is why its rejects cannot be shown.
	Problem string
}

// Shown is how many of its rejects are on the page.
func (o outcome) Shown() int64 { return int64(len(o.Rejects.Rows)) }

func (v *visit) outcome(id int64, limit int) (outcome, error) {
	a, err := v.db.Activity(v.Context(), id)
	if err != nil {
		return outcome{}, err
	}
	return v.withRejects(a, limit), nil
}

func (v *visit) withRejects(a data.Activity, limit int) outcome {
	if a.Running() || a.Counts.Rejected == a.ErasedRejects {
		return outcome{Activity: a}
	}
	rejects, err := v.db.Rejects(v.Context(), a, limit, func(int64) bool { return true })
	if err != nil {
		return outcome{Activity: a, Problem: v.explain(err).Message}
	}
	return outcome{Activity: a, Rejects: rejects}
}

type activityPage struct {
	outcome
	Changes *changes
	// Open is how many of its rejects are still to be mended.
	Open    int64
	MayMend bool
	// Taskless says that it is known to be no task's, and not only that the user is shown none.
	Taskless bool
}

// MayUndo leaves out an undo that would bring no row back.
func (p activityPage) MayUndo() bool { return p.May(catalog.ToUndo) && p.Counts.Changed() > 0 }

// MoreFiles is how many of its files it does not name.
func (p activityPage) MoreFiles() int64 { return int64(p.FileCount - len(p.FileNames)) }

func showActivity(v *visit, a data.Activity) error {
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return err
	}
	a.Message = withoutPointer(a.Message)
	page := activityPage{outcome: v.withRejects(a, sampleRows), Changes: v.firstChanges(a), Open: a.OpenRejects()}
	page.Taskless = grants.Admin || a.Source == "SQL" || a.Operation == catalog.Undo || a.User == v.db.User() && a.Corrects == 0
	if page.Rejects != nil {
		if page.MayMend, err = v.mayMend(a); err != nil {
			return err
		}
	}
	return show(v, frame{Template: "activity", Title: fmt.Sprint("Activity ", a.ID), Section: "activities"}, page)
}

func cancelActivity(v *visit, a data.Activity) error {
	if _, err := v.db.Act(v.Context(), fmt.Sprint("CANCEL ACTIVITY ", a.ID)); err != nil {
		return v.report(activityPath(a.ID), "", err)
	}
	return v.redirect(activityPath(a.ID)) // whose page says that it is canceled
}

func approveActivity(v *visit, a data.Activity) error {
	_, err := v.db.Act(v.Context(), fmt.Sprint("APPROVE ACTIVITY ", a.ID))
	return v.report(activityPath(a.ID), "The run is approved, and its rows are loaded.", err)
}

func undoActivity(v *visit, a data.Activity) error {
	undo, err := v.db.Act(v.Context(), fmt.Sprint("UNDO ACTIVITY ", a.ID))
	return v.report(activityPath(a.ID), fmt.Sprintf("Activity %d has put the rows back as they were.", undo.ID), err)
}

func loadCorrectedFile(v *visit, a data.Activity) error {
	return v.runWithFiles(activityPath(a.ID), func(container string) (data.Activity, error) {
		if container == "" {
			return a, data.Refuse(http.StatusBadRequest, "choose the corrected error file first")
		}
		return v.db.CorrectFrom(v.Context(), a, container)
	})
}
