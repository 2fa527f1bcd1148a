package schema

import (
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/sqlfront/internal/mend/collations"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// Hidden ends the column name of a WPA_ field. go-mysql-server leaves a name
// that holds it out of *, and refuses to select only those that start with it.
const Hidden = sql.HiddenSystemColumnPrefix

// A table is a table's rows as one statement sees them.
type table struct {
	definition *catalog.Table
	database   string
	rows       query.Relation
	denied     error // why they may not be read
	count      int64
	exact      bool
	planned    bool // the analyzer has it

	fields    []catalog.Field // all of them, or a projection
	schema    sql.Schema
	projected []string
}

var (
	_ sql.ProjectedTable  = (*table)(nil)
	_ sql.StatisticsTable = (*table)(nil)
	_ sql.CommentedTable  = (*table)(nil)
	_ sql.PrimaryKeyTable = (*table)(nil)
)

func newTable(database string, definition *catalog.Table) *table {
	t := &table{definition: definition, database: database, fields: definition.AllFields()}
	for _, f := range t.fields {
		c := &sql.Column{
			Name: f.Name, Type: sqltype.Of(f.Type), Source: definition.Name.Name, DatabaseSource: database,
			Nullable: !f.Required, PrimaryKey: definition.InKey(f), Comment: f.Comment, HiddenSystem: f.IsSystem(),
		}
		if f.IsSystem() {
			c.Name += Hidden
		}
		describeDefault(c, f)
		t.schema = append(t.schema, c)
	}
	return t
}

func (t *table) Name() string                   { return t.definition.Name.Name }
func (t *table) String() string                 { return t.Name() }
func (t *table) Comment() string                { return t.definition.Comment }
func (t *table) Schema(*sql.Context) sql.Schema { return t.schema }
func (t *table) Collation() sql.CollationID     { return collations.ID(t.definition.Collation) }
func (t *table) Projections() []string          { return t.projected }

// Fields and Relation are what pushdown needs.
func (t *table) Fields() []catalog.Field                       { return t.fields }
func (t *table) Relation(*sql.Context) (query.Relation, error) { return t.rows, t.denied }

func (t *table) PrimaryKeySchema(ctx *sql.Context) sql.PrimaryKeySchema {
	whole := newTable(t.database, t.definition).Schema(ctx)
	var ordinals []int
	for _, name := range t.definition.ExternalID {
		ordinals = append(ordinals, whole.IndexOfColName(name))
	}
	return sql.PrimaryKeySchema{Schema: whole, PkOrdinals: ordinals}
}

func (t *table) RowCount(*sql.Context) (uint64, bool, error) { return uint64(t.count), t.exact, nil }

// DataLength is a rough guess, for the planner.
func (t *table) DataLength(*sql.Context) (uint64, error) {
	return uint64(t.count) * 8 * uint64(len(t.definition.Fields)), nil
}

func (t *table) WithProjections(_ *sql.Context, names []string) (sql.Table, error) {
	whole, p := newTable(t.database, t.definition), *t
	p.fields, p.schema, p.projected = nil, sql.Schema{}, append([]string{}, names...)
	for _, name := range names {
		i := slices.IndexFunc(whole.schema, func(c *sql.Column) bool { return strings.EqualFold(c.Name, name) })
		if i < 0 {
			return nil, sql.ErrTableColumnNotFound.New(t.Name(), name)
		}
		p.fields, p.schema = append(p.fields, whole.fields[i]), append(p.schema, whole.schema[i])
	}
	return &p, nil
}

func (t *table) Partitions(*sql.Context) (sql.PartitionIter, error) { return onePartition(), nil }

func (t *table) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	if t.denied != nil {
		return nil, t.denied
	}
	return scan(ctx, t.rows, t.fields)
}

func scan(ctx *sql.Context, rows query.Relation, fields []catalog.Field) (sql.RowIter, error) {
	s := &query.Select{From: rows}
	for _, f := range fields {
		s.Columns = append(s.Columns, query.Pick(query.FieldRef("", f))...)
	}
	if len(fields) == 0 {
		s.Columns = []query.Column{{Name: "one", Expr: query.Int(1)}}
	}
	batches, err := session.Of(ctx).Query(ctx, s)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return emptyRows{sqltype.Rows(batches)}, nil
	}
	return sqltype.Rows(batches), nil
}

// emptyRows counts rows for a query that reads no column.
type emptyRows struct{ sql.RowIter }

func (r emptyRows) Next(ctx *sql.Context) (sql.Row, error) {
	_, err := r.RowIter.Next(ctx)
	return sql.Row{}, err
}

type partition struct{}

func (partition) Key() []byte { return nil }

func onePartition() sql.PartitionIter { return sql.PartitionsToPartitionIter(partition{}) }
