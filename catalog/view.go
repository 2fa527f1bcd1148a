package catalog

import "cmp"

// A View is a saved SELECT: a view, or a derived dataset.
type View struct {
	ID          int64  `json:"id"`
	Definer     string `json:"definer"` // the user who saved it last, with whose rights it reads
	Name        Name   `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Select      string `json:"select"`
	Create      string `json:"create"` // a CREATE VIEW statement that makes it
	SQLMode     string `json:"sql_mode,omitempty"`
	IsDataset   bool   `json:"is_dataset,omitempty"`
	// Unsettled marks a view that was stored with a * whose columns could not be found at the upgrade.
	Unsettled bool `json:"unsettled,omitempty"`
}

// Label is the display name, which is the name until one is given.
func (v *View) Label() string { return cmp.Or(v.DisplayName, v.Name.Name) }

// Kind is what messages call the view.
func (v *View) Kind() string {
	if v.IsDataset {
		return "dataset"
	}
	return "view"
}

// Check reports the first naming rule that the view breaks.
func (v *View) Check() error {
	check := CheckSQLName
	if v.IsDataset {
		check = CheckName
	}
	return cmp.Or(check(v.Kind(), v.Name.Name), checkDisplayName(v.DisplayName))
}
