// Package job holds the types in which the SQL layer asks the engine for work,
// and the one interface by which the engine asks back.
package job

import (
	"context"
	"io"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
)

// An Upload fetches a file from a client. One that is cut short must not end in io.EOF.
type Upload func(ctx context.Context, path string) (io.ReadCloser, error)

// A Request asks for a change to be run, explained or described.
type Request struct {
	// Task names a saved change. Without a name, Change is the change.
	Task   catalog.Name
	Change catalog.Change
	// Revises names the saved task whose place Change takes in a dry run.
	Revises catalog.Name
	// Values is those that are given for the task's parameters.
	Values catalog.Values
	// With, unless nil, is the files to read in place of the change's own.
	With   *catalog.Source
	Upload Upload
	// Download takes the file of an export to a LOCAL FILE.
	Download io.Writer

	DryRun     bool
	Async      bool
	Full       bool
	Hold       bool // the run waits for approval, whatever it holds
	Label      string
	Expect     *int64
	Correcting int64 // the activity whose error file is being loaded
}

// An Edit is an SQL statement that changes rows, lowered to the rows themselves.
type Edit struct {
	Table     catalog.Name
	Operation catalog.Operation
	Needs     catalog.Rights
	Source    string // what the activity shows as its source
	Fields    []catalog.Field
	// Now is the statement's time, in the zone of its times and defaults. If it is zero, that is UTC.
	Now time.Time
	// Rows has a value for each of Fields, as MySQL spells it. Unless the
	// operation is Insert or ReplaceRows, the WPA_RowID of the row to change (NULL
	// to insert one) comes next, and then whether to delete that row.
	Rows *source.Stream
	// Query, unless nil, is the same rows as the store can compute them.
	Query *query.Changes
	// Ignore, unless nil, is told of each bad or duplicate row, which is then
	// rejected. Without it such a row fails the statement.
	Ignore func(error)
	// OnDuplicate, unless nil, decides what an Insert does. It gets each new
	// row's fields, and then the WPA_RowID and fields of the stored row with the
	// same external ID, equal IDs together. It returns Rows for all the fields.
	OnDuplicate func(pairs batch.Reader) *source.Stream
	// Assign, unless nil, is OnDuplicate for a stored row that only one new row meets. From the
	// columns of a pair it makes each field's new value, or returns nil if a store cannot compute those.
	Assign func(pair []query.Expr) []query.Expr

	// Carried is those of the fields that a row which is updated may have only as they are stored, since the statement does not set them.
	Carried []catalog.Field
	// Compile, unless nil, gives the defaults that are expressions the meaning that they have in the statement's session.
	Compile func(context.Context, Formula) (*batch.Expression, error)
	// KeepsZero says that a 0 for an AUTO_INCREMENT field is a value, and does not ask for a number.
	KeepsZero bool
	// InsertID is set by the engine: the first number that the edit has given a row or else, without Numbered, the last that a row has brought.
	InsertID uint64
	Numbered bool
}

// A Container is one of a user's file containers.
type Container struct {
	Name    string
	Files   []source.File // which cannot be opened
	Comment string
	Expires time.Time
}
