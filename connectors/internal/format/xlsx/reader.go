package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/format/grid"
	"github.com/prism/prism/connectors/source"
)

// A reader cuts a table into blocks. A record's line is its row in the sheet.
type reader struct {
	*sheet
	table *table
	view  grid.Row // of the sheet's row
	ended bool
}

func (t *table) read() (*reader, error) {
	book, err := openWorkbook(t.file)
	if err != nil {
		return nil, err
	}
	s, err := book.openSheet(t.outline)
	if err != nil {
		_ = book.Close()
		return nil, err
	}
	return &reader{sheet: s, table: t}, nil
}

func (r *reader) Close() error { return errors.Join(r.sheet.Close(), r.book.Close()) }

// nextRow reads the next row below the header, or returns io.EOF.
func (r *reader) nextRow() error {
	for !r.ended {
		err := r.next()
		r.ended = err == io.EOF
		if err != nil {
			return err
		}
		if r.row.number >= r.table.BodyLine {
			r.row.view(&r.view, r.table.margin, len(r.table.Fields))
			return nil
		}
	}
	return io.EOF
}

// rows reads the rows below the header in order.
func (t *table) rows(yield func(*grid.Row, error) bool) {
	r, err := t.read()
	if err != nil {
		yield(nil, err)
		return
	}
	defer r.Close()
	for {
		if err := r.nextRow(); err == io.EOF || !yield(&r.view, err) || err != nil {
			return
		}
	}
}

func (r *reader) Next(b *source.Block) error {
	t := r.table
	b.Reset(t.file.Name, r.row.number+1, len(t.Fields))
	b.UTF8 = true // as the stream has checked
	for !b.Full() {
		err := r.nextRow()
		if err == io.EOF && b.LineCount > 0 {
			break
		}
		if err != nil {
			return err
		}
		switch what, err := t.body.Judge(&r.view); {
		case err != nil:
			return err
		case what != "":
			b.Skips = append(b.Skips, source.Skip{Line: r.row.number, What: what})
		default:
			t.add(b, &r.row)
		}
		b.LineCount = r.row.number - b.FirstLine + 1
	}
	return nil
}

func (t *table) add(b *source.Block, r *row) {
	first, flaw := len(b.Cells), source.Flaw{Line: r.number}
	var surplus []string
	for _, c := range r.cells {
		field, text := c.column-t.margin, r.text[c.start:c.end]
		switch inside := field >= 0 && field < b.Width; {
		case inside && c.kind == source.Bad:
			b.PadNulls(first + field)
			b.Cells = append(b.Cells, b.StoreBad(text, r.problem(c)))
		case inside:
			b.PadNulls(first + field)
			b.AppendTyped(text, c.kind)
		case !t.AllowExtra && !c.uncalculated:
			surplus = append(surplus, string(text))
			if flaw.Code == "" {
				flaw.Code = catalog.FieldCount
				flaw.Message = fmt.Sprintf("expected %d fields, but %s%d holds %.200q, under no header", b.Width, columnName(c.column), r.number, text)
			}
		}
	}
	// A load that reads none of such a row's formulas would make a row of NULLs of it.
	if !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.uncalculated }) {
		flaw.Code, flaw.Message = catalog.Malformed, r.problem(r.cells[0]).Error()
	}
	if flaw.Code == "" {
		b.PadNulls(first + b.Width)
		b.EndRecord(r.number)
		return
	}
	flaw.Values = b.Values(b.Cells[first:])
	if last := &flaw.Values[b.Width-1]; surplus != nil {
		*last = new(*cmp.Or(*last, new("")) + "," + strings.Join(surplus, ","))
	}
	b.Cells, b.Flaws = b.Cells[:first], append(b.Flaws, flaw)
}

// problem says why a Bad cell has no value.
func (r *row) problem(c cell) error {
	if c.uncalculated {
		return catalog.Malformed.Errorf("the formula in %s%d was saved without its result; open the workbook in Excel and save it again", columnName(c.column), r.number)
	}
	return catalog.BadValue.Errorf("%s%d holds the error %.20s; mend its formula, or give OPTIONS (null = '%.20[3]s')", columnName(c.column), r.number, r.text[c.start:c.end])
}
