package value

import (
	"slices"
	"time"

	"github.com/prism/prism/catalog"
)

// Halves finds a column of one sheet that a spreadsheet has half converted. One
// that expects the month first makes a date of 03/04/2024, the wrong one, and
// leaves 25/04/2024 as text. So no date cell is after the 12th, and all the text is.
type Halves struct {
	// dates would change if their day and month were swapped.
	dates, texts witnesses
	refuted      bool
}

const months = 12

// AddDate takes note of a date cell.
func (h *Halves) AddDate(cell []byte) {
	var m moment
	switch {
	case !readISO(&m, cell):
	case m.day > months:
		h.refuted = true
	case m.day != m.month:
		h.dates.add(cell)
	}
}

// AddText takes note of a cell that is text.
func (h *Halves) AddText(cell []byte) {
	var w writtenDate
	switch {
	case !w.scan(trim(cell)) || w.candidates == 0 || w.orders() == 0:
	case w.parts[0] <= months && w.parts[1] <= months:
		h.refuted = true
	default:
		h.texts.add(cell)
	}
}

// Swapped reports whether the date cells have their day and month swapped. It
// fails where they may have, and the notation does not say.
func (h *Halves) Swapped(field string, n Notation) (bool, error) {
	switch {
	case h.refuted || h.dates.count == 0 || h.texts.count == 0:
		return false, nil
	case n.SwapDates != nil:
		return *n.SwapDates, nil
	}
	date := []byte(h.dates.example[:len(time.DateOnly)])
	return false, catalog.BadDate.Errorf("%s: dates after the 12th are text, like %s, and all others are date cells, so a spreadsheet "+
		"may have swapped their day and month: %s could be %s; add OPTIONS (swap_dates = true) to swap them back, or OPTIONS (swap_dates = false)",
		field, &h.texts, date, Swap(date))
}

// Swap returns a date cell with its day and month swapped.
func Swap(cell []byte) []byte {
	if !readISO(new(moment), cell) {
		return cell
	}
	return slices.Concat(cell[:5], cell[8:10], cell[7:8], cell[5:7], cell[10:])
}
