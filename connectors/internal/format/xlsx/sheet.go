package xlsx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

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
	book    *workbook
	outline *outline
	xml     *stream
	strings sharedStrings
	styles  []style
	merger  merger

	row    row
	stored contents // of the cell being read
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
	s = &sheet{book: w, outline: o, merger: merger{ahead: o.merges, open: map[int]merged{}}}
	if s.styles, err = w.styles(); err != nil {
		return nil, err
	}
	if s.strings, err = w.sharedStrings(); err != nil {
		return nil, err
	}
	s.xml, err = w.stream(o.part)
	return s, err
}

func (s *sheet) Close() error { return s.xml.Close() }

// next reads the next row that is not empty, or returns io.EOF.
func (s *sheet) next() error {
	previous := s.row.number
	for s.row.cells = s.row.cells[:0]; len(s.row.cells) == 0; {
		start, err := s.xml.next("row", "sheetData")
		if err != nil {
			return err
		}
		number := s.row.number + 1
		if r := start.attribute("r"); len(r) > 0 {
			number, _ = strconv.ParseInt(string(r), 10, 64)
		}
		if number <= s.row.number || number > maxRows {
			return damaged(fmt.Errorf("row %d follows row %d", number, s.row.number))
		}
		s.row.number, s.row.text, s.row.claim = number, s.row.text[:0], grid.NoClaim
		if err := s.readCells(); err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
	}
	s.row.afterGap = s.row.number > previous+1
	if s.outline.totals[s.row.number] {
		s.row.claim = grid.Totals
	}
	return s.merger.fill(&s.row)
}

func (s *sheet) readCells() error {
	for last := -1; len(s.row.text) <= maxItem; {
		token, err := s.xml.token()
		if err != nil {
			return err
		}
		if ends(token, "row") {
			return nil
		}
		if !starts(token, "c") {
			continue
		}
		start := readCellTag(token.Bytes, last+1)
		if start.column <= last || start.column >= maxColumns {
			return damaged(errors.New("its cells are out of order"))
		}
		if err := s.readCell(start); err != nil {
			return err
		}
		last = start.column
	}
	return errLongItem
}

func (s *sheet) readCell(start cellTag) error {
	if err := s.xml.read(&s.stored, "c"); err != nil {
		return err
	}
	c, text, stored, kind := cell{column: start.column, start: len(s.row.text)}, s.row.text, s.stored.text, start.kind
	if s.stored.hasFormula {
		s.row.claim = max(s.row.claim, claimOf(s.stored.formula, c.column, s.row.number))
		var err error
		if c.uncalculated, err = s.lacksResult(kind); err != nil {
			return err
		}
	}
	switch {
	case c.uncalculated:
		text, c.kind = append(append(text, '='), s.stored.formula...), source.Bad
	case len(stored) == 0:
		// Many programs write NULL as an empty text, so it takes an apostrophe to mean one.
		if kind == "inlineStr" && s.style(start).apostrophe {
			c.end = c.start
			s.row.cells = append(s.row.cells, c)
		}
		return nil
	case kind == "s":
		shared, ok := s.strings.at(stored)
		if !ok {
			return damaged(errors.New("a cell's text is missing"))
		}
		text = append(text, shared...)
	case kind == "b" && string(stored) == "1":
		text = append(text, "TRUE"...)
	case kind == "b" && string(stored) == "0":
		text = append(text, "FALSE"...)
	case kind == "" || kind == "n":
		text, c.kind = s.appendNumeric(text, s.style(start))
	case kind == "d":
		text, c.kind = append(text, stored...), source.Date
	case kind == "e":
		text, c.kind = append(text, stored...), source.Bad
	default:
		text = append(text, stored...)
	}
	s.row.text, c.end = text, len(text)
	if c.end > c.start {
		s.row.cells = append(s.row.cells, c)
	}
	return nil
}

func (s *sheet) style(cell cellTag) style {
	if cell.style < 0 || cell.style >= len(s.styles) {
		return style{}
	}
	return s.styles[cell.style]
}

// appendNumeric appends a cell that is stored as a number. A time of day and an
// id with leading zeros are text.
func (s *sheet) appendNumeric(dst []byte, style style) ([]byte, source.Kind) {
	f, err := strconv.ParseFloat(string(s.stored.text), 64)
	if err != nil {
		return append(dst, s.stored.text...), source.Text
	}
	if style.date || style.clock {
		text, ok := (calendar{s.book.Properties.Date1904}).appendTime(dst, f, style)
		if ok && slices.Contains(text[len(dst):], '-') {
			return text, source.Date
		}
		if ok {
			return text, source.Text
		}
	}
	if s.stored.hasFormula {
		f = style.withoutNoise(f)
	}
	text := appendNumber(dst, s.stored.text, f, style)
	if style.mask != "" && f == math.Trunc(f) {
		return text, source.Text
	}
	return text, source.Number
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
