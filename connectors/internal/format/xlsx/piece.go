package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/prism/prism/connectors/source"
)

// errCut ends the XML of a piece that another follows. It is an error only within a row.
var errCut = errors.New("a row is not closed")

// A piece is a run of whole rows of a sheet, which can be parsed without the rows before them.
type piece struct {
	*lookups
	xml []byte
	// after is what comes after the XML: errCut, io.EOF, or why no more could be read.
	after  error
	parsed chan struct{}

	rows  []storedRow
	cells []storedCell
	text  []byte
	// err follows the rows. It is nil if another piece does, and io.EOF if they are the sheet's last.
	err error

	stream   *stream
	stored   contents // of the cell being read
	unstyled style
}

// A storedRow is what a row's own XML says.
type storedRow struct {
	number     int64
	numbered   bool // or else it follows the row before
	first, end int  // of its cells
	sums       []sum
	err        error
}

// A storedCell is one that has a value, as a span of its piece's text or of the shared strings.
type storedCell struct {
	cell
	shared bool
}

// parse runs on a goroutine of its own, where a panic would end the server.
func (p *piece) parse() {
	defer close(p.parsed)
	defer func() {
		if cause := recover(); cause != nil {
			p.err = damaged(fmt.Errorf("%v", cause))
		}
	}()
	p.rows, p.cells, p.text = p.rows[:0], p.cells[:0], p.text[:0]
	p.stream = newStream(io.NopCloser(bytes.NewReader(p.xml)))
	p.stream.end = p.after
	p.err = p.readRows()
}

func (p *piece) readRows() error {
	for {
		start, err := p.stream.next("row", "sheetData")
		if errors.Is(err, errCut) {
			return nil
		}
		if err != nil {
			return err
		}
		r := storedRow{first: len(p.cells)}
		if number := start.attribute("r"); len(number) > 0 {
			r.number, _ = strconv.ParseInt(string(number), 10, 64)
			r.numbered = true
		}
		r.err = p.readCells(&r)
		r.end = len(p.cells)
		p.rows = append(p.rows, r)
		if r.err != nil {
			return r.err
		}
	}
}

func (p *piece) readCells(r *storedRow) error {
	for last := -1; len(p.text) <= maxItem; {
		token, err := p.stream.token()
		if err != nil {
			return err
		}
		if !starts(token, "c") {
			if ends(token, "row") {
				return nil
			}
			continue
		}
		start := readCellTag(token.Bytes, last+1)
		if start.column <= last || start.column >= maxColumns {
			return damaged(errors.New("its cells are out of order"))
		}
		if err := p.readCell(r, start); err != nil {
			return err
		}
		last = start.column
	}
	return errLongItem
}

func (p *piece) readCell(r *storedRow, start cellTag) error {
	if err := p.stream.read(&p.stored, "c"); err != nil {
		return err
	}
	text, stored, kind, uncalculated := p.text, p.stored.text, source.Text, false
	if p.stored.hasFormula {
		if sum, ok := sumOf(p.stored.formula, start.column); ok {
			r.sums = append(r.sums, sum)
		}
		var err error
		if uncalculated, err = p.lacksResult(start.kind); err != nil {
			return err
		}
	}
	switch {
	case uncalculated:
		text, kind = append(append(text, '='), p.stored.formula...), source.Bad
	case len(stored) == 0:
		// Many programs write NULL as an empty text, so it takes an apostrophe to mean one.
		if start.kind != "inlineStr" || !p.style(start).apostrophe {
			return nil
		}
	case start.kind == "s":
		return p.addShared(start.column, stored)
	case start.kind == "b" && string(stored) == "1":
		text = append(text, "TRUE"...)
	case start.kind == "b" && string(stored) == "0":
		text = append(text, "FALSE"...)
	case start.kind == "" || start.kind == "n":
		text, kind = p.appendNumeric(text, p.style(start))
	case start.kind == "d":
		text, kind = append(text, stored...), source.Date
	case start.kind == "e":
		text, kind = append(text, stored...), source.Bad
	default:
		text = append(text, stored...)
	}
	p.cells = append(p.cells, storedCell{cell: cell{column: start.column, start: len(p.text), end: len(text), kind: kind, uncalculated: uncalculated}})
	p.text = text
	return nil
}

// addShared copies nothing, since a little XML may refer to a great deal of text.
func (p *piece) addShared(column int, index []byte) error {
	start, end, ok := p.strings.span(index)
	if !ok {
		return damaged(errors.New("a cell's text is missing"))
	}
	if end > start {
		p.cells = append(p.cells, storedCell{cell: cell{column: column, start: start, end: end}, shared: true})
	}
	return nil
}

func (p *piece) style(cell cellTag) *style {
	if cell.style < 0 || cell.style >= len(p.styles) {
		return &p.unstyled
	}
	return &p.styles[cell.style]
}

// appendNumeric appends a cell that is stored as a number. A time of day and an
// id with leading zeros are text.
func (p *piece) appendNumeric(dst []byte, style *style) ([]byte, source.Kind) {
	if !style.date && !style.clock && style.mask == "" && !p.stored.hasFormula {
		if short, ok := shortDecimal(p.stored.text); ok {
			return append(dst, short...), source.Number
		}
	}
	f, err := strconv.ParseFloat(string(p.stored.text), 64)
	if err != nil {
		return append(dst, p.stored.text...), source.Text
	}
	if style.date || style.clock {
		text, ok := (calendar{p.book.Properties.Date1904}).appendTime(dst, f, style)
		if ok && slices.Contains(text[len(dst):], '-') {
			return text, source.Date
		}
		if ok {
			return text, source.Text
		}
	}
	if p.stored.hasFormula {
		f = style.withoutNoise(f)
	}
	text := appendNumber(dst, p.stored.text, f, style)
	if style.mask != "" && f == math.Trunc(f) {
		return text, source.Text
	}
	return text, source.Number
}
