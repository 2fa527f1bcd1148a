// Package load is one activity's work on its table. Every change of rows takes
// the same way, Load.Do. Tasks, SQL changes, undo and datasets differ only in
// the Operation that they give it, and each of those has a file of its own.
package load

import (
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
)

// An Operation is one way to change a table's rows.
type Operation interface {
	// Read opens the source, and says how its rows are to be validated. It returns
	// nil where there are none, or where the store has staged them by itself.
	Read(ctx context.Context, l *Load) (*validate.Plan, error)
	// Apply matches the rows with the table's, and writes.
	Apply(ctx context.Context, l *Load) error
}

// A Check judges a load that has been applied, and so sees the table as it would be.
type Check func(*Load) error

// A Load is one activity's work on its table, whose lock its transaction holds.
type Load struct {
	tx       *access.Tx
	table    *catalog.Table
	activity *catalog.Activity
	target   *apply.Target

	validator *validate.Validator // nil where the store has the source's rows
	adopted   *adopted
	unchanged unchanged
	cells     map[int]int // by source field, the ID of the one that it fills unchanged
	spools    []io.Closer
	rejects   *state.Rejects
	example   atomic.Pointer[catalog.Reject] // one of the rejects
	rejected  positions
	reading   *fileReading // nil unless the load reads a base dataset's files

	change *Change         // nil unless the operation is one, and has read something
	memory *memory         // nil for a load that learns nothing
	added  []catalog.Field // to the table, for the source's new fields
	// held, unless nil, is the counts of the held run that the load approves.
	held *catalog.Counts

	// scope, unless nil, counts the rows that a snapshot is of, where those are not the whole table.
	scope *scope
	// unrecorded says that its activity and its rejects will not be kept.
	unrecorded bool
	// partial says that the source's rows before a mark are not read.
	partial bool
	// padded says that the table holds keys with spaces around them, which a file's must be aligned with.
	padded bool
	// strict says that a row which breaks a rule fails the load, and is not rejected.
	strict bool
	// counted says that the counter of AUTO_INCREMENT is known to be past all the numbers that the load stores.
	counted bool
	// judged says that the table's rules have judged the rows before they were kept.
	judged bool
	// allKeys is those of the whole source, where only some of its rows are read.
	allKeys   *apply.Staged
	keepFirst bool
	onReject  func(catalog.Reject) // may be nil
	// onDuplicates accounts for rows that give way to another with their key.
	onDuplicates func(ctx context.Context, losers apply.Losers, key []catalog.Field) error
}

// positions is some of a source's. It is safe for concurrent use.
type positions struct {
	mu        sync.Mutex
	positions []int64
}

func (p *positions) add(position int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.positions = append(p.positions, position)
}

// A scope is how many rows a part of the table has before a load, and after it.
type scope struct{ before, after int64 }

// New starts a load, which must be closed.
func New(tx *access.Tx, table *catalog.Table, a *catalog.Activity) *Load {
	a.TableID, a.Table = table.ID, table.Name
	l := &Load{tx: tx, table: table, activity: a}
	l.start()
	return l
}

func (l *Load) start() {
	l.activity.Counts, l.adopted, l.scope = catalog.Counts{}, nil, nil
	l.unchanged.digest.Close()
	l.unchanged = unchanged{}
	l.aim()
	l.rejects, l.rejected.positions = state.NewRejects(l.activity.ID, l.tx.DB.Dir.Temp()), nil
	l.example.Store(nil)
}

// aim starts the table's next version.
func (l *Load) aim() {
	l.target = apply.New(l.tx.Store(), l.table, l.tx.Storage(l.table), l.activity.ID, l.tx.DB.Now())
	l.target.KeepsOld = l.table.RetainDays > 0 || l.horizon() < l.target.Storage.Version
}

// horizon is the earliest version that must be kept for runs that are queued, or else the one being made.
func (l *Load) horizon() int64 {
	return l.tx.Definitions().Horizon(l.table.ID, l.target.Storage.Version)
}

// Do reads, validates, applies, checks and records. Nothing is committed: the
// rows, their old versions, the rejects and the activity are all in the transaction.
func (l *Load) Do(ctx context.Context, op Operation, checks ...Check) error {
	plan, err := op.Read(ctx, l)
	if err != nil {
		return err
	}
	// The rows are validated as the store pulls them in, on all of its threads.
	if err := l.validate(plan); err != nil {
		return err
	}
	err = op.Apply(ctx, l)
	l.count() // a failed activity also says how far it came
	if err != nil {
		return err
	}
	if err := l.checkRules(ctx); err != nil {
		return err
	}
	for _, check := range checks {
		if err := check(l); err != nil {
			return err
		}
	}
	return l.record(ctx)
}

// Do is New, Do and Close, for an activity whose rejects need not outlive its transaction.
func Do(ctx context.Context, tx *access.Tx, table *catalog.Table, a *catalog.Activity, op Operation) (*catalog.Activity, error) {
	l := New(tx, table, a)
	defer l.Close()
	if err := l.Do(ctx, op); err != nil {
		return nil, err
	}
	return a, nil
}

// Rejects has the rows that were rejected, whatever became of the transaction.
func (l *Load) Rejects() *state.Rejects { return l.rejects }

// Close frees the source and the rejects.
func (l *Load) Close() {
	l.closeValidator()
	l.unchanged.digest.Close()
	for _, s := range l.spools {
		_ = s.Close() // it is temporary
	}
	_ = l.rejects.Close()
}

// validate makes the validator of a plan, if there is one, in place of any before it.
func (l *Load) validate(plan *validate.Plan) error {
	l.closeValidator()
	if plan == nil {
		return nil
	}
	v, err := validate.New(*plan)
	if err != nil {
		return err
	}
	l.validator, l.cells = v, map[int]int{}
	for _, in := range plan.Inputs {
		if in.Expr == nil {
			l.cells[in.Source] = in.Target.ID
		}
	}
	return nil
}

// NoteOrigin records in the activity where its rejects and its message come from: from
// the source of a change or, without one, from a statement. The transaction must not have ended.
func (l *Load) NoteOrigin(c *catalog.Change) {
	l.activity.Origin = l.tx.Origin(c)
	if l.rejects.Count() > 0 {
		l.activity.Origin.Cells = l.cells
	}
}

func (l *Load) closeValidator() {
	if l.validator != nil {
		_ = l.validator.Close() // it has only read
		l.validator = nil
	}
}

// startOver forgets all that the transaction has done, and keeps its locks.
func (l *Load) startOver(ctx context.Context) error {
	l.tx.State.Restart()
	if err := l.rejects.Close(); err != nil {
		return err
	}
	if err := l.tx.Open(ctx); err != nil {
		return err
	}
	l.start()
	return l.widen(ctx)
}

// reject sets a bad row aside for the error file, and returns how many there are.
func (l *Load) reject(r catalog.Reject) (int64, error) {
	if r.Code == catalog.OutOfRange || r.Code == catalog.BadDate {
		r.Code = catalog.BadValue
	}
	if l.onReject != nil {
		l.onReject(r)
	}
	if l.example.Load() == nil {
		l.example.CompareAndSwap(nil, new(r))
	}
	l.rejected.add(r.Position)
	return l.rejects.Add(r)
}

// count brings the activity's counts up to date with the reading.
func (l *Load) count() {
	counts := &l.activity.Counts
	counts.Rejected = l.rejects.Count()
	switch {
	case l.held != nil:
		counts.Read, counts.Rejected = l.held.Read, l.held.Rejected+counts.Rejected
	case l.validator != nil:
		counts.Read = l.validator.Read()
	case l.adopted != nil:
		counts.Read = l.adopted.count
	}
}

// record ends the activity as a success. After a failure the transaction is aborted.
func (l *Load) record(ctx context.Context) error {
	l.noteAllSkips()
	l.activity.State = catalog.Success
	if l.activity.Counts.Rejected > 0 {
		l.activity.State = catalog.Warning
	}
	if err := l.save(ctx); err != nil {
		l.tx.Store().Rollback()
		return err
	}
	if l.table.Session == 0 {
		l.tx.State.Record(l.activity)
	}
	return nil
}

func (l *Load) noteAllSkips() {
	if l.validator != nil {
		l.noteSkips(l.validator.Skips())
	}
	if l.reading != nil {
		l.noteSkips(&l.reading.skips)
	}
}

func (l *Load) save(ctx context.Context) error {
	if err := l.target.Finish(ctx); err != nil {
		return err
	}
	if err := l.advanceCounter(ctx); err != nil {
		return err
	}
	s, err := l.newVersion(ctx)
	if err != nil {
		return err
	}
	if err := l.tx.State.Save(ctx, l.rejects); err != nil {
		return err
	}
	if err := l.tx.SaveStorage(s); err != nil {
		return err
	}
	return l.tx.Store().Release(ctx)
}

// newVersion returns the table's storage as the load leaves it, without the old versions that it does not keep.
func (l *Load) newVersion(ctx context.Context) (*state.Storage, error) {
	s, stored := l.target.Storage, l.tx.Storage(l.table)
	if l.activity.Counts.Changed() == 0 && slices.Equal(s.Eras, stored.Eras) && !l.target.Marked() {
		unchanged := stored.Clone()
		unchanged.Trimmed = stored.Trimmed || s.Trimmed
		return unchanged, nil
	}
	l.activity.Version = s.Version
	switch horizon := l.horizon(); {
	case l.table.RetainDays > 0 || horizon <= s.Horizon:
	case len(s.Eras) > 1 || horizon < s.Version || stored.Horizon < stored.Version:
		return s, apply.Expire(ctx, l.tx.Store(), s, horizon)
	default:
		s.Horizon = s.Version
	}
	return s, nil
}
