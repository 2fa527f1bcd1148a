package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

// definitionsLock is held to change any definition, after the locks of the
// tables concerned.
const definitionsLock = "the definitions"

// A Tx is one user's transaction, for one goroutine at a time. It sees the
// data as it was at its first use, and starts afresh after Commit or Rollback.
type Tx struct {
	engine *Engine
	user   string
	actor  string          // whose rights apply: the user's, but in a view or a task that was granted
	reads  *[]catalog.Name // gets what CheckRead is asked about, unless nil
	state  *state.Tx
	// The kept files that a rollback, or a commit, leaves without a use.
	added, removed []string
}

// Begin returns a transaction. One that is never used costs nothing.
func (e *Engine) Begin(user string) *Tx {
	return &Tx{engine: e, user: user, actor: user, state: e.db.Begin()}
}

// Open fixes what the transaction sees, unless it has already been used.
func (t *Tx) Open(ctx context.Context) error { return t.state.Open(ctx) }

// Lock waits until the transaction alone may write the named tables, and sees
// their latest rows. After a catalog.Conflict error it has been rolled back.
func (t *Tx) Lock(ctx context.Context, names ...catalog.Name) error {
	keys := make([]string, len(names))
	for i, name := range names {
		// Waiting for a table would tell that it exists.
		if keys[i] = name.Key(); t.view().Tables[keys[i]] != nil && !t.HasTable(name) {
			return noTable(name)
		}
	}
	slices.Sort(keys)
	return t.lock(ctx, keys...)
}

func (t *Tx) lock(ctx context.Context, names ...string) error {
	for _, name := range names {
		err := t.state.Lock(ctx, name)
		if errors.Is(err, catalog.Conflict) {
			t.Rollback()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Unlock frees the locks of a transaction that has only read.
func (t *Tx) Unlock() {
	if !t.Changed() {
		t.state.Unlock()
	}
}

// Changed reports whether the transaction has anything to commit.
func (t *Tx) Changed() bool { return t.state.Touched() }

// Aborted reports whether a failure has left nothing to do but roll back.
func (t *Tx) Aborted() bool { return t.state.Rows != nil && t.state.Rows.Aborted() }

// Commit makes the changes durable, or fails and makes none.
func (t *Tx) Commit(ctx context.Context) error {
	err := t.state.Commit(ctx)
	if err == nil { // after a failure, which may yet be durable, the next start sweeps
		t.discard(t.removed)
	}
	t.added, t.removed = nil, nil
	return err
}

// Rollback discards the changes.
func (t *Tx) Rollback() {
	t.state.Rollback()
	t.discard(t.added)
	t.added, t.removed = nil, nil
}

func (t *Tx) discard(blobs []string) {
	for _, blob := range blobs {
		if err := os.Remove(t.engine.dir.Blob(blob)); err != nil {
			t.engine.log.Warn("cannot remove a file", "error", err)
		}
	}
}

func (t *Tx) view() *state.Snapshot { return t.state.View() }

// Databases lists the names of the databases.
func (t *Tx) Databases() (names []string) {
	for _, name := range t.view().Databases.Sorted() {
		if t.seesDatabase(*name) {
			names = append(names, *name)
		}
	}
	return names
}

// Database returns a database's name as it was created.
func (t *Tx) Database(name string) (string, error) {
	if found := t.view().Databases[strings.ToLower(name)]; found != nil && t.seesDatabase(*found) {
		return *found, nil
	}
	if strings.EqualFold(name, catalog.SystemDatabase) {
		return "", catalog.ReadOnly.Errorf("%s is read-only", catalog.SystemDatabase)
	}
	return "", catalog.NoDatabase.Errorf("Unknown database '%s'", name)
}

// Tables lists the tables, base datasets and snapshots, in order of name.
func (t *Tx) Tables() []*catalog.Table {
	h := t.holder()
	return slices.DeleteFunc(t.view().Tables.Sorted(), func(table *catalog.Table) bool { return table.Session != 0 || h.onTable(table) == 0 })
}

// HasTable reports whether Table would find one.
func (t *Tx) HasTable(name catalog.Name) bool {
	table := t.view().Tables[name.Key()]
	return table != nil && t.holder().onTable(table) != 0
}

// Table finds a table, base dataset or snapshot.
func (t *Tx) Table(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	if err := t.Open(ctx); err != nil {
		return nil, err
	}
	if t.HasTable(name) {
		return t.view().Tables[name.Key()], nil
	}
	if t.View(name) != nil {
		return nil, catalog.NoTable.Errorf("%s is a saved SELECT, and not a table", name)
	}
	if _, err := t.Database(name.Database); err != nil {
		return nil, err
	}
	return nil, noTable(name)
}

func noTable(name catalog.Name) error {
	return catalog.NoTable.Errorf("Table '%s' doesn't exist", name)
}

// Views lists the views and derived datasets, in order of name.
func (t *Tx) Views() []*catalog.View {
	h := t.holder()
	return slices.DeleteFunc(t.view().Views.Sorted(), func(view *catalog.View) bool { return h.onView(view) == 0 })
}

// View finds a view or derived dataset, or returns nil.
func (t *Tx) View(name catalog.Name) *catalog.View {
	if view := t.view().Views[name.Key()]; view != nil && t.holder().onView(view) != 0 {
		return view
	}
	return nil
}

func (t *Tx) storage(table *catalog.Table) *state.Storage {
	return t.view().Storage[state.IDKey(table.ID)]
}

// RowCount is the number of rows in a table that the transaction has found.
func (t *Tx) RowCount(table *catalog.Table) int64 { return t.storage(table).Rows }

// Rows returns the rows of a table that the transaction has found. Like its
// RowCount and its earlier rows, they are for those who pass CheckRead.
func (t *Tx) Rows(table *catalog.Table) query.Relation { return t.storage(table).Current() }

// RowsAfter returns the rows that a table had just after an activity.
func (t *Tx) RowsAfter(ctx context.Context, table *catalog.Table, activity int64) (query.Relation, error) {
	a, err := t.Activity(ctx, activity)
	if err != nil {
		return nil, err
	}
	if a.Commit == 0 && a.Version == 0 {
		return nil, fmt.Errorf("activity %d has not ended", activity)
	}
	version, err := t.state.VersionAfter(ctx, table.ID, a)
	if err != nil {
		return nil, err
	}
	return t.asOf(table, version)
}

// RowsAt returns the rows that a table had at an instant.
func (t *Tx) RowsAt(ctx context.Context, table *catalog.Table, at time.Time) (query.Relation, error) {
	version, err := t.state.VersionAt(ctx, table.ID, at)
	if err != nil {
		return nil, err
	}
	return t.asOf(table, version)
}

func (t *Tx) asOf(table *catalog.Table, version int64) (query.Relation, error) {
	s := t.storage(table)
	if version < s.Horizon {
		return nil, expired(table)
	}
	return apply.AsOf(table, s, version), nil
}

func expired(table *catalog.Table) error {
	return fmt.Errorf("those rows of %s are no longer kept: it has RETAIN %d DAYS, and a change of a type or of the external ID also ends its history", table.Name.Name, table.RetainDays)
}

// Query streams the result of a query over relations that the transaction has returned.
func (t *Tx) Query(ctx context.Context, s *query.Select) (batch.Reader, error) {
	if err := t.Open(ctx); err != nil {
		return nil, err
	}
	return t.state.Rows.Query(ctx, s)
}

// CheckQuery fails with catalog.Unsupported for a query that the store cannot run.
func (t *Tx) CheckQuery(ctx context.Context, s *query.Select) error {
	if err := t.Open(ctx); err != nil {
		return err
	}
	return t.state.Rows.Check(ctx, s)
}
