package console

import (
	"html/template"
	"strings"
)

// catalogFunctions are the ways to spell values that the pages of catalogRoutes add.
func catalogFunctions() template.FuncMap {
	return template.FuncMap{
		"days":   dayCount,
		"commas": func(names []string) string { return strings.Join(names, ", ") },
	}
}

func dayCount(days int64) string {
	if days == 1 {
		return "1 day"
	}
	return number(days) + " days"
}
