package job

import (
	"context"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
)

// SQL gives the engine the meaning of the SQL in a change, within one
// transaction and with its rights. Names without a database are looked up in
// the one that is given.
type SQL interface {
	// With returns the same, but that @name is each parameter's value.
	With(parameters catalog.Parameters) SQL
	// Value computes an expression in which NOW() is a given time. It returns nil for NULL.
	Value(ctx context.Context, database, expression string, now time.Time) (*string, error)
	// Table returns the name of the temporary table that hides a name, or else that name.
	Table(ctx context.Context, name catalog.Name) catalog.Name
	// Select runs a table, dataset or SELECT source. It may give more than the part.
	Select(ctx context.Context, from catalog.Source, part Part) (*source.Stream, error)
	// Result plans a table or SELECT source whose rows are to be written out.
	Result(ctx context.Context, from catalog.Source) (*Result, error)
	// Expression compiles a value, or a condition, over a source's fields.
	// It runs while the transaction is busy, and so may only query beside it.
	Expression(ctx context.Context, formula Formula) (*batch.Expression, error)
	// Merge starts a MERGE statement.
	Merge(ctx context.Context, database, text string) (*Edit, error)
	// Prompts works out the values of a report's PROMPTS clause.
	Prompts(ctx context.Context, database, text string) ([]connectors.Prompt, error)
	// Evaluate runs a query expression. It has no tables but those that table
	// fetches, by name.
	Evaluate(ctx context.Context, text string, table func(name string) (*Fetched, error)) (*source.Stream, error)
}

// A Formula is the expression of a MAP or of DELETE WHEN.
type Formula struct {
	Database, Text string
	Over           *catalog.Mapping
	Target         catalog.Field // which takes its value
	// Alias, unless empty, is the name that may qualify the fields, in place of "source".
	Alias string
	// Now, unless zero, is the time that the expression takes for the present.
	Now time.Time
	// Tell finds, in their cells, the types of source fields that have none.
	Tell func([]batch.Question) ([]catalog.Type, error)
}

// A Part is as much of a source as is needed. The zero value is all of it.
type Part struct {
	// Since, unless nil, is the mark before which no row is needed.
	Since *catalog.Mark
	// Only, unless nil, names the fields that are needed.
	Only []string
}
