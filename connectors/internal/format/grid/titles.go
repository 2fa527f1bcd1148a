package grid

import (
	"bytes"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/internal/format/header"
)

// maxTitles is how many rows may be above the header.
const maxTitles = 30

// locate returns the index of the header, which is its best guess even with an
// error. Passing over a row of data would lose it silently, so only rows that
// look like titles are passed over.
func (r Rules) locate(rows []Row) (int, error) {
	if r.SkipLines != Detect {
		return 0, nil
	}
	if at, ok := r.locateByNames(rows[:min(len(rows), maxTitles)]); ok {
		return at, nil
	}
	at, err := locateByShape(rows)
	if err != nil {
		return at, err
	}
	if isValues(rows, at) {
		return at, catalog.BadSource.Errorf("line %d holds values, so the file seems to have no header; give OPTIONS (header = false) and FIELDS (name type, …), "+
			"or OPTIONS (skip_lines = %d) if that line is the header", rows[at].Line, rows[at].Line-1)
	}
	if r.SkipFooter != 0 && isSecondHeader(rows, at+1) {
		return at, errTwoHeaders(&rows[at], &rows[at+1])
	}
	return at, nil
}

// isSecondHeader reports whether the row under a header would do as well as that one. As a row of
// data it would make text of each column of values, which all the rows below it agree in.
func isSecondHeader(rows []Row, at int) bool {
	if at+2 >= len(rows) {
		return false
	}
	upper, row, body := &rows[at-1], &rows[at], below(rows, at)
	names := row.strings()[:row.used()]
	if row.filled() < upper.used() || !distinct(names) || !all(names, func(name string) bool { return kindOf([]byte(name)) == word }) {
		return false
	}
	if !isHeadings(rows, at) || !all(rows[at+1:at+3], func(next Row) bool { return body.holdValues(&next) }) {
		return false
	}
	return !slices.Equal(names, upper.strings()[:upper.used()]) && !isUnits(row, body) && !newTwoRows(rows, at-1).isHeader()
}

// locateByNames finds the row with the most names that the load knows. The rows above
// it must fill fewer cells, unless it is just a pair of such names.
func (r Rules) locateByNames(top []Row) (best int, ok bool) {
	const pair = 2
	most := 0
	for i, row := range top {
		size := row.filled()
		belowTitles := all(top[:i], func(above Row) bool { return above.filled() < size })
		if !belowTitles && size != pair {
			continue // as most rows do, before the slow test of their names
		}
		if known := r.known(row.strings()); known > most && (belowTitles || known == pair) {
			best, most = i, known
		}
	}
	return best, most > 0
}

// locateByShape finds the header by how many cells the rows fill.
func locateByShape(rows []Row) (int, error) {
	full := firstFull(rows)
	if at, err := widerHeader(rows, full); at != full || err != nil {
		return at, err
	}
	if full > 0 && !rows[full].AfterGap {
		return narrowerHeader(rows, full)
	}
	return full, nil
}

// firstFull finds the first row that is about as full as the data.
func firstFull(rows []Row) int {
	typical := typicalSize(rows)
	for i, row := range rows[:min(len(rows), maxTitles)] {
		size := row.filled()
		full := size >= typical || size > 2 && size*2 > typical
		if full && !bytes.HasSuffix(row.Cell(0), []byte(":")) || hasBlankCorner(rows, i, typical) {
			return i
		}
	}
	return 0
}

// typicalSize is how many cells the middle row fills. Lines of one cell above a
// gap do not count, since the titles of a short table may outnumber its rows.
func typicalSize(rows []Row) int {
	if i := slices.IndexFunc(rows, func(row Row) bool { return row.filled() > 1 }); i > 0 && i < min(maxTitles, len(rows)-1) && rows[i].AfterGap {
		rows = rows[i:]
	}
	sizes := make([]int, len(rows))
	for i, row := range rows {
		sizes[i] = row.filled()
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}

// hasBlankCorner reports whether a row names every column but those of the
// rows' own names, as the header of pandas and R does.
func hasBlankCorner(rows []Row, at, typical int) bool {
	row := &rows[at]
	blanks, size := row.first(), row.filled()
	if blanks == 0 || blanks+size != row.used() || row.used() < typical || at+1 == len(rows) || rows[at+1].AfterGap {
		return false
	}
	return isValues(rows, at+1) || size > 1 && !isHeadings(rows, at+1)
}

// narrowerHeader looks at the narrower rows right above the first full one.
// They are titles, or else the start of a table whose rows grow wider.
func narrowerHeader(rows []Row, full int) (int, error) {
	above, start := &rows[full-1], full-1
	for start > 0 && !rows[start].AfterGap && rows[start-1].filled() >= min(above.filled(), 2) {
		start--
	}
	switch {
	case isValues(rows, full):
		return start, nil
	case isHeadings(rows, full), isTitle(above), newTwoRows(rows, full-1).isHeader():
		return full, nil
	case full-start > 1 && len(above.Cells) < len(rows[full].Cells):
		return start, nil // the wider rows are rejected, so none is lost
	}
	return full, errTwoHeaders(&rows[start], &rows[full])
}

func errTwoHeaders(upper, lower *Row) error {
	return catalog.BadSource.Errorf("the header could be on line %d or on line %d; give OPTIONS (skip_lines = %d) or (skip_lines = %d)",
		upper.Line, lower.Line, upper.Line-1, lower.Line-1)
}

// isTitle reports whether a narrow row is not a header by its own shape: it is
// one cell, cells set apart, a caption, or a sentence that its commas have cut.
func isTitle(row *Row) bool {
	size := row.filled()
	return size < 2 || size < row.used() || isCaption(row.trimmed(0)) || bytes.HasPrefix(row.Cell(1), []byte(" "))
}

// isCaption reports whether a cell starts as remarks do, or announces something with a colon.
func isCaption(cell []byte) bool {
	return bytes.IndexAny(cell, "#*†©`") == 0 || bytes.HasSuffix(cell, []byte(":")) || bytes.Contains(cell, []byte(": "))
}

// below describes the columns of a row, by the rows under it.
func below(rows []Row, at int) columns {
	const enough = 20
	return describe(rows[at+1:min(at+1+enough, len(rows))], min(len(rows[at].Cells), header.MaxFields))
}

// isValues reports whether a row holds values like those under it. The last row
// has none under it, and holds values if it has a number that is not a year.
func isValues(rows []Row, at int) bool {
	row := &rows[at]
	if at+1 < len(rows) {
		return below(rows, at).holdValues(row)
	}
	return !numbersColumns(row) && slices.ContainsFunc(describe(rows[at:], row.used()), func(c column) bool { return c.kind == number && !c.years })
}

// isHeadings reports whether a row has headings over the values under it.
func isHeadings(rows []Row, at int) bool {
	_, headings := below(rows, at).compare(&rows[at])
	return headings > 0 && !isValues(rows, at)
}
