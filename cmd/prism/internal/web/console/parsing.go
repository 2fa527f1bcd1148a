package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// none stands in a form for an option that is given as the empty string.
const none = "(none)"

// A fileOption is one option in the form. Its Value is empty while the option is not given.
type fileOption struct {
	Name, Label, Hint string
	// Choices are values and their labels. Without any it is text, unless it is a Flag.
	Choices [][2]string
	Flag    bool
	Value   string
}

// controls are the options for files, of which the first few are always in sight.
func controls() []fileOption {
	detect := func(choices ...[2]string) [][2]string { return append([][2]string{{"", "Detect"}}, choices...) }
	type c = [2]string
	return []fileOption{
		{Name: "delimiter", Label: "Delimiter", Choices: detect(c{",", "Comma"}, c{";", "Semicolon"}, c{"\t", "Tab"}, c{"|", "Bar"})},
		{Name: "header", Label: "Header row", Choices: []c{{"", "Names the fields"}, {"false", "None"}}},
		{Name: "encoding", Label: "Encoding", Choices: []c{
			{"", "Unicode"}, {"utf-8", "UTF-8, rejecting other bytes"}, {"utf-16le", "UTF-16"}, {"windows-1252", "Western"},
			{"windows-1250", "Central European"}, {"windows-1251", "Cyrillic"}, {"macintosh", "Mac Roman"}, {"shift_jis", "Shift JIS"},
		}},
		{Name: "decimal_separator", Label: "Decimal separator", Choices: detect(c{".", "Period"}, c{",", "Comma"})},
		{Name: "date_format", Label: "Date format", Hint: "Detect"},

		{Name: "format", Label: "File format", Choices: detect(c{"delimited", "Delimited"}, c{"xlsx", "Excel"}, c{"parquet", "Parquet"}, c{"json", "JSON"}, c{"jsonl", "JSON Lines"}, c{"mysql", "MySQL client output"})},
		{Name: "skip_lines", Label: "Lines to skip", Hint: "Detect"},
		{Name: "skip_footer", Label: "Last rows to skip", Hint: "Detect"},
		{Name: "quote", Label: "Quote", Choices: []c{{"", "Double"}, {"'", "Single"}, {none, "None"}}},
		{Name: "escape", Label: "Escape character", Hint: "None"},
		{Name: "comment", Label: "Comments start with", Hint: "None"},
		{Name: "thousands_separator", Label: "Thousands separator", Choices: detect(c{",", "Comma"}, c{".", "Period"}, c{" ", "Space"}, c{"'", "Apostrophe"}, c{none, "None"})},
		{Name: "null", Label: "Text for no value", Hint: "Such as N/A"},
		{Name: "sheet", Label: "Sheet", Hint: "The first"},
		{Name: "trim", Label: "Trim spaces around text", Flag: true},
		{Name: "round", Label: "Round extra digits", Flag: true},
		{Name: "allow_extra_fields", Label: "Ignore extra cells", Flag: true},
		{Name: "allow_missing_fields", Label: "Allow short rows", Flag: true},
	}
}

const controlsInSight = 5

// fillControls puts options into the form. Those that it has no control for become lines of text.
func fillControls(offered []fileOption, options []catalog.Option) (rest string) {
	for _, o := range options {
		if o.Value == "" {
			o.Value = none
		}
		i := slices.IndexFunc(offered, func(c fileOption) bool { return c.Name == o.Name })
		if i < 0 {
			rest += o.Name + " = " + o.Value + "\n"
			continue
		}
		c := &offered[i]
		c.Value = o.Value
		if c.Choices != nil && !slices.ContainsFunc(c.Choices, func(choice [2]string) bool { return choice[0] == o.Value }) {
			c.Choices = append(c.Choices, [2]string{o.Value, o.Value})
		}
	}
	return rest
}

// readOptions reads the controls, and then the lines, which overrule them.
func (v *visit) readOptions() (options []catalog.Option, err error) {
	add := func(name, value string) {
		options = slices.DeleteFunc(options, func(o catalog.Option) bool { return o.Name == name })
		if value == none {
			value = ""
		}
		options = append(options, catalog.Option{Name: name, Value: value})
	}
	for _, c := range controls() {
		if value := v.PostForm.Get("option." + c.Name); value != "" {
			add(c.Name, value)
		}
	}
	for line := range strings.Lines(v.field("settings")) {
		if name, value, found := strings.Cut(line, "="); found {
			add(strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value))
		} else if line = strings.TrimSpace(line); line != "" {
			err = data.Refuse(http.StatusBadRequest, "a setting is written name = value, and not %q", line)
		}
	}
	return options, err
}
