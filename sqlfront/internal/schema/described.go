package schema

import (
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/information_schema"

	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
)

// byTable lists the tables of information_schema in which each row is about the table or view in its TABLE_NAME.
var byTable = []string{
	information_schema.ColumnsTableName, information_schema.TablesTableName, information_schema.ViewsTableName,
	information_schema.StatisticsTableName, information_schema.KeyColumnUsageTableName,
	information_schema.TableConstraintsTableName, information_schema.ReferentialConstraintsTableName,
}

// A description is one of those, for one statement. go-mysql-server's own goes through every
// table, and its COLUMNS does so while it is bound. A BI tool asks about each table in turn.
type description struct {
	sql.Table
	catalog sql.Catalog
	wanted  *wanted // or nil for all
}

// AssignCatalog implements sql.CatalogTable.
func (d *description) AssignCatalog(c sql.Catalog) sql.Table {
	d.catalog = c
	return d
}

// PartitionRows gives go-mysql-server's table a catalog that lists only what is wanted.
func (d *description) PartitionRows(ctx *sql.Context, p sql.Partition) (sql.RowIter, error) {
	listed := d.catalog
	if d.wanted != nil {
		listed = narrowCatalog{listed, d.wanted}
	}
	switch stock := d.Table.(type) {
	case *information_schema.InformationSchemaTable:
		own := *stock // which all statements share
		rows, err := own.AssignCatalog(listed).PartitionRows(ctx, p)
		if err != nil || own.Name() != information_schema.TablesTableName {
			return rows, err
		}
		return uncounted{rows, own.Schema(ctx)}, nil
	case *information_schema.ColumnsTable:
		own := *stock
		own.AssignCatalog(listed)
		if _, err := own.AllColumns(ctx); err != nil { // which it keeps for its rows
			return nil, err
		}
		return own.PartitionRows(ctx, p)
	case sql.CatalogTable:
		return stock.AssignCatalog(d.catalog).PartitionRows(ctx, p)
	}
	return d.Table.PartitionRows(ctx, p)
}

type narrowCatalog struct {
	sql.Catalog
	wanted *wanted
}

func (c narrowCatalog) AllDatabases(ctx *sql.Context) []sql.Database {
	all := c.Catalog.AllDatabases(ctx)
	for i, db := range all {
		if stored, ok := db.(database); ok {
			all[i] = narrowDatabase{stored, c.wanted}
		}
	}
	return all
}

// A narrowDatabase lists only what is wanted, and still finds any table by its name.
type narrowDatabase struct {
	database
	wanted *wanted
}

func (d narrowDatabase) GetTableNames(ctx *sql.Context) (names []string, err error) {
	if d.wanted.pattern != nil {
		names, err = d.database.GetTableNames(ctx)
		return slices.DeleteFunc(names, func(name string) bool { return !d.wanted.pattern.MatchString(name) }), err
	}
	tx := session.Of(ctx).Tx
	if err := tx.Open(ctx); err != nil {
		return nil, sqlerr.Of(err)
	}
	for _, name := range d.wanted.names {
		if !tx.Catalog().HasTable(d.named(name)) {
			continue
		}
		table, err := tx.Catalog().Table(ctx, d.named(name))
		if err != nil {
			return nil, sqlerr.Of(err)
		}
		if table.Session == 0 { // a temporary table is not listed
			names = append(names, table.Name.Name)
		}
	}
	return names, nil
}

func (d narrowDatabase) AllViews(ctx *sql.Context) (views []sql.ViewDefinition, err error) {
	if d.wanted.pattern != nil {
		views, err = d.database.AllViews(ctx)
		return slices.DeleteFunc(views, func(v sql.ViewDefinition) bool { return !d.wanted.pattern.MatchString(v.Name) }), err
	}
	s := session.Of(ctx)
	s.ListViews(d.name)
	for _, name := range d.wanted.names {
		if view := s.Tx.Catalog().View(d.named(name)); view != nil {
			views = append(views, viewDefinition(s.Tx.Catalog().Shown(view)))
		}
	}
	return views, nil
}
