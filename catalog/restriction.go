package catalog

import (
	"fmt"
	"slices"
	"strings"
)

// A RestrictionKind is what a Restriction hides, as SQL spells it.
type RestrictionKind string

// The kinds of restriction.
const (
	RowPolicy RestrictionKind = "ROW POLICY" // hides rows
	Mask      RestrictionKind = "MASK"       // hides a field's values
)

// A Restriction is a row policy or a mask of one table.
type Restriction struct {
	Kind RestrictionKind `json:"kind"`
	Name string          `json:"name"`
	// Field is the ID of the field that a mask replaces.
	Field int `json:"field,omitempty"`
	// To is those whose policy it is. Without any, it is everyone's.
	To     []Identity `json:"to,omitempty"`
	Except []Identity `json:"except,omitempty"`
	// Expression is a policy's condition, or a mask's value. It reads with its Author's rights.
	Expression string   `json:"expression"`
	Author     Identity `json:"author"`
	// Referents is what the expression's names meant when it was saved. Once
	// they mean anything else, those whom it binds may not read the table.
	Referents []Referent `json:"referents,omitempty"`
}

// A Referent is a table, field, view or role on which the meaning of a Restriction depends.
type Referent struct {
	ID    int64 `json:"id"`
	Field int   `json:"field,omitempty"` // of the table that has the ID
	// Text is a field's or a role's name, a view's query, or the author's Bond on the table.
	Text      string    `json:"text,omitempty"`
	Collation Collation `json:"collation,omitempty"` // of the field
	// Members is those of an ENUM or a SET, which compare with numbers by their places.
	Members Members `json:"members,omitempty"`
}

// StillMeans reports whether a referent means what it did when it was saved. Members may have been added at the end.
func (r Referent) StillMeans(saved Referent) bool {
	if strings.HasPrefix(string(r.Members), string(saved.Members)) {
		r.Members = saved.Members
	}
	return r == saved
}

// String is how messages name the restriction.
func (r Restriction) String() string { return strings.ToLower(string(r.Kind)) + " " + r.Name }

// Restrictions is some of a table's, in the order in which they were made.
type Restrictions []Restriction

// Index finds one by its name in any case, or returns -1.
func (all Restrictions) Index(kind RestrictionKind, name string) int {
	return slices.IndexFunc(all, func(r Restriction) bool { return r.Kind == kind && strings.EqualFold(r.Name, name) })
}

// A Bond is what a table's restrictions mean for one user. The zero value leaves the user free.
type Bond struct {
	// HidesRows says that the user sees only the rows for which one of Policies holds.
	HidesRows       bool
	Policies, Masks Restrictions
}

// Binds reports whether anything is hidden from the user, who then may not change the table.
func (b Bond) Binds() bool { return b.HidesRows || len(b.Masks) > 0 }

// String is empty for a user who is free, and otherwise differs with what is hidden.
func (b Bond) String() string {
	var parts []string
	if b.HidesRows {
		parts = append(parts, "some rows")
	}
	for _, r := range slices.Concat(b.Policies, b.Masks) {
		parts = append(parts, fmt.Sprintf("%s %d (%s)", r.Kind, r.Field, r.Expression))
	}
	return strings.Join(parts, "; ")
}

// HidesField reports whether one of the masks replaces the field that has an ID.
func (b Bond) HidesField(id int) bool {
	return slices.ContainsFunc(b.Masks, func(r Restriction) bool { return r.Field == id })
}

// Bond returns that of a user who does not own the table, and who is or has the accounts for which holds is true.
//
// One whom a policy excepts sees every row, unless another policy is theirs.
func (all Restrictions) Bond(holds func(Identity) bool) (b Bond) {
	var hasPolicy, excepted bool
	for _, r := range all {
		hasPolicy = hasPolicy || r.Kind == RowPolicy
		switch {
		case slices.ContainsFunc(r.Except, holds):
			excepted = excepted || r.Kind == RowPolicy
		case r.Kind == Mask:
			b.Masks = append(b.Masks, r)
		case len(r.To) == 0 || slices.ContainsFunc(r.To, holds):
			b.Policies = append(b.Policies, r)
		}
	}
	b.HidesRows = len(b.Policies) > 0 || hasPolicy && !excepted
	return b
}

// A TableRestriction is a Restriction as statements have it, with the names of its table and field.
type TableRestriction struct {
	Restriction
	Table     Name
	FieldName string
}

// Names returns those of some accounts.
func Names(accounts []Identity) []string {
	names := make([]string, len(accounts))
	for i, a := range accounts {
		names[i] = a.Name
	}
	return names
}
