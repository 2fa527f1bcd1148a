package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A sourceKind is one of the Source step's choices.
type sourceKind struct {
	Name, Title, Hint string
	blank             catalog.SourceKind
}

func sourceKinds() []sourceKind {
	return []sourceKind{
		{"upload", "File upload", "From your computer", catalog.Upload},
		{"catalog", "Data Catalog", "A table, view or dataset", catalog.TableSource},
		{"connection", "Connection", "An outside system", catalog.ConnectionSource},
		{"query", "SQL query", "Over Prism's data", catalog.Query},
		{"server", "Server files", "In the import folder", catalog.ServerFile},
	}
}

// kindOf gives the choice for a source. One that is only named in SQL, such as a LOCAL FILE, is kept as it is.
func kindOf(s catalog.Source) sourceKind {
	if s.Kind == catalog.DatasetSource {
		s.Kind = catalog.TableSource
	}
	if i := slices.IndexFunc(sourceKinds(), func(k sourceKind) bool { return k.blank == s.Kind }); i >= 0 {
		return sourceKinds()[i]
	}
	return sourceKind{"named", sentence(strings.ToLower(string(s.Kind))), s.Text, s.Kind}
}

// sourceKey tells apart the sources that the step remembers.
func sourceKey(s catalog.Source) string { return kindOf(s).Name + " " + strings.ToLower(s.Connection) }

// offeredKinds lists the kinds of source that the user could run, and that of the task which is being edited.
func (v *visit) offeredKinds(d *draft) ([]sourceKind, error) {
	grants, err := v.db.Grants(v.Context())
	kinds := slices.DeleteFunc(sourceKinds(), func(k sourceKind) bool {
		switch k.blank {
		case catalog.Upload:
			return d.exports() || !grants.Has(catalog.ManageContainers)
		case catalog.ServerFile:
			return d.exports() || !grants.Has(catalog.ManageConnections)
		default:
			return d.exports() && k.blank == catalog.ConnectionSource
		}
	})
	if own := kindOf(d.first.task.Change.Source); d.editing() && !slices.Contains(kinds, own) {
		kinds = append(kinds, own)
	}
	return kinds, err
}

// A sourceForm is the Source step for one kind of source. Its settings change a source of that
// kind, which becomes the draft's once the form is accepted.
type sourceForm struct {
	Kind        string
	Kinds       []sourceKind
	Source      *catalog.Source
	Settings    []setting
	Connections []data.Connection
	// Connection is the one that is chosen, as its own definition spells it.
	Connection string
}

func (v *visit) sourceForm(d *draft) (form sourceForm, err error) {
	if form.Kinds, err = v.offeredKinds(d); err != nil {
		return form, err
	}
	current, first := d.task.Change.Source, d.first.task.Change.Source
	asked := cmp.Or(v.field("kind"), v.query("kind"))
	i := slices.IndexFunc(form.Kinds, func(k sourceKind) bool { return k.Name == cmp.Or(asked, kindOf(current).Name) })
	if i < 0 && v.field("kind") != "" {
		return form, data.Refuse(http.StatusForbidden, "there is no such kind of source, or you may not use it")
	}
	kind := form.Kinds[max(i, 0)]
	from := catalog.Source{Kind: kind.blank, Database: d.task.Name.Database}
	if from.Kind == catalog.ConnectionSource {
		from.Connection = cmp.Or(v.field("connection"), v.query("connection"), current.Connection, first.Connection)
	}
	if sourceKey(from) == sourceKey(current) {
		from = current
	} else if earlier, found := d.sources[sourceKey(from)]; found {
		from = earlier
	}
	if sourceKey(from) != sourceKey(first) {
		first = catalog.Source{Kind: kind.blank}
	}
	form.Kind, form.Source = kind.Name, &from
	switch kind.blank {
	case catalog.TableSource:
		form.Settings, err = v.catalogSettings(&from, first)
	case catalog.Query:
		query := control{Widget: code, Name: "text", Label: "Query", Placeholder: "SELECT * FROM workers WHERE active", Hint: "One SELECT, in MySQL's dialect."}
		form.Settings = []setting{settingAt(query, &from.Text, first.Text, asSQL())}
	case catalog.ServerFile:
		pattern := control{Name: "text", Label: "Pattern", Placeholder: "orders/*.csv", Hint: "Files within the server's import folder."}
		form.Settings = []setting{settingAt(pattern, &from.Text, first.Text, asText[string]())}
	case catalog.ConnectionSource:
		err = v.connectionSettings(&form, first)
	default:
	}
	return form, err
}

// catalogSettings offers the tables, views and datasets whose rows the user may read.
func (v *visit) catalogSettings(from *catalog.Source, first catalog.Source) ([]setting, error) {
	tables, err := v.db.Tables(v.Context())
	if err != nil {
		return nil, err
	}
	views, err := v.db.Views(v.Context())
	if err != nil {
		return nil, err
	}
	datasets, err := v.db.Datasets(v.Context())
	if err != nil {
		return nil, err
	}
	c := control{Widget: menu, Name: "text", Label: "Table, view or dataset", Choices: []choice{{"", "Choose one"}}}
	sources := map[string]catalog.Source{}
	offer := func(kind catalog.SourceKind, name catalog.Name, label string) {
		c.Choices = append(c.Choices, choice{data.Short(name), label})
		sources[asPosted(data.Short(name))] = catalog.Source{Kind: kind, Database: name.Database, Text: name.Name}
	}
	for _, t := range tables {
		if t.Rows != nil || t.Restricted {
			offer(catalog.TableSource, t.Name, tableLabel(t))
		}
	}
	for _, view := range views {
		offer(catalog.TableSource, view, data.Short(view)+" (view)")
	}
	for _, dataset := range datasets {
		offer(catalog.DatasetSource, dataset.Name, dataset.Label+" (dataset)")
	}
	return []setting{settingAt(c, from, first, spelling[catalog.Source]{
		show: func(s catalog.Source) string {
			if s.Text == "" {
				return ""
			}
			return data.Short(catalog.Name{Database: s.Database, Name: s.Text})
		},
		read: func(text string) (catalog.Source, error) { return sources[text], nil },
	})}, nil
}

// tableLabel has a table's name in SQL beside its display name, where they differ.
func tableLabel(t data.Table) string {
	if short := data.Short(t.Name); t.Label != t.Name.Name {
		return t.Label + " (" + short + ")"
	}
	return data.Short(t.Name)
}

func showSource(v *visit, d *draft, w wizardFrame) (err error) {
	page := struct {
		wizardFrame
		sourceForm
		Parameters []parameterRow
		Database   setting
		// Editing says that a sample is optional, and MayExport that the draft may give way to an export task.
		Editing, MayExport bool
		Files              []data.File
		Objects            []data.Object
		Prompts            *promptForm
		// Problem is why the connection's objects are not listed.
		Problem string
	}{wizardFrame: w, Editing: d.editing(), Parameters: d.parameterRows()}
	if !d.editing() && !d.exports() && d.reached == 0 {
		places, err := v.destinations()
		if err != nil {
			return err
		}
		page.MayExport = len(places) > 0
	}
	if page.sourceForm, err = v.sourceForm(d); err != nil {
		return err
	}
	if page.Database, err = v.databaseSetting(d); err != nil {
		return err
	}
	v.refill(w, page.Settings)
	v.refillOne(w, &page.Database)
	for _, row := range page.Parameters {
		v.refill(w, row)
	}
	switch from := page.Source; {
	case from.Kind == catalog.Upload:
		if page.Files, err = v.draftFiles(d); err != nil {
			return err
		}

	case from.Kind == catalog.ConnectionSource && page.Settings != nil:
		if page.Objects, err = v.db.Objects(v.Context(), from.Connection); err != nil {
			page.Problem = v.explain(err).Message
		}
	}
	if page.Source.Selector == catalog.ByReport {
		page.Prompts = new(v.promptsOf(*page.Source))
	}
	return show(v, w.frame, page)
}

func submitSource(v *visit, d *draft) (next string, err error) {
	if v.files != nil || v.PostForm.Has("remove") {
		return d.path(sourceStep) + "?kind=upload", v.changeFiles(d)
	}
	form, err := v.sourceForm(d)
	if err != nil {
		return "", err
	}
	database, err := v.databaseSetting(d)
	if err != nil {
		return "", err
	}
	if err := v.apply(slices.Concat(form.Settings, slices.Concat(d.parameterRows()...), []setting{database})...); err != nil {
		return "", err
	}
	if err := d.checkParameters(); err != nil {
		return "", err
	}
	from := *form.Source
	if from.Prompts, err = v.postedPrompts(from.Prompts); err != nil {
		return "", err
	}
	if err := v.completeSource(d, &from); err != nil {
		return "", err
	}
	d.sources[sourceKey(d.task.Change.Source)], d.task.Change.Source = d.task.Change.Source, from
	if v.staysInSource() {
		return d.path(sourceStep), nil
	}
	// The next step can mend how files are read, and nothing else. A saved source need not answer now.
	c := &d.task.Change
	if from.IsFiles() || d.editing() && from == d.first.task.Change.Source || d.loads() && len(c.Options)+len(c.Fields) > 0 {
		return d.pathAfter(sourceStep), nil
	}
	if err := v.db.Use(v.Context(), d.task.Name.Database); err != nil {
		return "", err
	}
	if err := v.preview(d.reading()).err; err != nil {
		return "", err
	}
	return d.pathAfter(sourceStep), nil
}

// staysInSource reports whether the form only asks for more controls.
func (v *visit) staysInSource() bool { return v.field("action") == "more" || v.asksPrompts() }

// completeSource refuses a source that says too little, and adds what follows from it.
func (v *visit) completeSource(d *draft, from *catalog.Source) (err error) {
	if from.Selector == catalog.ByPattern && from.Text == "" {
		from.Selector = "" // the connection's own pattern
	}
	if from.Files, err = v.isStoreFiles(*from); err != nil || v.staysInSource() && from.Kind != "" {
		return err
	}
	var lacking string
	switch {
	case from.Kind == catalog.Upload && !d.editing():
		files, err := v.draftFiles(d)
		if err != nil || len(files) > 0 {
			return err
		}
		lacking = "upload a file"
	case from.Kind == catalog.ConnectionSource && from.Connection == "":
		lacking = "choose a connection"
	case from.Text != "", from.Kind == catalog.Upload, from.Files && from.Selector == "":
		return nil
	default:
		lacking = "say what to read"
	}
	return data.Refuse(http.StatusBadRequest, "%s first", lacking)
}
