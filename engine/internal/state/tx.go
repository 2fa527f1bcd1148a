package state

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/lock"
	"github.com/prism/prism/engine/internal/store"
)

// A Tx is a transaction over rows and definitions. It costs nothing until it
// is opened, and can be used again after Commit or Rollback.
type Tx struct {
	// Rows is nil until Open.
	Rows store.Tx

	db      *DB
	user    string // who answers for its events; empty for Prism itself
	owner   *lock.Owner
	held    []string
	view    *Snapshot
	records []record
	pending []*catalog.Activity
	noted   []catalog.Event
	touched bool
	// removed and inserted are the records of activities that it has taken from the store, and put there.
	removed, inserted []*catalog.Activity

	writes     bool  // it is among the writers
	exclusions int64 // the DB's, when it was opened
}

// Begin returns a transaction that is not yet open.
func (db *DB) Begin() *Tx { return &Tx{db: db, owner: db.locks.NewOwner()} }

// Open fixes what the transaction sees, unless that is done.
func (t *Tx) Open(ctx context.Context) error {
	if t.Rows != nil {
		return nil
	}
	t.exclusions = t.db.exclusions.Load()
	view := t.db.Latest() // no later than what the store will show
	rows, err := t.db.store.Begin(ctx)
	if err != nil {
		return err
	}
	head, err := t.db.head(ctx, rows, view)
	for view != nil && view.seq < head {
		view = view.next.Load()
	}
	if err == nil && view == nil {
		view, err = t.db.reload(ctx, rows)
	}
	if err != nil {
		rows.Rollback()
		return err
	}
	t.Rows, t.view = rows, view
	return nil
}

// head returns the last record that a new transaction sees.
// As a rule no commit has begun since the latest, and no row need be read.
func (db *DB) head(ctx context.Context, rows store.Tx, latest *Snapshot) (int64, error) {
	if latest.next.Load() == nil && !db.doubted.Load() {
		return latest.seq, nil
	}
	return store.Int(ctx, rows, query.Apply(query.Max, recordSeq), records, nil)
}

// reload catches up with a commit that reported failure and yet was durable.
func (db *DB) reload(ctx context.Context, rows store.Tx) (*Snapshot, error) {
	view, err := load(ctx, rows)
	if err != nil {
		return nil, err
	}
	db.commits.Lock()
	defer db.commits.Unlock()
	if view.seq > db.Latest().seq {
		db.latest.Store(view)
	}
	return view, nil
}

// Definitions returns those that the transaction sees, with its own changes.
// Until Open, they are the latest.
func (t *Tx) Definitions() *Snapshot {
	if t.Rows == nil {
		return t.db.Latest()
	}
	return t.view
}

// Sign names the user who answers for what the transaction commits.
func (t *Tx) Sign(user string) { t.user = user }

// Owner is who holds the transaction's locks.
func (t *Tx) Owner() *lock.Owner { return t.owner }

// Queue takes a place in line for a lock.
func (t *Tx) Queue(name string) { t.owner.Queue(name) }

// Lock waits for a lock, and opens the transaction so that it sees all that
// was committed under it. One that has written nothing is opened anew for
// that; any other fails with catalog.Conflict, and must be rolled back.
func (t *Tx) Lock(ctx context.Context, name string) error {
	if slices.Contains(t.held, name) {
		return t.OpenToWrite(ctx)
	}
	if err := t.owner.Acquire(ctx, name, t.yield); err != nil {
		return err
	}
	t.held = append(t.held, name)
	if err := t.joinWriters(ctx); err != nil {
		return err
	}
	if len(t.held) == 1 && !t.touched {
		if err := t.db.store.Pace(ctx, t.yield); err != nil {
			return err
		}
	}
	if t.Rows != nil && t.db.lastWrite(name) > t.view.seq {
		if t.touched {
			return catalog.Conflict.Errorf("%s was changed after this transaction began; try restarting the transaction", name)
		}
		t.Restart()
	}
	return t.Open(ctx)
}

// LockLatest waits for a lock, and then moves an open transaction's definitions
// to the latest, with its own changes on top. They no longer go with the rows
// that it sees, so all that it may still do is change definitions and commit.
func (t *Tx) LockLatest(ctx context.Context, name string) error {
	if !slices.Contains(t.held, name) {
		if err := t.owner.Acquire(ctx, name, func() {}); err != nil {
			return err
		}
		t.held = append(t.held, name)
	}
	latest := t.db.Latest()
	view, err := latest.with(latest.seq, t.records...)
	if err != nil {
		return err
	}
	t.view = view
	return nil
}

// yield gives up, if nothing is lost by it, the view of a transaction that is
// about to wait: the store can neither free old rows nor empty its log under it.
func (t *Tx) yield() {
	if !t.touched {
		t.Restart()
	}
}

func (db *DB) lastWrite(name string) int64 {
	value, _ := db.written.Load(name)
	seq, _ := value.(int64)
	return seq
}

// Holds reports whether the transaction is open under a lock.
func (t *Tx) Holds(name string) bool { return t.Rows != nil && slices.Contains(t.held, name) }

// IsWriter reports whether the transaction has taken a lock, and so may have written rows.
func (t *Tx) IsWriter() bool { return t.writes }

// Touch notes that the transaction writes rows.
func (t *Tx) Touch() { t.touched = true }

// Touched reports whether there is anything to commit.
func (t *Tx) Touched() bool { return t.touched }

func (t *Tx) add(r record) error {
	view, err := t.view.with(t.view.seq, r)
	if err != nil {
		return err
	}
	t.records = slices.DeleteFunc(t.records, func(old record) bool { return old.kind == r.kind && old.key == r.key })
	t.view, t.records, t.touched = view, append(t.records, r), true
	return nil
}

// Commit makes the changes durable, or else none of them, and frees the locks.
func (t *Tx) Commit(ctx context.Context) error {
	defer t.Rollback()
	if !t.touched {
		return nil
	}
	if err := t.joinWriters(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	db := t.db
	db.commits.Lock()
	defer db.commits.Unlock()
	latest := db.Latest()
	seq, log := latest.seq, make([][]string, len(t.records))
	for i, r := range t.records {
		seq = db.NewID()
		log[i] = r.row(seq)
	}
	next, err := latest.with(seq, t.records...)
	if err == nil {
		err = insert(ctx, t.Rows, records, recordColumns, log)
	}
	if err == nil {
		err = t.writeActivities(ctx, seq)
	}
	if err == nil {
		err = t.writeEvents(ctx, transition{latest, next})
	}
	if err != nil {
		return err
	}
	latest.next.Store(next)
	if err := t.Rows.Commit(ctx); err != nil {
		db.doubted.Store(true)
		latest.next.Store(nil)
		return err
	}
	db.latest.Store(next)
	db.tallies.update(t.removed, t.inserted...)
	for _, name := range t.held {
		db.written.Store(name, seq)
	}
	return nil
}

// Restart discards the changes and keeps the locks.
func (t *Tx) Restart() {
	if t.Rows != nil {
		t.Rows.Rollback()
	}
	t.Rows, t.view, t.records, t.pending, t.touched = nil, nil, nil, nil, false
	t.removed, t.inserted, t.noted = nil, nil, nil
}

// Rollback discards the changes and frees the locks.
func (t *Tx) Rollback() {
	t.Restart()
	t.Unlock()
}

// Unlock frees the locks, under which nothing may have been written.
func (t *Tx) Unlock() {
	t.owner.Release()
	t.held = nil
	t.leaveWriters()
}
