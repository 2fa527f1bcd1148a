package console

import (
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A field's default is typed as its plain value, as one of these words, or as an
// expression in parentheses. Quotes mark a value that would be taken for one of those.
const (
	defaultNow     = "CURRENT_TIMESTAMP"
	defaultCounter = "AUTO_INCREMENT"
	defaultHint    = "A value, an (expression), " + defaultNow + " or " + defaultCounter + ". Type '' for empty text."
)

func between(text, left, right string) (inner string, found bool) {
	inner, opens := strings.CutPrefix(text, left)
	inner, closes := strings.CutSuffix(inner, right)
	return inner, opens && closes
}

// readDefault leaves an expression unchecked.
func readDefault(text string) *catalog.Default {
	if inner, quoted := between(text, "'", "'"); quoted {
		return &catalog.Default{Text: inner}
	}
	if inner, computed := between(text, "(", ")"); computed {
		return &catalog.Default{Text: inner, Computed: true}
	}
	switch strings.ToUpper(text) {
	case "":
		return nil
	case defaultNow:
		return &catalog.Default{Now: true}
	case defaultCounter:
		return &catalog.Default{Counter: true}
	}
	return &catalog.Default{Text: text}
}

// typedDefault spells what readDefault reads.
func typedDefault(d *catalog.Default) string {
	switch {
	case d == nil:
		return ""
	case d.Now:
		return defaultNow
	case d.Counter:
		return defaultCounter
	case d.Computed:
		return "(" + d.Text + ")"
	}
	if plain := readDefault(d.Text); plain == nil || *plain != *d {
		return "'" + d.Text + "'"
	}
	return d.Text
}

func (v *visit) postedDefault(name string) (d *catalog.Default, err error) {
	if d = readDefault(v.typed(name)); d == nil || !d.Computed {
		return d, nil
	}
	if d.Text, err = script.Fragment(d.Text); err != nil {
		return nil, data.Invalid(name, "the default %s is read as SQL; put it in 'quotes' if it is text: %v", v.typed(name), err)
	}
	return d, nil
}

// defaultAttribute spells a default for ALTER COLUMN.
func defaultAttribute(d *catalog.Default) string {
	switch {
	case d == nil:
		return "DEFAULT NULL"
	case d.Counter:
		return defaultCounter
	case d.Now, d.Computed:
		return "DEFAULT " + typedDefault(d)
	}
	return "DEFAULT " + script.Text(d.Text)
}
