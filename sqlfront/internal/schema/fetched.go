package schema

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/rewrite"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// To the binder, rows from a connection are a table of prism_system, whose name
// says all that is needed to fetch them: a prepared statement keeps only that.
const fetchedPrefix = "fetched "

// SourceName is the name of the table that source(connection, expression) stands for.
func SourceName(connection, expression string) string {
	return fmt.Sprintf("%s%x %x", fetchedPrefix, connection, expression)
}

// ForeignName is the name of a table in a query expression that is being evaluated.
func ForeignName(table string) string { return fmt.Sprintf("%s%x", fetchedPrefix, table) }

// fetch returns the table that SourceName or ForeignName has named.
func fetch(ctx *sql.Context, name string) (_ sql.Table, err error) {
	s := session.Of(ctx)
	found, tx := s.Reader(catalog.Name{Database: catalog.SystemDatabase, Name: name})
	var parts []string
	for part := range strings.SplitSeq(strings.TrimPrefix(found.Name, fetchedPrefix), " ") {
		text, _ := hex.DecodeString(part) // a name that a client has made up finds nothing
		parts = append(parts, string(text))
	}
	t := &fetchedTable{}
	switch {
	case len(parts) == 1 && s.Foreign != nil:
		t.Fetched, err = s.Once(name, func() (*job.Fetched, error) { return s.Foreign(parts[0]) })
	case len(parts) == 2 && s.Foreign == nil && s.Fetcher != nil:
		get := func(ctx *sql.Context, intent session.Intent) (*job.Fetched, error) {
			fetched, err := s.Fetcher.Fetch(ctx, tx, parts[0], parts[1], intent)
			if inView := found.Name != name; err != nil && inView && ctx.Err() == nil && errors.Is(s.Tx.Connections().CheckFetch(parts[0]), catalog.NoPrivilege) {
				err = catalog.ServiceFailed.Errorf("a view cannot read from its connection; the cause is shown to those who may use connections")
			}
			return fetched, err
		}
		t.late = func(ctx *sql.Context) (*job.Fetched, error) { return get(ctx, session.Running) }
		t.Fetched, err = s.Once(name, func() (*job.Fetched, error) { return get(ctx, s.Intent()) })
	default:
		err = catalog.Invalid.Errorf("a query expression reads only from its own connection; use source(…) outside it")
	}
	if err != nil {
		return nil, sqlerr.Of(err)
	}
	for _, f := range t.Fetched.Fields {
		t.schema = append(t.schema, &sql.Column{Name: f.Name, Type: sqltype.Of(f.Type), Source: t.Name(), DatabaseSource: catalog.SystemDatabase, Nullable: true})
	}
	return t, nil
}

// A fetchedTable is rows from a connection.
type fetchedTable struct {
	*job.Fetched
	schema sql.Schema
	// late fetches the rows of a query that runs, though it was not planned to.
	late func(*sql.Context) (*job.Fetched, error)
}

var (
	_ sql.StatisticsTable = (*fetchedTable)(nil)
	_ rewrite.LooseTable  = (*fetchedTable)(nil)
)

func (*fetchedTable) Name() string                                       { return "source" }
func (t *fetchedTable) String() string                                   { return t.Name() }
func (t *fetchedTable) Schema(*sql.Context) sql.Schema                   { return t.schema }
func (*fetchedTable) Collation() sql.CollationID                         { return sqltype.Collation }
func (*fetchedTable) Partitions(*sql.Context) (sql.PartitionIter, error) { return onePartition(), nil }
func (*fetchedTable) DataLength(*sql.Context) (uint64, error)            { return 0, nil }

func (t *fetchedTable) RowCount(*sql.Context) (uint64, bool, error) {
	return uint64(t.Count), t.Rows != nil, nil
}

// IsLoose implements rewrite.LooseTable.
func (*fetchedTable) IsLoose() {}

// Fields and Relation are what pushdown needs.
func (t *fetchedTable) Fields() []catalog.Field { return t.Fetched.Fields }

func (t *fetchedTable) Relation(*sql.Context) (query.Relation, error) {
	if t.Rows == nil {
		return nil, catalog.Internal.Errorf("rows that have not been fetched")
	}
	return t.Rows, nil
}

func (t *fetchedTable) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	if t.Rows == nil {
		fetched, err := t.late(ctx)
		if err != nil {
			return nil, sqlerr.Of(err)
		}
		if !slices.EqualFunc(fetched.Fields, t.Fields(), func(a, b catalog.Field) bool { return a.Name == b.Name && a.Type == b.Type }) {
			return nil, catalog.WrongState.Errorf("the columns of a source(…) have changed since the statement was planned; run it again")
		}
		t.Fetched = fetched
	}
	return scan(ctx, t.Rows, t.Fields())
}
