package trino

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/trino/internal/dialect"
)

// A temp is a feed, or the result of a query. A feed becomes Parquet files
// under a Hive table when Trino first needs it; a result is an Iceberg table.
type temp struct {
	feed *store.Feed // until it has been read
	sql  string
	rows int64
}

func (t *tx) newTemp(columns []query.Ref, contents *temp) query.Temp {
	t.mu.Lock()
	defer t.mu.Unlock()
	id := t.Store.temps.Add(1)
	t.temps[id] = contents
	return query.Temp{ID: id, Columns: columns}
}

func (t *tx) temp(relation query.Temp) *temp {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.temps[relation.ID]
}

// tempName is never used again, not even after a crash.
func (t *tx) tempName(kind string, relation query.Temp) string {
	return fmt.Sprintf("%s_%d_%d", kind, t.Starts, relation.ID)
}

// atEnd waits for the end of the transaction, since a result may be read until then.
func (t *tx) atEnd(remove func(context.Context) error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.litter = append(t.litter, remove)
}

func (t *tx) Attach(_ context.Context, feed store.Feed) (query.Temp, error) {
	return t.newTemp(feed.Columns, &temp{feed: &feed}), nil
}

// staged returns a temp that Trino can read.
func (t *tx) staged(ctx context.Context, relation query.Temp) (_ *temp, err error) {
	staged := t.temp(relation)
	if staged.feed == nil {
		return staged, nil
	}
	feed, name := *staged.feed, t.tempName("staged", relation)
	feed.Columns = slices.Clone(feed.Columns)
	for i, c := range feed.Columns {
		feed.Columns[i].Type = c.Type.Stored()
	}
	t.atEnd(func(ctx context.Context) error {
		return cmp.Or(t.drop(ctx, t.stagingTable(name)), t.bucket.clear(ctx, name+"/"))
	})
	staged.feed, staged.sql = nil, "(SELECT "+standard.List(feed.Columns, ", ", dialect.Null)+" LIMIT 0)"
	if staged.rows, err = t.bucket.fill(ctx, name, feed); err != nil || staged.rows == 0 {
		return staged, err
	}
	staged.sql = t.stagingTable(name)
	return staged, t.client.exec(ctx, fmt.Sprintf("CREATE TABLE %s (%s) WITH (format = 'PARQUET', external_location = %s)",
		staged.sql, dialect.Columns(feed.Columns), dialect.Text(t.bucket.location(name))))
}

func (t *tx) Stage(ctx context.Context, s *query.Select) (query.Temp, int64, error) {
	if whole, ok := s.From.(query.Temp); ok && reflect.DeepEqual(s, &query.Select{Columns: query.Pick(whole.Columns...), From: whole}) {
		staged, err := t.staged(ctx, whole)
		return whole, staged.rows, err
	}
	sql, err := t.render(ctx, s)
	if err != nil {
		return query.Temp{}, 0, err
	}
	return t.keep(ctx, s.Refs(), sql)
}

func (t *tx) Number(ctx context.Context, s *query.Select, column query.Ref) (query.Relation, int64, error) {
	sql, err := t.render(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	return t.keep(ctx, append(s.Refs(), column), "SELECT *, row_number() OVER () - 1 AS "+standard.Quote(column.Name)+" FROM ("+sql+")")
}

// Sift leaves it to Trino, whose joins filter their scans.
func (*tx) Sift(_ context.Context, rows query.Rows, _ []query.Ref, _ query.Relation, _ int64) (query.Relation, error) {
	return rows, nil
}

func (t *tx) keep(ctx context.Context, columns []query.Ref, sql string) (relation query.Temp, n int64, err error) {
	kept := &temp{}
	relation = t.newTemp(columns, kept)
	kept.sql = t.table(t.tempName("temp", relation))
	t.atEnd(t.dropper(kept.sql))
	_, kept.rows, err = t.client.write(ctx, "CREATE TABLE "+kept.sql+" AS "+sql)
	return relation, kept.rows, err
}

func (t *tx) Release(ctx context.Context) error {
	t.mu.Lock()
	clear(t.temps)
	t.mu.Unlock()
	return t.local.Release(ctx)
}

func (t *tx) Spread(ctx context.Context, s *query.Select, visit func(batch.Batch)) error {
	return store.InTurn(ctx, t, s, visit)
}
