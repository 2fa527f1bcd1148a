package data

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/connectors"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/sqlfront/script"
)

// Rejects is some of an activity's rejected rows.
type Rejects struct {
	// Fields is those of the source that the user may read.
	Fields []string
	Rows   []Reject
}

// HasSeveralFiles reports whether a line's number alone does not say where a row was.
func (r *Rejects) HasSeveralFiles() bool {
	return slices.ContainsFunc(r.Rows, func(row Reject) bool { return row.File != r.Rows[0].File })
}

// A Reject is a row of an error file. A nil cell is NULL.
type Reject struct {
	// Number counts an activity's rejects from 0, in source order.
	Number                    int64
	Cells                     []*string
	Code, Message, File, Line string
	Corrected                 bool
}

func errorColumns() []string {
	return []string{source.ErrorCode, source.ErrorMessage, source.ErrorFile, source.ErrorLine}
}

func showRejects(id int64) string { return fmt.Sprint("SHOW REJECTED ROWS FOR ACTIVITY ", id) }

// Rejects returns the first of an activity's rejected rows whose numbers are wanted.
func (c *Conn) Rejects(ctx context.Context, a Activity, limit int, wanted func(number int64) bool) (*Rejects, error) {
	g, numbers, err := c.pick(ctx, showRejects(a.ID), limit, wanted)
	if err != nil {
		return nil, err
	}
	width, isCorrected := len(g.Columns)-len(errorColumns()), a.corrected()
	rejects := &Rejects{Fields: g.Columns[:width]}
	for i, cells := range g.Cells {
		why := row{g.Columns[width:], cells[width:]}
		rejects.Rows = append(rejects.Rows, Reject{
			Number: numbers[i], Cells: cells[:width], Corrected: isCorrected(numbers[i]),
			Code: why.text(source.ErrorCode), Message: why.text(source.ErrorMessage), File: why.text(source.ErrorFile), Line: why.text(source.ErrorLine),
		})
	}
	return rejects, nil
}

// OpenRejects returns a part of those that no correction has loaded.
func (c *Conn) OpenRejects(ctx context.Context, a Activity, skip, limit int) (*Rejects, error) {
	isCorrected, open := a.corrected(), 0
	return c.Rejects(ctx, a, limit, func(number int64) bool {
		if isCorrected(number) {
			return false
		}
		open++
		return open > skip
	})
}

// corrected returns a test of whether a correction has loaded the reject of a number.
func (a Activity) corrected() func(number int64) bool {
	ranges := slices.SortedFunc(a.Corrected(), func(a, b catalog.Range) int { return cmp.Compare(a[0], b[0]) })
	return func(number int64) bool {
		i, _ := slices.BinarySearchFunc(ranges, number, func(r catalog.Range, number int64) int { return cmp.Compare(r[1]-1, number) })
		return i < len(ranges) && ranges[i][0] <= number
	}
}

// ServeErrorFile streams an activity's error file as a download.
func (c *Conn) ServeErrorFile(ctx context.Context, w http.ResponseWriter, id int64) error {
	return c.serveCSV(ctx, w, fmt.Sprintf("activity-%d-errors.csv", id), showRejects(id))
}

func (r *Rejects) errorFile() []byte {
	var header []*string
	for _, name := range slices.Concat(r.Fields, errorColumns()) {
		header = append(header, &name)
	}
	file := connectors.AppendErrorRecord([]byte(byteOrderMark), header)
	for _, row := range r.Rows {
		file = connectors.AppendErrorRecord(file, append(slices.Clip(row.Cells), &row.Code, &row.Message, &row.File, &row.Line))
	}
	return file
}

// Correct starts the correction of an activity with some of its rejects, as they have been mended.
func (c *Conn) Correct(ctx context.Context, a Activity, mended *Rejects) (Activity, error) {
	spell, err := c.correction(ctx, a)
	if err != nil {
		return Activity{}, err
	}
	err = c.with(ctx, func(db *client.Client) error {
		path := fmt.Sprintf("%s/activity-%d-mended.csv", NewID(), a.ID)
		return db.Send(ctx, path, bytes.NewReader(mended.errorFile()), func(path string) string { return spell("LOCAL FILE " + path) })
	})
	if err != nil {
		c.Close() // the driver may have hung up
		return Activity{}, err
	}
	return c.Act(ctx, "SHOW ACTIVITY LAST")
}

// CorrectFrom starts the correction of an activity with the error file in a container.
func (c *Conn) CorrectFrom(ctx context.Context, a Activity, container string) (Activity, error) {
	spell, err := c.correction(ctx, a)
	if err != nil {
		return Activity{}, err
	}
	return c.Act(ctx, spell("FILE CONTAINER "+script.Name(container)))
}

// correction returns a way to spell the statement that corrects an activity with some files.
// That goes through the activity's task if the user was granted only that task.
func (c *Conn) correction(ctx context.Context, a Activity) (spell func(files string) string, err error) {
	tasks, err := c.Tasks(ctx)
	// CORRECTING takes the operation, and all else but the files, from the activity.
	change := "INSERT INTO " + Quote(a.Table) + " SOURCE"
	if slices.ContainsFunc(tasks, func(t Task) bool { return t.RunOnly && t.Name == a.Task }) {
		change = "TASK " + Quote(a.Task) + " WITH"
	}
	return func(files string) string {
		return fmt.Sprintf("RUN DATA CHANGE %s %s ASYNC CORRECTING ACTIVITY %d", change, files, a.ID)
	}, err
}
