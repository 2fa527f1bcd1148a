package console

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// The engine's messages advise SQL, where the wizard has a control. What follows respells those clauses
// for display. Nothing is decided by it, and a message with no clause that it knows is shown as it is.

// optionClause matches OPTIONS with one entry, and any verb before it. A second choice may lack the word OPTIONS.
var optionClause = regexp.MustCompile(`((?:add|give|needs) )?(?:OPTIONS |\B)\((\w+) = ('(?:[^']|'')*'|[^()']*)\)`)

var pointerToRejects = regexp.MustCompile(`[.;] [Ss]ee SHOW REJECTED ROWS FOR ACTIVITY \d+|^See SHOW REJECTED ROWS FOR ACTIVITY \d+(?:\. )?`)

// withoutPointer leaves out how to list an activity's rejects, for a page that lists them.
func withoutPointer(message string) string { return pointerToRejects.ReplaceAllString(message, "") }

// controlsForClauses has the other clauses, each with the words for its control.
var controlsForClauses = []struct {
	clause  *regexp.Regexp
	control string
}{
	{regexp.MustCompile(`, as in OPTIONS \(encoding = .*`), " in Source Options"},
	{regexp.MustCompile(` and FIELDS \(name type, …\)`), ""},
	{regexp.MustCompile(`(?:add )?FIELDS \((.+?) \w+(?:\(\d\))? FORMAT '((?:[^']|'')*)'\)`), "give $1 the date format $2 in Source Options"},
	{regexp.MustCompile(`add FIELDS \(.+? type, .+? type\)`), "give each a type in Source Options"},
	{regexp.MustCompile(`add FIELDS \((.+?) type\)`), "give $1 a type in Source Options"},
	{regexp.MustCompile(`add FIELDS \((.+?) ([A-Z_]+(?:\([\d,]+\))?)\)`), "give $1 the type $2 in Source Options"},
	{regexp.MustCompile(`add MAP \(.+? = source_field\)`), "choose a source field in Mapping"},
	{regexp.MustCompile(`with MAP \(.+? = source_field\)`), "in Mapping"},
	{regexp.MustCompile(`or MAP \(.+? = NULL\)`), "or the expression NULL"},
	{regexp.MustCompile(`leave it out with MAP ONLY`), "leave it unmapped in Mapping"},
	{regexp.MustCompile(`add LATEST FILE, or WITHIN`), "in Settings, read only the newest file, or limit the rows that it may remove"},
	{regexp.MustCompile(`(?:add )?ALLOW EMPTY`), "tick “Let a source with no rows remove them all” in Settings"},
	{regexp.MustCompile(`MAX ERRORS (\d)`), "the limit of $1"},
	{regexp.MustCompile(`without MAX ERRORS`), "without a limit in Settings"},
	{regexp.MustCompile(`add USING \(\w+ = value\), or give it a DEFAULT|add USING \(\w+ = value\)`), "give it one"},
	{regexp.MustCompile(`declare it before, in PARAMETERS \(\w+ type\)`), "add it to the parameters in Source"},
	{regexp.MustCompile(`use CREATE OR REPLACE`), "give this one another name in Settings"},
	{regexp.MustCompile(`Dry run: nothing was changed(?:\. )?`), ""},
}

// advise respells a message of the engine's for the wizard.
func advise(message string) string {
	for _, c := range controlsForClauses {
		message = c.clause.ReplaceAllString(message, c.control)
	}
	return optionClause.ReplaceAllStringFunc(withoutPointer(message), func(clause string) string {
		parts := optionClause.FindStringSubmatch(clause)
		verb, name, value := parts[1], parts[2], strings.Trim(parts[3], "'")
		controls := append(fileOptions(), exportOptions()...)
		i := slices.IndexFunc(controls, func(c control) bool { return c.Name == name })
		if i < 0 {
			return clause
		}
		c := controls[i]
		label := "“" + c.Label + "”"
		if at := slices.IndexFunc(c.Choices, func(o choice) bool { return o.Value == cmp.Or(value, none) }); at >= 0 {
			value = c.Choices[at].Label
		}
		switch {
		case c.Widget == tick:
			return textIf(verb != "", "tick ") + label
		case value == "…":
			return textIf(verb != "", "set ") + label
		case verb == "":
			return label + " set to " + value
		}
		return "set " + label + " to " + value
	})
}

// advised is advise for an error.
func advised(err error) error {
	p, ok := errors.AsType[*data.Problem](err)
	if !ok {
		return err
	}
	return &data.Problem{Status: p.Status, Field: p.Field, Message: advise(p.Message)}
}
