package catalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// A Field is a column of a table.
type Field struct {
	// ID names the field's values in the store. It is never reused in a table.
	ID   int    `json:"id"`
	Name string `json:"name"`
	// APIName is empty while it is the same as Name.
	APIName     string `json:"api_name,omitempty"`
	DisplayName string `json:"display_name,omitempty"`
	Comment     string `json:"comment,omitempty"`
	Type        Type   `json:"type"`
	Format      string `json:"format,omitempty"` // how files spell its dates
	// Learned says that Format was inferred from a file, and so gives way to one that proves another.
	Learned  bool     `json:"learned,omitempty"`
	Required bool     `json:"required,omitempty"`
	Default  *Default `json:"default,omitempty"`
	// OnUpdateNow says that an update which changes a row, and does not set the field, sets it to the current time.
	OnUpdateNow bool `json:"on_update_now,omitempty"`
}

// A Default is the value of a field that an insert leaves out.
type Default struct {
	Text string `json:"text,omitempty"`
	Now  bool   `json:"now,omitempty"` // the activity's time, in place of Text
	// Computed says that Text is an expression in SQL, which is computed for each row.
	Computed bool `json:"computed,omitempty"`
	// Counter is AUTO_INCREMENT: the table's next number, in place of Text.
	Counter bool `json:"counter,omitempty"`
}

// IsNumbered reports whether the field is AUTO_INCREMENT.
func (f Field) IsNumbered() bool { return f.Default != nil && f.Default.Counter }

// IsGenerated reports whether the field's default differs from row to row.
func (f Field) IsGenerated() bool { return f.IsNumbered() || f.Default != nil && f.Default.Computed }

// HasConstantDefault reports whether the Text of the field's default is its value.
func (f Field) HasConstantDefault() bool {
	return f.Default != nil && !f.Default.Now && !f.IsGenerated()
}

// The IDs of the WPA_ fields, which every row has.
const (
	RowID = -1 - iota
	LoadID
	LoadTimestamp
	UpdateID
	UpdateTimestamp
)

// SystemFields returns the WPA_ fields.
func SystemFields() []Field {
	id, instant := Type{Kind: BigInt}, Type{Kind: DateTime, Scale: 6}
	return []Field{
		{ID: RowID, Name: "WPA_RowID", Type: id, Required: true},
		{ID: LoadID, Name: "WPA_LoadID", Type: id, Required: true},
		{ID: LoadTimestamp, Name: "WPA_LoadTimestamp", Type: instant, Required: true},
		{ID: UpdateID, Name: "WPA_UpdateID", Type: id},
		{ID: UpdateTimestamp, Name: "WPA_UpdateTimestamp", Type: instant},
	}
}

// SystemField finds a WPA_ field by name, in any case.
func SystemField(name string) (Field, bool) {
	if !hasSystemPrefix(name) {
		return Field{}, false
	}
	return findField(SystemFields(), name)
}

// IsSystem reports whether f is a WPA_ field.
func (f Field) IsSystem() bool { return f.ID < 0 }

// Label is the display name, which is the name until one is given.
func (f Field) Label() string { return cmp.Or(f.DisplayName, f.Name) }

// Column is the field's name in the store.
func (f Field) Column() string {
	if f.IsSystem() {
		return strings.ToLower(f.Name)
	}
	return "f" + strconv.Itoa(f.ID)
}

func findField(fields []Field, name string) (Field, bool) {
	for _, f := range fields {
		if strings.EqualFold(f.Name, name) {
			return f, true
		}
	}
	return Field{}, false
}

func (f Field) check() error {
	if err := CheckSQLName("field", f.Name); err != nil {
		return err
	}
	if err := CheckName("a field's API", f.API()); err != nil {
		return err
	}
	if err := cmp.Or(checkDisplayName(f.DisplayName), checkType(f.Type, f.Format)); err != nil {
		return fmt.Errorf("field %s: %w", f.Name, err)
	}
	if f.Default != nil && f.Default.Now && !f.Type.IsTime() {
		return BadDefault.Errorf("field %s is %s, so its default cannot be the current time", f.Name, f.Type)
	}
	return nil
}

func checkType(t Type, format string) error {
	if format != "" && !t.IsTime() {
		return Invalid.Errorf("FORMAT is for DATE, DATETIME and TIMESTAMP, not %s", t)
	}
	return t.check()
}
