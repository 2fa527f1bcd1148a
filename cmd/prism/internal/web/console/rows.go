package console

import (
	"net/url"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/web/data"
)

// A term is one condition of the filter on a subject's rows.
type term struct {
	Field, Value string
	Test         data.Test
	// Without is the address of the same rows without it.
	Without string
}

// A rowFilter is what an address says of which rows to show, and in what order.
type rowFilter struct {
	data.Selection
	Terms []term
	// Problem is why the filter cannot be used.
	Problem string
}

// Tests lists the ways to compare a field.
func (rowFilter) Tests() []data.Test { return data.Tests() }

// Address is that of a tab with this filter.
func (f rowFilter) Address(tab string) string {
	query := url.Values{"tab": {tab}}
	for _, t := range f.Terms {
		query.Add("field", t.Field)
		query.Add("test", string(t.Test))
		query.Add("value", t.Value)
	}
	if f.SortBy != "" {
		query.Set("sort", f.SortBy)
	}
	if f.Descending {
		query.Set("descending", ticked)
	}
	return "?" + query.Encode()
}

// Sorted is the address of the rows in order of a field or, if they are in that order, in its reverse.
func (f rowFilter) Sorted(field string) string {
	f.SortBy, f.Descending = field, f.SortBy == field && !f.Descending
	return f.Address("rows")
}

func (v *visit) rowFilter(s subject, tab string) (f rowFilter, err error) {
	f.From, f.Stored = s.Name, s.Definition != nil
	if f.Fields, err = v.fieldsOf(s); err != nil {
		return f, err
	}
	known := &catalog.Table{Name: s.Name, Fields: f.Fields}
	if sorted, err := known.Field(v.query("sort")); err == nil {
		f.SortBy, f.Descending = sorted.Name, v.query("descending") != ""
	}
	query := v.URL.Query()
	names, tests, values := query["field"], query["test"], query["value"]
	if len(tests) != len(names) || len(values) != len(names) {
		return f, data.Invalid("field", "each field of a filter has a test and a value")
	}
	for i, name := range names {
		f.Terms = append(f.Terms, term{Field: name, Test: data.Test(tests[i]), Value: values[i]})
	}
	for i, t := range f.Terms {
		rest := f
		rest.Terms = slices.Delete(slices.Clone(f.Terms), i, i+1)
		f.Terms[i].Without = rest.Address(tab)
		condition, err := t.condition(known)
		if err != nil {
			f.Problem = v.explain(err).Message
		}
		f.Conditions = append(f.Conditions, condition)
	}
	return f, nil
}

func (t term) condition(table *catalog.Table) (string, error) {
	field, err := table.Field(t.Field)
	if err != nil {
		return "", data.Invalid("field", "there is no field %s", t.Field)
	}
	return data.Condition(field, t.Test, t.Value)
}

// Words is the term as a person would say it.
func (t term) Words() string {
	if t.Test == data.IsNull || t.Test == data.IsNotNull {
		return t.Field + " " + string(t.Test)
	}
	return t.Field + " " + string(t.Test) + " “" + t.Value + "”"
}

// A shownRow is a row, with the address of its history if it has one.
type shownRow struct {
	Cells   []*string
	History string
}

type rowsTab struct {
	paged[shownRow]
	Filter  rowFilter
	Columns []string
	Numeric []bool
}

func (v *visit) rowsTab(s subject) (t rowsTab, err error) {
	if t.Filter, err = v.rowFilter(s, "rows"); err != nil || t.Filter.Problem != "" {
		return t, err
	}
	t.paged, err = turnTo(v, sampleRows, func(skip, limit int) ([]shownRow, error) { return t.read(v, skip, limit) })
	if err == nil && t.Filter.Stored { // a view would be computed a second time
		t.Total, err = v.db.Count(v.Context(), t.Filter.Selection)
	}
	if err != nil {
		t.Filter.Problem = v.explain(err).Message
	}
	return t, nil
}

func (t *rowsTab) read(v *visit, skip, limit int) (rows []shownRow, err error) {
	grid, err := v.db.Rows(v.Context(), t.Filter.Selection, skip, limit)
	if err != nil {
		return nil, err
	}
	width := len(grid.Columns)
	if t.Filter.Stored {
		width--
	}
	t.Columns, t.Numeric = grid.Columns[:width], grid.Numeric
	for _, cells := range grid.Cells {
		row := shownRow{Cells: cells[:width]}
		if t.Filter.Stored {
			row.History = rowFilter{Terms: []term{{Field: "WPA_RowID", Test: data.Equals, Value: *cells[width]}}}.Address("history")
		}
		rows = append(rows, row)
	}
	return rows, nil
}

type historyTab struct {
	paged[data.Revision]
	Filter rowFilter
}

// historyTab takes the filter of the rows, so that it also finds one that has been deleted.
func (v *visit) historyTab(s subject) (t historyTab, err error) {
	if t.Filter, err = v.rowFilter(s, "history"); err != nil || t.Filter.Problem != "" || len(t.Filter.Terms) == 0 {
		return t, err
	}
	t.paged, err = turnTo(v, sampleRows, func(skip, limit int) ([]data.Revision, error) {
		return v.db.History(v.Context(), t.Filter.Selection, skip, limit)
	})
	for i, r := range t.Items {
		t.Items[i].Type = sentence(strings.ToLower(r.Type))
	}
	if err != nil {
		t.Filter.Problem = v.explain(err).Message
	}
	return t, nil
}
