package grid

import (
	"bytes"
	"slices"
)

// fewTitles is how many short lines pass for titles without being captions. More are likelier to be a list.
const fewTitles = 4

// widerHeader looks below a row that is as full as the typical one, and yet may be a title: where
// the data is short or has many empty cells, the typical row is no fuller than a title is. The
// header is then the first row that names more columns.
func widerHeader(rows []Row, at int) (int, error) {
	first := &rows[at]
	top := rows[at:min(len(rows)-1, maxTitles)] // a header has a row under it
	n := slices.IndexFunc(top, func(row Row) bool { return row.filled() > first.filled() && row.used() > first.used() })
	if n < 0 {
		return at, nil
	}
	titles, wider := top[:n], at+n
	if !all(titles, func(row Row) bool { return isTitle(&row) }) || !mayBeHeader(rows, wider) {
		return at, nil
	}
	body := rows[wider+1:]
	reaching := count(body, func(row Row) bool { return row.used() > first.used() })
	switch {
	case all(titles, func(row Row) bool { return isCaption(row.trimmed(0)) }):
		return wider, nil
	case len(titles) > fewTitles:
		return at, nil
	case rows[wider].AfterGap, isHeadings(rows, wider), 2*reaching > len(body):
		return wider, nil
	case len(first.Cells) < rows[wider].used(): // the wider rows are rejected, so none is misread
		return at, nil
	}
	return at, errTwoHeaders(first, &rows[wider])
}

// mayBeHeader reports whether a row has no values, and is no sentence that its commas have cut.
func mayBeHeader(rows []Row, at int) bool {
	row := &rows[at]
	isValue := func(c column) bool { return c.kind == code || c.kind == number && !c.years }
	return !bytes.HasPrefix(row.Cell(1), []byte(" ")) && !isValues(rows, at) && !slices.ContainsFunc(describe(rows[at:at+1], row.used()), isValue)
}
