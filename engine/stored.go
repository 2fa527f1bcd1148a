package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
)

// errUnread says that a row must be rejected, which takes a reading of the source.
var errUnread = errors.New("the source has not been read")

// adopted is a source's rows that the store has staged by itself.
type adopted struct {
	apply.Staged
	count int64
}

// applyStored tries a run from another table within the store, where no row
// passes through this process. It is only a speed-up: if any value needs
// converting or any row rejecting, it leaves no trace and returns no plan.
func (r *run) applyStored(ctx context.Context, table *catalog.Table) (*plan, error) {
	rows, fields, m := r.storedRows(ctx, table)
	if rows == nil {
		return nil, nil
	}
	l := r.load
	staged, n, err := l.target.Adopt(ctx, rows, fields)
	if p := (plan{mapping: m}); err == nil && n >= 0 {
		l.adopted, r.activity.Fields = &adopted{staged, n}, m.Source
		if err = r.apply(ctx, p); err == nil {
			r.activity.Counts.Read = n
			return &p, nil
		}
	}
	if err != nil && !errors.Is(err, errUnread) {
		return nil, err
	}
	return nil, r.startOver(ctx)
}

// storedRows returns the source as a query, and the fields that it fills, if it is a plain copy of a table's.
func (r *run) storedRows(ctx context.Context, table *catalog.Table) (*query.Changes, []catalog.Field, *catalog.Mapping) {
	c := &r.Change
	if c.Source.Kind != catalog.TableSource || len(c.Options)+len(c.Fields) > 0 || c.DeleteWhen != "" || c.Incremental != nil {
		return nil, nil, nil
	}
	// Whatever is wrong here is for the reading to report.
	from, err := r.tx.Table(ctx, r.Resolver.Table(ctx, r.tx, catalog.Name{Database: c.Source.Database, Name: c.Source.Text}))
	if err != nil || r.tx.CheckRead(from.Name) != nil {
		return nil, nil, nil
	}
	rows := &query.Select{From: r.tx.Rows(from)}
	var sent []catalog.SourceField
	for _, f := range from.Fields {
		sent = append(sent, catalog.SourceField{Name: f.Name, Type: f.Type})
		rows.Columns = append(rows.Columns, query.Pick(query.FieldRef("", f))...)
	}
	m, err := c.Bind(table, sent)
	if err != nil || slices.ContainsFunc(m.Pairs, func(p catalog.Pair) bool { return p.Source < 0 }) {
		return nil, nil, nil
	}
	if c.Duplicates != "" { // which asks for the first or the last
		rows.OrderBy = []query.Order{{Expr: query.FieldRef("", catalog.SystemFields()[0])}}
	}
	var fields []catalog.Field
	var branch query.Branch
	for _, p := range m.Pairs {
		fields, branch.Columns = append(fields, p.Target), append(branch.Columns, p.Source)
	}
	return &query.Changes{Rows: rows, RowID: -1, Branches: []query.Branch{branch}, Stored: len(c.Map) == 0}, fields, m
}
