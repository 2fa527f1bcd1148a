package batch

import "github.com/prism/prism/catalog"

// An Expression computes a value from some fields of a source's rows.
type Expression struct {
	Inputs []int // the source fields that it reads
	Type   catalog.Type
	// Eval returns the value for one row of the inputs, spelled as Format
	// spells it, or nil for NULL. It is not safe for concurrent use.
	Eval func(inputs Batch, row int, file string) ([]byte, error)
}
