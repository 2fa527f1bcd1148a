package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A plannedTable is what the user says of a table that has the source's fields. It is made only when the draft is saved or run.
type plannedTable struct {
	name, label string
	// keys and required are headings of the source.
	keys, required []string
}

// A newField is a field of the new table, with its ticks for the external ID and for being required.
type newField struct {
	catalog.Field
	Sample   string
	Settings []setting
}

func (v *visit) offerNewTable(d *draft, form *targetForm) {
	t := &d.newTable
	name := control{Name: "name", Label: "Name", Placeholder: "workers", Required: true, Hint: "What SQL calls it. For another database, write database.name."}
	form.Settings = []setting{
		settingAt(name, &t.name, "", asText[string]()),
		settingAt(control{Name: "label", Label: "Display name", Placeholder: "Optional"}, &t.label, "", asText[string]()),
	}
	table, err := v.defineNewTable(d)
	if err != nil {
		form.Problem = v.explain(advised(err)).Message
		return
	}
	s := v.look(d)
	for i, heading := range s.fields {
		tickFor := func(name, label string, headings *[]string) setting {
			c := control{Widget: tick, Name: name + "." + escaped(heading), Label: heading + label}
			return settingFor(c, slices.Contains(*headings, heading), false, asTick(), func(on bool) {
				*headings = without(*headings, func(other string) bool { return other == heading })
				if on {
					*headings = append(*headings, heading)
				}
			})
		}
		ticks := []setting{tickFor("key", " is in the external ID", &t.keys), tickFor("required", " is required", &t.required)}
		form.Fields = append(form.Fields, newField{table.Fields[i], s.described(i).Sample, ticks})
	}
}

// newTableName is the new table's, in the task's database unless it names another.
func (d *draft) newTableName() catalog.Name {
	if strings.Contains(d.newTable.name, ".") {
		return data.Named(d.newTable.name)
	}
	return catalog.Name{Database: d.task.Name.Database, Name: d.newTable.name}
}

// defineNewTable gives the table that the draft would make of the source as it is now.
func (v *visit) defineNewTable(d *draft) (*catalog.Table, error) {
	c := d.result().Change
	fields, err := v.look(d).typedFields(&c)
	if err != nil {
		return nil, err
	}
	table := &catalog.Table{Name: d.newTableName(), DisplayName: d.newTable.label}
	if err := table.AddSourceFields(fields); err != nil {
		return nil, data.Refuse(http.StatusBadRequest, "%v", err)
	}
	var key []string
	for i, f := range fields {
		table.Fields[i].Required = slices.Contains(d.newTable.required, f.Name)
		if slices.Contains(d.newTable.keys, f.Name) {
			key = append(key, table.Fields[i].Name)
		}
	}
	if len(key) > 0 {
		if err := table.SetExternalID(key...); err != nil {
			return nil, data.Refuse(http.StatusBadRequest, "%v", err)
		}
	}
	return table, nil
}

func (v *visit) aimAtNew(d *draft) error {
	name := d.newTableName()
	if err := catalog.CheckSQLName("table", name.Name); err != nil {
		return data.Invalid("name", "%v", err)
	}
	databases, err := v.db.Databases(v.Context())
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(databases, func(known string) bool { return strings.EqualFold(known, name.Database) }) {
		return data.Invalid("name", "there is no database %s; if the dot is part of the table's name, write %s.%s", name.Database, d.task.Name.Database, d.newTable.name)
	}
	if old, err := v.db.Table(v.Context(), name); err == nil && (d.made == nil || d.made.ID != old.ID) {
		return data.Invalid("name", "there already is a table %s; choose another name, or load into that one", data.Short(name))
	}
	table, err := v.defineNewTable(d)
	if err != nil {
		return err
	}
	switch o := d.task.Change.Operation; {
	case !o.Inserts():
		return data.Invalid("operation", "choose an operation first")
	case o == catalog.Upsert && len(table.ExternalID) == 0:
		return data.Invalid("operation", "an upsert matches rows by their external ID; tick the field that identifies a row")
	}
	d.aim(table, true)
	d.targetID = 0
	return nil
}

// tableDefinition spells the new table from its name on.
func (d *draft) tableDefinition() string {
	c := d.runnable()
	text := data.Quote(c.Target) + " FROM " + d.spell(catalog.Change{Source: c.Source, Options: c.Options, Fields: c.Fields, Parameters: c.Parameters})
	var required []string
	for _, f := range d.table.Fields {
		if f.Required && !d.table.InKey(f) {
			required = append(required, f.Name)
		}
	}
	text += nameList(" EXTERNAL ID", d.table.ExternalID) + nameList(" REQUIRED", required)
	return text + textIf(d.newTable.label != "", " DISPLAY NAME "+script.Text(d.newTable.label))
}

func nameList(keyword string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = script.Name(name)
	}
	return keyword + " (" + strings.Join(quoted, ", ") + ")"
}

// makeTable makes the draft's new table, if it has one.
func (v *visit) makeTable(d *draft) error {
	if err := v.unmakeTable(d); err != nil || !d.creating {
		return err
	}
	if err := v.db.Exec(v.Context(), "CREATE TABLE "+d.tableDefinition()); err != nil {
		return err
	}
	made, err := v.db.Table(v.Context(), d.task.Change.Target)
	if err == nil {
		d.made = &made
	}
	return err
}

// unmakeTable drops the table that was made for a save or a run which then failed, unless it has been put to use since.
func (v *visit) unmakeTable(d *draft) error {
	made := d.made
	d.made = nil
	if made == nil || made.ID == d.targetID {
		return nil
	}
	now, err := v.db.Table(v.Context(), made.Name)
	if data.Is(err, http.StatusNotFound) {
		return nil
	}
	if err != nil || now.ID != made.ID || now.Updated != made.Updated || now.Rows == nil || *now.Rows > 0 {
		return err
	}
	// Without PURGE, so that a row which arrives at this very moment can be brought back.
	return v.db.Exec(v.Context(), "DROP TABLE "+data.Quote(made.Name))
}
