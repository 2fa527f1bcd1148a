package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// A RuleKind is a kind of rule, spelled as in SQL.
type RuleKind string

// The kinds of rule.
const (
	CheckRule  RuleKind = "CHECK"
	UniqueRule RuleKind = "UNIQUE"
	ForeignKey RuleKind = "FOREIGN KEY"
)

// A Rule is something that all of a table's rows must meet: one of MySQL's constraints.
type Rule struct {
	Kind RuleKind `json:"kind"`
	Name string   `json:"name"`
	// Fields names those of a key, or those that a condition reads.
	Fields []string `json:"fields,omitempty"`

	// Condition is the SQL of a CHECK.
	Condition   string `json:"condition,omitempty"`
	NotEnforced bool   `json:"not_enforced,omitempty"`

	// Parent is what a FOREIGN KEY refers to.
	Parent Parent `json:"parent,omitzero"`
}

// A Parent is the table and the key that a foreign key refers to.
type Parent struct {
	Table  Name     `json:"table"`
	Fields []string `json:"fields,omitempty"`
	// ID is the table's. It is 0, or that of one which has been dropped, while
	// the key waits for a table of that name.
	ID int64 `json:"id,omitempty"`
	// Author added the foreign key, and so needs the rights on a table that it waits for.
	Author Identity `json:"author,omitzero"`
	// OnDelete and OnUpdate are empty, or actions such as CASCADE.
	OnDelete string `json:"on_delete,omitempty"`
	OnUpdate string `json:"on_update,omitempty"`
}

// Restrict is the action that a foreign key takes, whichever it names.
const Restrict = "RESTRICT"

func (r Rule) String() string { return string(r.Kind) + " " + r.Name }

// RefersTo reports whether the rule is a foreign key that is bound to a table.
func (r Rule) RefersTo(parent *Table) bool { return r.Kind == ForeignKey && r.Parent.ID == parent.ID }

// RulesOf lists the table's rules of one kind, in the order in which they were added.
func (t *Table) RulesOf(kind RuleKind) []Rule {
	return slices.DeleteFunc(slices.Clone(t.Rules), func(r Rule) bool { return r.Kind != kind })
}

// findRule returns where a rule is among Rules, or -1. Without a kind, any will do.
func (t *Table) findRule(kind RuleKind, name string) int {
	return slices.IndexFunc(t.Rules, func(r Rule) bool { return (kind == "" || r.Kind == kind) && strings.EqualFold(r.Name, name) })
}

// FieldsNamed finds fields that the table is known to have, such as those of one of its rules.
func (t *Table) FieldsNamed(names []string) []Field {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i], _ = findField(t.Fields, name)
	}
	return fields
}

// Keys lists the external ID, if there is one, and then the fields of each UNIQUE.
func (t *Table) Keys() (keys [][]Field) {
	if len(t.ExternalID) > 0 {
		keys = append(keys, t.Key())
	}
	for _, r := range t.RulesOf(UniqueRule) {
		keys = append(keys, t.FieldsNamed(r.Fields))
	}
	return keys
}

// HasKey reports whether some fields, in any order, are the external ID or a UNIQUE.
func (t *Table) HasKey(names []string) bool {
	same := func(key []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(key)), slices.Sorted(slices.Values(names)))
	}
	return same(t.ExternalID) || slices.ContainsFunc(t.RulesOf(UniqueRule), func(r Rule) bool { return same(r.Fields) })
}

// AddRule adds a rule. One that has no name gets the one that MySQL would give it.
func (t *Table) AddRule(r Rule) (err error) {
	if r.Fields, err = t.KeyNames(r.Fields); err != nil {
		return err
	}
	if err := checkDisplayName(r.Name); err != nil {
		return BadName.Errorf("the name of a rule is one line of at most 255 characters, and %.80q is not", r.Name)
	}
	if r.Name == "" {
		r.Name = t.nameFor(r)
	}
	if t.isTaken(r.Kind, r.Name) {
		return RuleExists.Errorf("table %s already has a %s", t.Name.Name, r)
	}
	t.Rules = append(t.Rules, r)
	return nil
}

// KeyNames checks that some fields can make a key, and spells their names as the table does.
func (t *Table) KeyNames(names []string) (spelled []string, err error) {
	for _, name := range names {
		f, err := t.Field(name)
		switch {
		case err != nil:
			return nil, err
		case f.IsSystem():
			return nil, Invalid.Errorf("%s is Prism's own field, and cannot be part of a rule", f.Name)
		case f.Type.Kind == MultiInstance:
			return nil, Invalid.Errorf("field %s holds a list, so it cannot be part of a key", f.Name)
		case slices.Contains(spelled, f.Name):
			return nil, FieldExists.Errorf("the key names %s twice", f.Name)
		}
		spelled = append(spelled, f.Name)
	}
	return spelled, nil
}

func (t *Table) isTaken(kind RuleKind, name string) bool {
	return t.findRule(kind, name) >= 0 || kind == UniqueRule && strings.EqualFold(name, "PRIMARY")
}

func (t *Table) nameFor(r Rule) string {
	for n := 1; ; n++ {
		var name string
		switch {
		case r.Kind == CheckRule:
			name = fmt.Sprint(t.Name.Name, "_chk_", n)
		case r.Kind == ForeignKey:
			name = fmt.Sprint(t.Name.Name, "_ibfk_", n)
		case n == 1:
			name = r.Fields[0]
		default:
			name = fmt.Sprint(r.Fields[0], "_", n)
		}
		if !t.isTaken(r.Kind, name) {
			return name
		}
	}
}

// DropRule removes a rule. Without a kind, the name must be that of only one.
func (t *Table) DropRule(kind RuleKind, name string) error {
	i := t.findRule(kind, name)
	if i < 0 {
		return t.errNoRule(name)
	}
	t.Rules = slices.Delete(t.Rules, i, i+1)
	if t.findRule(kind, name) >= 0 {
		return Invalid.Errorf("table %s has several rules named %s; use DROP CHECK, DROP INDEX or DROP FOREIGN KEY", t.Name.Name, name)
	}
	return nil
}

// RenameRule gives a rule another name.
func (t *Table) RenameRule(kind RuleKind, from, to string) error {
	i := t.findRule(kind, from)
	if i < 0 {
		return t.errNoRule(from)
	}
	renamed := t.Rules[i]
	renamed.Name, t.Rules = to, slices.Delete(t.Rules, i, i+1)
	return t.AddRule(renamed)
}

// Enforce turns a CHECK on or off.
func (t *Table) Enforce(name string, enforced bool) error {
	i := t.findRule(CheckRule, name)
	if i < 0 {
		return t.errNoRule(name)
	}
	t.Rules[i].NotEnforced = !enforced
	return nil
}

func (t *Table) errNoRule(name string) error {
	return NoRule.Errorf("table %s has no such rule as %s; SHOW CREATE TABLE lists its rules, and it keeps no other index", t.Name.Name, name)
}

// dropRulesOn removes each CHECK and UNIQUE that is about one field alone, and
// refuses where a rule would come to mean something else without it.
func (t *Table) dropRulesOn(field string) error {
	reads := func(r Rule) bool { return slices.Contains(r.Fields, field) }
	for _, r := range t.Rules {
		if reads(r) && (r.Kind == ForeignKey || len(r.Fields) > 1) {
			return WrongState.Errorf("field %s is part of %s; drop that rule first", field, r)
		}
	}
	t.Rules = slices.DeleteFunc(t.Rules, reads)
	return nil
}

// CheckVersioned reports why a rule does not suit a table that is effective dated.
func (t *Table) CheckVersioned(r Rule) error {
	switch {
	case t.Effective == nil:
		return nil
	case r.Kind == UniqueRule:
		return Invalid.Errorf("%s: %s is EFFECTIVE DATED, and the versions of one row repeat its values", r, t.Name.Name)
	case slices.Contains(r.Fields, t.Effective.Until):
		return Invalid.Errorf("%s: no source gives %s, which Prism keeps", r, t.Effective.Until)
	}
	return nil
}

// CopyRules gives the table each CHECK and UNIQUE of another with the same fields, as CREATE TABLE … LIKE does.
func (t *Table) CopyRules(from *Table) {
	t.Rules = slices.DeleteFunc(slices.Clone(from.Rules), func(r Rule) bool { return r.Kind == ForeignKey })
}
