package job

import (
	"iter"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
)

// At is a moment in a table's past: just after an activity, or else a time.
// The zero value is now.
type At struct {
	Activity *int64
	Time     *time.Time
	// Ever is all the moments that are kept at once: each row in every version that it has had.
	Ever bool
}

// Rows is a table's rows, as far as a reader may have them.
type Rows struct {
	Table    *catalog.Table
	Relation query.Relation
	Count    int64
	Exact    bool // or else Count is not known
	// Restricted says that a row policy or a mask binds the reader.
	Restricted bool
}

// Rejects is an activity's rejected rows, as far as a reader may have them.
type Rejects struct {
	Fields []catalog.SourceField // of each reject's Values
	All    iter.Seq2[catalog.Reject, error]
}

// Fetched is rows from a connection, copied into a transaction so that its
// queries can use them. They last until it next changes a table, or ends.
type Fetched struct {
	Fields []catalog.Field
	Rows   query.Relation // nil where only the fields were asked for
	Count  int64
	// Misleading names the fields of files that stay text although they hold numbers
	// or dates, since some cell is none or they could be read in two ways.
	Misleading []string
	Dialects   []source.Dialect // of those files
}

// A Finding is what inference has to say of a source's field, beside its type.
type Finding struct {
	// Sample is the cell that has made the field TEXT, or else its first value.
	Sample *string
	// Note says what had to be assumed, or why the field is TEXT.
	Note string
}
