package console

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

type operationChoice struct {
	Operation catalog.Operation
	Hint      string
}

// operations lists what a task can do to a table, or to one that is new.
func operations(creating bool) []operationChoice {
	return slices.DeleteFunc([]operationChoice{
		{catalog.Insert, "Add the rows, and keep those that are there."},
		{catalog.Upsert, "Update the rows that match, and add the rest."},
		{catalog.Update, "Update the rows that match, and skip the rest."},
		{catalog.Replace, "Replace all of the table's rows."},
		{catalog.Delete, "Delete the rows that match."},
	}, func(o operationChoice) bool { return creating && !o.Operation.Inserts() })
}

// A targetForm is the Target step for an existing table, or for a new one.
type targetForm struct {
	Creating, MayCreate bool
	Tables              []data.Table
	// Settings is the table's, or the new one's name and display name.
	Settings   []setting
	Operation  setting
	Operations []operationChoice
	Fields     []newField
	// Problem is why a table cannot be made from the source.
	Problem string

	grants data.Grants
	// chosen is the existing table's short name.
	chosen string
}

func (v *visit) targetForm(d *draft) (form *targetForm, err error) {
	form = &targetForm{}
	if form.grants, err = v.db.Grants(v.Context()); err != nil {
		return nil, err
	}
	if form.Tables, err = v.db.Tables(v.Context()); err != nil {
		return nil, err
	}
	const anyChange = catalog.MayInsert | catalog.MayUpdate | catalog.MayDelete
	form.Tables = slices.DeleteFunc(form.Tables, func(t data.Table) bool { return t.ReadOnly || t.Restricted || form.grants.On(t.Name)&anyChange == 0 })
	form.MayCreate = form.grants.Has(catalog.CreateDatasets) // as any table whose types are inferred does
	asked := cmp.Or(v.field("kind"), v.query("kind"))
	form.Creating = form.MayCreate && (asked == "new" || asked == "" && (d.creating || len(form.Tables) == 0))

	c := &d.task.Change
	form.Operations = operations(form.Creating)
	offered := choicesOf(form.Operations, func(o operationChoice) choice { return plainChoice(string(o.Operation)) })
	form.Operation = settingAt(control{Widget: menu, Name: "operation", Label: "Operation", Choices: offered}, &c.Operation, d.first.task.Change.Operation, asText[catalog.Operation]())
	if form.Creating {
		v.offerNewTable(d, form)
		return form, nil
	}
	if !d.creating && c.Target.Name != "" {
		form.chosen = data.Short(c.Target)
	}
	tables := control{Widget: menu, Name: "table", Label: "Table", Required: true, Choices: []choice{{"", "Choose a table"}}}
	for _, t := range form.Tables {
		value := data.Short(t.Name)
		if strings.EqualFold(value, form.chosen) {
			value = form.chosen
		}
		tables.Choices = append(tables.Choices, choice{value, tableLabel(t)})
	}
	form.Settings = []setting{settingAt(tables, &form.chosen, "", asText[string]())}
	return form, nil
}

func showTarget(v *visit, d *draft, w wizardFrame) error {
	form, err := v.targetForm(d)
	if err != nil {
		return err
	}
	v.refill(w, form.Settings)
	v.refillOne(w, &form.Operation)
	for _, f := range form.Fields {
		v.refill(w, f.Settings)
	}
	return show(v, w.frame, struct {
		wizardFrame
		Form *targetForm
	}{w, form})
}

func submitTarget(v *visit, d *draft) (next string, err error) {
	form, err := v.targetForm(d)
	if err != nil {
		return "", err
	}
	settings := append(slices.Clone(form.Settings), form.Operation)
	for _, f := range form.Fields {
		settings = append(settings, f.Settings...)
	}
	if err := v.apply(settings...); err != nil {
		return "", err
	}
	if form.Creating {
		err = v.aimAtNew(d)
	} else {
		err = v.aimAtExisting(d, form)
	}
	if err != nil {
		return "", err
	}
	return d.pathAfter(targetStep), nil
}

func (v *visit) aimAtExisting(d *draft, form *targetForm) error {
	if form.chosen == "" {
		return data.Invalid("table", "choose a table first")
	}
	t, err := v.db.Table(v.Context(), data.Named(form.chosen))
	if err != nil {
		return err
	}
	table, err := v.db.Definition(v.Context(), t.Name)
	if err != nil {
		return err
	}
	table.Name = t.Name
	d.aim(table, false)
	d.targetID = t.ID
	c := d.result().Change
	if t.ExternalID == "" && updates(c.Operation) {
		return data.Invalid("operation", "that operation matches rows by their external ID, and %s has none", t.Label)
	}
	if lacking := (&catalog.Change{Operation: c.Operation}).Needs() &^ form.grants.On(t.Name); lacking != 0 {
		return data.Refuse(http.StatusForbidden, "that operation takes %s on %s, which its owner can grant you", lacking, t.Label)
	}
	return nil
}

// A tableMapping is the clauses that were chosen for one table.
type tableMapping struct {
	target       catalog.Name
	key          []string
	entries      []catalog.Assignment
	only, pinned bool
}

// aim makes a table the target. It gets the mapping that it had before, or else as much of the present one as fits it.
func (d *draft) aim(table *catalog.Table, creating bool) {
	key := func(name catalog.Name, creating bool) string { return textIf(!creating, name.Key()) }
	c := &d.task.Change
	present := tableMapping{c.Target, c.Key, c.Map, c.MapOnly, d.pinned}
	d.mappings[key(c.Target, d.creating)] = present
	m, known := d.mappings[key(table.Name, creating)]
	if !known {
		m = present
		m.key = without(m.key, func(name string) bool { return !isSystem(name) })
		m.entries = without(m.entries, func(a catalog.Assignment) bool { return !hasField(table, a.Target) })
		m.only = m.only && len(m.entries) > 0
	}
	if !known || creating {
		m.target = table.Name
	}
	c.Target, c.Key, c.Map, c.MapOnly = m.target, m.key, m.entries, m.only
	d.pinned, d.creating, d.table = m.pinned && m.only, creating, table
}

func hasField(table *catalog.Table, name string) bool {
	_, err := table.Field(name)
	return err == nil
}

// findTarget reads the target's definition, or works out the new table's from the source as it is now.
func (v *visit) findTarget(d *draft) (err error) {
	if d.creating {
		d.table, err = v.defineNewTable(d)
		return err
	}
	found, err := v.db.HasTable(v.Context(), d.task.Change.Target, d.targetID)
	if err != nil {
		return err
	}
	if !found {
		return data.Refuse(http.StatusNotFound, "the table that you chose has been dropped, or you may no longer see it; choose a table again")
	}
	d.table, err = v.db.Definition(v.Context(), d.task.Change.Target)
	return err
}
