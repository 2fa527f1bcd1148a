// Package render writes results as a table, TSV, CSV or JSON.
package render

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"io"
	"strings"

	"github.com/prism/prism/cmd/prism/internal/client"
)

// New returns a writer of results, or nil if there is no such format. Unless it
// is exact, it guards the texts in CSV that a spreadsheet would run.
func New(format string, exact bool, to io.Writer) client.Sink {
	out := output{bufio.NewWriterSize(to, 64<<10)}
	switch format {
	case "table":
		return client.AsText(&table{output: out})
	case "tsv":
		return tsv{out}
	case "csv":
		return client.AsText(&csv{output: out, exact: exact})
	case "json":
		return client.AsText(&jsonArray{output: out})
	}
	return nil
}

// An output keeps its first error, so only the last write of a call is checked.
type output struct{ w *bufio.Writer }

func (o output) write(parts ...string) (err error) {
	for _, part := range parts {
		_, err = o.w.WriteString(part)
	}
	return err
}

func (o output) End() error { return o.w.Flush() }

func names(columns []*sql.ColumnType) [][]byte {
	header := make([][]byte, len(columns))
	for i, c := range columns {
		header[i] = []byte(c.Name())
	}
	return header
}

func isNumber(c *sql.ColumnType) bool {
	name := c.DatabaseTypeName()
	return strings.HasSuffix(name, "INT") || name == "DECIMAL" || name == "DOUBLE" || name == "FLOAT" || name == "BIT" || name == "YEAR"
}

// tsv is what mysql --batch writes.
type tsv struct{ output }

var tsvEscaper = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`, "\x00", `\0`)

func (t tsv) Begin(columns []*sql.ColumnType) error { return t.Row(names(columns)) }

func (t tsv) Row(values [][]byte) error {
	separator := ""
	for _, v := range values {
		text := tsvEscaper.Replace(string(v))
		if v == nil {
			text = "NULL"
		}
		_, separator = t.write(separator, text), "\t"
	}
	return t.write("\n")
}

// jsonArray writes each result as an array of objects.
type jsonArray struct {
	output
	columns   []*sql.ColumnType
	separator string
}

func (j *jsonArray) Begin(columns []*sql.ColumnType) error {
	j.columns, j.separator = columns, "\n"
	return j.write("[")
}

func (j *jsonArray) Row(values [][]byte) error {
	before := j.separator + "{"
	for i, v := range values {
		c, text := j.columns[i], string(v)
		if v == nil {
			text = "null"
		} else if !isNumber(c) && c.DatabaseTypeName() != "JSON" || !json.Valid(v) {
			text = quoteJSON(text)
		}
		_, before = j.write(before, quoteJSON(c.Name()), ":", text), ","
	}
	j.separator = ",\n"
	return j.write("}")
}

func (j *jsonArray) End() error {
	_ = j.write("\n]\n")
	return j.output.End()
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) //nolint:errchkjson // a string always can be
	return string(quoted)
}
