package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A change is a data change task. One who may only run it gets its id and names.
type change struct {
	ID          string           `json:"id"`
	Name        string           `json:"name"`
	DisplayName string           `json:"displayName"`
	Source      *changeSource    `json:"source,omitempty"`
	Target      *changeTarget    `json:"target,omitempty"`
	Operation   *changeOperation `json:"operation,omitempty"`
	Mappings    []mapping        `json:"mappings,omitempty"`
}

type changeSource struct {
	Type string `json:"sourceType"`
}

type changeTarget struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type changeOperation struct {
	Type string   `json:"operationType"`
	Keys []string `json:"operationKeys"`
}

type mapping struct {
	Source string `json:"sourceFieldName"`
	Target string `json:"targetFieldName"`
}

type activity struct {
	ID           string        `json:"id"`
	State        reference     `json:"state"`
	Change       reference     `json:"dataChange"`
	Stats        activityStats `json:"stats"`
	Progress     float64       `json:"progress"`
	Started      time.Time     `json:"createdMoment,omitzero"`
	Ended        time.Time     `json:"endedMoment,omitzero"`
	Message      string        `json:"message,omitempty"`
	ErrorMessage string        `json:"errorMessage,omitempty"`
}

type activityStats struct {
	bucketStats
	Inserted  int64 `json:"insertedRowCount"`
	Updated   int64 `json:"updatedRowCount"`
	Unchanged int64 `json:"unchangedRowCount"`
	Deleted   int64 `json:"deletedRowCount"`
	Skipped   int64 `json:"skippedRowCount"`
}

func changeID(name catalog.Name) string { return idOf("task", name) }

func (c *call) findChange() (data.Task, error) {
	return c.db.FindTask(c.Context(), func(name catalog.Name) bool { return changeID(name) == c.PathValue("id") })
}

func names(t data.Task) change {
	return change{ID: changeID(t.Name), Name: data.Short(t.Name), DisplayName: t.Label}
}

func (c *call) showChange(t data.Task, level string) (change, error) {
	shown := names(t)
	if t.RunOnly {
		return shown, nil
	}
	task, err := c.db.TaskDefinition(c.Context(), t.Name)
	if err != nil {
		return shown, err
	}
	saved := task.Change
	shown.Source = &changeSource{strings.ReplaceAll(string(saved.Source.Kind), " ", "_")}
	target, err := c.db.Definition(c.Context(), saved.Target)
	if err != nil { // it may have been dropped
		target = &catalog.Table{Name: saved.Target}
	}
	name, key := underAPINames(target).Name, saved.Key
	if saved.Operation.Matches() && len(key) == 0 {
		key = target.ExternalID
	}
	shown.Target = &changeTarget{tableID(name), data.Short(name)}
	shown.Operation = &changeOperation{operationName(saved.Operation), fieldNames(target, key...)}
	if level != full {
		return shown, nil
	}
	pairs, err := c.db.Explain(c.Context(), "TASK "+data.Quote(t.Name))
	if err != nil { // validate says why, and MAP is what is known without the source
		for _, a := range saved.Map {
			pairs = append(pairs, data.Pair{Target: a.Target, Source: cmp.Or(a.Field, a.Expr)})
		}
	}
	for _, p := range pairs {
		if p.Source != "" && p.Target != "" {
			shown.Mappings = append(shown.Mappings, mapping{p.Source, fieldNames(target, p.Target)[0]})
		}
	}
	return shown, nil
}

func listChanges(c *call) (l list[change], err error) {
	tasks, err := c.db.Tasks(c.Context())
	level, wrong := c.level()
	if err = cmp.Or(err, wrong); err != nil {
		return l, err
	}
	return page(c, tasks, func(t data.Task) string { return data.Short(t.Name) }, func(t data.Task) (change, error) { return c.showChange(t, level) })
}

func getChange(c *call) (change, error) {
	t, err := c.findChange()
	level, wrong := c.level()
	if err = cmp.Or(err, wrong); err != nil {
		return change{}, err
	}
	return c.showChange(t, level)
}

// validateChange reviews a task as far as the user may see it, and without a run.
func validateChange(c *call) (change, error) {
	t, err := c.findChange()
	if err != nil || t.RunOnly {
		return names(t), err
	}
	task, err := c.db.TaskDefinition(c.Context(), t.Name)
	if err != nil {
		return change{}, err
	}
	switch {
	case t.Operation == catalog.Export: // which has no table to fit
	case t.Operation == catalog.Merge: // which has no mapping
		_, err = c.db.Definition(c.Context(), task.Change.Target)
	case task.Change.Source.Kind == catalog.LocalFile: // for which a run here is given a container
		task.Change.Source = catalog.Source{Kind: catalog.Upload}
		_, err = c.db.ExplainIn(c.Context(), &task.Change, t.Name.Database)
	default:
		_, err = c.db.Explain(c.Context(), "TASK "+data.Quote(t.Name))
	}
	// The task is there, and what it names is not, or does not answer.
	if data.Is(err, http.StatusNotFound) || data.Is(err, http.StatusBadGateway) {
		err = data.Invalid("", "%v", err)
	}
	return names(t), err
}

func startActivity(c *call) (activity, error) {
	t, err := c.findChange()
	if err != nil {
		return activity{}, err
	}
	body, err := decode[struct {
		Container  string          `json:"fileContainerWid"`
		Parameters parameterValues `json:"parameters"`
	}](c)
	if err == nil && body.Container != "" {
		if body.Container, err = c.findContainer(body.Container); data.Is(err, http.StatusNotFound) {
			err = data.Invalid("fileContainerWid", "%v", err)
		}
	}
	if err != nil {
		return activity{}, err
	}
	a, err := c.db.RunTask(c.Context(), t, body.Container, catalog.Values(body.Parameters))
	return showActivity(t, a), err
}

func errorMessage(a data.Activity) string {
	if a.Running() || a.State.Succeeded() {
		return ""
	}
	return a.Message
}

// stateName is one that the API's clients know. To them a held run has failed, and its message says more.
func stateName(a data.Activity) string {
	if a.State == catalog.Held {
		return string(catalog.Failed)
	}
	return string(a.State)
}

func showActivity(t data.Task, a data.Activity) activity {
	n := a.Counts
	return activity{
		ID: strconv.FormatInt(a.ID, 10), State: choice("Activity_State", stateName(a)), Change: reference{changeID(t.Name), data.Short(t.Name)},
		Stats:    activityStats{bucketStats{n.Read, n.Rejected}, n.Inserted, n.Updated, n.Unchanged, n.Deleted, n.Skipped},
		Progress: a.Progress, Started: a.StartedAt, Ended: a.EndedAt, Message: a.Message, ErrorMessage: errorMessage(a),
	}
}

// findActivity finds an activity that is a run of the path's task.
func (c *call) findActivity() (t data.Task, a data.Activity, err error) {
	t, err = c.findChange()
	id, wrong := data.ActivityID(c.PathValue("aid"))
	if err = cmp.Or(err, wrong); err != nil {
		return t, a, err
	}
	a, err = c.db.RunOf(c.Context(), t, id)
	return t, a, err
}

func getActivity(c *call) (activity, error) {
	t, a, err := c.findActivity()
	return showActivity(t, a), err
}

func cancelActivity(c *call) (activity, error) {
	_, a, err := c.findActivity()
	if err == nil {
		_, err = c.db.Act(c.Context(), fmt.Sprint("CANCEL ACTIVITY ", a.ID))
	}
	if err != nil {
		return activity{}, err
	}
	return getActivity(c)
}

func activityErrors(c *call) error {
	_, a, err := c.findActivity()
	if err != nil {
		return err
	}
	return c.db.ServeErrorFile(c.Context(), c.w, a.ID)
}
