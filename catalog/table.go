package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// DefaultRetainDays is how long a table keeps old versions unless told otherwise.
const DefaultRetainDays = 7

// A Table is the definition of a table. One that the engine hands out is
// shared and must not be changed; Clone it first.
type Table struct {
	// ID names the table's rows in the store. It is never reused.
	ID   int64 `json:"id"`
	Name Name  `json:"name"`
	// APIName is empty while it is the same as the name in SQL.
	APIName     string   `json:"api_name,omitempty"`
	DisplayName string   `json:"display_name,omitempty"`
	Comment     string   `json:"comment,omitempty"`
	Fields      []Field  `json:"fields"`
	ExternalID  []string `json:"external_id,omitempty"`
	RetainDays  int      `json:"retain_days"`
	LastFieldID int      `json:"last_field_id"`
	Rules       []Rule   `json:"rules,omitempty"`
	About       About    `json:"about,omitzero"`
	// Created and Updated say who made the definition, and who last changed it.
	Created Signature `json:"created,omitzero"`
	Updated Signature `json:"updated,omitzero"`
	// Restrictions is its row policies and masks. The slice is replaced, and never changed.
	Restrictions Restrictions `json:"restrictions,omitempty"`
	// Collation is that of a new field of text that declares none.
	Collation Collation `json:"collation,omitempty"`
	// KeyAdded says that old versions may be from before the table had its external ID, or that had its collation.
	KeyAdded bool `json:"key_added,omitempty"`
	// Authors has, by field ID, the users who have added or changed it.
	Authors map[int][]Identity `json:"authors,omitempty"`

	// SequenceBy names the fields that say which of two rows with one key is the newer.
	SequenceBy []string   `json:"sequence_by,omitempty"`
	Effective  *Effective `json:"effective,omitempty"`

	// Dataset is set when the rows are a base dataset's files, as last read.
	Dataset *Dataset `json:"dataset,omitempty"`
	// Published names the dataset of which the table is a snapshot.
	Published *Name `json:"published,omitempty"`
	// Layouts has, by generation, the fields of a snapshot's earlier rows, where those are not Fields.
	Layouts map[int64][]Field `json:"layouts,omitempty"`
	// Inferred says, while the table is being made, that its fields are a source's.
	Inferred bool `json:"-"`
	// NextNumber, unless 0, is the option AUTO_INCREMENT = n on its way to or from the table's counter.
	NextNumber uint64 `json:"-"`
	// Session is the connection that a temporary table belongs to.
	Session uint32 `json:"session,omitempty"`
}

// Effective names the fields between whose dates a version of a row is in effect.
type Effective struct {
	Since string `json:"since"`
	Until string `json:"until"`
}

// Clone returns a copy that can be changed.
func (t *Table) Clone() *Table {
	c := *t
	c.Fields = slices.Clone(t.Fields)
	c.ExternalID = slices.Clone(t.ExternalID)
	c.SequenceBy = slices.Clone(t.SequenceBy)
	c.Rules = slices.Clone(t.Rules)
	return &c
}

// Label is the display name, which is the name until one is given.
func (t *Table) Label() string { return cmp.Or(t.DisplayName, t.Name.Name) }

// CheckWritable reports why no task or statement may change the table's rows.
func (t *Table) CheckWritable() error {
	switch {
	case t.Dataset != nil:
		return ReadOnly.Errorf("%s is a dataset, whose rows are its files; use IMPORT INTO DATASET or TRUNCATE DATASET", t.Name.Name)
	case t.Published != nil:
		return ReadOnly.Errorf("%s is a read-only snapshot of dataset %s; use PUBLISH DATASET or UNPUBLISH DATASET", t.Name.Name, t.Published.Name)
	}
	return nil
}

// Field finds one of the table's own fields, or a WPA_ field, by name in any case.
func (t *Table) Field(name string) (Field, error) {
	if f, ok := findField(t.Fields, name); ok {
		return f, nil
	}
	if f, ok := SystemField(name); ok {
		return f, nil
	}
	return Field{}, NoField.Errorf("table %s has no field %s", t.Name.Name, name)
}

// AllFields returns the table's own fields and then the WPA_ fields.
func (t *Table) AllFields() []Field { return slices.Concat(t.Fields, SystemFields()) }

// Key returns the fields of the external ID, if there is one.
func (t *Table) Key() []Field { return t.FieldsNamed(t.ExternalID) }

// InKey reports whether f is part of the external ID.
func (t *Table) InKey(f Field) bool { return slices.Contains(t.ExternalID, f.Name) }

// AddField puts a new field at the end, and gives it its ID.
func (t *Table) AddField(f Field) error {
	if _, ok := findField(t.Fields, f.Name); ok {
		return FieldExists.Errorf("table %s already has a field %s", t.Name.Name, f.Name)
	}
	t.LastFieldID++
	f.ID = t.LastFieldID
	t.Fields = append(t.Fields, f)
	return nil
}

// EditField lets edit change a field. A name that differs only in case stays as it was.
func (t *Table) EditField(name string, edit func(*Field)) error {
	i, err := t.index(name)
	if err != nil {
		return err
	}
	f := &t.Fields[i]
	old := *f
	edit(f)
	newName := f.Name
	f.ID, f.Name, f.APIName = old.ID, old.Name, cmp.Or(f.APIName, old.APIName)
	f.Required = f.Required || t.InKey(old) || t.InSequence(old)
	if strings.EqualFold(newName, old.Name) {
		return nil
	}
	return t.RenameField(old.Name, newName)
}

// MoveField puts a field after another, or first when after is empty.
func (t *Table) MoveField(name, after string) error {
	from, err := t.index(name)
	if err != nil {
		return err
	}
	f, to := t.Fields[from], -1
	t.Fields = slices.Delete(t.Fields, from, from+1)
	if after != "" {
		if to, err = t.index(after); err != nil {
			return err
		}
	}
	t.Fields = slices.Insert(t.Fields, to+1, f)
	return nil
}

// DropField removes a field, from the external ID too, and the rules that are about it alone.
func (t *Table) DropField(name string) error {
	i, err := t.index(name)
	if err != nil {
		return err
	}
	if err := t.dropRulesOn(t.Fields[i].Name); err != nil {
		return err
	}
	t.Fields = slices.Delete(t.Fields, i, i+1)
	t.ExternalID = slices.DeleteFunc(t.ExternalID, func(n string) bool { return strings.EqualFold(n, name) })
	return nil
}

// SetExternalID makes the named fields the external ID, and so required.
func (t *Table) SetExternalID(names ...string) error {
	if len(t.ExternalID) > 0 {
		return Invalid.Errorf("table %s already has the external ID (%s); one that spans fields is written EXTERNAL ID (a, b)", t.Name.Name, strings.Join(t.ExternalID, ", "))
	}
	for _, name := range names {
		i, err := t.index(name)
		if err != nil {
			return err
		}
		if t.InKey(t.Fields[i]) {
			return FieldExists.Errorf("the external ID names %s twice", name)
		}
		t.Fields[i].Required = true
		t.ExternalID = append(t.ExternalID, t.Fields[i].Name)
	}
	return nil
}

func (t *Table) index(name string) (int, error) {
	f, err := t.Field(name)
	if err != nil {
		return 0, err
	}
	if f.IsSystem() {
		return 0, ReadOnly.Errorf("%s is Prism's own field and cannot be changed", f.Name)
	}
	return slices.IndexFunc(t.Fields, func(g Field) bool { return g.ID == f.ID }), nil
}

// Check reports the first rule that the definition breaks.
func (t *Table) Check() error {
	if err := cmp.Or(CheckSQLName("table", t.Name.Name), CheckName("a table's API", t.API()), checkDisplayName(t.DisplayName), t.About.check()); err != nil && t.Session == 0 {
		return err
	}
	if n := len(t.Fields); n == 0 || n > MaxFields {
		return Invalid.Errorf("table %s would have %d fields; a table has from 1 to 1000", t.Name.Name, n)
	}
	labels := make(map[string]string, len(t.Fields))
	for _, f := range t.Fields {
		if err := f.check(); err != nil {
			return err
		}
		label := strings.ToLower(f.Label())
		if other, ok := labels[label]; ok {
			return FieldExists.Errorf("fields %s and %s would both have the display name %q; display names are unique", other, f.Name, f.Label())
		}
		labels[label] = f.Name
	}
	for _, f := range t.Key() {

		if f.Type.Kind == MultiInstance {
			return Invalid.Errorf("field %s holds a list, so it cannot be the external ID", f.Name)
		}
	}
	if err := t.checkGenerated(); err != nil {
		return err
	}
	return t.checkTime()
}

// CheckKeepsRows reports why rows stored under the definition old would not
// fit this one.
func (t *Table) CheckKeepsRows(old *Table) error {
	if err := t.checkKeepsTime(old); err != nil {
		return err
	}
	const advice = "changes only while the table is empty, and that ends its history; add a new field, or load a new table from this one"
	if len(old.ExternalID) > 0 && !slices.EqualFunc(t.Key(), old.Key(), func(a, b Field) bool { return a.ID == b.ID }) {
		return WrongState.Errorf("the external ID of %s %s", t.Name.Name, advice)
	}
	for _, f := range t.Fields {
		was, existed := old.FieldByID(f.ID)
		switch {
		case existed && !f.Type.Holds(was.Type):
			return WrongState.Errorf("%s is not a wider %s, so the type of %s %s", f.Type, was.Type, f.Name, advice)

		case !existed && f.Required && f.Default == nil:
			return NoDefault.Errorf("new field %s is REQUIRED, so it needs a DEFAULT for the rows that %s already has", f.Name, t.Name.Name)
		}
	}
	return nil
}

// FieldByID finds one of the table's own fields.
func (t *Table) FieldByID(id int) (Field, bool) {
	i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.ID == id })
	if i < 0 {
		return Field{}, false
	}
	return t.Fields[i], true
}
