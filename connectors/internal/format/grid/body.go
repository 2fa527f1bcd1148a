package grid

import (
	"bytes"
	"cmp"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
)

// byteOrderMark starts the header of each file that has been joined to another.
const byteOrderMark = "\ufeff"

// A Scan reads the rows below a header anew. A row is good until the next.
type Scan = iter.Seq2[*Row, error]

// A Body tells which rows below a header are not data. It is safe for concurrent use.
//
// Rows are judged in any order and on many threads, but what a total or a
// footnote is depends on the rows around it. So each row is screened by itself,
// and the first that is suspect has the whole file surveyed in order.
// A file with no such row is never read twice.
type Body struct {
	detect bool
	width  int
	footer int64 // the first line that skip_footer leaves out
	units  int64 // the line of the row of units, if there is one
	// repeated has the rows above the data, which come again where files are joined.
	repeated []Row
	headings words

	columns columns
	// keys has the columns that say whose row it is, and that the data fills.
	keys   []int
	screen *screen

	survey func() ([]source.Skip, error)
}

// Body readies the judging of the rows that a layout's header is over.
func (r Rules) Body(layout Layout, rows Scan) (*Body, error) {
	isErrorFile := slices.ContainsFunc(layout.Fields, func(f catalog.SourceField) bool { return f.Name == source.ErrorCode })
	b := &Body{detect: r.SkipFooter != 0 && !isErrorFile, width: len(layout.Fields), footer: math.MaxInt64, headings: words{}}
	if r.SkipFooter > 0 {
		var err error
		if b.footer, err = footerLine(rows, r.SkipFooter); err != nil {
			return nil, err
		}
	}
	b.learn(layout)
	b.survey = sync.OnceValues(func() ([]source.Skip, error) { return b.surveyAll(rows, max(r.SkipFooter, 0)) })
	return b, nil
}

// footerLine returns the line on which the last n rows start.
func footerLine(rows Scan, n int) (int64, error) {
	var last []int64
	for row, err := range rows {
		if err != nil {
			return 0, err
		}
		last = append(last[max(0, len(last)+1-n):], row.Line)
	}
	if len(last) == 0 {
		return math.MaxInt64, nil
	}
	return last[0], nil
}

// learn finds what the table's data is like, from its first rows.
func (b *Body) learn(layout Layout) {
	for _, row := range layout.head {
		for i := range row.Cells {
			if cell := row.trimmed(i); kindOf(cell) == word {
				b.headings.add(cell)
			}
		}
	}
	if len(b.headings) > 0 { // a row of data may well equal a header of numbers
		b.repeated = slices.Concat(layout.head, layout.titles)
	}
	sample := slices.DeleteFunc(slices.Clone(layout.sample), func(row Row) bool { return row.Line >= b.footer || b.repeats(&row) })
	if len(layout.head) > 0 && len(sample) > 1 && namesUnit(&sample[0]) && isUnits(&sample[0], describe(firstTable(sample[1:], b.width), b.width)) {
		b.units, b.repeated, sample = sample[0].Line, append(b.repeated, sample[0]), sample[1:]
	}
	b.columns = describe(firstTable(sample, b.width), b.width)
	b.keys = findKeys(b.columns, sample)
	b.screen = newScreen(b.columns, b.keys, b.headings)
}

// firstTable returns the rows above any gap that is followed by a row without values.
func firstTable(rows []Row, width int) []Row {
	for i := 1; i < len(rows); i++ {
		if !rows[i].AfterGap {
			continue
		}
		if values, _ := describe(rows[:min(i, 5)], width).compare(&rows[i]); values == 0 {
			return rows[:i]
		}
	}
	return rows
}

// Judge returns what a row is if it is not data. An error is a row, here or
// elsewhere in the file, that has two readings.
func (b *Body) Judge(row *Row) (source.NotData, error) {
	switch {
	case row.Line >= b.footer:
		return source.Footer, nil
	case !b.detect:
		return "", nil
	case row.Line == b.units:
		return source.Units, nil
	case b.screen.passes(row):
		return "", nil
	case b.repeats(row):
		return source.RepeatedHeader, b.checkRepeat(row)
	case !b.mayBeTotal(row) && b.noteOf(row) == noNote && !b.mayStartTable(row):
		return "", nil
	}
	skips, err := b.survey()
	if i, found := slices.BinarySearchFunc(skips, row.Line, func(s source.Skip, line int64) int { return cmp.Compare(s.Line, line) }); found {
		return skips[i].What, err
	}
	return "", err
}

// repeats reports whether a row is the header again, or one of the rows that go with it.
func (b *Body) repeats(row *Row) bool {
	return slices.ContainsFunc(b.repeated, func(above Row) bool {
		for i := range max(len(row.Cells), len(above.Cells)) {
			cell := row.trimmed(i)
			if marked, ok := bytes.CutPrefix(cell, []byte(byteOrderMark)); ok {
				cell = bytes.Trim(marked, `"`) // a quote after the mark has opened nothing
			}
			if !bytes.EqualFold(cell, above.trimmed(i)) {
				return false
			}
		}
		return true
	})
}

// checkRepeat doubts the heading of a single column of words, which may be one of them.
func (b *Body) checkRepeat(row *Row) error {
	if b.width > 1 || b.columns[0].isTyped() {
		return nil
	}
	return catalog.BadSource.Errorf("line %d could be data, or the header again; take it out, or give OPTIONS (skip_footer = 0) to load every row", row.Line)
}

// Suits reports whether cells could be a row of the table: none is a word in a column of values.
func (b *Body) Suits(cells [][]byte) bool {
	for i, cell := range cells[:min(len(cells), b.width)] {
		if b.columns[i].isTyped() && kindOf(bytes.TrimSpace(cell)) == word {
			return false
		}
	}
	return true
}

// isHollow reports whether a row leaves one of the keys empty.
func (b *Body) isHollow(row *Row) bool {
	return !all(b.keys, row.fills)
}
