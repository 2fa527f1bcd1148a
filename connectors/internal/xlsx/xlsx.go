// Package xlsx reads one sheet of an Excel workbook: dates as ISO text, and
// numbers with all their digits, however their cells are formatted.
//
// It streams the sheet's XML itself. The row iterator of excelize hides whether
// a number is a date, ends without an error where the XML is damaged, and needs
// the whole file in memory.
package xlsx

import (
	"fmt"
	"io"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/header"
	"github.com/prism/prism/connectors/source"
)

// dateFormat is how a cell that holds a date is spelled.
const dateFormat = "yyyy-MM-dd[ HH:mm:ss[.SSS]]"

// Options says how to read a workbook.
type Options struct {
	header.Rules
	Sheet        string // a name or a number; empty for the first
	AllowExtra   bool
	DecimalComma bool // spell numbers with one, to match the cells that are text
}

// A table is the part of a sheet that holds the rows.
type table struct {
	Options
	header.Layout
	file   source.File
	margin int // empty columns on its left
}

// Open reads the start of a sheet, to find its fields.
func Open(f source.File, o Options) (*source.Source, error) {
	s, err := openSheet(f, o)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	t := &table{Options: o, file: f}
	if err := t.find(s); err != nil {
		if len(s.book.Sheets) > 1 {
			err = fmt.Errorf("%w; OPTIONS (sheet = '…') chooses among %s", err, s.book.sheetNames())
		}
		return nil, fmt.Errorf("sheet %q: %w", s.name, err)
	}
	if o.Sheet == "" && len(s.book.Sheets) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("sheet %q, of %d", s.name, len(s.book.Sheets)))
	}
	return &source.Source{Fields: t.Fields, Notes: t.Notes, Open: t.read}, nil
}

func (t *table) find(s *sheet) error {
	sample, err := t.sample(s)
	if err != nil {
		return err
	}
	width := 0
	t.margin = maxColumns
	for _, r := range sample {
		t.margin, width = min(t.margin, r.cells[0].column), max(width, r.cells[len(r.cells)-1].column+1)
	}
	if t.Names != nil {
		t.margin = 0
	}
	rows := make([]header.Row, len(sample))
	for i, r := range sample {
		rows[i] = header.Row{Cells: make([]string, width-t.margin), Line: r.number, Next: r.number + 1}
		for _, c := range r.cells {
			rows[i].Cells[c.column-t.margin] = string(r.text[c.start:c.end])
		}
	}
	if t.Layout, err = t.Find(rows); err == nil {
		t.markDates(sample)
	}
	return err
}

func (t *table) sample(s *sheet) (rows []row, err error) {
	for size := 0; len(rows) < header.SampleRows && size < maxItem; {
		if err := s.next(); err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		if r := s.row; r.number > int64(t.SkipLines) {
			rows, size = append(rows, row{r.number, slices.Clone(r.cells), slices.Clone(r.text)}), size+len(r.text)
		}
	}
	return rows, nil
}

// markDates gives a format to the fields that hold real dates, since one that
// is meant for text does not apply to them.
func (t *table) markDates(sample []row) {
	dates, others := map[int]bool{}, map[int]bool{}
	for _, r := range sample {
		for _, c := range r.cells {
			if field := c.column - t.margin; r.number >= t.BodyLine {
				dates[field], others[field] = true, others[field] || !c.isDate
			}
		}
	}
	for i := range t.Fields {
		if dates[i] && !others[i] {
			t.Fields[i].Format = dateFormat
		}
	}
}

type reader struct {
	*sheet
	table *table
	ended bool
}

func (t *table) read() (source.Reader, error) {
	s, err := openSheet(t.file, t.Options)
	if err != nil {
		return nil, err
	}
	return &reader{sheet: s, table: t}, nil
}

func (r *reader) Next(b *source.Block) error {
	b.Reset(r.table.file.Name, r.row.number+1, len(r.table.Fields))
	for !r.ended && !b.Full() {
		err := r.next()
		if r.ended = err == io.EOF; err != nil && !r.ended {
			return err
		}
		if !r.ended && r.row.number >= r.table.BodyLine {
			r.table.add(b, &r.row)
		}
	}
	if b.LineCount == 0 {
		return io.EOF
	}
	return nil
}

func (t *table) add(b *source.Block, r *row) {
	first, flaw := len(b.Cells), source.Flaw{Line: r.number}
	for _, c := range r.cells {
		field, text := c.column-t.margin, r.text[c.start:c.end]
		switch inside := field >= 0 && field < b.Width; {
		case inside && c.uncalculated:
			flaw.Code = catalog.Malformed
			flaw.Message = fmt.Sprintf("%s: the formula in %s%d was saved without its result; open the workbook in Excel and save it again",
				t.Fields[field].Name, columnName(c.column), r.number)
		case inside:
			b.PadNulls(first + field)
			b.AppendCell(text)
		case !t.AllowExtra && flaw.Code == "":
			flaw.Code = catalog.FieldCount
			flaw.Message = fmt.Sprintf("expected %d fields, but %s%d holds %.200q, under no header", b.Width, columnName(c.column), r.number, text)
		}
	}
	if flaw.Code == "" {
		b.PadNulls(first + b.Width)
		b.EndRecord(r.number)
		return
	}
	flaw.Values = b.Values(b.Cells[first:])
	b.Cells, b.Flaws, b.LineCount = b.Cells[:first], append(b.Flaws, flaw), r.number-b.FirstLine+1
}
