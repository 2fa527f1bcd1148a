package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const (
	fieldTypes = "Schema_Field_Type"
	// currentTime is the default value that stands for the time of the insert.
	currentTime = "CURRENT_TIMESTAMP"
)

// A field belongs to a table, or to the files of a bucket.
type field struct {
	ID             string     `json:"id,omitempty"`
	Name           string     `json:"name"`
	DisplayName    string     `json:"displayName,omitempty"`
	Description    string     `json:"description,omitempty"`
	Ordinal        int        `json:"ordinal"`
	Type           reference  `json:"type"`
	Precision      *int       `json:"precision,omitempty"`
	Scale          *int       `json:"scale,omitempty"`
	ParseFormat    string     `json:"parseFormat,omitempty"`
	DefaultValue   *scalar    `json:"defaultValue,omitempty"`
	BusinessObject *reference `json:"businessObject,omitempty"`
	Required       bool       `json:"required"`
	ExternalID     bool       `json:"externalId"`
	OperationKey   *bool      `json:"useAsOperationKey,omitempty"`
}

// A scalar is a string, or the text of a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(text []byte) error {
	switch {
	case text[0] == '"':
		return json.Unmarshal(text, (*string)(s))
	case bytes.ContainsAny(text, "[{"):
		return errors.New("a defaultValue is a string, a number or a boolean")
	}
	*s = scalar(text)
	return nil
}

// typeName is the API's nearest type.
func typeName(t catalog.Type) string {
	switch bits := t.Bits(); {
	case t.IsText(), t.IsBytes(), t.Kind == catalog.JSON, t.Kind == catalog.Time:
		return "Text"
	case t.IsTime():
		return "Date"
	case t.Kind == catalog.Bit && t.Size == 1:
		return "Boolean"
	case bits > 32, bits == 32 && t.Unsigned, t.Kind == catalog.Bit:
		return "Long"
	case bits > 0, t.Kind == catalog.Year:
		return "Integer"
	}
	return map[catalog.Kind]string{
		catalog.Decimal: "Numeric", catalog.Double: "Double", catalog.Boolean: "Boolean",
		catalog.Currency: "Currency", catalog.Instance: "Instance", catalog.MultiInstance: "Multi_Instance",
	}[t.Kind]
}

func showFields(t *catalog.Table) (fields []field) {
	for i, f := range t.AllFields() {
		shown := field{
			ID: idOf("field "+strings.ToLower(f.Name), t.Name), Name: f.Name, DisplayName: f.Label(), Description: f.Comment, Ordinal: i + 1,
			Type: choice(fieldTypes, typeName(f.Type)), ParseFormat: f.Format, Required: f.Required, ExternalID: t.InKey(f),
		}
		if f.Type.Kind == catalog.Decimal {
			shown.Precision, shown.Scale = &f.Type.Size, &f.Type.Scale
		}
		if f.Type.Object != "" {
			shown.BusinessObject = &reference{f.Type.Object, f.Type.Object}
		}
		if f.Default != nil && f.Default.Now {
			shown.DefaultValue = new(scalar(currentTime))
		} else if f.HasConstantDefault() {
			shown.DefaultValue = new(scalar(f.Default.Text))
		}
		fields = append(fields, shown)
	}
	return fields
}

// kind returns the kind of type that a field asks for.
func (f field) kind() (catalog.Kind, error) {
	kind, known := map[string]catalog.Kind{
		"text": catalog.Text, "numeric": catalog.Decimal, "decimal": catalog.Decimal, "integer": catalog.Int, "long": catalog.BigInt,
		"double": catalog.Double, "boolean": catalog.Boolean, "date": catalog.Date, "currency": catalog.Currency,
		"instance": catalog.Instance, "multiinstance": catalog.MultiInstance,
	}[fold(f.Type.chosen())]
	if !known {
		return "", data.Invalid("fields.type", "field %s: type.id is %s= and Text, Numeric, Decimal, Integer, Long, Double, Boolean, Date, Currency, Instance or Multi_Instance, and not %q",
			f.Name, fieldTypes, f.Type.chosen())
	}
	return kind, nil
}

// sqlType returns a field's type. One that the API would show the same way stays
// as it was, so that sending a table back does not turn VARCHAR(20) into TEXT.
func (f field) sqlType(old catalog.Field) (t catalog.Type, err error) {
	was := old.Type
	if t.Kind, err = f.kind(); err != nil {
		return t, err
	}
	switch t.Kind {
	case catalog.Decimal:
		if f.Precision == nil && f.Scale == nil {
			t.Size, t.Scale = 26, 6
			break
		}
		if t.Size, t.Scale = *cmp.Or(f.Precision, new(catalog.MaxPrecision)), *cmp.Or(f.Scale, new(0)); t.Size < 1 || t.Scale < 0 {
			return t, data.Invalid("fields.precision", "field %s: precision is from 1 to 38, and scale from 0 to the precision", f.Name)
		}
		t.Unsigned, t.Float = was.Unsigned && was.Kind == catalog.Decimal, was.Float
		return t, nil
	case catalog.Instance, catalog.MultiInstance:
		object := cmp.Or(f.BusinessObject, &reference{ID: was.Object})
		if t.Object = cmp.Or(object.Descriptor, object.chosen()); catalog.CheckName("", t.Object) != nil {
			t.Object = catalog.DeriveName(t.Object)
		}
		if t.Object == "" {
			return t, data.Invalid("fields.businessObject", "field %s is an instance, and needs a businessObject with a descriptor or an id", f.Name)
		}
		return t, nil
	case catalog.Date:
		if letters := unquoted(f.ParseFormat); strings.Contains(letters, "S") {
			t = catalog.Type{Kind: catalog.DateTime, Scale: 6}
		} else if strings.ContainsAny(letters, "Hh") {
			t.Kind = catalog.DateTime
		}
		if t.Kind != catalog.Date && was.Kind == catalog.Date && f.ParseFormat != old.Format { // it gains a time
			return t, nil
		}
	default:
	}
	if was.Kind != "" && typeName(was) == typeName(t) {
		return was, nil
	}
	return t, nil
}

// unquoted is the letters of a date pattern that are not literal text.
func unquoted(pattern string) (letters string) {
	for i, part := range strings.Split(pattern, "'") {
		if i%2 == 0 {
			letters += part
		}
	}
	return letters
}

// format is a field's date pattern, in which D and Y mean what d and y do.
func (f field) format() string {
	parts := strings.Split(f.ParseFormat, "'")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("D", "d", "Y", "y").Replace(parts[i])
	}
	return strings.Join(parts, "'")
}

// label is the display name to store, which is none if it only repeats the name.
func label(displayName, name string) string {
	if displayName == name {
		return ""
	}
	return displayName
}

// inOrder sorts fields by their ordinals, or leaves them as listed if none has one.
func inOrder(fields []field) ([]field, error) {
	fields = slices.SortedStableFunc(slices.Values(fields), func(a, b field) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	if len(fields) == 0 || len(fields) > catalog.MaxFields+len(catalog.SystemFields()) {
		return nil, data.Invalid("fields", "fields lists from 1 to %d fields", catalog.MaxFields)
	}
	seen := map[string]bool{}
	for i, f := range fields {
		var problem string
		switch {
		case f.Name == "":
			problem = "every field needs a name"
		case seen[strings.ToLower(f.Name)]:
			problem = fmt.Sprintf("two fields have the name %s", f.Name)
		case fields[len(fields)-1].Ordinal != 0 && (f.Ordinal < 1 || i > 0 && f.Ordinal == fields[i-1].Ordinal):
			problem = fmt.Sprintf("field %s needs an ordinal of its own, from 1", f.Name)
		}
		seen[strings.ToLower(f.Name)] = true
		if problem != "" {
			return nil, data.Invalid("fields", "%s", problem)
		}
	}
	return fields, nil
}

func (f field) isSystem() bool {
	_, ok := catalog.SystemField(f.Name)
	return ok
}
