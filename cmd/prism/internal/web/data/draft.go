package data

import (
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/script"
)

// SavedTask returns a task as it was saved, and the digest by which a later save can tell that it is still so.
func (c *Conn) SavedTask(ctx context.Context, name catalog.Name) (task *catalog.Task, digest string, err error) {
	text, err := first(ctx, c, "data change task", "SHOW CREATE DATA CHANGE TASK "+Quote(name), func(r row) string { return r.text("Create Task") })
	if err != nil {
		return nil, "", err
	}
	task, err = script.ParseTask(text, name.Database)
	return task, script.Digest(text), err
}

// Sheets lists those of the workbooks in a source, which is given from the word SOURCE on. It has each name once.
func (c *Conn) Sheets(ctx context.Context, source string) (names []string, err error) {
	all, err := list(ctx, c, "PREVIEW SHEETS OF "+source, func(r row) string { return r.text("sheet") })
	for _, name := range all {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, err
}

// A ChangedRow is a row that a change would insert, update or delete, with the cells that would differ.
type ChangedRow struct {
	Type, Key string
	Cells     []CellChange
}

// PreviewChanges carries a change out and takes it back. It returns the rows that have the first so many changed cells.
func (c *Conn) PreviewChanges(ctx context.Context, change string, cells int) (rows []ChangedRow, err error) {
	grid, err := c.Query(ctx, fmt.Sprintf("PREVIEW DATA CHANGE %s LIMIT %d", change, cells))
	if err != nil {
		return nil, err
	}
	for _, values := range grid.Cells {
		cell := readCellChange(row{grid.Columns, values})
		if n := len(rows); n == 0 || rows[n-1].Type != cell.Type || rows[n-1].Key != cell.Key {
			rows = append(rows, ChangedRow{Type: cell.Type, Key: cell.Key})
		}
		if last := &rows[len(rows)-1]; cell.Field != "" {
			last.Cells = append(last.Cells, cell)
		}
	}
	return rows, nil
}
