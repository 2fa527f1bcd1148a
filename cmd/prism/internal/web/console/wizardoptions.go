package console

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A fieldRow is a source field: what was detected, and what the user has put in its place.
type fieldRow struct {
	Name         string
	Detected     data.Described
	Type, Format string
}

func showOptions(v *visit, d *draft, w wizardFrame) error {
	c, s := &d.task.Change, v.look(d)
	page := struct {
		wizardFrame
		Main, More          []fileOption
		Settings            string
		MoreSet, Headerless bool
		Connected           bool
		Fields              []fieldRow
		Rows                []previewRow
		Problem, Doubt      string
	}{wizardFrame: w, Headerless: headerless(c), Connected: c.Source.Kind == catalog.ConnectionSource, Rows: s.rows}
	var offered []fileOption
	if c.Source.IsFiles() {
		offered = controls()
		page.Main, page.More = offered[:controlsInSight], offered[controlsInSight:]
	}
	page.Settings = fillControls(offered, c.Options)
	page.MoreSet = page.Settings != "" || slices.ContainsFunc(page.More, func(c fileOption) bool { return c.Value != "" })
	if s.err != nil {
		page.Problem = v.explain(s.err).Message
	} else if s.typesErr != nil && len(c.Fields) == 0 {
		page.Doubt = v.explain(s.typesErr).Message
	}
	page.Fields = s.fieldRows(c)
	return show(v, w.frame, page)
}

func (s *survey) fieldRows(c *catalog.Change) []fieldRow {
	rows, given := make([]fieldRow, len(s.fields)), overrides(c, s.fields)
	for i, name := range s.fields {
		rows[i] = fieldRow{Name: name, Type: given[i].Type.String(), Format: given[i].Format}
		if len(s.types) == len(s.fields) {
			rows[i].Detected = s.types[i]
		}
	}
	return rows
}

func submitOptions(v *visit, d *draft) (next string, err error) {
	c := &d.task.Change
	options, err := v.readOptions()
	if err != nil {
		return "", err
	}
	changed, wasHeaderless := !slices.Equal(options, c.Options), headerless(c)
	c.Options = options
	if v.PostForm.Has("name") { // which the page lacks while the source cannot be read
		if err := v.readFields(c); err != nil {
			return "", err
		}
	}
	switch {
	case headerless(c) && (changed || len(c.Fields) == 0):
		if err := v.nameColumns(d, wasHeaderless); err != nil {
			return "", err
		}
	case wasHeaderless && !headerless(c):
		c.Fields = nil
	}
	s := v.look(d)
	if s.err != nil { // which the page shows
		return "", nil
	}
	c.Fields = slices.DeleteFunc(c.Fields, func(f catalog.SourceField) bool { return lookup(s.fields, f.Name) < 0 })
	if v.field("action") != "next" {
		return "", nil
	}
	return d.advance(targetStep), nil
}

// readFields takes the types and formats that the user has given.
func (v *visit) readFields(c *catalog.Change) error {
	names, types, formats := v.PostForm["name"], v.PostForm["type"], v.PostForm["format"]
	if len(types) != len(names) || len(formats) != len(names) || len(names) > 2*catalog.MaxFields {
		return data.Refuse(http.StatusBadRequest, "each field needs a name, a type and a format")
	}
	var fields []catalog.SourceField
	for i, name := range names {
		text := types[i]
		switch {
		case text != "":
		case formats[i] != "":
			text = string(catalog.Date)
		case headerless(c):
			text = string(catalog.Text)
		default:
			continue
		}
		t, err := script.ParseType(text)
		if err != nil {
			return data.Refuse(http.StatusBadRequest, "%s: %q is not a type such as TEXT, BIGINT, NUMERIC(12,2), BOOLEAN, DATE or CURRENCY", name, text)
		} else if formats[i] != "" && !t.IsTime() {
			return data.Refuse(http.StatusBadRequest, "%s: a format is for dates and times, and not for %s", name, t)
		}
		fields = append(fields, catalog.SourceField{Name: cmp.Or(name, fmt.Sprint("Column ", i+1)), Type: t, Format: formats[i]})
	}
	c.Fields = fields
	return nil
}

// nameColumns lists the fields of files that have no header, by reading the
// first row as one. It keeps the user's names while they are as many.
func (v *visit) nameColumns(d *draft, named bool) error {
	c := &d.task.Change
	trial := &draft{task: d.task}
	options := slices.DeleteFunc(slices.Clone(c.Options), func(o catalog.Option) bool { return o.Name == "header" })
	if !slices.ContainsFunc(options, func(o catalog.Option) bool { return o.Name == "skip_lines" }) {
		options = append(options, catalog.Option{Name: "skip_lines", Value: "0"}) // or a row of values is refused as a header
	}
	trial.task.Change.Options = options
	s := v.look(trial)
	if s.err != nil || named && len(c.Fields) == len(s.fields) {
		return s.err
	}
	c.Fields = make([]catalog.SourceField, len(s.fields))
	for i := range c.Fields {
		f := catalog.SourceField{Name: fmt.Sprint("Column ", i+1), Type: catalog.Type{Kind: catalog.Text}}
		if len(s.types) == len(s.fields) {
			if t, err := script.ParseType(s.types[i].Type); err == nil {
				f.Type, f.Format = t, s.types[i].Format
			}
		}
		c.Fields[i] = f
	}
	return nil
}
