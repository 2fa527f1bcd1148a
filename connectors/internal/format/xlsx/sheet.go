package xlsx

import (
	"fmt"

	"github.com/prism/prism/connectors/internal/format/grid"
	"github.com/prism/prism/connectors/source"
)

// Excel's own limits.
const (
	maxColumns = 1 << 14
	maxRows    = 1 << 20
)

// A sheet reads the rows of one worksheet in turn.
type sheet struct {
	lookups
	pieces pieces
	merger merger
	row    row
}

// lookups is what the cells of a sheet refer to.
type lookups struct {
	book    *workbook
	outline *outline
	strings sharedStrings
	styles  []style
}

// A row holds the cells that have a value, from left to right.
type row struct {
	number   int64
	cells    []cell
	text     []byte
	afterGap bool
	claim    grid.Claim
}

type cell struct {
	column     int // from 0
	start, end int
	kind       source.Kind
	// uncalculated is set for a formula that was saved without its result. Its text is the formula.
	uncalculated bool
}

// view shows a row's cells from a margin on as at least width cells of a grid, in the memory of into.
func (r *row) view(into *grid.Row, margin, width int) {
	cells := into.Cells[:0]
	for range max(width, r.cells[len(r.cells)-1].column+1-margin) {
		cells = append(cells, source.Null())
	}
	for _, c := range r.cells {
		if c.column >= margin && !c.uncalculated {
			cells[c.column-margin] = source.Cell{Start: int32(c.start), End: int32(c.end)}
		}
	}
	*into = grid.Row{Text: r.text, Cells: cells, Line: r.number, Next: r.number + 1, AfterGap: r.afterGap, Claim: r.claim}
}

func (w *workbook) openSheet(o *outline) (s *sheet, err error) {
	s = &sheet{lookups: lookups{book: w, outline: o}, merger: merger{ahead: o.merges, open: map[int]merged{}}}
	if s.styles, err = w.styles(); err != nil {
		return nil, err
	}
	if s.strings, err = w.sharedStrings(); err != nil {
		return nil, err
	}
	xml, err := w.open(o.part)
	s.pieces = pieces{lookups: &s.lookups, xml: xml}
	return s, err
}

func (s *sheet) Close() error { return s.pieces.Close() }

// next reads the next row that is not empty, or returns io.EOF.
func (s *sheet) next() error {
	previous := s.row.number
	for s.row.cells = s.row.cells[:0]; len(s.row.cells) == 0; {
		p, stored, err := s.pieces.nextRow()
		if err != nil {
			return err
		}
		number := s.row.number + 1
		if stored.numbered {
			number = stored.number
		}
		if number <= s.row.number || number > maxRows {
			return damaged(fmt.Errorf("row %d follows row %d", number, s.row.number))
		}
		s.row.number, s.row.text, s.row.claim = number, s.row.text[:0], grid.NoClaim
		if err := s.addCells(p, stored); err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
	}
	s.row.afterGap = s.row.number > previous+1
	if s.outline.totals[s.row.number] {
		s.row.claim = grid.Totals
	}
	return s.merger.fill(&s.row)
}

// addCells copies those of a piece's row into the sheet's.
func (s *sheet) addCells(p *piece, stored *storedRow) error {
	r := &s.row
	for i := stored.first; i < stored.end; i++ {
		c, from := &p.cells[i], p.text
		if c.shared {
			from = s.strings.text
		}
		start := len(r.text)
		r.text = append(r.text, from[c.start:c.end]...)
		if len(r.text) > maxItem {
			return errLongItem
		}
		r.cells = append(r.cells, cell{column: c.column, start: start, end: len(r.text), kind: c.kind, uncalculated: c.uncalculated})
	}
	for _, sum := range stored.sums {
		if sum.bottom < r.number {
			r.claim = max(r.claim, sum.claim)
		}
	}
	return stored.err
}

// columnIndex returns the column of a reference like AB12, from 0.
func columnIndex(reference string) int {
	n := 0
	for i := 0; i < len(reference) && reference[i] >= 'A' && n <= maxColumns; i++ {
		n = n*26 + int(reference[i]&^0x20-'A') + 1
	}
	return n - 1
}

func columnName(index int) string {
	letter := string(rune('A' + index%26))
	if index < 26 {
		return letter
	}
	return columnName(index/26-1) + letter
}
