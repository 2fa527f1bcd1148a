package keys

import (
	"context"

	"golang.org/x/sync/semaphore"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

const (
	// Few is the most keys for which a map is worth asking.
	Few = 20_000
	// Reading a key into a map takes about as long as scansPerMap scans of it. Below smallTable
	// rows, either takes as long as any query does.
	scansPerMap = 8
	smallTable  = 100_000

	noVersion = -1
)

var (
	rowID = query.FieldRef("", catalog.SystemFields()[0])
	born  = query.Ref{Name: query.Born, Type: rowID.Type}
)

// A Moment says how far a transaction's rows may be from what has been committed.
type Moment int

// The moments.
const (
	// Unchanged is before the transaction has written anything.
	Unchanged Moment = iota
	// BetweenActivities is when its rows are those of its Storage, which may yet be rolled back.
	BetweenActivities
	// Midway is when it may have written rows that its Storage does not tell of.
	Midway
)

// A Table is one that has an external ID, as a transaction sees it.
type Table struct {
	*catalog.Table
	Storage *state.Storage
	Store   store.Tx
	Moment  Moment
}

// Map returns one that has all of a table's rows. It returns nil if the caller had better scan them.
func (c *Cache) Map(ctx context.Context, t Table) (*Map, error) {
	x := c.index(t.Table, t.Storage.Current())
	if err := x.lock.Acquire(ctx, 1); err != nil {
		return nil, context.Cause(ctx)
	}
	defer x.lock.Release(1)
	complete, err := x.complete(ctx, t)
	if !complete {
		return nil, err
	}
	if t.Moment == Unchanged {
		x.version, x.activity = t.Storage.Version, t.Storage.Activity
	}
	return x.rowIDs, nil
}

// Inserted notes that an activity has started with a map from Map, and added to it all the rows that it wrote.
func (c *Cache) Inserted(t Table, m *Map, activity int64) {
	c.advance(t, activity, func(x *index) bool { return x.rowIDs == m })
}

// Kept notes that the last activity of a table has added no row and changed no key. Before is the one that it followed.
func (c *Cache) Kept(t Table, before int64) {
	c.advance(t, t.Storage.Activity, func(x *index) bool { return x.activity == before && before != 0 })
}

// advance notes that a table's map has all the rows of an activity's version, if its index passes a test.
func (c *Cache) advance(t Table, activity int64, hasAll func(*index) bool) {
	x := c.index(t.Table, t.Storage.Current())
	if !x.lock.TryAcquire(1) { // which only costs the next activity a query
		return
	}
	defer x.lock.Release(1)
	if hasAll(x) {
		x.activity = activity
	}
}

// An index is the map of one generation of a table's rows, and what is known to be in it.
type index struct {
	cache *Cache
	table *catalog.Table
	rows  query.Rows
	size  int64 // of the map; Cache.mu guards it

	lock   *semaphore.Weighted // guards the rest, and is held while the store is read
	scans  int                 // how often it has been asked for in vain
	rowIDs *Map
	// version, unless it is noVersion, is a committed one whose rows are all in the map.
	version int64
	// activity, unless it is 0, made a version whose rows are all in the map. That may not be committed,
	// in which case its number will be used again, as an activity's ID is not.
	activity int64
}

func newIndex(c *Cache, table *catalog.Table, rows query.Rows) *index {
	return &index{cache: c, table: table, rows: rows, lock: semaphore.NewWeighted(1), version: noVersion}
}

// complete reads what the map lacks of a table, and reports whether it now has all.
func (x *index) complete(ctx context.Context, t Table) (bool, error) {
	switch {
	case x.rowIDs == nil || !x.rowIDs.isWhole():
		return x.build(ctx, t)
	case t.Moment == Unchanged && t.Storage.Version == x.version:
		return true, nil
	case t.Storage.Version < x.version: // whose rows may have died before they were read
		return false, nil
	case t.Moment != Midway && t.Storage.Activity == x.activity && x.activity != 0:
		return true, nil
	case x.version == noVersion:
		return x.build(ctx, t)
	}
	err := read(ctx, t, x.rowIDs, query.Test(query.Greater, born, query.Int(x.version)))
	return err == nil && x.rowIDs.isWhole(), err
}

// build starts a new map, once the scans have taken about as long as that does.
func (x *index) build(ctx context.Context, t Table) (bool, error) {
	rows, patience := t.Storage.Rows, scansPerMap
	if rows < smallTable {
		patience = 1
	}
	room := min(rows+rows/4+Few, x.cache.Budget/entrySize)
	x.scans++
	if x.scans <= patience || t.Moment == Midway || room <= rows+rows/8 || t.Storage.LastRowID > maxID {
		return false, nil
	}
	x.scans, x.rowIDs, x.version, x.activity = 0, nil, noVersion, 0
	x.cache.reserve(x, room*entrySize)
	m := newMap(room)
	if err := read(ctx, t, m, nil); err != nil {
		return false, err
	}
	x.rowIDs = m
	return m.isWhole(), nil
}

// read adds to a map those of a table's rows that meet a condition.
func read(ctx context.Context, t Table, into *Map, condition query.Expr) error {
	s := &query.Select{Columns: query.Pick(rowID), From: t.Storage.Current(), Where: condition}
	for _, f := range t.Key() {
		s.Columns = append(s.Columns, query.Pick(query.FieldRef("", f))...)
	}
	return t.Store.Spread(ctx, s, func(b batch.Batch) { into.Add(b[1:], b[0].Ints) })
}
