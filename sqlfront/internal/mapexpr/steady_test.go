package mapexpr

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
)

// textRow returns a row of texts, in which "NULL" is NULL.
func textRow(file string, texts ...string) batch.Row {
	row := batch.Row{File: file, Inputs: make(batch.Batch, len(texts))}
	for i, text := range texts {
		row.Inputs[i].Type.Kind = catalog.Text
		if text == "NULL" {
			row.Inputs[i].AppendNull()
		} else {
			row.Inputs[i].AppendText([]byte(text))
		}
	}
	return row
}

// numbering returns a memo of an expression that counts its calls, in memory that it uses again.
func numbering() *memo {
	var calls int64
	var text []byte
	return newMemo(func(batch.Row) ([]byte, error) {
		calls++
		text = strconv.AppendInt(text[:0], calls, 10)
		return text, nil
	})
}

func TestMemoComputesOnceForEachFileAndInputs(t *testing.T) {
	faulty := textRow("a", "NULL", "ab")
	faulty.Faults = []error{catalog.BadValue.Errorf("it is no number"), nil}
	m := numbering()
	var got []string
	for _, row := range []batch.Row{
		textRow("a", "a", "b"), textRow("a", "ab", ""), textRow("a", "", "ab"), textRow("a", "NULL", "ab"),
		textRow("a", "a", "b"), faulty, textRow("a", "NULL", "ab"), textRow("b", "a", "b"),
	} {
		value, err := m.eval(row)
		require.NoError(t, err)
		got = append(got, string(value))
	}
	assert.Equal(t, []string{"1", "2", "3", "4", "1", "5", "4", "6"}, got)
}

func TestMemoKeepsNULLApartFromEmptyText(t *testing.T) {
	for _, want := range [][]byte{nil, {}} {
		m := newMemo(func(batch.Row) ([]byte, error) { return want, nil })
		for range 2 {
			got, err := m.eval(textRow("", "a"))
			require.NoError(t, err)
			assert.Equal(t, want == nil, got == nil)
		}
	}
}

func TestMemoStaysSmall(t *testing.T) {
	for repeats, keptOn := range map[int]bool{1: false, 3: true} {
		m := numbering()
		for i := range 3000 * repeats {
			value, err := m.eval(textRow("", fmt.Sprintf("%1000d", i/repeats)))
			require.NoError(t, err)
			require.Equal(t, strconv.Itoa(i/repeats+1), string(value))
		}
		assert.Equal(t, keptOn, m.values != nil)
		assert.Less(t, len(m.values), memoSize/1000)
	}
}
