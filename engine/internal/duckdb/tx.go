package duckdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/cgo"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/dialect"
	"github.com/prism/prism/engine/internal/standard"
	"github.com/prism/prism/engine/internal/store"
)

type tx struct {
	// mu guards conn against a result that is still being read on another goroutine.
	mu    sync.Mutex
	store *Store
	conn  *conn // nil once the transaction has ended
	// aborted is tracked here because DuckDB's COMMIT of an aborted
	// transaction rolls back and reports success.
	aborted   bool
	bulk      bool // a feed since the last Release is in bulk
	unordered bool
	reshaped  bool         // it has made, changed or dropped a table
	stream    *stream      // the result that occupies conn
	feeds     []*feed      // attached since the last Release
	handles   []cgo.Handle // lent since then
	temps     []string     // statements that drop what was made since then
	made      int64        // how many temporary relations it has made; every transaction names them alike
	varied    []string     // the columns of a feed in bulk, since the last Release, that are not worth compressing
	fed       atomic.Int64 // the bytes of text that its feeds have given
	loaded    bool         // it has added rows to a table in bulk, or much text

	weights     map[string]weights // of the tables that it has weighed, by name
	weightsAsOf int64              // the cache's time when it began
	reweighed   map[string]bool    // the tables whose weights it has changed
}

// ready frees the connection for a statement.
func (t *tx) ready(ctx context.Context) error {
	if t.stream != nil {
		t.stream.spill()
	}
	if t.aborted || t.conn == nil {
		return store.ErrAborted
	}
	return context.Cause(ctx)
}

func (t *tx) exec(ctx context.Context, sql string, args ...string) (int64, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.ready(ctx); err != nil {
		return 0, err
	}
	n, err := t.conn.exec(ctx, sql, args...)
	t.aborted = err != nil
	for _, f := range t.feeds {
		err = cmp.Or(f.takeError(), err)
	}
	return n, err
}

func (t *tx) execf(ctx context.Context, format string, args ...any) error {
	_, err := t.exec(ctx, fmt.Sprintf(format, args...))
	return err
}

func (t *tx) reshape(ctx context.Context, format string, args ...any) error {
	t.reshaped = true
	return t.execf(ctx, format, args...)
}

func (t *tx) Create(ctx context.Context, rows query.Rows, columns []query.Ref, unique ...string) error {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = standard.Quote(c.Name) + " " + dialect.Type(c.Type)
		// A dictionary of keys saves little room, and slows both the load and each join.
		if c.Type.IsText() && slices.Contains(unique, c.Name) {
			list[i] += uncompressed
		}
	}
	return t.reshape(ctx, "CREATE TABLE %s (%s)", standard.Rows(rows), strings.Join(list, ", "))
}

func (t *tx) Drop(ctx context.Context, rows query.Rows) error {
	t.reweigh(rows)
	return t.reshape(ctx, "DROP TABLE %s", standard.Rows(rows))
}

func (t *tx) AddColumn(ctx context.Context, rows query.Rows, name string, fill query.Literal) error {
	t.reweigh(rows)
	definition := standard.Quote(name) + " " + dialect.Type(fill.Type)
	if !fill.Null { // DDL takes no parameters, so the text travels as hex
		definition += fmt.Sprintf(" DEFAULT CAST(decode(unhex('%x')) AS %s)", fill.Text, dialect.Type(fill.Type))
	}
	return t.reshape(ctx, "ALTER TABLE %s ADD COLUMN %s", standard.Rows(rows), definition)
}

func (t *tx) DropColumn(ctx context.Context, rows query.Rows, name string) error {
	return t.reshape(ctx, "ALTER TABLE %s DROP COLUMN %s", standard.Rows(rows), standard.Quote(name))
}

// Tidy has nothing to do that checkpoints do not.
func (*tx) Tidy(context.Context, query.Rows) (bool, error) { return false, nil }

func (t *tx) Attach(ctx context.Context, source store.Feed) (query.Temp, error) {
	f := &feed{Feed: source, log: t.store.config.Log, fed: &t.fed}
	if source.Bulk {
		t.bulk = true
		t.varied = variedTexts(source.Columns, f.peek())
	}
	t.feeds = append(t.feeds, f)
	return t.view(ctx, source.Columns, fmt.Sprintf("FROM %s(%d)", feedFunction, lend(t, f)))
}

// lend returns a number by which a statement can name v, until the next Release.
func lend[T any](t *tx, v *T) cgo.Handle {
	handle := cgo.NewHandle(v)
	t.handles = append(t.handles, handle)
	return handle
}

func (t *tx) newTemp(columns []query.Ref) query.Temp {
	t.made++
	return query.Temp{ID: t.made, Columns: columns}
}

func (t *tx) view(ctx context.Context, columns []query.Ref, sql string) (query.Temp, error) {
	temp := t.newTemp(columns)
	t.temps = append(t.temps, "DROP VIEW IF EXISTS "+dialect.Temp(temp))
	return temp, t.execf(ctx, "CREATE TEMP VIEW %s AS %s", dialect.Temp(temp), sql)
}

func (t *tx) Stage(ctx context.Context, s *query.Select) (query.Temp, int64, error) {
	temp := t.newTemp(s.Refs())
	t.temps = append(t.temps, "DROP TABLE IF EXISTS "+dialect.Temp(temp))
	n, err := t.write(ctx, "CREATE TEMP TABLE "+dialect.Temp(temp)+" AS %s", s)
	return temp, n, err
}

// Number uses DuckDB's own row ids, since numbering while staging takes one thread.
// A table that has just been filled has no gaps in them.
func (t *tx) Number(ctx context.Context, s *query.Select, column query.Ref) (query.Relation, int64, error) {
	staged, n, err := t.Stage(ctx, s)
	if err != nil {
		return nil, 0, err
	}
	number := query.Column{Name: column.Name, Expr: query.Int(0)}
	if n > 1 {
		id := query.Ref{Name: "rowid", Type: column.Type}
		first, err := store.Int(ctx, t, query.Apply(query.Min, id), staged, nil)
		if err != nil {
			return nil, 0, err
		}
		number.Expr = query.Apply(query.Add, id, query.Int(-first))
	}
	return &query.Select{Columns: append(query.Pick(staged.Columns...), number), From: staged}, n, nil
}

func (t *tx) Release(ctx context.Context) error {
	for len(t.temps) > 0 {
		last := len(t.temps) - 1
		if _, err := t.exec(ctx, t.temps[last]); err != nil {
			return err
		}
		t.temps = t.temps[:last]
	}
	t.freeHandles()
	t.bulk, t.varied = false, nil
	return t.keepOrder(ctx, true)
}

func (t *tx) keepOrder(ctx context.Context, keep bool) error {
	if t.unordered != keep {
		return nil
	}
	t.unordered = true // until it is known not to be
	err := t.execf(ctx, "SET SESSION preserve_insertion_order = %t", keep)
	t.unordered = !keep || err != nil
	return err
}

func (t *tx) freeHandles() {
	for _, handle := range t.handles {
		handle.Delete()
	}
	for _, f := range t.feeds {
		f.release()
	}
	t.feeds, t.handles = nil, nil
}

func (t *tx) Insert(ctx context.Context, rows query.Rows, s *query.Select) (int64, error) {
	names := make([]string, len(s.Columns))
	for i, c := range s.Columns {
		names[i] = standard.Quote(c.Name)
	}
	insert := "INSERT INTO " + standard.Rows(rows) + " (" + strings.Join(names, ", ") + ") "
	if row, ok := s.Constants(); ok {
		sql, args := dialect.Values(row)
		if !t.store.isLight(args) {
			t.reweigh(rows)
		}
		return t.exec(ctx, insert+sql, args...)
	}
	if err := t.suit(ctx, rows); err != nil {
		return 0, err
	}
	t.reweigh(rows)
	n, err := t.write(ctx, insert+"%s", s)
	if n > 0 && (rows.Table >= store.FirstTable || len(t.feeds) > 0) {
		t.loaded = t.loaded || t.bulk || t.fed.Load() >= longLog
	}
	return n, err
}

func (t *tx) Delete(ctx context.Context, rows query.Rows, column string, values *query.Select) (int64, error) {
	return t.write(ctx, "DELETE FROM "+standard.Rows(rows)+" WHERE "+standard.Quote(column)+" IN (%s)", values)
}

// write runs a statement around a query. DuckDB keeps a feed's order by reading it on one thread, so work in bulk
// gives that up. It does so only while it writes, since DuckDB would then also stream a sorted result out of order.
func (t *tx) write(ctx context.Context, format string, s *query.Select) (int64, error) {
	if err := t.keepOrder(ctx, !t.bulk || len(s.OrderBy) > 0); err != nil {
		return 0, err
	}
	sql, args := dialect.Select(s)
	n, err := t.exec(ctx, fmt.Sprintf(format, sql), args...)
	restored := t.keepOrder(context.WithoutCancel(ctx), true)
	return n, cmp.Or(err, restored)
}

func (t *tx) Aborted() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.aborted || t.conn == nil || t.store.isBroken()
}

func (t *tx) Commit(ctx context.Context) error {
	// Once COMMIT starts, only its own outcome says whether it happened.
	ctx = context.WithoutCancel(ctx)
	t.closeStream()
	if err := t.commit(ctx); err != nil && !errors.Is(err, errCommitted) {
		t.Rollback()
		return err
	}
	t.store.weights.forget(t.reweighed)
	t.end(true)
	if t.store.needsCheckpoint() { // which is this transaction's to wait for, and not the next one's
		_ = t.store.Checkpoint(ctx) // the commit stands, and the store notes the failures that matter
	}
	return nil
}

func (t *tx) commit(ctx context.Context) error {
	if err := t.Release(ctx); err != nil {
		return err
	}
	if t.conn != nil && t.store.isReplaced(t.conn) {
		return errReplaced
	}
	if t.loaded {
		return t.commitBulk(ctx)
	}
	return t.execf(ctx, "COMMIT")
}

func (t *tx) Rollback() {
	if t.conn == nil {
		return
	}
	t.mu.Lock()
	t.aborted = true // which keeps any new statement from the connection
	t.mu.Unlock()
	t.closeStream()
	_, err := t.conn.exec(context.Background(), "ROLLBACK")
	t.end(err == nil && !t.unordered)
}

func (t *tx) closeStream() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stream != nil {
		t.stream.finish(store.ErrAborted)
	}
}

func (t *tx) end(reusable bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.reshaped {
		t.store.reshapes.Add(1)
	}
	t.store.give(t.conn, reusable)
	t.conn = nil
	t.freeHandles()
}
