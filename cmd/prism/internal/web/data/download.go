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

const csvMediaType = "text/csv; charset=utf-8"

// serveCSV streams the result of a statement that cannot be exported, such as a SHOW, as a download.
func (c *Conn) serveCSV(ctx context.Context, w http.ResponseWriter, name, statement string) error {
	file := &download{w: w, name: name, mediaType: csvMediaType, start: byteOrderMark}
	return c.serve(ctx, statement, render.New("csv", false, file), file)
}

// serve gives a statement's result to a sink that writes a download, and kills the statement if the browser leaves.
// If it fails halfway it aborts the response, so that a part cannot pass for the whole.
func (c *Conn) serve(ctx context.Context, statement string, sink client.Sink, file *download) error {
	patient, release, err := c.killing(ctx)
	if err != nil {
		return err
	}
	defer release()
	err = c.with(patient, func(db *client.Client) error { return db.Query(patient, statement, sink) })
	if err != nil && file.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

// A download is a response that is a file. Until it has begun, the response can still be an error's.
type download struct {
	w               http.ResponseWriter
	name, mediaType string
	start           string // the file's first bytes
	begun           bool
}

func (d *download) begin() error {
	if d.begun {
		return nil
	}
	d.begun = true
	d.w.Header().Set("Content-Type", d.mediaType)
	d.w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	_, err := io.WriteString(d.w, d.start)
	return err
}

func (d *download) Write(p []byte) (int, error) {
	if err := d.begin(); err != nil {
		return 0, err
	}
	return d.w.Write(p)
}
