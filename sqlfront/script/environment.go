package script

import "github.com/prism/prism/sqlfront/internal/syntax"

// Fill puts the values of variables in place of each ${NAME} in a script's strings. It leaves those that have none, and returns their names.
func Fill(text string, lookup func(string) (string, bool)) (filled string, unset []string) {
	return syntax.FillPlaceholders(text, lookup)
}
