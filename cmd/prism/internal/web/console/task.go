package console

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

func (v *visit) findTask(short string) (data.Task, error) {
	return v.db.FindTask(v.Context(), func(name catalog.Name) bool { return name.Key() == data.Named(short).Key() })
}

func showTask(v *visit) (err error) {
	var page struct {
		data.Task
		// Change and Clauses are for those who may change the task.
		Change      catalog.Change
		Clauses     []string
		Consequence string

		Activities history
	}
	if page.Task, err = v.findTask(v.PathValue("name")); err != nil {
		return err
	}
	if !page.RunOnly {
		task, _, err := v.db.SavedTask(v.Context(), page.Name)
		if err != nil {
			return err
		}
		page.Change, page.Clauses = task.Change, script.TaskClauses(task)
		page.Consequence = consequence(&task.Change)
	}
	runs := func(f data.Filter) ([]data.Activity, error) { return v.db.Runs(v.Context(), page.Task, f) }
	if page.Activities, err = v.pageOf(data.Filter{}, runs); err != nil {
		return err
	}
	return show(v, frame{Template: "task", Title: page.Label, Section: "catalog"}, page)
}

// parameterValues returns those that the Run dialog gives. An empty control leaves its parameter the default.
func (v *visit) parameterValues() catalog.Values {
	values := catalog.Values{}
	for control := range v.PostForm {
		if name, found := strings.CutPrefix(control, "parameter."); found && v.field(control) != "" {
			values[name] = v.field(control)
		}
	}
	return values
}

func changeTask(v *visit) error {
	t, err := v.findTask(v.PathValue("name"))
	if err != nil {
		return err
	}
	page := link("tasks", t.Name)
	switch verb := v.PathValue("verb"); verb {
	case "run":
		return v.runWithFiles(page, func(container string) (data.Activity, error) {
			a, err := v.db.RunTask(v.Context(), t, container, v.parameterValues())
			return a, advised(err)
		})
	case "suspend", "resume":
		err := v.db.Exec(v.Context(), "ALTER DATA CHANGE TASK "+data.Quote(t.Name)+" "+strings.ToUpper(verb))
		return v.report(page, map[string]string{"suspend": "The schedule is suspended.", "resume": "The schedule is active again."}[verb], err)
	case "delete":
		if err = v.db.Exec(v.Context(), "DROP DATA CHANGE TASK "+data.Quote(t.Name)); err == nil {
			page = "/tasks"
		}
		return v.report(page, "The task "+t.Label+" is deleted.", err)
	}
	return data.NotFound("page")
}
