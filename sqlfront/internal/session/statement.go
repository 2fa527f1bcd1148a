package session

import (
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/diagnostics"
	"github.com/prism/prism/sqlfront/internal/origin"
)

// A Statement is the part of a session that lasts for one statement. CommandBegin
// replaces it whole, so that nothing can be left over for the next. A fork has a copy.
type Statement struct {
	// Diagnosed is what the statement before this one has left.
	Diagnosed diagnostics.Counts
	// Unwatch stops the reading by which the server learns that the client has left, until resumed.
	Unwatch func() (resume func())

	// Changing is the rows of a table that it changes without reading, which takes no SELECT.
	Changing *job.Rows
	// Foreign, in a fork that evaluates a query expression, fetches each table in it.
	Foreign func(table string) (*job.Fetched, error)

	// Origins is where the columns of its result come from, if it is a SELECT.
	Origins []origin.Origin
	// Affected, unless nil, is its ROW_COUNT().
	Affected *int64
	// RolledBack says that its failure ended the transaction.
	RolledBack bool

	parameters []parameter // of the task whose SQL it runs
	intent     Intent
	views      expansions
	conflict   bool // it lost one, and with it the transaction
}

// Lists reports whether the statement only lists or describes things, as SHOW does.
func (s *Statement) Lists() bool { return s.intent == Listing }
