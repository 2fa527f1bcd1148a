package data

import (
	"context"
	"fmt"
	"net/http"
)

// A CellChange is a field's value before and after, in one row. Nil is NULL.
type CellChange struct {
	Type, Key, Field string
	Old, New         *string
}

func readCellChange(r row) CellChange {
	return CellChange{r.text("change_type"), r.text("row_key"), r.text("field"), r.cell("old_value"), r.cell("new_value")}
}

// A FieldChange is a row of SHOW CHANGES … SUMMARY. A total is empty for a field that is no number.
type FieldChange struct {
	Field                   string
	Rows                    int64
	NullsBefore, NullsAfter int64
	TotalBefore, TotalAfter string
}

func showChanges(id int64) string { return fmt.Sprint("SHOW CHANGES FOR ACTIVITY ", id) }

// ChangedCells lists some of the cells that an activity changes, in order of key.
func (c *Conn) ChangedCells(ctx context.Context, id int64, skip, limit int) ([]CellChange, error) {
	g, _, err := c.pick(ctx, fmt.Sprint(showChanges(id), " LIMIT ", skip+limit), limit, func(n int64) bool { return n >= int64(skip) })
	cells := make([]CellChange, len(g.Cells))
	for i, values := range g.Cells {
		cells[i] = readCellChange(row{g.Columns, values})
	}
	return cells, err
}

// ChangedFields sums up an activity's changes by field, the most changed first.
func (c *Conn) ChangedFields(ctx context.Context, id int64) ([]FieldChange, error) {
	return list(ctx, c, showChanges(id)+" SUMMARY", func(r row) FieldChange {
		return FieldChange{r.text("field"), r.int("rows_changed"), r.int("nulls_before"), r.int("nulls_after"), r.text("total_before"), r.text("total_after")}
	})
}

// ServeChanges streams all the cells that an activity changes as a download.
func (c *Conn) ServeChanges(ctx context.Context, w http.ResponseWriter, id int64) error {
	return c.serveCSV(ctx, w, fmt.Sprintf("activity-%d-changes.csv", id), showChanges(id))
}
