package console

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

const (
	// firstCells and firstFields are how many of each an activity's own page shows unfolded.
	firstCells  = 15
	firstFields = 9
	// quickChanges is the most changed rows that are compared unasked, since that takes time.
	quickChanges = 200_000
	// leastLength keeps a small number's bar visible beside a huge one's.
	leastLength = 1
)

// changes is what an activity has changed or, if it is held, would change.
type changes struct {
	Fields, MoreFields []fieldChart
	Cells              []data.CellChange
	// Cut says that there are more cells, and Many that there are too many to show any unasked.
	Cut, Many bool
	// Problem is why they cannot be shown.
	Problem string
}

// A fieldChart shows one field of the whole table, before an activity and after it.
type fieldChart struct {
	Name string
	Rows int64
	// Reach draws Rows beside those of the field that changes most. It stands in for Measures where there are none.
	Reach    figure
	Measures []measure
}

// A measure is one figure of a field, as two bars.
type measure struct {
	Label         string
	Before, After figure
	// Trend words the difference, and Stark says that it is unusually large.
	Trend string
	Stark bool
}

// A figure has its bar's length as a percentage.
type figure struct {
	Text   string
	Length float64
}

// firstChanges returns nil for an activity that changes no row.
func (v *visit) firstChanges(a data.Activity) *changes {
	isHeld := a.State == catalog.Held
	switch {
	case !isHeld && !a.State.Succeeded(), a.DryRun, a.Counts.Changed() == 0 && !a.Uncounted:
		return nil
	case !isHeld && (a.Counts.Changed() > quickChanges || a.Uncounted):
		return &changes{Many: true}
	}
	cells, err := v.db.ChangedCells(v.Context(), a.ID, 0, firstCells+1)
	if err != nil {
		return &changes{Problem: v.explain(err).Message}
	}
	c := &changes{Cells: cells[:min(len(cells), firstCells)], Cut: len(cells) > firstCells}
	if err := v.chartFields(c, a); err != nil {
		return &changes{Problem: v.explain(err).Message}
	}
	return c
}

func showChanges(v *visit, a data.Activity) error {
	cells, err := turnTo(v, sampleRows, func(skip, limit int) ([]data.CellChange, error) {
		return v.db.ChangedCells(v.Context(), a.ID, skip, limit)
	})
	if err != nil {
		return err
	}
	c := &changes{Cells: cells.Items}
	if cells.Previous == "" {
		if err := v.chartFields(c, a); err != nil {
			return err
		}
	}
	return show(v, frame{Template: "changes", Title: fmt.Sprint("Changes of activity ", a.ID), Section: "activities"}, struct {
		data.Activity
		Changes *changes
		Pages   paged[data.CellChange]
	}{a, c, cells})
}

func (v *visit) chartFields(c *changes, a data.Activity) error {
	fields, err := v.db.ChangedFields(v.Context(), a.ID)
	charts := make([]fieldChart, len(fields))
	for i, f := range fields {
		reach := figure{number(f.Rows), max(leastLength, 100*float64(f.Rows)/float64(fields[0].Rows))}
		charts[i] = fieldChart{Name: f.Field, Rows: f.Rows, Reach: reach, Measures: measures(f)}
	}
	shown := min(len(charts), firstFields)
	c.Fields, c.MoreFields = charts[:shown], charts[shown:]
	return err
}

func measures(f data.FieldChange) (all []measure) {
	before, after := totalsByCode(f.TotalBefore), totalsByCode(f.TotalAfter)
	either := maps.Clone(before)
	maps.Copy(either, after)
	for _, code := range slices.Sorted(maps.Keys(either)) {
		all = append(all, compare(strings.TrimSpace("Total "+code), before[code], after[code]))
	}
	if f.NullsBefore+f.NullsAfter > 0 {
		empty := compare("Rows without a value", fmt.Sprint(f.NullsBefore), fmt.Sprint(f.NullsAfter))
		empty.Trend, empty.Stark = "", f.NullsAfter > 2*f.NullsBefore
		all = append(all, empty)
	}
	return all
}

// totalsByCode reads a total such as "10.50 EUR, 7.00 USD". That of a plain number has no code.
func totalsByCode(text string) map[string]string {
	totals := map[string]string{}
	for total := range strings.SplitSeq(text, ", ") {
		if amount, code, _ := strings.Cut(total, " "); amount != "" {
			totals[code] = amount
		}
	}
	return totals
}

// compare draws two numbers to one scale. An empty one is the total of no values.
func compare(label, before, after string) measure {
	was, _ := strconv.ParseFloat(before, 64)
	is, _ := strconv.ParseFloat(after, 64)
	draw := func(text string, n float64) figure {

		switch {
		case text == "":
			return figure{Text: "none"}
		case n == 0:
			return figure{Text: text}
		}
		return figure{grouped(text), max(leastLength, 100*math.Abs(n)/max(math.Abs(was), math.Abs(is)))}
	}
	m := measure{Label: label, Before: draw(before, was), After: draw(after, is)}
	switch ratio := is / was; {
	case before == after:
		m.Trend = "unchanged"
	case was <= 0 || is <= 0: // of which a ratio would mislead
	case ratio >= 2:
		m.Trend, m.Stark = "×"+roughly(ratio), true
	case ratio > 1:
		m.Trend = "+" + roughly(100*(ratio-1)) + "%"
	case ratio < 0.1:
		m.Trend, m.Stark = "÷"+roughly(1/ratio), true
	case ratio < 1:
		m.Trend, m.Stark = "−"+roughly(100*(1-ratio))+"%", ratio <= 0.5
	}
	return m
}

// roughly spells a positive number with two significant digits, or with all its whole ones.
func roughly(n float64) string {
	return grouped(strconv.FormatFloat(n, 'f', max(0, 1-int(math.Floor(math.Log10(n)))), 64))
}
