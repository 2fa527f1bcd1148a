// Package catalog holds Prism's definitions and their rules: field types,
// tables, tasks, names, and the mapping of source fields onto a table.
// It does no I/O.
//
// The JSON form of the definitions is part of the data directory's format:
// a key may be added, but never renamed or given another meaning.
package catalog

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// DefaultDatabase is the database that a new data directory starts with.
	DefaultDatabase = "prism"
	// SystemDatabase is the read-only database in which Prism describes itself.
	SystemDatabase = "prism_system"

	maxNameLength = 255
	systemPrefix  = "WPA_"
)

// A Name is the API name of a table or task, with its database.
type Name struct {
	Database string `json:"database"`
	Name     string `json:"name"`
}

func (n Name) String() string { return n.Database + "." + n.Name }

// Key is equal for two names that differ only in case.
func (n Name) Key() string { return strings.ToLower(n.String()) }

// CheckName reports why name cannot be an API name. What says which kind of
// thing is being named.
func CheckName(what, name string) error {
	var problem string
	switch {
	case name == "":
		problem = "is empty"
	case len(name) > maxNameLength:
		problem = "is longer than 255 characters"
	case !isLetter(rune(name[0])):
		problem = "must start with a letter from A to Z"
	case strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }):
		problem = "may hold only letters, digits and underscores; free text belongs in a DISPLAY NAME"
	case hasSystemPrefix(name):
		problem = "starts with WPA_, which is kept for Prism's own fields"
	case strings.HasSuffix(name, "_"):
		problem = "must not end with an underscore"
	default:
		return nil
	}
	return BadName.Errorf("%s name %q %s", what, name, problem)
}

func checkDisplayName(name string) error {
	switch {
	case name == "":
		return nil
	case strings.TrimSpace(name) == "":
		return BadName.Errorf("display name %q is blank", name)
	case utf8.RuneCountInString(name) > maxNameLength:
		return BadName.Errorf("display name %q is longer than 255 characters", name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return BadName.Errorf("display name %q must be one line of UTF-8 text", name)
	}
	return nil
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isNameRune(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' || r == '_' }

func hasSystemPrefix(name string) bool {
	return len(name) >= len(systemPrefix) && strings.EqualFold(name[:len(systemPrefix)], systemPrefix)
}
