package state

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/datadir"
	"github.com/prism/prism/engine/internal/lock"
	"github.com/prism/prism/engine/internal/store"
)

var (
	records    = query.Rows{Table: 1}
	recordSeq  = integer("seq")
	recordKind = text("kind")
	recordKey  = text("key")
	recordDoc  = text("doc")

	recordColumns = []query.Ref{recordSeq, recordKind, recordKey, recordDoc}
)

func integer(name string) query.Ref {
	return query.Ref{Name: name, Type: catalog.Type{Kind: catalog.BigInt}}
}

func text(name string) query.Ref {
	return query.Ref{Name: name, Type: catalog.Type{Kind: catalog.Text}}
}

// A DB is a store with its definitions.
type DB struct {
	store      store.Store
	now        func() time.Time
	locks      lock.Table
	latest     atomic.Pointer[Snapshot]
	sequence   atomic.Int64 // numbers commits, records and definitions
	activities atomic.Int64

	firstActivity int64

	tallies tallies

	writers    *semaphore.Weighted
	exclusions atomic.Int64 // how many have ended

	commits   sync.Mutex
	lastEvent int64       // under commits; 0 until it is first needed
	doubted   atomic.Bool // a commit has failed, and may yet be durable
	written   sync.Map    // the last commit under each lock, by name
}

// Create makes Prism's own tables in an empty store.
func Create(ctx context.Context, s store.Store) error {
	tx, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for rows, columns := range map[query.Rows][]query.Ref{
		records: recordColumns, activities: activityColumns, rejects: rejectColumns, ledger: ledgerColumns, rowSources: rowSourceColumns,
		events: eventColumns,
	} {
		if err := tx.Create(ctx, rows, columns); err != nil {
			return err
		}
	}
	first := record{Databases.name, catalog.DefaultDatabase, `"` + catalog.DefaultDatabase + `"`}
	format := record{Formats.name, FormatKey, strconv.Itoa(datadir.Format)}
	if err := insert(ctx, tx, records, recordColumns, [][]string{format.row(store.FirstTable - 1), first.row(store.FirstTable)}); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// Open reads the definitions of a store.
func Open(ctx context.Context, s store.Store, now func() time.Time) (*DB, error) {
	tx, err := s.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer tx.Rollback()
	snapshot, err := load(ctx, tx)
	if err != nil {
		return nil, err
	}
	last, err := store.Int(ctx, tx, query.Apply(query.Max, activityID), activities, nil)
	for _, a := range snapshot.Running {
		last = max(last, a.ID)
	}
	db := &DB{store: s, now: now, firstActivity: last + 1, writers: semaphore.NewWeighted(allWriters)}
	db.latest.Store(snapshot)
	db.sequence.Store(snapshot.seq)
	db.activities.Store(last)
	return db, err
}

// Latest returns the definitions as last committed.
func (db *DB) Latest() *Snapshot { return db.latest.Load() }

// LastCommit returns the number of the last commit that wrote a record.
func (db *DB) LastCommit() int64 { return db.Latest().seq }

// Waits lists who is waiting for a lock.
func (db *DB) Waits() []lock.Wait { return db.locks.Waits() }

// NewID returns a number that no definition has ever had.
func (db *DB) NewID() int64 { return db.sequence.Add(1) }

// FirstActivityID returns that of the first activity since Open.
func (db *DB) FirstActivityID() int64 { return db.firstActivity }

// NewActivityID returns the next activity's ID.
func (db *DB) NewActivityID() int64 { return db.activities.Add(1) }

func (r record) row(seq int64) []string { return []string{IDKey(seq), r.kind, r.key, r.doc} }

func newestRecords() *query.Select {
	return &query.Select{
		Columns: []query.Column{{Name: recordSeq.Name, Expr: query.Apply(query.Max, recordSeq)}},
		From:    records,
		GroupBy: []query.Expr{recordKind, recordKey},
	}
}

func joinNewest(kind query.JoinKind) query.Relation {
	return query.Join{
		Kind: kind,
		Left: query.Alias{Relation: records, Name: "r"}, Right: query.Alias{Relation: newestRecords(), Name: "n"},
		On: query.Test(query.Equal, recordSeq.Of("r"), recordSeq.Of("n")),
	}
}

func load(ctx context.Context, tx store.Tx) (*Snapshot, error) {
	var all []record
	var seq int64
	s := &query.Select{Columns: query.Pick(recordSeq.Of("r"), recordKind, recordKey, recordDoc), From: joinNewest(query.Semi)}
	err := store.Each(ctx, tx, s, func(b batch.Batch, i int) error {
		seq = max(seq, b[0].Ints[i])
		all = append(all, record{string(b[1].Text(i)), string(b[2].Text(i)), string(b[3].Text(i))})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return new(Snapshot).with(seq, all...)
}

// LogLock names the lock that a caller of Compact holds, and is no table's.
const LogLock = "the log"

// Compact removes the records that later ones have replaced, and the
// tombstones but for the log's last record, which holds the sequence.
func (t *Tx) Compact(ctx context.Context) error {
	t.Touch()
	replaced := &query.Select{Columns: query.Pick(recordSeq.Of("r")), From: joinNewest(query.Anti)}
	tombstones := &query.Select{Columns: query.Pick(recordSeq), From: records, Where: query.Test(query.And,
		equal(recordDoc, ""), query.Test(query.Less, recordSeq, query.Int(t.view.seq)))}
	for _, s := range []*query.Select{replaced, tombstones} {
		if _, err := t.Rows.Delete(ctx, records, recordSeq.Name, s); err != nil {
			return err
		}
	}
	return nil
}

func equal(column query.Ref, value string) query.Expr {
	return query.Test(query.Equal, column, query.Literal{Text: value, Type: column.Type})
}

// insert adds a few rows, which are given as text.
func insert(ctx context.Context, tx store.Tx, into query.Rows, columns []query.Ref, rows [][]string) error {
	for some := range slices.Chunk(rows, 64) {
		var union query.Union
		for _, row := range some {
			s := &query.Select{}
			for i, c := range columns {
				s.Columns = append(s.Columns, query.Column{Name: c.Name, Expr: query.Literal{Text: row[i], Type: c.Type}})
			}
			union = append(union, s)
		}
		s := union[0]
		if len(union) > 1 {
			s = &query.Select{Columns: query.Pick(columns...), From: union}
		}
		if _, err := tx.Insert(ctx, into, s); err != nil {
			return err
		}
	}
	return nil
}
