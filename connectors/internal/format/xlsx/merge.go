package xlsx

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/prism/prism/catalog"
)

// maxMerges bounds the memory that a sheet's merged cells take.
const maxMerges = 2_000_000

// merges returns the merged cells of a sheet that span rows, from the top. They
// are listed after the rows, which are passed over unparsed.
func (w *workbook) merges(part string) ([]area, error) {
	r, err := w.open(part)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rest := bufio.NewReaderSize(r, 64<<10)
	if err := skipTo(rest, "mergeCells"); err == io.EOF {
		return nil, nil
	} else if err != nil {
		return nil, damaged(err)
	}
	var merges []area
	for s := newStream(io.NopCloser(rest)); len(merges) <= maxMerges; {
		start, err := s.next("mergeCell", "worksheet")
		if err == io.EOF {
			slices.SortFunc(merges, func(a, b area) int { return cmp.Compare(a.top, b.top) })
			return merges, nil
		}
		if err != nil {
			return nil, err
		}
		if a := parseArea(string(start.attribute("ref"))); a.bottom > a.top {
			merges = append(merges, a)
		}
	}
	return nil, catalog.OverLimit.Errorf("it has more than 2,000,000 merged cells; save it as CSV")
}

// skipTo reads up to some text, or returns io.EOF.
func skipTo(r *bufio.Reader, text string) error {
	for {
		ahead, err := r.Peek(r.Size())
		if at := bytes.Index(ahead, []byte(text)); at >= 0 {
			_, err = r.Discard(at)
			return err
		}
		if err != nil {
			return err
		}
		_, _ = r.Discard(len(ahead) - len(text)) // they are buffered
	}
}

// A merger gives the value of a merged cell to each of its rows, in its first column.
type merger struct {
	ahead []area
	open  map[int]merged // by column
}

type merged struct {
	cell
	text   []byte
	bottom int64
}

// fill takes the rows that have a value of their own, in order.
func (m *merger) fill(r *row) error {
	find := func(column int) (int, bool) {
		return slices.BinarySearchFunc(r.cells, column, func(c cell, column int) int { return c.column - column })
	}
	for column, above := range m.open {
		if above.bottom < r.number {
			delete(m.open, column)
			continue
		}
		c := above.cell
		c.start, c.end, r.text = len(r.text), len(r.text)+len(above.text), append(r.text, above.text...)
		if len(r.text) > maxItem {
			return errLongItem
		}
		if at, covered := find(column); covered {
			r.cells[at] = c
		} else {
			r.cells = slices.Insert(r.cells, at, c)
		}
	}
	for ; len(m.ahead) > 0 && m.ahead[0].top <= r.number; m.ahead = m.ahead[1:] {
		a := m.ahead[0]
		if at, ok := find(a.left); ok && a.top == r.number {
			c := r.cells[at]
			m.open[a.left] = merged{cell: c, text: slices.Clone(r.text[c.start:c.end]), bottom: a.bottom}
		}
	}
	return nil
}
