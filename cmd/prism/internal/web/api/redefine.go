package api

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// over returns the field that a request asks for, and spells it. What the API
// does not show, such as a name in SQL or a collation, stays as it was. Was is zero for a new field.
func (f field) over(was catalog.Field) (name, definition string, err error) {
	next := was
	if was.Name == "" {
		if err := catalog.CheckName("field", f.Name); err != nil {
			return "", "", data.Invalid("fields.name", "%v", err)
		}
		next.Name = f.Name
	}
	if next.Type, err = f.sqlType(was); err != nil {
		return "", "", err
	}
	next.DisplayName, next.Comment, next.Required, next.Format = label(f.DisplayName, next.Name), f.Description, f.Required, ""
	if next.Type.IsTime() {
		next.Format = f.format()
	}
	switch value := f.DefaultValue; {
	case value == nil && was.IsGenerated(): // which is not shown
	case value != nil && *value == currentTime && next.Type.IsTime():
		next.Default = &catalog.Default{Now: true}
	case value != nil && (*value != "" || next.Type.IsText()):
		next.Default = &catalog.Default{Text: string(*value)}
	default:
		next.Default = nil
	}
	return next.Name, script.Field(was, next), nil
}
