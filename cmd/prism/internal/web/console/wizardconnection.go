package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// selectors lists the ways to say what a type of connection is to read, the usual one first.
func selectors(connectionType string) []catalog.Selector {
	switch connectionType {
	case "WEBHOOK":
		return nil
	case "WORKDAY_REPORT":
		return []catalog.Selector{catalog.ByReport}
	case "S3", "GCS", "AZURE_BLOB", "SFTP":
		return []catalog.Selector{catalog.ByPattern, catalog.ByQuery, catalog.ByObject}
	}
	return []catalog.Selector{catalog.ByQuery, catalog.ByObject}
}

func isStore(c data.Connection) bool { return slices.Contains(selectors(c.Type), catalog.ByPattern) }

// isStoreFiles reports whether a source is the files of a connection, and not the answer to a query.
func (v *visit) isStoreFiles(s catalog.Source) (bool, error) {
	if s.Kind != catalog.ConnectionSource || s.Selector == catalog.ByQuery {
		return false, nil
	}
	all, err := v.db.Connections(v.Context())
	return slices.ContainsFunc(all, func(c data.Connection) bool { return strings.EqualFold(c.Name, s.Connection) && isStore(c) }), err
}

func (v *visit) connectionSettings(form *sourceForm, first catalog.Source) error {
	all, err := v.db.Connections(v.Context())
	if err != nil {
		return err
	}
	from := form.Source
	form.Connections = slices.DeleteFunc(all, func(c data.Connection) bool { return selectors(c.Type) == nil })
	i := slices.IndexFunc(form.Connections, func(c data.Connection) bool { return strings.EqualFold(c.Name, from.Connection) })
	if i < 0 {
		return nil
	}
	form.Connection = form.Connections[i].Name
	offered := selectors(form.Connections[i].Type)
	from.Selector = cmp.Or(from.Selector, offered[0])
	labels := map[catalog.Selector]string{catalog.ByQuery: "Query expression", catalog.ByPattern: "File pattern", catalog.ByObject: "Object", catalog.ByReport: "Report"}
	by := control{Widget: menu, Name: "selector", Label: "Read by", Choices: choicesOf(offered, func(s catalog.Selector) choice { return choice{string(s), labels[s]} })}
	what := control{Widget: code, Name: "text", Label: "What to read"}
	if from.Selector == catalog.ByReport {
		what = control{Name: "text", Label: "Report"}
	}
	form.Settings = []setting{
		settingAt(by, &from.Selector, cmp.Or(first.Selector, offered[0]), asText[catalog.Selector]()).shownIf(len(offered) > 1),
		settingAt(what, &from.Text, first.Text, asText[string]()),
	}
	return nil
}
