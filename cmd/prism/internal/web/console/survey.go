package console

import (
	"cmp"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

const previewRows = 8

// A survey is what a draft's source was found to hold.
type survey struct {
	reading string
	err     error

	fields []string
	rows   []previewRow
	// types is in the order of fields, or else typesErr says why there are none.
	types    []data.Described
	typesErr error
	// settled is the reading with the user's own types, if it took those to find the others.
	settled string
}

type previewRow struct {
	Cells   []*string
	Problem *string
}

// errNoSample is why a task that takes its files at each run has no survey.
var errNoSample = data.Refuse(http.StatusBadRequest, "there is no file to look at; upload one in Source")

// described is what was found of a field, which is nothing if the source has no types.
func (s *survey) described(field int) data.Described {
	if len(s.types) != len(s.fields) {
		return data.Described{}
	}
	return entryAt(s.types, field)
}

// reading spells how to read the draft's source as it is, without the types that the user has chosen.
// A table's types are known, so a few of its rows do.
func (d *draft) reading() string {
	c := d.runnable()
	read := catalog.Change{Source: c.Source, Parameters: c.Parameters}
	if from := c.Source; from.Kind == catalog.TableSource || from.Kind == catalog.DatasetSource {
		name := catalog.Name{Database: from.Database, Name: from.Text}
		read.Source = catalog.Source{Kind: catalog.Query, Text: fmt.Sprintf("SELECT * FROM %s LIMIT %d", data.Quote(name), previewRows)}
	}
	if d.loads() { // an export's are for writing
		read.Options = c.Options
	}
	if headerless(&read) {
		for _, f := range c.Fields {
			read.Fields = append(read.Fields, catalog.SourceField{Name: f.Name})
		}
	}
	return d.spell(read)
}

// look surveys the source. Each request reads its first rows anew, so that a
// draft shows nothing that its user may no longer read.
func (v *visit) look(d *draft) *survey {
	reading := d.reading()
	if v.survey != nil && v.survey.reading == reading {
		return v.survey
	}
	if err := v.requireSample(d); err != nil {
		return &survey{reading: reading, err: err}
	}
	v.survey = v.preview(reading)
	v.findTypes(d, v.survey)
	return v.survey
}

// requireSample fails if the draft's files come only with a run, and it has none of its own.
func (v *visit) requireSample(d *draft) error {
	if d.task.Change.Source.Kind == catalog.LocalFile {
		return errNoSample
	}
	if !d.uploaded() {
		return nil
	}
	files, err := v.draftFiles(d)
	if err == nil && len(files) == 0 {
		return errNoSample
	}
	return err
}

// sheets lists those of the source's workbooks, each name once.
func (v *visit) sheets(d *draft) []string {
	c := d.runnable()
	// What keeps the files from being read is told by their preview.
	names, _ := v.db.Sheets(v.Context(), d.spell(catalog.Change{Source: c.Source, Options: c.Options, Parameters: c.Parameters}))
	return names
}

func (v *visit) preview(reading string) *survey {
	grid, err := v.db.Query(v.Context(), fmt.Sprintf("PREVIEW %s LIMIT %d", reading, previewRows))
	if err != nil {
		return &survey{reading: reading, err: err}
	}
	n := len(grid.Columns) - 1
	s := &survey{reading: reading, fields: grid.Columns[:n]}
	for _, cells := range grid.Cells {
		s.rows = append(s.rows, previewRow{cells[:n], cells[n]})
	}
	return s
}

// findTypes reads all of the source, unless the draft has done so and the source still starts the same.
// Where some field's type is in doubt, the types and formats that the user has given may settle it.
func (v *visit) findTypes(d *draft, s *survey) {
	earlier := d.typed
	d.typed = nil
	if s.err != nil {
		return
	}
	c := d.runnable()
	given := without(c.Fields, func(f catalog.SourceField) bool { return lookup(s.fields, f.Name) < 0 })
	settled := d.spell(catalog.Change{Source: c.Source, Options: c.Options, Fields: given, Parameters: c.Parameters})
	if s.startsLike(earlier) && (earlier.settled == "" || earlier.settled == settled) {
		s.types, s.typesErr, s.settled = earlier.types, earlier.typesErr, earlier.settled
	} else {
		v.describeSource(s, settled)
	}
	// A view may withdraw some rows and leave the first, so nothing is kept that quotes a query's later ones.
	if !c.Source.IsFiles() && c.Source.Kind != catalog.ConnectionSource {
		if s.typesErr != nil {
			return
		}
		for i := range min(len(s.types), len(s.fields)) {
			s.types[i].Sample = s.firstValue(i)
		}
	}
	if v.Context().Err() == nil {
		d.typed = s
	}
}

func (v *visit) describeSource(s *survey, settled string) {
	s.types, s.typesErr = v.db.Describe(v.Context(), s.reading)
	if s.typesErr == nil {
		return
	}
	s.settled = settled
	if settled != s.reading {
		s.types, s.typesErr = v.db.Describe(v.Context(), settled)
	}
}

func (s *survey) startsLike(earlier *survey) bool {
	return earlier != nil && earlier.reading == s.reading && slices.Equal(earlier.fields, s.fields) && reflect.DeepEqual(earlier.rows, s.rows)
}

func (s *survey) firstValue(field int) string {
	for _, row := range s.rows {
		if cell := row.Cells[field]; cell != nil && *cell != "" {
			return *cell
		}
	}
	return ""
}

// sourceFields returns the source's fields with the types that a mapping goes
// by. A file's has none until the user gives it one.
func (s *survey) sourceFields(c *catalog.Change) []catalog.SourceField {
	fields, given := make([]catalog.SourceField, len(s.fields)), overrides(c, s.fields)
	for i, name := range s.fields {
		fields[i].Name = name
		if own := given[i]; own.Type.Kind != "" {
			fields[i].Type, fields[i].Format = own.Type, own.Format
		} else if !c.Source.IsFiles() && len(s.types) == len(fields) {
			fields[i].Type, _ = script.ParseType(s.types[i].Type) // one that cannot be read goes with any
		}
	}
	return fields
}

// typedFields returns the source's fields with the types that a table made from it would have.
func (s *survey) typedFields(c *catalog.Change) ([]catalog.SourceField, error) {
	if s.err != nil {
		return nil, s.err
	}
	fields := s.sourceFields(c)
	for i, f := range fields {
		if f.Type.Kind != "" {
			continue
		}
		detected, err := script.ParseType(s.described(i).Type)
		if err != nil {
			return nil, cmp.Or(s.typesErr, data.Invalid("type", "give %s a type in Source Options", f.Name))
		}
		fields[i].Type, fields[i].Format = detected, s.described(i).Format
	}
	return fields, nil
}

// lookup finds a name among a source's fields as a change does, or returns -1.
func lookup(fields []string, name string) int {
	m := catalog.Mapping{Source: make([]catalog.SourceField, len(fields))}
	for i, f := range fields {
		m.Source[i].Name = f
	}
	if i, err := m.Lookup(name); err == nil {
		return i
	}
	return -1
}

// overrides has the entries of FIELDS by the index of their source field.
func overrides(c *catalog.Change, fields []string) map[int]catalog.SourceField {
	found := map[int]catalog.SourceField{}
	for _, f := range c.Fields {
		found[lookup(fields, f.Name)] = f
	}
	return found
}
