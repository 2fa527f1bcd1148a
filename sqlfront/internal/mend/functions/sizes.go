package functions

import (
	"strings"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/sqlfront/internal/mend/functions/jsonpath"
	"github.com/prism/prism/sqlfront/internal/mend/heap"
)

// MaxValue is the most bytes in a value, which is max_allowed_packet.
const MaxValue = 64 << 20

// A cost is the memory that a function needs.
type cost struct {
	// perByte is how many bytes it allocates, at most, for each byte of its arguments.
	perByte int64
	// result, unless nil, tells the bytes of a result that may be any number of times longer than those.
	result func(v []Value) int64
}

// Costs for each byte of the arguments.
const (
	asCharacters = 10 // a text as runes, and the result
	asKey        = 24 // four bytes for each character, in hexadecimal
	asDocument   = 48 // a tree, in which [1,1,…] has a node for every two bytes
)

// costs has each function whose cost is not asCharacters, and each of go-mysql-server's whose cost is not small.
var costs = map[string]cost{
	"length": {}, "char_length": {}, "cast": {},

	"concat":     {result: TotalSize},
	"concat_ws":  {result: func(v []Value) int64 { return TotalSize(v[1:]) + size(v[0])*int64(len(v)-2) }},
	"make_set":   {perByte: 2, result: TotalSize},
	"export_set": {perByte: 2, result: func(v []Value) int64 { return 64 * TotalSize(v[1:]) }},
	"repeat":     {result: func(v []Value) int64 { return repeatedSize(size(v[0]), as[int64](v[1])) }},
	"space":      {result: func(v []Value) int64 { return repeatedSize(1, as[int64](v[0])) }},
	"lpad":       {perByte: asCharacters, result: paddedSize},
	"rpad":       {perByte: asCharacters, result: paddedSize},
	"replace":    {perByte: 1, result: replacedSize},
	"hex":        {perByte: 8},
	"to_base64":  {perByte: 8},
	"uncompress": {perByte: 1100}, // zlib packs that well

	"date_format": {perByte: asKey}, "time_format": {perByte: asKey},
	"find_in_set": {perByte: asKey}, "inet_aton": {perByte: asKey}, "substring_index": {perByte: asKey},
	"regexp_replace": {perByte: asKey},
}

func costOf(name string) (c cost, stated bool) {
	switch {
	case strings.HasPrefix(name, "json_"), name == "as document", name == TableRows:
		return cost{perByte: asDocument}, true
	case strings.HasPrefix(name, CollationKey):
		return cost{perByte: asKey}, true
	}
	if c, stated = costs[name]; !stated {
		c.perByte = asCharacters
	}
	return c, stated
}

// bounded computes a result, unless that needs more memory than is free. As in
// MySQL, one that is longer than MaxValue is NULL, or an error in a strict statement.
func (d *definition) bounded(ctx *sql.Context, args []Value, compute func() (Value, error)) (Value, error) {
	var expected int64
	if d.cost.result != nil {
		expected = d.cost.result(args)
	}
	if expected > MaxValue {
		return nil, d.tooLong(ctx)
	}
	if err := heap.Require(expected+d.cost.perByte*TotalSize(args), d.name); err != nil {
		return nil, err
	}
	v, err := compute()
	if err == nil && size(v) > MaxValue && !d.givesKey {
		return nil, d.tooLong(ctx)
	}
	return v, err
}

func (d *definition) tooLong(ctx *sql.Context) error {
	return longResult.raise(ctx, "Result of %s() was larger than max_allowed_packet (%d)", d.name, MaxValue)
}

// size is the bytes of a text, or about those of a document as text. Other values are small.
func size(value Value) int64 {
	switch v := value.(type) {
	case string:
		return int64(len(v))
	case []byte:
		return int64(len(v))
	case types.JSONDocument:
		return documentSize(v.Val, 0)
	}
	return 0
}

// documentSize adds to a count, and stops past MaxValue: documents share their parts, and so can be of any size.
func documentSize(node jsonpath.Node, count int64) int64 {
	count += 2
	switch n := node.(type) {
	case []jsonpath.Node:
		for i := 0; i < len(n) && count <= MaxValue; i++ {
			count = documentSize(n[i], count)
		}
	case map[string]jsonpath.Node:
		for name, member := range n {
			if count > MaxValue {
				break
			}
			count = documentSize(member, count+int64(len(name)))
		}
	default:
		count += size(n)
	}
	return count
}

// TotalSize is the bytes of the texts and documents among some values.
func TotalSize(values []Value) (total int64) {
	for _, v := range values {
		total += size(v)
	}
	return total
}

func repeatedSize(unit, times int64) int64 { return unit * max(0, min(times, MaxValue+1)) }

// paddedSize takes each character of the padding to be of its average length.
func paddedSize(v []Value) int64 {
	s, unit := as[string](v[0]), as[string](v[2])
	if unit == "" {
		return 0
	}
	missing := max(as[int64](v[1]), 0) - characters(s)
	return size(s) + repeatedSize(size(unit), missing)/characters(unit)
}

func replacedSize(v []Value) int64 {
	s, old := textOf(v[0]), textOf(v[1])
	if old == "" || size(v[2]) <= size(old) {
		return size(s)
	}
	return size(s) + int64(strings.Count(s, old))*(size(v[2])-size(old))
}

// textOf reads the text or the bytes that one of go-mysql-server's functions is given.
func textOf(v Value) string {
	if bytes, ok := v.([]byte); ok {
		return string(bytes)
	}
	return as[string](v)
}
