package job

import (
	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// An Erasure asks for some rows to be removed from all that is kept of a table.
type Erasure struct {
	Table catalog.Name
	// Condition compiles the condition over a row with some fields. Its value is "1" for a row that meets it.
	Condition func(over []catalog.Field) (*batch.Expression, error)
	// DryRun counts what would be removed, and changes nothing.
	DryRun bool
}

// Erased is what an erasure has removed, and what it could not reach.
type Erased struct {
	// Activity counts the table's current rows as deleted. That of a dry run has no ID.
	Activity *catalog.Activity

	OldVersions int64
	DroppedRows int64 // the rows of dropped copies, with their old versions
	HeldRows    int64
	Rejects     int64
	Activities  int64 // whose messages or statements quoted the rows

	Remnants []Remnant
}

// A Remnant is something that may still hold what has been erased.
type Remnant struct {
	Kind string // such as "table" or "rejects of activity"
	Name string // may be empty
	Why  string
}
