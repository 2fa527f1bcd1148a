package console

import (
	"net/http"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// maxDrafts is how many unfinished tasks a session keeps before the oldest gives way.
const maxDrafts = 20

// A step is a page of the wizard. Its submit takes the page's form into the
// draft, and returns where to go, or nothing to show the page again.
type step struct {
	Name, Title string
	show        func(*visit, *draft, wizardFrame) error
	submit      func(*visit, *draft) (next string, err error)
}

// The names of the steps, which end their addresses.
const (
	sourceStep   = "source"
	optionsStep  = "options"
	targetStep   = "target"
	mappingStep  = "mapping"
	fileStep     = "file"
	settingsStep = "settings"
	reviewStep   = "review"
)

// steps lists those of a draft's kind of task, in order.
func (d *draft) steps() []step {
	source := step{sourceStep, "Source", showSource, submitSource}
	last := []step{{settingsStep, "Settings", showSettings, submitSettings}, {reviewStep, "Review", showReview, submitReview}}
	switch {
	case d.exports():
		return append([]step{source, {fileStep, "File", showFile, submitFile}}, last...)
	case d.loads():
		return append([]step{
			source,
			{optionsStep, "Source Options", showOptions, submitOptions},
			{targetStep, "Target", showTarget, submitTarget},
			{mappingStep, "Mapping", showMapping, submitMapping},
		}, last...)
	}
	return last
}

// position is a step's among those of the draft, or -1.
func (d *draft) position(name string) int {
	return slices.IndexFunc(d.steps(), func(s step) bool { return s.Name == name })
}

func (d *draft) path(step string) string { return "/wizard/" + d.id + "/" + step }

// pathAfter opens the step that follows one, and returns its address.
func (d *draft) pathAfter(step string) string {
	next := d.position(step) + 1
	d.reached = max(d.reached, next)
	return d.path(d.steps()[next].Name)
}

// previewing reports whether a form was posted only to see its effect: by the page's script, or by a button for that.
func (v *visit) previewing() bool {
	return v.Header.Get("Prism-Refresh") != "" || v.field("action") == "preview"
}

// A wizardFrame is what every step's page has.
type wizardFrame struct {
	frame         frame
	Heading       string
	Steps         []stepLink
	Back, Discard string
	// refused says that the page answers a form which was refused.
	refused bool
}

type stepLink struct {
	Title, Path   string
	Current, Done bool
}

func startWizard(v *visit) error {
	d, err := v.newDraft()
	if err != nil {
		return err
	}
	s := v.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drafts = append(s.drafts[max(0, len(s.drafts)-maxDrafts+1):], d)
	return v.redirect(d.path(d.steps()[0].Name))
}

// newDraft starts from the task that the form names, or else from a load into its table, or an export of that.
func (v *visit) newDraft() (*draft, error) {
	if name := v.field("task"); name != "" {
		return v.draftOfSaved(name)
	}
	table := data.Named(v.field("table"))
	task := catalog.Task{Name: catalog.Name{Database: catalog.DefaultDatabase}}
	if err := v.db.Use(v.Context(), table.Database); err == nil { // or else the Target step asks for another table
		task.Name.Database = table.Database
	}
	if v.field("export") != "" {
		from := catalog.Source{Kind: catalog.TableSource, Database: table.Database, Text: table.Name}
		task.Change = catalog.Change{Operation: catalog.Export, Source: from, To: &catalog.Destination{Kind: catalog.ServerFile}}
	} else {
		task.Change = catalog.Change{Operation: catalog.Insert, Target: table, Source: catalog.Source{Kind: catalog.Upload}}
	}
	return draftOf(task), nil
}

func (v *visit) draftOfSaved(name string) (*draft, error) {
	listed, err := v.findTask(name)
	if err != nil {
		return nil, err
	}
	task, digest, err := v.db.SavedTask(v.Context(), listed.Name)
	if err != nil {
		return nil, err
	}
	if task.Change.Source.Files, err = v.isStoreFiles(task.Change.Source); err != nil {
		return nil, err
	}
	d := draftOf(*task)
	d.taskID, d.digest, d.savedClauses, d.reached = listed.ID, digest, script.TaskClauses(task), d.position(reviewStep)
	if d.loads() {
		target, err := v.db.Table(v.Context(), task.Change.Target)
		if err != nil && !data.Is(err, http.StatusNotFound) { // for which the wizard asks for another
			return nil, err
		}
		d.targetID = target.ID
	}
	return d, nil
}

func (s *session) draft(id string) *draft {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.drafts, func(d *draft) bool { return d.id == id }); i >= 0 {
		return s.drafts[i]
	}
	return nil
}

// forget ends a draft, and leaves its files to a run that reads them.
func (s *session) forget(d *draft) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drafts = slices.DeleteFunc(s.drafts, func(other *draft) bool { return other == d })
}

// finish ends a draft, with its files.
func (v *visit) finish(d *draft) {
	v.stopDryRun(d)
	v.db.DropContainer(v.Context(), d.container())
	v.session.forget(d)
}

func wizard(v *visit) error {
	d := v.session.draft(v.PathValue("id"))
	if d != nil {
		d.Lock()
		defer d.Unlock()
	}
	// A second click may have waited for the one that finished the draft.
	if d == nil || v.session.draft(d.id) == nil {
		return data.Refuse(http.StatusNotFound, "this draft has been finished or discarded, or was another session's")
	}
	if d.run != 0 {
		return followRun(v, d)
	}
	if v.Method == http.MethodPost && v.PathValue("step") == "discard" {
		err := v.unmakeTable(d)
		v.finish(d)
		return v.report("/tasks", "The draft is discarded.", err)
	}
	at := d.position(v.PathValue("step"))
	switch {
	case at < 0:
		return data.NotFound("page")
	case at > d.reached:
		return v.redirect(d.path(d.steps()[d.reached].Name))
	}
	if err := v.checkTask(d); err != nil {
		return err
	}
	if err := v.db.Use(v.Context(), d.task.Name.Database); err != nil {
		return err
	}
	if d.loads() && at > d.position(targetStep) {
		if err := v.findTarget(d); err != nil {
			return v.report(d.path(targetStep), "", advised(err))
		}
	}
	return v.serveStep(d, at)
}

// serveStep takes a step's form, if one was posted, and goes on or shows the step. A refused form changes nothing.
func (v *visit) serveStep(d *draft, at int) (err error) {
	current := d.steps()[at]
	if v.Method == http.MethodPost {
		d.failure = ""
		if current.Name != reviewStep {
			d.version++
			v.stopDryRun(d)
		}
		before := d.clone()
		var next string
		if next, err = current.submit(v, d); err != nil {
			d.choices = before
		} else if next != "" {
			return v.redirect(next)
		}
	}
	return current.show(v, d, v.wizardFrame(d, at, err))
}

func (v *visit) wizardFrame(d *draft, at int, refusal error) wizardFrame {
	all := d.steps()
	w := wizardFrame{Heading: "New data change task", Discard: d.path("discard"), refused: refusal != nil}
	if d.editing() {
		w.Heading = "Edit " + d.first.task.Label()
	} else if d.exports() {
		w.Heading = "New export task"
	}
	w.frame = frame{Template: "wizard-" + all[at].Name, Title: all[at].Title + " · " + w.Heading, Section: "wizard"}.failing(v, advised(refusal))
	for i, s := range all {
		w.Steps = append(w.Steps, stepLink{Title: s.Title, Current: i == at, Done: i < d.reached})
		if i <= d.reached {
			w.Steps[i].Path = d.path(s.Name)
		}
	}
	if at > 0 {
		w.Back = d.path(all[at-1].Name)
	}
	return w
}

// checkTask ends a draft whose task its user can no longer edit, since it would show and save that one's definition.
func (v *visit) checkTask(d *draft) error {
	if !d.editing() {
		return nil
	}
	tasks, err := v.db.Tasks(v.Context())
	if err != nil || slices.ContainsFunc(tasks, func(t data.Task) bool { return t.ID == d.taskID }) {
		return err
	}
	v.finish(d)
	return data.Refuse(http.StatusNotFound, "the task that this draft edits has been dropped, or you may no longer see it")
}
