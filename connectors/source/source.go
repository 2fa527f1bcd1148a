// Package source holds the types in which rows reach the engine. Whatever
// their origin, they come as blocks of text cells, so that one validator
// judges them all.
package source

import (
	"io"
	"iter"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
)

// A File is a named file that can be opened any number of times, and holds
// the same bytes each time.
type File struct {
	Name string
	Size int64
	// Modified is zero where the file's store does not tell.
	Modified time.Time
	// Changed is when the file system last saw it change, which no program can set. It is zero for other files.
	Changed time.Time
	Open    func() (Contents, error)
}

// Holders yields the name of a block's file, and each name of a file that it may be packed in.
func Holders(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(name); end > 0 && yield(name[:end]); {
			end = strings.LastIndexByte(name[:end], '/')
		}
	}
}

// IsPartOf reports whether the file of a block is the given one, or is packed in that.
func IsPartOf(name, file string) bool { return name == file || strings.HasPrefix(name, file+"/") }

// Contents is an open File.
type Contents interface {
	io.ReadCloser
	io.ReaderAt
}

// A Source is rows that can be read any number of times.
type Source struct {
	Fields []catalog.SourceField
	// Notes say what had to be detected to read the rows.
	Notes []string
	// Corrections is set when the rows come from an error file.
	Corrections bool
	// Dialects has those of its files, each once. Rows that are not text have none.
	Dialects []Dialect
	// Keyed is set when each record names its own fields, as in JSON.
	Keyed bool
	// Blank is set when there are no records, and so the fields are only those that were expected.
	Blank bool
	// Gaps has, by field, why some of the files cannot give it. That stops
	// only a load which reads the field.
	Gaps map[int]error
	Open func() (Reader, error)
}

// A Reader cuts a source into blocks, the same ones on each reading.
type Reader interface {
	// Next fills b, reusing its memory, or returns io.EOF. It leaves what work
	// it can to b.Decode, which may run beside later calls.
	Next(b *Block) error
	Close() error
}

// A Stream is rows that can be read once, such as the result of a query.
type Stream struct {
	Fields []catalog.SourceField
	// Dialects has that of the files which its text comes from, if that matters.
	Dialects []Dialect
	// Next adds one record to b with AppendCell and AppendNull, or returns io.EOF.
	Next  func(b *Block) error
	Close func() error
}

// The columns that an error file has after the source's own.
const (
	ErrorCode    = "Error Code"
	ErrorMessage = "Error Message"
	ErrorFile    = "Error File"
	ErrorLine    = "Error Line"
)
