// Package catalog holds Prism's definitions and their rules: field types,
// tables, tasks, names, and the mapping of source fields onto a table.
// It does no I/O.
//
// The JSON form of the definitions is part of the data directory's format:
// a key may be added, but never renamed or given another meaning.
package catalog

import "strings"

const (
	// DefaultDatabase is the database that a new data directory starts with.
	DefaultDatabase = "prism"
	// SystemDatabase is the read-only database in which Prism describes itself.
	SystemDatabase = "prism_system"
)

// A Name is the name in SQL of a table, view or task, with its database.
type Name struct {
	Database string `json:"database"`
	Name     string `json:"name"`
}

func (n Name) String() string { return n.Database + "." + n.Name }

// Key is equal for two names that differ only in case.
func (n Name) Key() string { return strings.ToLower(n.String()) }
