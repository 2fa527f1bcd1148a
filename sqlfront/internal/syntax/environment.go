package syntax

import (
	"regexp"
	"strings"
	"sync"
)

// A placeholder is ${NAME} within a string. With a backslash before it, it is only text.

// placeholders returns a pattern that matches one with its name, or else an escape, which it thus passes over.
var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\.|\$\{([A-Za-z_][A-Za-z0-9_]*)\}`) })

// replacePlaceholders gives replace each placeholder, with its variable and the quote that its string is in.
func replacePlaceholders(text string, replace func(placeholder, variable, quote string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	var b strings.Builder
	copied, l := 0, Lexer{Text: text}
	for t := l.Next(); t.Kind != End; t = l.Next() {
		if t.Kind != String {
			continue
		}
		b.WriteString(text[copied:t.Start])
		b.WriteString(placeholders().ReplaceAllStringFunc(t.Text, func(found string) string {
			if found[0] != '$' {
				return found
			}
			return replace(found, found[2:len(found)-1], t.Text[:1])
		}))
		copied = t.End
	}
	return b.String() + text[copied:]
}

// Placeholders lists the variables that some SQL names.
func Placeholders(text string) (variables []string) {
	replacePlaceholders(text, func(placeholder, variable, _ string) string {
		variables = append(variables, variable)
		return placeholder
	})
	return variables
}

// EscapePlaceholders respells some SQL to mean the same when it is filled as when it is not.
func EscapePlaceholders(text string) string {
	return replacePlaceholders(text, func(placeholder, _, _ string) string { return `\` + placeholder })
}

// FillPlaceholders puts variables' values in some SQL, as text. It leaves those that have none, and returns their names.
func FillPlaceholders(text string, lookup func(string) (string, bool)) (filled string, unset []string) {
	filled = replacePlaceholders(text, func(placeholder, variable, quote string) string {
		value, set := lookup(variable)
		if !set {
			unset = append(unset, variable)
			return placeholder
		}
		// A quote is doubled, which keeps it within its string under any sql_mode.
		return withinComment(strings.NewReplacer(`\`, `\\`, quote, quote+quote, "${", `\${`, "\n", `\n`, "\r", `\r`).Replace(value))
	})
	return filled, unset
}
