package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Dataset says how a base dataset reads the files that it keeps.
type Dataset struct {
	Source  Source   `json:"source"`
	Options []Option `json:"options,omitempty"`
	// Headers has the name that each field has in the files, by field ID. That of a
	// dropped field stays, since it still has its place in a file without a header.
	Headers map[int]string `json:"headers"`
}

// NewDataset returns the definition of a base dataset that has a change's source and options, and some fields.
func NewDataset(name Name, c *Change, fields []SourceField) (*Table, error) {
	t := &Table{Name: name, RetainDays: DefaultRetainDays, Dataset: &Dataset{Source: c.Source, Options: c.Options, Headers: map[int]string{}}}
	if err := t.AddSourceFields(fields); err != nil {
		return nil, err
	}
	for i, f := range t.Fields {
		t.Dataset.Headers[f.ID] = fields[i].Name
	}
	return t, nil
}

// fieldIDs lists those of the Headers, in the order of the fields.
func (d *Dataset) fieldIDs() []int { return slices.Sorted(maps.Keys(d.Headers)) }

// SourceFields returns a base dataset's fields as its files name them. A dropped one is TEXT.
func (t *Table) SourceFields() (fields []SourceField) {
	for _, id := range t.Dataset.fieldIDs() {
		f, _ := t.FieldByID(id)
		fields = append(fields, SourceField{Name: t.Dataset.Headers[id], Type: cmp.Or(f.Type, Type{Kind: Text}), Format: f.Format})
	}
	return fields
}

// Retype applies a FIELDS clause to a base dataset. A field is found by its
// API name or its header; any other name adds one, or brings back one that was dropped.
func (t *Table) Retype(fields []SourceField) error {
	for _, given := range fields {
		id := t.datasetFieldID(given.Name)
		if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.ID == id }); i >= 0 {
			t.Fields[i].Type, t.Fields[i].Format, t.Fields[i].Learned = given.Type, given.Format, false
			continue
		}
		given.Name = cmp.Or(t.Dataset.Headers[id], given.Name)
		if err := t.AddSourceFields([]SourceField{given}); err != nil {
			return err
		}
		added := &t.Fields[len(t.Fields)-1]
		added.ID = cmp.Or(id, added.ID)
		t.Dataset.Headers[added.ID] = given.Name
		slices.SortFunc(t.Fields, func(a, b Field) int { return cmp.Compare(a.ID, b.ID) })
	}
	return nil
}

// datasetFieldID finds a field, perhaps a dropped one, by its API name or its header. It returns 0 for none.
func (t *Table) datasetFieldID(name string) int {
	if f, ok := findField(t.Fields, name); ok {
		return f.ID
	}
	if i, err := (&Mapping{Source: t.SourceFields()}).Lookup(name); err == nil {
		return t.Dataset.fieldIDs()[i]
	}
	return 0
}

// A Rename gives a field another API name.
type Rename struct{ From, To string }

// RenameFields renames some of a base dataset's fields at once, so that two may swap their names.
func (t *Table) RenameFields(renames ...Rename) error {
	before := t.Clone()
	for _, r := range renames {
		i, err := before.index(r.From)
		if err != nil {
			return err
		}
		t.Fields[i].Name, t.Fields[i].DisplayName = r.To, ""
	}
	for _, f := range t.Fields {
		if first, _ := findField(t.Fields, f.Name); first.ID != f.ID {
			return FieldExists.Errorf("dataset %s already has a field %s", t.Name.Name, f.Name)
		}
	}
	return nil
}

// Amendments returns what has become of the fields that a base dataset's SourceFields would give a new one.
func (t *Table) Amendments() (dropped []string, renames []Rename, err error) {
	var fresh Table
	if err := fresh.AddSourceFields(t.SourceFields()); err != nil {
		return nil, nil, err
	}
	for i, id := range t.Dataset.fieldIDs() {
		was := fresh.Fields[i]
		if f, kept := t.FieldByID(id); !kept {
			dropped = append(dropped, was.Name)
		} else if f.Name != was.Name || !strings.EqualFold(f.Label(), was.Label()) {
			renames = append(renames, Rename{was.Name, f.Name})
		}
	}
	return dropped, renames, nil
}

// ReadsLike reports whether a base dataset's rows, as they were read under an old definition, fit this one.
func (t *Table) ReadsLike(old *Table) bool {
	return slices.Equal(t.Dataset.Options, old.Dataset.Options) && !slices.ContainsFunc(t.Fields, func(f Field) bool {
		was, _ := old.FieldByID(f.ID)
		return was.Type != f.Type || was.Format != f.Format || was.Learned != f.Learned
	})
}
