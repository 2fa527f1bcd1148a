package console

import (
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// exportOptions has a control for each of the usual options by which a file is written, under the option's name.
func exportOptions() []control {
	return []control{
		{Widget: menu, Name: "delimiter", Label: "Delimiter", Choices: delimiters("By the name")},
		{Widget: menu, Name: "header", Label: "Header row", Choices: []choice{{"", "Names the fields"}, {"false", "None"}}},
		{Widget: menu, Name: "encoding", Label: "Encoding", Choices: append([]choice{{"", "UTF-8"}}, legacyEncodings()...)},
		{Widget: menu, Name: "decimal_separator", Label: "Decimal separator", Choices: []choice{{"", "Period"}, {",", "Comma"}}},
		{Name: "date_format", Label: "Date format", Placeholder: "yyyy-MM-dd"},
		{Widget: menu, Name: "line_ending", Label: "Line ending", Choices: []choice{{"", "LF"}, {"crlf", "CRLF, as on Windows"}}},
		{Widget: tick, Name: "bom", Label: "Mark the text as UTF-8, for Excel"},
		{Widget: tick, Name: "exact", Label: "Write text exactly, even if a spreadsheet would run it"},
		{Widget: tick, Name: "overwrite", Label: "Replace a file of the same name"},
		{Widget: code, Name: "pgp_public_key", Label: "PGP public key", Hint: "To encrypt the file, whose name must then end in .pgp, .gpg or .asc."},
	}
}

// exportFolder is the choice of the server's own folder, which is no connection.
var exportFolder = choice{"", "The server's export folder"}

// destinations lists the places to which the user may export.
func (v *visit) destinations() (places []choice, err error) {
	grants, err := v.db.Grants(v.Context())
	if err != nil {
		return nil, err
	}
	if grants.Has(catalog.ManageConnections) {
		places = append(places, exportFolder)
	}
	connections, err := v.db.Connections(v.Context())
	for _, c := range connections {
		if isStore(c) && grants.OnConnection(c.Name).Has(catalog.MayWrite) {
			places = append(places, choice{c.Name, c.Name + " (" + c.Type + ")"})
		}
	}
	return places, err
}

func (v *visit) fileSettings(d *draft) ([]settingGroup, error) {
	places, err := v.destinations()
	if err != nil {
		return nil, err
	}
	to, first := d.task.Change.To, d.first.task.Change.To
	place := control{Widget: menu, Name: "connection", Label: "Write it to", Choices: places}
	if !slices.Contains(places, exportFolder) {
		place.Required, place.Choices = true, slices.Insert(places, 0, choice{"", "Choose a connection"})
	}
	name := control{
		Name: "file", Label: "File name", Placeholder: "out/workers_{yyyy-MM-dd}.csv", Required: true,
		Hint: "Its ending gives the format: .csv, .xlsx, .parquet or .jsonl. Braces hold a parameter, or the run's date.",
	}
	changes := control{Widget: tick, Name: "changes", Label: "Write only the rows that have changed since the last run"}
	return []settingGroup{
		{"Where it goes", []setting{
			settingFor(place, to.Connection, first.Connection, asText[string](), func(connection string) {
				to.Kind, to.Connection = catalog.ConnectionSource, connection
				if connection == "" {
					to.Kind = catalog.ServerFile
				}
			}),
			settingAt(name, &to.File, first.File, asText[string]()),
			settingAt(changes, &to.Changes, first.Changes, asTick()).shownIf(d.task.Change.Source.Kind != catalog.Query),
		}},
		{"How it is written", d.optionSettings(exportOptions())},
	}, nil
}

func showFile(v *visit, d *draft, w wizardFrame) error {
	groups, err := v.fileSettings(d)
	if err != nil {
		return err
	}
	return v.showGroups(w, groups)
}

func submitFile(v *visit, d *draft) (next string, err error) {
	groups, err := v.fileSettings(d)
	if err != nil {
		return "", err
	}
	if err := v.apply(settingsOf(groups)...); err != nil || v.previewing() {
		return "", err
	}
	if d.task.Change.To.File == "" {
		return "", data.Invalid("file", "give the file a name first")
	}
	return d.pathAfter(fileStep), nil
}
