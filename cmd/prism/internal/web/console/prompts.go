package console

import (
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
	"github.com/prism/prism/sqlfront/script"
)

// A promptRow is one prompt of a report, with the SQL that a source gives it.
type promptRow struct {
	data.Prompt
	Value string
	// Unknown says that the report no longer asks for it.
	Unknown bool
}

// Control is where its value is typed.
func (r promptRow) Control() control {
	c := control{Widget: pasted, Name: "prompt." + r.Name, Label: r.Name, Value: r.Value, Hint: r.Type}
	switch {
	case r.Unknown:
		c.Hint = "The report no longer has this prompt."
	case r.Required:
		c.Hint += ", which the report requires"
	}
	c.Placeholder = map[catalog.Kind]string{catalog.Date: "CURRENT_DATE", catalog.MultiInstance: "('one', 'another')"}[catalog.Kind(r.Type)]
	return c.fresh()
}

// A promptForm is the part of a form that has a report's prompts.
type promptForm struct {
	Rows []promptRow
	// Problem is why the report's own prompts are not among the rows.
	Problem string
}

// alias is a prompt's name without the type of id, such as !WID, that may follow it.
func alias(prompt string) string {
	name, _, _ := strings.Cut(prompt, "!")
	return name
}

// promptsOf has a row for each prompt that a source gives a value, and then for each other that its report has now.
func (v *visit) promptsOf(s catalog.Source) (form promptForm) {
	given, _ := script.ParsePrompts(s.Prompts) // which were checked when they were saved or posted
	for _, p := range given {
		form.Rows = append(form.Rows, promptRow{Prompt: data.Prompt{Name: p.Name}, Value: p.Value})
	}
	if s.Selector != catalog.ByReport || s.Text == "" {
		return form
	}
	asked, err := v.db.Prompts(v.Context(), s.Connection, s.Text)
	if err != nil {
		form.Problem = v.explain(err).Message
		return form
	}
	for i := range form.Rows {
		form.Rows[i].Unknown = true
	}
	for _, p := range asked {
		i := slices.IndexFunc(form.Rows, func(r promptRow) bool { return alias(r.Name) == alias(p.Name) })
		if i < 0 {
			form.Rows = append(form.Rows, promptRow{Prompt: p})
			continue
		}
		row := &form.Rows[i]
		row.Type, row.Required, row.Unknown = p.Type, p.Required, false
	}
	return form
}

// asksPrompts reports whether the form was posted by one of the buttons of its prompts, and so is to be shown again.
func (v *visit) asksPrompts() bool { return strings.HasSuffix(v.field("action"), "-prompts") }

// postedPrompts returns the text of PROMPTS as the form leaves it, which is the old text unless a value
// was touched. A reset drops every value, so that each prompt takes its report's default again.
func (v *visit) postedPrompts(old string) (string, error) {
	if v.field("action") == "reset-prompts" {
		return "", nil
	}
	var entries []string
	touched := false
	for _, name := range v.PostForm["prompt"] {
		control := "prompt." + name
		touched = touched || v.touched(control)
		if v.field(control) == "" {
			continue
		}
		value, err := script.Fragment(v.typed(control))
		if err != nil {
			return old, data.Invalid(control, "the prompt %s: %v", name, err)
		}
		entry := script.Text(name) + " = " + value
		if parsed, err := script.ParsePrompts(entry); err != nil || len(parsed) != 1 {
			return old, data.Invalid(control, "the prompt %s takes one value, or a list in parentheses such as ('a', 'b')", name)
		}
		entries = append(entries, entry)
	}
	if !touched {
		return old, nil
	}
	return strings.Join(entries, ", "), nil
}
