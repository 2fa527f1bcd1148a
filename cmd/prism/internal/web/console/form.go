package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A form is a page that makes or edits one thing. Beside each control it posts the value that the
// control was first shown with. A save can so tell what the user touched, and leave all else as it
// is by then, however a browser has respelled it and whoever has changed it meanwhile.
type form struct {
	Title, Intro, Submit string
	// Back is the page that the form belongs to, and returns to.
	Back, BackLabel string
	Section         string
	Groups          []group
	// Danger says that it destroys something.
	Danger bool
}

// A group is some controls under a heading, which may be empty.
type group struct {
	Heading  string
	Controls []control
}

func ungrouped(controls ...control) []group { return []group{{Controls: controls}} }

// A widget is how a control is drawn. The zero one is a line of text.
type widget string

const (
	prose    widget = "prose"
	code     widget = "code"
	pasted   widget = "pasted" // usually one line, but it takes a key or a certificate whole
	secret   widget = "secret" // a pasted one that is hidden, and is never sent back
	password widget = "password"
	tick     widget = "tick" // whose value is ticked or empty
	ticks    widget = "ticks"
	menu     widget = "menu"
	hidden   widget = "hidden"

	ticked = "1"
)

// A control is one question of a form.
type control struct {
	Widget                         widget
	Name, Label, Hint, Placeholder string
	Value, Was                     string
	// Choices are the only values of a menu or of ticks, and suggestions for a line.
	Choices []choice
	// Chosen is the value of ticks.
	Chosen   []string
	Required bool
	// Removable gives a secret a tick that removes it.
	Removable, Removed bool
	// WasChosen is to Chosen what Was is to Value.
	WasChosen []string
}

type choice struct{ Value, Label string }

func choicesOf[T any](items []T, of func(T) choice) []choice {
	choices := make([]choice, len(items))
	for i, item := range items {
		choices[i] = of(item)
	}
	return choices
}

func plainChoice(value string) choice { return choice{value, value} }

func tickIf(on bool) string {
	if on {
		return ticked
	}
	return ""
}

// fresh readies a control for its first showing. No widget may lose the value that it is given.
func (c control) fresh() control {
	c.Was, c.WasChosen = c.Value, c.Chosen
	if c.Widget == "" && strings.ContainsAny(c.Value, "\r\n") {
		c.Widget = prose
	}
	if c.Widget == menu && c.Value != "" && !slices.ContainsFunc(c.Choices, func(o choice) bool { return o.Value == c.Value }) {
		c.Choices = append(slices.Clone(c.Choices), plainChoice(c.Value))
	}
	return c
}

// refilled is a control as it was posted.
func (c control) refilled(v *visit) control {
	if c.Widget == secret || c.Widget == password {
		c.Removed = v.removed(c.Name)
		if v.typed(c.Name) != "" { // or the next save would go through without it
			c.Required, c.Placeholder = true, "Type it again"
		}
		return c
	}
	c.Value, c.Was = v.typed(c.Name), v.typed("was."+c.Name)
	c.Chosen, c.WasChosen = v.PostForm[c.Name], v.PostForm["was."+c.Name]
	return c
}

// typed is a posted value with its spaces, and with its line breaks as they were before the browser sent them.
func (v *visit) typed(name string) string {
	return strings.ReplaceAll(v.PostForm.Get(name), "\r\n", "\n")
}

func (v *visit) touched(name string) bool { return v.typed(name) != v.typed("was."+name) }

func (v *visit) removed(name string) bool { return v.field("remove."+name) == ticked }

// expression is the SQL that was typed into a control, fit to stand in parentheses.
func (v *visit) expression(name string) (string, error) {
	text, err := script.Fragment(v.typed(name))
	if err != nil {
		return "", data.Invalid(name, "the %s: %v", name, err)
	}
	return text, nil
}

// serveForm shows a form. Once that is posted it calls save, and shows the form again if save refuses.
func (v *visit) serveForm(f form, save func() error) error {
	var err error
	if v.Method == http.MethodPost {
		if err = save(); err == nil {
			return nil
		}
	}
	for _, g := range f.Groups {
		for i, c := range g.Controls {
			g.Controls[i] = c.fresh()
			if err != nil {
				g.Controls[i] = g.Controls[i].refilled(v)
			}
		}
	}
	return show(v, frame{Template: "form", Title: f.Title, Section: f.Section}.failing(v, err), f)
}

// commit runs a form's statement and, unless that is refused, goes to a page which says that it is done, and gives its warnings.
func (v *visit) commit(statement, path, done string) error {
	if err := v.db.Exec(v.Context(), statement); err != nil {
		return err
	}
	warnings, _ := v.db.Warnings(v.Context()) // it is done all the same
	for _, warning := range warnings {
		done += " " + sentence(strings.TrimSuffix(warning, ".")) + "."
	}
	return v.report(path, done, nil)
}

const unchanged = "Nothing was changed."
