package schema

import (
	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/sqlfront/internal/session"
)

// sizeColumns are those of information_schema.TABLES that follow from a table's count of rows.
var sizeColumns = []string{"table_rows", "avg_row_length", "data_length"}

// uncounted gives the rows of information_schema.TABLES, with NULL for the size of each table
// that the user may not count. go-mysql-server can only show a number, and 0 would call the table empty.
type uncounted struct {
	sql.RowIter
	schema sql.Schema
}

func (u uncounted) Next(ctx *sql.Context) (sql.Row, error) {
	row, err := u.RowIter.Next(ctx)
	if err != nil {
		return nil, err
	}
	database, _ := row[u.schema.IndexOfColName("table_schema")].(string)
	table, _ := row[u.schema.IndexOfColName("table_name")].(string)
	if session.Of(ctx).Tx.Read().HidesCount(catalog.Name{Database: database, Name: table}) {
		for _, column := range sizeColumns {
			row[u.schema.IndexOfColName(column)] = nil
		}
	}
	return row, nil
}
