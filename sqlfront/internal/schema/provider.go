// Package schema shows the engine's databases, tables and views to
// go-mysql-server, for reading, and describes them in prism_system.
package schema

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/types"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/engine/job"
	"github.com/prism/prism/sqlfront/internal/mend/collations"
	"github.com/prism/prism/sqlfront/internal/session"
	"github.com/prism/prism/sqlfront/internal/sqlerr"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A Provider finds databases as a statement's session sees them.
type Provider struct{ sql.FunctionProvider }

// Database implements sql.DatabaseProvider.
func (Provider) Database(ctx *sql.Context, name string) (sql.Database, error) {
	s := session.Of(ctx)
	if s != nil {
		name = s.FoundDatabase(name)
	}
	if strings.EqualFold(name, catalog.SystemDatabase) {
		return system{}, nil
	}
	if s != nil {
		definitions := s.Tx.Catalog()
		if s.InView() { // its tables are still found, or not, one by one
			definitions = s.Tx.AllDefinitions()
		}
		if spelled, err := definitions.Database(name); err == nil {
			return database{spelled}, nil
		}
	}
	if findsMySQLSystem(s, name) {
		return mysqlSystem{}, nil
	}
	return nil, sql.ErrDatabaseNotFound.New(name)
}

// HasDatabase implements sql.DatabaseProvider.
func (p Provider) HasDatabase(ctx *sql.Context, name string) bool {
	_, err := p.Database(ctx, name)
	return err == nil
}

// AllDatabases implements sql.DatabaseProvider.
func (Provider) AllDatabases(ctx *sql.Context) []sql.Database {
	all := []sql.Database{system{}}
	if s := session.Of(ctx); s != nil {
		for _, name := range s.Tx.Catalog().Databases() {
			all = append(all, database{name})
		}
	}
	return all
}

type database struct{ name string }

var (
	_ sql.VersionedDatabase = database{}
	_ sql.ViewDatabase      = database{}
	_ sql.CollatedDatabase  = database{}
)

func (d database) Name() string { return d.name }

func (d database) named(name string) catalog.Name { return catalog.Name{Database: d.name, Name: name} }

func (d database) GetCollation(ctx *sql.Context) sql.CollationID {
	return collations.ID(session.Of(ctx).Tx.Catalog().DatabaseCollation(d.name))
}

func (database) SetCollation(*sql.Context, sql.CollationID) error {
	return catalog.Unsupported.Errorf("a database's collation is changed by ALTER DATABASE")
}

func (d database) GetTableInsensitive(ctx *sql.Context, name string) (sql.Table, bool, error) {
	return d.GetTableInsensitiveAsOf(ctx, name, nil)
}

func (d database) GetTableInsensitiveAsOf(ctx *sql.Context, name string, asOf any) (sql.Table, bool, error) {
	s := session.Of(ctx)
	found, tx := s.Reader(d.named(name))
	definition, err := tx.Catalog().Table(ctx, found)
	if errors.Is(err, catalog.NoTable) || errors.Is(err, catalog.NoDatabase) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, sqlerr.Of(err)
	}
	t := newTable(d.name, definition)
	var at job.At
	if asOf != nil {
		if at, err = earlier(ctx, tx, found, fmt.Sprint(asOf)); err != nil {
			return nil, false, sqlerr.Of(err)
		}
	}
	var rows job.Rows
	if s.Changing != nil && s.Changing.Table.ID == definition.ID {
		rows = *s.Changing
	} else {
		rows, err = tx.Read().Table(ctx, found, at)
	}
	// Describing a table takes less than reading it, so a refusal waits for the reading.
	if errors.Is(err, catalog.Denied) {
		t.denied = sqlerr.Of(err)
	} else if err != nil {
		return nil, false, sqlerr.Of(err)
	}
	if err == nil && rows.Table != definition { // a snapshot has had other fields, and a masked one may be NULL
		t = newTable(d.name, rows.Table)
	}
	t.rows, t.count, t.exact = rows.Relation, rows.Count, rows.Exact
	return t, true, nil
}

// earlier reads an AS OF, which is an activity or a time. Whoever wrote it must be one who
// may read the table, or else it would bring back the rows that a view no longer shows.
func earlier(ctx *sql.Context, tx *engine.Tx, table catalog.Name, asOf string) (job.At, error) {
	text, author := session.Of(ctx).Author(asOf)
	if author != tx {
		if rows, err := author.Read().Table(ctx, table, job.At{}); err != nil || rows.Restricted {
			return job.At{}, catalog.Denied.Errorf("AS OF through a view or derived dataset takes your own SELECT on each of its tables, with no row policy or mask that binds you")
		}
	}
	if text == syntax.Ever {
		return job.At{Ever: true}, nil
	}
	if activity, err := strconv.ParseInt(text, 10, 64); err == nil {
		return job.At{Activity: &activity}, nil
	}
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		value, _, err := types.DatetimeMaxPrecision.Convert(ctx, text)
		var ok bool
		if at, ok = value.(time.Time); err != nil || !ok {
			return job.At{}, catalog.BadDate.Errorf("AS OF takes an activity's id or a time in UTC, and '%.40s' is neither", text)
		}
	}
	return job.At{Time: &at}, nil
}

func (d database) GetTableNames(ctx *sql.Context) (names []string, err error) {
	tx := session.Of(ctx).Tx
	if err := tx.Open(ctx); err != nil {
		return nil, sqlerr.Of(err)
	}
	for _, t := range tx.Catalog().Tables() {
		if t.Name.Database == d.name {
			names = append(names, t.Name.Name)
		}
	}
	return names, nil
}

func (d database) GetTableNamesAsOf(ctx *sql.Context, _ any) ([]string, error) {
	return d.GetTableNames(ctx)
}

// CreateView is never called: package statement runs CREATE VIEW.
func (database) CreateView(*sql.Context, string, string, string) error {
	return catalog.Internal.Errorf("go-mysql-server was left to make a view")
}

// DropView is never called either.
func (database) DropView(*sql.Context, string) error {
	return catalog.Internal.Errorf("go-mysql-server was left to drop a view")
}

func (d database) GetViewDefinition(ctx *sql.Context, name string) (sql.ViewDefinition, bool, error) {
	s := session.Of(ctx)
	found, tx := s.Reader(d.named(name))
	view := tx.Catalog().View(found)
	if view == nil {
		return sql.ViewDefinition{}, false, nil
	}
	if err := tx.Read().View(view); err != nil {
		return sql.ViewDefinition{}, true, sqlerr.Of(err)
	}
	return viewDefinition(view), true, sqlerr.Convert(s.Expand(view, tx))
}

func (d database) AllViews(ctx *sql.Context) (views []sql.ViewDefinition, err error) {
	session.Of(ctx).ListViews(d.name)
	tx := session.Of(ctx).Tx
	for _, view := range tx.Catalog().Views() {
		if view.Name.Database == d.name {
			views = append(views, viewDefinition(tx.Catalog().Shown(view)))
		}
	}
	return views, nil
}

func viewDefinition(v *catalog.View) sql.ViewDefinition {
	return sql.ViewDefinition{Name: v.Name.Name, TextDefinition: v.Select, CreateViewStatement: v.Create, SqlMode: v.SQLMode}
}
