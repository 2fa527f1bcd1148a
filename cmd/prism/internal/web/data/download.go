package data

import (
	"context"
	"io"
	"net/http"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/cmd/prism/internal/render"
)

// byteOrderMark starts a CSV file, or else Excel takes UTF-8 for the local code page.
const byteOrderMark = "\uFEFF"

// serveCSV streams a statement's result as a download. If that fails halfway
// it aborts the response, so that a part cannot pass for the whole.
func (c *Conn) serveCSV(ctx context.Context, w http.ResponseWriter, name, statement string) error {
	file := &download{w: w, name: name}
	err := c.with(ctx, func(db *client.Client) error { return db.Query(ctx, statement, render.New("csv", false, file)) })
	if err != nil && file.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

type download struct {
	w     http.ResponseWriter
	name  string
	begun bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
		if _, err := io.WriteString(d.w, byteOrderMark); err != nil {
			return 0, err
		}
	}
	return d.w.Write(p)
}
