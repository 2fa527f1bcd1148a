// Package read is the gate. It is the only way to a table's rows, its count,
// its old versions and its rejects, and it asks who is reading.
//
// A reader whom row policies or masks bind gets every relation behind a screen, which is
// part of the query tree. Whatever is built on that relation sees only what the reader may.
package read

import (
	"context"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/trino"
	"github.com/prism/prism/engine/job"
)

// A Gate gives a reader what they may have.
type Gate struct{ tx *access.Tx }

// In returns the gate of a transaction.
func In(tx *access.Tx) Gate { return Gate{tx} }

// Table returns a table's rows, as far as the reader sees them. They are for this transaction's queries.
func (g Gate) Table(ctx context.Context, name catalog.Name, at job.At) (job.Rows, error) {
	table, err := g.readable(ctx, name)
	if err != nil {
		return job.Rows{}, err
	}
	rows, err := g.stored(ctx, table, at)
	if err != nil {
		return job.Rows{}, err
	}
	fields := rows.Table.AllFields()
	s, err := g.screen(ctx, table, fields)
	if err != nil {
		return job.Rows{}, err
	}
	if !s.Binds() {
		return rows, nil
	}
	rows.Table, rows.Relation, rows.Restricted = s.shown(rows.Table), s.over(rows.Relation, fields), true
	if s.HidesRows {
		rows.Count, rows.Exact = 0, false
	}
	return rows, nil
}

// readable finds a table that the reader may select from.
func (g Gate) readable(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	table, err := g.tx.Catalog().Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return table, g.tx.RequireRead(table.Name)
}

// stored returns all of a table's rows, whoever reads.
func (g Gate) stored(ctx context.Context, table *catalog.Table, at job.At) (job.Rows, error) {
	if at.Ever {
		return job.Rows{Table: table, Relation: apply.Lives(table, g.tx.Storage(table))}, nil
	}
	version, err := g.version(ctx, table, at)
	if err != nil {
		return job.Rows{}, err
	}
	switch s := g.tx.Storage(table); {
	case version == s.Version:
		return job.Rows{Table: table, Relation: s.Current(), Count: s.Rows, Exact: true}, nil
	case version < s.Horizon:
		return job.Rows{}, apply.Expired(table)
	default:
		table = table.In(s.EraOf(version).Generation)
		return job.Rows{Table: table, Relation: apply.AsOf(table, s, version)}, nil
	}
}

func (g Gate) version(ctx context.Context, table *catalog.Table, at job.At) (int64, error) {
	switch {
	case at.Time != nil:
		return g.versionAt(ctx, table, *at.Time)
	case at.Activity == nil:
		return g.tx.Version(table), nil
	}
	// Here an activity only marks a moment, and so need not be one that the reader may see.
	a, err := activity.Stored(ctx, g.tx.Tx, *at.Activity)
	if err != nil {
		return 0, err
	}
	if a.Commit == 0 && a.Version == 0 {
		return 0, catalog.WrongState.Errorf("activity %d has not ended", a.ID)
	}
	if a.TableID != table.ID && a.Commit < table.ID { // commits and IDs are numbered alike
		return 0, catalog.Invalid.Errorf("table %s did not exist yet when activity %d ended", table.Name.Name, a.ID)
	}
	return g.tx.State.VersionAfter(ctx, table.ID, a)
}

func (g Gate) versionAt(ctx context.Context, table *catalog.Table, at time.Time) (version int64, err error) {
	start := g.tx.Storage(table).CreatedAt
	if start.IsZero() {
		if start, err = g.tx.State.FirstEnd(ctx, table.ID); err != nil {
			return 0, err
		}
	}
	if at.Before(start) {
		return 0, catalog.Invalid.Errorf("table %s did not exist yet at that time; its history starts at %s UTC", table.Name.Name, start.Format("2006-01-02 15:04:05.000000"))
	}
	return g.tx.State.VersionAt(ctx, table.ID, at)
}

// ToChange returns a table's rows for a statement that changes all of them and
// reads none, which takes no SELECT. Every field but WPA_RowID is NULL in them.
func (g Gate) ToChange(ctx context.Context, name catalog.Name, needs catalog.Rights) (job.Rows, error) {
	table, err := g.tx.Require(ctx, name, needs)
	if err != nil {
		return job.Rows{}, err
	}
	ids := &query.Select{From: g.tx.Storage(table).Current()}
	for _, f := range table.AllFields() {
		var value query.Expr = query.Literal{Null: true, Type: f.Type}
		if f.ID == catalog.RowID {
			value = query.FieldRef("", f)
		}
		ids.Columns = append(ids.Columns, query.Column{Name: f.Column(), Expr: value})
	}
	return job.Rows{Table: table, Relation: ids}, nil
}

// View reports whether the reader may select from a view. Its tables are read as its author.
func (g Gate) View(view *catalog.View) error { return g.tx.RequireRead(view.Name) }

// Count is the number of rows in a table, unless the reader may not select them all.
func (g Gate) Count(table *catalog.Table) (count int64, ok bool) {
	if g.tx.RequireRights(table.Name, catalog.MaySelect) != nil || g.tx.Bond(table).HidesRows {
		return 0, false
	}
	return g.tx.Storage(g.tx.Definitions().Tables[table.Name.Key()]).Rows, true
}

// Query streams the result of a query over relations that the gate has given.
func (g Gate) Query(ctx context.Context, s *query.Select) (batch.Reader, error) {
	if err := g.tx.Open(ctx); err != nil {
		return nil, err
	}
	narrowed, err := g.tx.Narrow(ctx, s.WithoutIdleFences(), g.tx.State.IsWriter())
	if err != nil {
		return nil, err
	}
	rows, err := g.tx.Store().Query(ctx, narrowed)
	switch {
	case !s.MayQuoteHidden():
		return rows, err
	case err != nil:
		return nil, withoutValues(err)
	}
	return discreetReader{rows}, nil
}

// CheckQuery fails with catalog.Unsupported for a query that the store cannot run.
func (g Gate) CheckQuery(ctx context.Context, s *query.Select) error {
	if err := g.tx.Open(ctx); err != nil {
		return err
	}
	return g.tx.Store().Check(ctx, s)
}

// TrinoQuery returns the SQL by which Trino's own users read a table as the
// transaction sees it, under its fields' names.
func (g Gate) TrinoQuery(ctx context.Context, name catalog.Name) (string, error) {
	rows, err := g.Table(ctx, name, job.At{})
	if err != nil {
		return "", err
	}
	if rows.Restricted {
		return "", catalog.Denied.Errorf("SHOW TRINO QUERY is denied to user '%s', whom a row policy or a mask of %s binds, since Trino knows of neither", g.tx.Actor().Name(), name.Name)
	}
	s := &query.Select{From: rows.Relation}
	for _, f := range rows.Table.Fields {
		s.Columns = append(s.Columns, query.Column{Name: f.Name, Expr: query.FieldRef("", f)})
	}
	return trino.Spell(ctx, g.tx.Store(), s)
}
