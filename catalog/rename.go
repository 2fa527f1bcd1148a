package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// RenameField changes a field's name in SQL, wherever the table's own definition has it.
// The field keeps its API name, and files' headings go on matching it.
func (t *Table) RenameField(from, to string) error {
	i, err := t.index(from)
	if err != nil {
		return err
	}
	f := &t.Fields[i]
	if other, taken := findField(t.Fields, to); taken && other.ID != f.ID {
		return FieldExists.Errorf("table %s already has a field %s", t.Name.Name, to)
	}
	if strings.EqualFold(f.Name, to) {
		t.respell(map[string]string{f.Name: to})
		return nil
	}
	for _, r := range t.RulesOf(CheckRule) {
		if slices.Contains(r.Fields, f.Name) {
			return WrongState.Errorf("%s reads field %s by that name; drop the rule, and add it again with the new name", r, f.Name)
		}
	}
	// A heading that only the old name has matched is kept as the display name.
	if f.DisplayName == "" && CheckName("", f.Name) != nil && simplifyDerived(f.Name) != Simplify(f.API()) && checkDisplayName(f.Name) == nil {
		f.DisplayName = f.Name
	}
	t.respell(map[string]string{f.Name: to})
	return nil
}

// Renames has, by their names in old, the present names of the fields that have been renamed since.
func (t *Table) Renames(old *Table) map[string]string {
	renames := map[string]string{}
	for _, was := range old.Fields {
		if f, kept := t.FieldByID(was.ID); kept && f.Name != was.Name {
			renames[was.Name] = f.Name
		}
	}
	return renames
}

// WithRenames returns a copy of the table in which some fields have other names.
func (t *Table) WithRenames(renames map[string]string) *Table {
	renamed := t.Clone()
	renamed.respell(renames)
	return renamed
}

// respell replaces some fields' names all at once.
func (t *Table) respell(renames map[string]string) {
	for i, f := range t.Fields {
		t.Fields[i].Name = cmp.Or(renames[f.Name], f.Name)
	}
	t.ExternalID, t.SequenceBy = respelled(t.ExternalID, renames), respelled(t.SequenceBy, renames)
	if t.Effective != nil {
		period := respelled([]string{t.Effective.Since, t.Effective.Until}, renames)
		t.Effective = &Effective{Since: period[0], Until: period[1]}
	}
	for i, r := range t.Rules {
		t.Rules[i].Fields = respelled(r.Fields, renames)
	}
	t.FollowParent(t, renames)
}

// FollowParent has the table's foreign keys to a parent name it as it is now called, and some of its fields by their new names.
func (t *Table) FollowParent(parent *Table, renames map[string]string) {
	for i, r := range t.Rules {
		if r.RefersTo(parent) {
			t.Rules[i].Parent.Table, t.Rules[i].Parent.Fields = parent.Name, respelled(r.Parent.Fields, renames)
		}
	}
}

func respelled(names []string, renames map[string]string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = cmp.Or(renames[name], name)
	}
	return names
}

// A Move gives a table or view another name.
type Move struct{ From, To Name }
