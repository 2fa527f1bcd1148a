package data

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/prism/prism/sqlfront/script"
)

// An Export is a kind of file that a query's rows are downloaded as.
type Export struct{ name, mediaType, options string }

// ExportAs finds the kind whose files have an ending.
func ExportAs(ending string) (e Export, found bool) {
	switch ending {
	case "csv": // without a byte order mark, Excel takes UTF-8 for the local code page
		return Export{"query.csv", csvMediaType, " OPTIONS (bom = true)"}, true
	case "xlsx":
		return Export{"query.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ""}, true
	}
	return e, false
}

// ServeExport exports a query, and streams the file as a download.
func (c *Conn) ServeExport(ctx context.Context, w http.ResponseWriter, query string, e Export) error {
	file := &download{w: w, name: e.name, mediaType: e.mediaType}
	return c.serve(ctx, "RUN EXPORT ("+query+") TO LOCAL FILE "+script.Text(e.name)+e.options, exportSink{file}, file)
}

// An exportSink joins the rows in which an export's file comes.
type exportSink struct{ file *download }

func (s exportSink) Begin([]*sql.ColumnType) error { return s.file.begin() }

func (s exportSink) Row(values [][]byte) error {
	_, err := s.file.Write(values[0])
	return err
}

func (exportSink) End() error { return nil }
