package console

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// none stands in a form for an option that is given as the empty string.
const none = "(none)"

func legacyEncodings() []choice {
	return []choice{
		{"windows-1252", "Western"}, {"windows-1250", "Central European"}, {"windows-1251", "Cyrillic"},
		{"macintosh", "Mac Roman"}, {"shift_jis", "Shift JIS"},
	}
}

func delimiters(unset string) []choice {
	return []choice{{"", unset}, {",", "Comma"}, {";", "Semicolon"}, {"\t", "Tab"}, {"|", "Bar"}}
}

// fileOptions has a control for each option by which files are read, under the option's name. The first few are always in sight.
func fileOptions() []control {
	detect := func(choices ...choice) []choice { return append([]choice{{"", "Detect"}}, choices...) }
	return []control{
		{Widget: menu, Name: "delimiter", Label: "Delimiter", Choices: delimiters("Detect")},
		{Widget: menu, Name: "header", Label: "Header row", Choices: []choice{{"", "Names the fields"}, {"false", "None"}}},
		{Widget: menu, Name: "encoding", Label: "Encoding", Choices: append(
			[]choice{{"", "Unicode"}, {"utf-8", "UTF-8, rejecting other bytes"}, {"utf-16le", "UTF-16"}}, legacyEncodings()...,
		)},
		{Widget: menu, Name: "decimal_separator", Label: "Decimal separator", Choices: detect(choice{".", "Period"}, choice{",", "Comma"})},
		{Name: "date_format", Label: "Date format", Placeholder: "Detect"},
		{Name: "sheet", Label: "Sheet"},

		{Widget: menu, Name: "format", Label: "File format", Choices: detect(
			choice{"delimited", "Delimited"}, choice{"xlsx", "Excel"}, choice{"parquet", "Parquet"},
			choice{"json", "JSON"}, choice{"jsonl", "JSON Lines"}, choice{"mysql", "MySQL client output"},
		)},
		{Name: "skip_lines", Label: "Lines to skip", Placeholder: "Detect"},
		{Name: "skip_footer", Label: "Last rows to skip", Placeholder: "Detect"},
		{Widget: menu, Name: "quote", Label: "Quote", Choices: []choice{{"", "Double"}, {"'", "Single"}, {none, "None"}}},
		{Name: "escape", Label: "Escape character", Placeholder: "None"},
		{Name: "comment", Label: "Comments start with", Placeholder: "None"},
		{Widget: menu, Name: "thousands_separator", Label: "Thousands separator", Choices: detect(
			choice{",", "Comma"}, choice{".", "Period"}, choice{" ", "Space"}, choice{"'", "Apostrophe"}, choice{none, "None"},
		)},
		{Name: "null", Label: "Text for no value", Placeholder: "Such as N/A"},
		{Name: "list_separator", Label: "List separator", Placeholder: "Comma"},
		{Name: "records", Label: "Path to JSON records", Placeholder: "Detect"},
		{Widget: menu, Name: "swap_dates", Label: "Swap day and month back", Choices: []choice{{"", "Ask"}, {"true", "Yes"}, {"false", "No"}}},
		{Widget: tick, Name: "trim", Label: "Trim spaces around text"},
		{Widget: tick, Name: "round", Label: "Round extra digits"},
		{Widget: tick, Name: "allow_extra_fields", Label: "Ignore extra cells"},
		{Widget: tick, Name: "allow_missing_fields", Label: "Allow short rows"},
	}
}

const fileOptionsInSight = 6

// option returns the value of an option as a form has it, which is empty if the option is not given.
func option(options []catalog.Option, name string) string {
	i := slices.IndexFunc(options, func(o catalog.Option) bool { return o.Name == name })
	switch {
	case i < 0:
		return ""
	case options[i].Value == "":
		return none
	}
	return options[i].Value
}

// isGivenAs reports whether an option's value is one of the spellings of true, or of false.
func isGivenAs(value string, truth bool) bool {
	given, err := strconv.ParseBool(strings.ToLower(value))
	return err == nil && given == truth
}

func headerless(c *catalog.Change) bool { return isGivenAs(option(c.Options, "header"), false) }

func textIf(present bool, text string) string {
	if present {
		return text
	}
	return ""
}

// setOption gives an option a value as a form has it.
func (d *draft) setOption(name, value string) {
	c := &d.task.Change
	if value == "" {
		c.Options = without(c.Options, func(o catalog.Option) bool { return o.Name == name })
		return
	}
	if value == none {
		value = ""
	}
	c.Options = withEntry(c.Options, d.first.task.Change.Options, catalog.Option{Name: name, Value: value}, func(o catalog.Option) string { return o.Name })
}

// optionSetting ties a control to the option that it is named for. Spaces are part of a value.
func (d *draft) optionSetting(c control) setting {
	name := c.Name
	s := spelling[string]{asText[string]().show, func(text string) (string, error) { return text, nil }}
	switch {
	case c.Widget == tick:
		s.show = func(value string) string { return tickIf(isGivenAs(value, true)) }
		s.read = func(text string) (string, error) { return textIf(text != "", "true"), nil }
	case name == "header":
		s.show = func(value string) string { return textIf(isGivenAs(value, false), "false") }
	}
	c.Name = "option." + escaped(name)
	value, first := option(d.task.Change.Options, name), option(d.first.task.Change.Options, name)
	if shown := s.show(first); c.Widget == menu && !slices.ContainsFunc(c.Choices, func(o choice) bool { return o.Value == shown }) {
		c.Choices = append(c.Choices, plainChoice(shown))
	}
	return settingFor(c, value, first, s, func(value string) { d.setOption(name, value) })
}

// optionSettings has a setting for each of some controls. Then come one for each other option
// that the draft has or began with, such as a connection's own, and one that adds another.
func (d *draft) optionSettings(controls []control) (settings []setting) {
	for _, o := range slices.Concat(d.first.task.Change.Options, d.task.Change.Options) {
		if !slices.ContainsFunc(controls, func(c control) bool { return c.Name == o.Name }) {
			controls = append(controls, control{Name: o.Name, Label: o.Name})
		}
	}
	for _, c := range controls {
		settings = append(settings, d.optionSetting(c))
	}
	// Its name changes once it has been used, so that a page which is being previewed empties it.
	another := control{Name: fmt.Sprint("another.", len(controls)), Label: "Another option", Placeholder: "name = value"}
	return append(settings, setting{control: another, set: func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if name = strings.ToLower(strings.TrimSpace(name)); !found || name == "" {
			return data.Invalid(another.Name, "an option is written name = value, and not %q", text)
		}
		d.setOption(name, strings.TrimSpace(value))
		return nil
	}})
}
