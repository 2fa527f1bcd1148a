package schema

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/dolthub/go-mysql-server/sql"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/sqltype"
)

// system is the database prism_system.
type system struct{}

func (system) Name() string { return catalog.SystemDatabase }

func systemTables() []*Virtual {
	return []*Virtual{
		activities(),
		describing("activity_days", activityDays(), eachTally),
		connectionOptionsTable(),
		listing("connections", Connections(), func(tx *engine.Tx) []catalog.Connection { return tx.Connections().All() }),
		listing("datasets", Datasets(), ListDatasets),
		domainsTable(),
		listing("dropped_tables", DroppedTables(), ListDroppedTables),
		eventsTable(),
		listing("fields", fields(), listFields),
		grantsTable(),
		lineageTable(),
		describing("loaded_files", loadedFiles(), func(ctx context.Context, tx *engine.Tx) iter.Seq2[catalog.LoadedFile, error] {
			return tx.Activities().LoadedFiles(ctx)
		}),
		listing("tables", tables(), listTables),
		describing("tasks", Tasks(), eachTask),
		listing("users", users(), func(tx *engine.Tx) []*catalog.Account { return tx.Accounts().All() }),
		viewOrderTable(),
	}
}

func describing[T any](name string, report Report[T], items func(context.Context, *engine.Tx) iter.Seq2[T, error]) *Virtual {
	return &Virtual{name: name, Columns: report.Schema(catalog.SystemDatabase, name), Rows: func(ctx *sql.Context) (sql.RowIter, error) {
		tx := session.Of(ctx).Tx
		if err := tx.Open(ctx); err != nil {
			return nil, sqlerr.Of(err)
		}
		return report.Rows(items(ctx, tx), nil), nil
	}}
}

func listing[T any](name string, report Report[T], items func(*engine.Tx) []T) *Virtual {
	return describing(name, report, func(_ context.Context, tx *engine.Tx) iter.Seq2[T, error] { return Each(items(tx)) })
}

func eachTask(ctx context.Context, tx *engine.Tx) iter.Seq2[Task, error] {
	return eachOrError(ListTasks(ctx, tx))
}

func eachOrError[T any](items []T, err error) iter.Seq2[T, error] {
	if err != nil {
		return func(yield func(T, error) bool) { yield(*new(T), err) }
	}
	return Each(items)
}

func (system) GetTableInsensitive(ctx *sql.Context, name string) (sql.Table, bool, error) {
	if strings.HasPrefix(name, fetchedPrefix) {
		t, err := fetch(ctx, name)
		return t, err == nil, err
	}
	all := systemTables()
	if lent, ok := ctx.Value(lentKey{}).(*Virtual); ok {
		all = append(all, lent)
	}
	if i := slices.IndexFunc(all, func(t *Virtual) bool { return strings.EqualFold(t.name, name) }); i >= 0 {
		return all[i], true, nil
	}
	return nil, false, nil
}

func (system) GetTableNames(*sql.Context) (names []string, err error) {
	for _, t := range systemTables() {
		names = append(names, t.name)
	}
	return names, nil
}

// A Virtual is a table whose rows are computed.
type Virtual struct {
	Columns sql.Schema
	Rows    func(*sql.Context) (sql.RowIter, error)
	name    string
	// descending has the same rows in descending order of the first column, which is unique. It may be nil.
	descending *Virtual
}

type lentKey struct{}

// Lend makes a table known, under the name that it returns, to the queries of one context.
func Lend(ctx *sql.Context, t *Virtual) (*sql.Context, catalog.Name) {
	t.name = "row"
	for _, c := range t.Columns {
		c.Source, c.DatabaseSource = t.name, catalog.SystemDatabase
	}
	return ctx.WithContext(context.WithValue(ctx.Context, lentKey{}, t)), catalog.Name{Database: catalog.SystemDatabase, Name: t.name}
}

// Name implements sql.Table.
func (t *Virtual) Name() string { return t.name }

func (t *Virtual) String() string { return t.name }

// Schema implements sql.Table.
func (t *Virtual) Schema(*sql.Context) sql.Schema { return t.Columns }

// Collation implements sql.Table.
func (*Virtual) Collation() sql.CollationID { return sqltype.Collation }

// Partitions implements sql.Table.
func (*Virtual) Partitions(*sql.Context) (sql.PartitionIter, error) { return onePartition(), nil }

// PartitionRows implements sql.Table.
func (t *Virtual) PartitionRows(ctx *sql.Context, _ sql.Partition) (sql.RowIter, error) {
	return t.Rows(ctx)
}
