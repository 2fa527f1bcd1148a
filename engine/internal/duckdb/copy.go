package duckdb

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/dialect"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

// Export copies one table at a time. A single COPY FROM DATABASE takes time that
// grows with the square of their number, and memory beyond the limit.
func (t *tx) Export(ctx context.Context, path string) error {
	defer t.Rollback() // which detaches a copy that is not committed
	own := standard.Quote(strings.TrimSuffix(filepath.Base(t.store.config.Path), filepath.Ext(t.store.config.Path)))
	other := fmt.Sprint("export", t.store.temps.Add(1))
	if err := t.execf(ctx, "ATTACH %s AS %s (STORAGE_VERSION '%s', RECOVERY_MODE 'no_wal_writes')", quoteText(path), other, storageVersion); err != nil {
		return err
	}
	if err := t.execf(ctx, "COPY FROM DATABASE %s TO %s (SCHEMA)", own, other); err != nil {
		return err
	}
	tables, err := t.texts(ctx, "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database()")
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := t.copyRows(ctx, table, other+"."+table); err != nil {
			return err
		}
	}
	if err := t.execf(ctx, "COMMIT"); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	_, unwritten := t.conn.exec(ctx, "CHECKPOINT "+other)
	_, attached := t.conn.exec(ctx, "DETACH "+other)
	return errors.Join(unwritten, attached)
}

func (t *tx) Rewrite(ctx context.Context, rows query.Rows) error {
	name := standard.Rows(rows)
	columns, err := t.definition(ctx, rows)
	if err != nil {
		return err
	}
	if err := t.reshape(ctx, "CREATE TABLE %s_new %s", name, columns); err != nil {
		return err
	}
	if err := t.copyRows(ctx, name, name+"_new"); err != nil {
		return err
	}
	if err := t.Drop(ctx, rows); err != nil {
		return err
	}
	return t.reshape(ctx, "ALTER TABLE %[1]s_new RENAME TO %[1]s", name)
}

// copyRows fills a table with the rows of another that has the same columns, in their order.
func (t *tx) copyRows(ctx context.Context, from, to string) error {
	w, err := t.weigh(ctx, from)
	if err != nil {
		return err
	}
	if w == nil {
		return t.execf(ctx, "INSERT INTO %s FROM %s", to, from)
	}
	return t.copyHeavy(ctx, from, to, w)
}

// copyHeavy reads a few columns at a time, and writes a few rows at a time.
// Every value travels as text, which DuckDB reads back exactly.
func (t *tx) copyHeavy(ctx context.Context, from, to string, w weights) error {
	stored, err := t.columns(ctx, from)
	if err != nil {
		return err
	}
	var columns []query.Ref
	for _, c := range stored {
		columns = append(columns, query.Ref{Name: c.name, Type: textType})
	}
	var parts []statement
	for _, group := range t.group(query.Pick(columns...), w) {
		list := standard.List(group, ", ", func(c query.Column) string { return "CAST(" + standard.Quote(c.Name) + " AS VARCHAR)" })
		parts = append(parts, statement{sql: "SELECT " + list + " FROM " + from, types: (&query.Select{Columns: group}).Types()})
	}
	if err := t.keepOrder(ctx, true); err != nil {
		return err
	}
	rows, err := t.zip(ctx, parts)
	if err != nil {
		return err
	}
	defer rows.Close()
	feed, err := t.Attach(ctx, store.Serial(columns, rows.Next))
	if err != nil {
		return err
	}
	return t.execf(ctx, "INSERT INTO %s FROM %s", to, dialect.Temp(feed))
}
