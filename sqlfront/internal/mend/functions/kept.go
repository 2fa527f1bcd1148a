package functions

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
)

// A Buffer computes an aggregate, and tells what it keeps of its rows.
type Buffer interface {
	sql.AggregationBuffer
	// Kept is about how many bytes that is.
	Kept() int64
}

// keptEntry is about the bytes of a value in a slice or a map, besides its text.
const keptEntry = 48

func (l *list) Kept() int64 { return l.kept }

func (g *group) Kept() int64 {
	switch a := g.accumulator.(type) {
	case *extreme:
		return g.kept + int64(len(as[string](a.best)))
	case *percentile:
		return g.kept + keptEntry*int64(len(a.values))
	}
	return g.kept
}

// keep copies a text, which would otherwise keep all of the batch that it came
// in, and returns the bytes that the value takes.
func keep(v Value) (Value, int64) {
	if text, ok := v.(string); ok {
		return strings.Clone(text), keptEntry + int64(len(text))
	}
	return v, keptEntry
}
