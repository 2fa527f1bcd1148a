package data

import (
	"context"
	"database/sql"
	"net/http"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront/script"
)

// An Export is a kind of file that a query's rows are downloaded as.
type Export struct{ name, mediaType, options string }

// ExportAs finds the kind whose files have an ending.
func ExportAs(ending string) (e Export, found bool) {
	switch ending {
	case "csv": // without a byte order mark, Excel takes UTF-8 for the local code page
		return Export{"query.csv", "text/csv; charset=utf-8", " OPTIONS (bom = true)"}, true
	case "xlsx":
		return Export{"query.xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ""}, true
	}
	return e, false
}

// ServeExport exports a query, and streams the file as a download. If that fails
// halfway it aborts the response, so that a part cannot pass for the whole.
func (c *Conn) ServeExport(ctx context.Context, w http.ResponseWriter, query string, e Export) error {
	patient, release, err := c.killing(ctx)
	if err != nil {
		return err
	}
	defer release()
	file := &exportSink{w: w, Export: e}
	err = c.with(patient, func(db *client.Client) error {
		return db.Query(patient, "RUN EXPORT ("+query+") TO LOCAL FILE "+script.Text(e.name)+e.options, file)
	})
	if err != nil && file.begun {
		panic(http.ErrAbortHandler)
	}
	return err
}

// An exportSink joins the rows in which an export's file comes.
type exportSink struct {
	Export
	w     http.ResponseWriter
	begun bool
}

func (s *exportSink) Begin([]*sql.ColumnType) error {
	s.begun = true
	s.w.Header().Set("Content-Type", s.mediaType)
	s.w.Header().Set("Content-Disposition", `attachment; filename="`+s.name+`"`)
	return nil
}

func (s *exportSink) Row(values [][]byte) error {
	_, err := s.w.Write(values[0])
	return err
}

func (*exportSink) End() error { return nil }
