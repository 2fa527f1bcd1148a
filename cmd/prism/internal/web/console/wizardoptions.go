package console

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A fieldRow is a source field: what was detected, and what the user has put in its place.
type fieldRow struct {
	Heading  string
	Detected data.Described
	// Absent says that FIELDS names it, and the source as it is now does not.
	Absent bool
	// Settings is its type and its format, after its name if the files have no header.
	Settings []setting
}

// fieldRows has a row for each of the source's fields, and for each other that FIELDS names.
func (d *draft) fieldRows(s *survey) (rows []fieldRow) {
	c := &d.task.Change
	if headerless(c) {
		for i, f := range c.Fields {
			rows = append(rows, fieldRow{Heading: f.Name, Detected: s.described(i), Settings: d.columnSettings(i)})
		}
		return rows
	}
	rows = make([]fieldRow, len(s.fields))
	for i, name := range s.fields {
		rows[i] = fieldRow{Heading: name, Detected: s.described(i)}
	}
	for _, f := range c.Fields {
		i := lookup(s.fields, f.Name)
		if i < 0 || rows[i].Settings != nil {
			i, rows = len(rows), append(rows, fieldRow{Heading: f.Name, Absent: s.err == nil})
		}
		rows[i].Settings = d.headingSettings(rows[i], f.Name)
	}
	for i, row := range rows {
		if row.Settings == nil {
			rows[i].Settings = d.headingSettings(row, row.Heading)
		}
	}
	return rows
}

// headingSettings has the type and the format of the field that FIELDS knows by a name.
func (d *draft) headingSettings(row fieldRow, name string) []setting {
	all, key := &d.task.Change.Fields, func(f catalog.SourceField) string { return f.Name }
	find := func(fields []catalog.SourceField) catalog.SourceField {
		if i := slices.IndexFunc(fields, func(f catalog.SourceField) bool { return f.Name == name }); i >= 0 {
			return fields[i]
		}
		return catalog.SourceField{Name: name}
	}
	return typeSettings(escaped(row.Heading), find(*all), find(d.first.task.Change.Fields), func(change func(*catalog.SourceField)) {
		f := find(*all)
		change(&f)
		*all = withEntry(*all, nil, f, key)
	})
}

// columnSettings has the name, the type and the format of a column that has no heading.
func (d *draft) columnSettings(i int) []setting {
	all := &d.task.Change.Fields
	f, first, id := (*all)[i], entryAt(d.first.task.Change.Fields, i), fmt.Sprint(i+1, "of", len(*all))
	edit := func(change func(*catalog.SourceField)) {
		f := (*all)[i]
		change(&f)
		*all = withEntryAt(*all, i, f)
	}
	name := settingFor(control{Name: "name." + id, Label: "The name of " + f.Name}, f.Name, first.Name, asText[string](), func(name string) {
		edit(func(f *catalog.SourceField) { f.Name = cmp.Or(name, columnName(i)) })
	})
	return append([]setting{name}, typeSettings(id, f, first, edit)...)
}

func typeSettings(id string, f, first catalog.SourceField, edit func(func(*catalog.SourceField))) []setting {
	kind := control{Name: "type." + id, Label: "The type of " + f.Name, Placeholder: "Automatic"}
	format := control{Name: "format." + id, Label: "The date format of " + f.Name}
	settings := []setting{
		settingFor(kind, f.Type, first.Type, asType(), func(t catalog.Type) { edit(func(f *catalog.SourceField) { f.Type = t }) }),
		settingFor(format, f.Format, first.Format, asText[string](), func(text string) { edit(func(f *catalog.SourceField) { f.Format = text }) }),
	}
	settings[0].List, settings[1].List = "types", "formats"
	return settings
}

func columnName(i int) string { return fmt.Sprint("Column ", i+1) }

// givenFields is a draft's FIELDS as a task has it: without the entries that
// say nothing, and with a type for each field that has only a format.
func givenFields(c *catalog.Change, first []catalog.SourceField) []catalog.SourceField {
	fields := without(c.Fields, func(f catalog.SourceField) bool {
		return f == catalog.SourceField{Name: f.Name} && !headerless(c) && !slices.Contains(first, f)
	})
	for i, f := range fields {
		if f.Type.Kind == "" && f.Format != "" {
			fields[i].Type = typeOfFormat(f.Format)
		}
	}
	return fields
}

var literalText = regexp.MustCompile(`'[^']*'`)

// typeOfFormat is the type that holds all that a date pattern reads.
func typeOfFormat(pattern string) catalog.Type {
	switch letters := literalText.ReplaceAllString(pattern, ""); {
	case strings.Contains(letters, "S"):
		return catalog.Type{Kind: catalog.DateTime, Scale: 6}
	case strings.ContainsAny(letters, "Hhms"):
		return catalog.Type{Kind: catalog.DateTime}
	}
	return catalog.Type{Kind: catalog.Date}
}

// readingSettings has the options, of which a source that is not files shows only those that it has.
func (d *draft) readingSettings(sheets []string) []setting {
	c := &d.task.Change
	if !c.Source.IsFiles() {
		return d.optionSettings(nil)
	}
	controls := fileOptions()
	at := slices.IndexFunc(controls, func(c control) bool { return c.Name == "sheet" })
	if len(sheets) > 0 {
		controls[at].Widget, controls[at].Choices = menu, append([]choice{{"", "The first with rows"}}, choicesOf(sheets, plainChoice)...)
	}
	settings := d.optionSettings(controls)
	settings[at] = settings[at].shownIf(len(sheets) > 0 || settings[at].Value != "")
	return settings
}

func showOptions(v *visit, d *draft, w wizardFrame) error {
	c, s := &d.task.Change, v.look(d)
	page := struct {
		wizardFrame
		Main, More          []setting
		MoreSet, Headerless bool
		Headings            []string
		Rows                []previewRow
		Fields              []fieldRow
		Encodings           []encodingSample
		// Unsampled says that there is no file to look at. Problem is why the source cannot be read, and Doubt why it has no types.
		Unsampled      bool
		Problem, Doubt string
	}{wizardFrame: w, Headerless: headerless(c), Headings: s.fields, Rows: s.rows, Fields: d.fieldRows(s), More: d.readingSettings(v.sheets(d))}
	v.refill(w, page.More)
	for _, row := range page.Fields {
		v.refill(w, row.Settings)
	}
	if c.Source.IsFiles() {
		page.Main, page.More = page.More[:fileOptionsInSight], page.More[fileOptionsInSight:]
	}
	page.MoreSet = slices.ContainsFunc(page.More, func(s setting) bool { return s.Value != "" })
	switch {
	case errors.Is(s.err, errNoSample):
		page.Unsampled = true
	case s.err != nil:
		page.Problem, page.Encodings = v.explain(advised(s.err)).Message, v.encodingSamples(d)
	case s.typesErr != nil:
		page.Doubt, page.Encodings = v.explain(advised(s.typesErr)).Message, v.encodingSamples(d)
	}
	return show(v, w.frame, page)
}

func submitOptions(v *visit, d *draft) (next string, err error) {
	c := &d.task.Change
	for _, row := range d.fieldRows(v.look(d)) {
		if err := v.apply(row.Settings...); err != nil {
			return "", err
		}
	}
	before := c.Options
	if err := v.apply(d.readingSettings(nil)...); err != nil {
		return "", err
	}
	if encoding := v.field("use-encoding"); encoding != "" {
		d.setOption("encoding", encoding)
	}
	if !slices.Equal(before, c.Options) {
		v.fitFields(d, before)
	}
	if v.previewing() || v.field("use-encoding") != "" {
		return "", nil
	}
	if i := slices.IndexFunc(c.Fields, func(f catalog.SourceField) bool { return f.Format != "" && f.Type.Kind != "" && !f.Type.IsTime() }); i >= 0 {
		return "", data.Invalid("format", "%s: a format is for dates and times, and not for %s", c.Fields[i].Name, c.Fields[i].Type)
	}
	// A folder may be empty for now, and a saved task needs no sample. The page says what is wrong with an upload.
	if v.look(d).err != nil && d.uploaded() && !d.editing() {
		return "", nil
	}
	return d.pathAfter(optionsStep), nil
}

// fitFields follows a change of options that gives the files a header, or another number of columns
// without one. FIELDS then means something else, so it is put aside until the files are read that way again.
func (v *visit) fitFields(d *draft, earlier []catalog.Option) {
	shape := func(options []catalog.Option) int {
		if !headerless(&catalog.Change{Options: options}) {
			return 0
		}
		if n, known := v.countColumns(d, options); known {
			d.columns = n
		}
		return max(d.columns, 1)
	}
	c := &d.task.Change
	before, after := shape(earlier), shape(c.Options)
	if before == after {
		return
	}
	d.fields[before], c.Fields = c.Fields, d.fields[after]
	if c.Fields == nil {
		for i := range after {
			c.Fields = append(c.Fields, catalog.SourceField{Name: columnName(i)})
		}
	}
}

// countColumns counts those of files that have no header, by reading their first row as one.
func (v *visit) countColumns(d *draft, options []catalog.Option) (n int, known bool) {
	c := d.runnable()
	options = without(options, func(o catalog.Option) bool { return o.Name == "header" })
	if option(options, "skip_lines") == "" {
		options = append(options, catalog.Option{Name: "skip_lines", Value: "0"}) // or a row of values is refused as a header
	}
	s := v.preview(d.spell(catalog.Change{Source: c.Source, Options: options, Parameters: c.Parameters}))
	return len(s.fields), s.err == nil
}
