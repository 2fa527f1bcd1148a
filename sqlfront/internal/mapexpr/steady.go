package mapexpr

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/sqlfront/internal/mend/tree"
	"github.com/prism/prism/sqlfront/internal/pushdown"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// isSteady reports whether the expression gives equal results for equal inputs throughout a run.
func (c *compiler) isSteady() bool {
	e, err := Parse(c.ctx, c.Text)
	if err != nil {
		return false
	}
	steady := true
	tree.Visit(e, func(node ast.SQLNode) {
		call, isCall := node.(*ast.FuncExpr)
		if isSubquery(node) || isCall && (pushdown.Varies(call.Name.Lowered()) || call.Name.EqualString(syntax.Assign)) {
			steady = false
		}
	})
	return steady
}

const (
	// memoSize is about how many bytes a memo takes at most, of which each value takes entrySize beside its text and its key.
	memoSize  = 1 << 20
	entrySize = 64
)

// A memo computes a steady expression once for each file and set of inputs. Most expressions
// read a code or a date, which many rows share, or only the file's name.
type memo struct {
	compute func(batch.Row) ([]byte, error)
	values  map[string][]byte // nil once it has proved useless
	file    string            // that they are for
	size    int
	hits    int
	key     []byte
}

func newMemo(compute func(batch.Row) ([]byte, error)) *memo {
	return &memo{compute: compute, values: map[string][]byte{}}
}

func (m *memo) eval(row batch.Row) ([]byte, error) {
	if m.values == nil || slices.ContainsFunc(row.Faults, func(err error) bool { return err != nil }) {
		return m.compute(row)
	}
	if row.File != m.file {
		m.file = row.File
		m.forget()
	}
	m.key = appendKey(m.key[:0], row.Inputs, row.Index)
	if value, ok := m.values[string(m.key)]; ok {
		m.hits++
		return value, nil
	}
	value, err := m.compute(row)
	if err == nil {
		m.remember(value)
	}
	return value, err
}

// remember starts afresh when the memo is full, and gives up if it has spared fewer rows than it holds.
func (m *memo) remember(value []byte) {
	if m.size > memoSize {
		if m.hits < len(m.values) {
			m.values = nil
			return
		}
		m.forget()
	}
	m.values[string(m.key)] = bytes.Clone(value)
	m.size += len(m.key) + len(value) + entrySize
}

func (m *memo) forget() {
	clear(m.values)
	m.size, m.hits = 0, 0
}

// appendKey appends each value of a row and then its length, so that different rows have different keys.
func appendKey(key []byte, inputs batch.Batch, row int) []byte {
	for i := range inputs {
		start, length := len(key), uint32(math.MaxUint32) // for NULL
		if !inputs[i].Nulls[row] {
			key = inputs[i].Format(key, row)
			length = uint32(len(key) - start)
		}
		key = binary.LittleEndian.AppendUint32(key, length)
	}
	return key
}
