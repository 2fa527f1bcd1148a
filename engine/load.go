package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/validate"
)

// A load is one activity's work on its table, whose lock its transaction holds.
// Tasks, SQL changes and datasets differ only in the policy that they give it.
type load struct {
	tx        *Tx
	table     *catalog.Table
	activity  *catalog.Activity
	target    *apply.Target
	validator *validate.Validator // nil where the store has the source's rows
	adopted   *adopted
	rejects   *state.Rejects
	streak    *streak

	keepFirst bool
	// onDuplicates accounts for rows that give way to another with their key.
	onDuplicates func(ctx context.Context, losers apply.Losers, key []catalog.Field) error
}

func (t *Tx) newLoad(table *catalog.Table, a *catalog.Activity) *load {
	a.TableID, a.Table, a.Counts = table.ID, table.Name, catalog.Counts{}
	return &load{
		tx: t, table: table, activity: a,
		target:  apply.New(t.state.Rows, table, t.storage(table), a.ID, t.engine.now()),
		rejects: state.NewRejects(a.ID, t.engine.dir.Temp()),
	}
}

func (t *Tx) newActivity(operation catalog.Operation, table catalog.Name, source string) *catalog.Activity {
	return &catalog.Activity{
		ID: t.engine.db.NewActivityID(), State: catalog.Queued, Operation: operation,
		Table: table, Source: source, User: t.user, StartedAt: t.engine.now(),
	}
}

func (l *load) close() {
	if l.validator != nil {
		_ = l.validator.Close()
	}
	_ = l.rejects.Close()
}

// keep sets a bad row aside for the error file, and returns how many there are.
func (l *load) keep(r catalog.Reject) (int64, error) {
	if r.Code == catalog.OutOfRange || r.Code == catalog.BadDate {
		r.Code = catalog.BadValue
	}
	return l.rejects.Add(r)
}

func (l *load) truncate(ctx context.Context) (err error) {
	l.activity.Counts.Deleted, err = l.target.Truncate(ctx, l.tx.engine.db.NewID())
	return err
}

// attach starts a reading of the source.
func (l *load) attach(ctx context.Context) (apply.Staged, error) {
	if l.adopted != nil {
		return l.adopted.Staged, nil
	}
	l.validator.SiftKeys(l.tx.engine.dir.Temp())
	return l.validator.Attach(ctx, l.tx.state.Rows)
}

// positions is more than the position of any row, once all are staged.
func (l *load) positions() int64 {
	if l.adopted != nil {
		return l.adopted.count
	}
	return l.validator.Positions()
}

// superseded finds the rows that give way to another of the source's.
func (l *load) superseded(ctx context.Context, staged apply.Staged, key []catalog.Field) (apply.Losers, error) {
	if distinct, err := l.validator.Distinct(key); distinct || err != nil {
		return apply.Losers{}, err
	}
	return l.target.Superseded(ctx, staged, key, l.keepFirst)
}

// insertAll inserts all the valid rows of the source.
func (l *load) insertAll(ctx context.Context) error {
	staged, err := l.attach(ctx)
	if err == nil {
		err = l.insert(ctx, staged, false)
	}
	l.target.Reserve(l.positions())
	return err
}

// insert writes rows straight into the table, and then takes out the
// few whose keys clash: that spares a clean load a copy. With displace, a
// stored row gives way to a new one, and not the other way round.
func (l *load) insert(ctx context.Context, staged apply.Staged, displace bool) error {
	counts, key, stored := &l.activity.Counts, l.table.Key(), l.target.Storage.Rows
	appended, err := l.target.Append(ctx, staged)
	if err != nil {
		return err
	}
	if l.validator.AllNew() {
		counts.Inserted += appended
		return nil
	}
	withdraw := func(losers apply.Losers, err error) error {
		if err != nil || losers.Count == 0 {
			return err
		}
		appended -= losers.Count
		if err := l.onDuplicates(ctx, losers, key); err != nil {
			return err
		}
		return l.target.Withdraw(ctx, losers.Temp)
	}
	clash := len(key) > 0 && stored > 0 && appended > 0
	if clash && !displace {
		err = withdraw(l.target.Existing(ctx))
	}
	if err == nil && len(key) > 0 && appended > 1 {
		err = withdraw(l.superseded(ctx, l.target.Appended(), key))
	}
	if counts.Inserted += appended; err != nil || !clash || !displace {
		return err
	}
	displaced, n, err := l.target.Displaced(ctx)
	if counts.Deleted += n; err != nil || n == 0 {
		return err
	}
	return l.target.Delete(ctx, displaced)
}

// stage keeps the valid rows apart from the table, and counts them.
func (l *load) stage(ctx context.Context) (apply.Staged, int64, error) {
	if l.adopted != nil {
		return l.adopted.Staged, l.adopted.count, nil
	}
	staged, err := l.attach(ctx)
	if err != nil {
		return staged, 0, err
	}
	feed, _ := staged.Relation.(query.Temp)
	var n int64
	staged.Relation, n, err = l.tx.state.Rows.Stage(ctx, &query.Select{Columns: query.Pick(feed.Columns...), From: feed})
	return staged, n, err
}

// match works out what n staged rows would do, without those whose keys clash.
func (l *load) match(ctx context.Context, staged apply.Staged, n int64, rule apply.Rule) (m *apply.Matches, err error) {
	var losers apply.Losers
	if n > 1 {
		losers, err = l.superseded(ctx, staged, rule.Key)
	}
	for key := rule.Key; err == nil; key = l.table.Key() {
		if losers.Count > 0 {
			if err := l.onDuplicates(ctx, losers, key); err != nil {
				return nil, err
			}
			staged, n = staged.Without(losers.Temp), n-losers.Count
		}
		if m, err = l.target.Match(ctx, staged, n, rule); err != nil || rule.Key[0].ID != catalog.RowID {
			break
		}
		if losers, err = l.target.Clashes(ctx, m); losers.Count == 0 {
			break
		}
	}
	return m, err
}

func (l *load) apply(ctx context.Context, m *apply.Matches) error {
	c := &l.activity.Counts
	c.Inserted, c.Updated, c.Unchanged = m.Counts.Inserted, m.Counts.Updated, m.Counts.Unchanged
	c.Deleted, c.Skipped = c.Deleted+m.Counts.Deleted, c.Skipped+m.Counts.Skipped
	return l.target.Apply(ctx, m)
}

// rejectDuplicates sends losers to the error file.
func (l *load) rejectDuplicates(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
	if l.validator == nil {
		return errUnread
	}
	reject, err := l.validator.Recall()
	if err != nil {
		return err
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return reject(loser.Position, catalog.DuplicateKey, l.describe(loser, key))
	})
}

func (l *load) describe(loser apply.Loser, key []catalog.Field) string {
	names := make([]string, len(key))
	for i, f := range key {
		names[i] = f.Name
	}
	subject := fmt.Sprintf("%s: %.200q", strings.Join(names, ", "), loser.Key)
	if loser.Winner == apply.Stored {
		return subject + " is already in the table"
	}
	return subject + " is also the key of " + place(l.validator.Locate(loser.Winner))
}

func place(file string, line int64) string {
	if file == "" {
		return fmt.Sprint("row ", line)
	}
	return fmt.Sprintf("line %d of %s", line, file)
}

// tally brings the activity's counts up to date with the reading.
func (l *load) tally() {
	if l.activity.Counts.Rejected = l.rejects.Count(); l.validator != nil {
		l.activity.Counts.Read = l.validator.Read()
	}
}

// record ends the activity as a success, in the transaction that has its rows.
func (l *load) record(ctx context.Context) error {
	a, s := l.activity, l.target.Storage
	if a.State = catalog.Success; a.Counts.Rejected > 0 {
		a.State = catalog.Warning
	}
	var err error
	if stored := l.tx.storage(l.table); a.Counts.Changed() == 0 && slices.Equal(s.Eras, stored.Eras) {
		s = stored
	} else if a.Version = s.Version; l.table.RetainDays == 0 && len(s.Eras) > 1 {
		err = apply.Expire(ctx, l.tx.state.Rows, s, s.Version)
	} else if l.table.RetainDays == 0 {
		s.Horizon = s.Version
	}
	err = cmp.Or(err, l.tx.state.Save(ctx, l.rejects), l.tx.saveStorage(s), l.tx.state.Rows.Release(ctx))
	if l.table.Session == 0 {
		l.tx.state.Record(a)
	}
	return err
}

// abandon takes back a failed insert, so that the transaction can go on.
func (l *load) abandon(ctx context.Context, cause error) error {
	if !l.tx.Changed() {
		l.tx.state.Restart()
		return cause
	}
	ctx = context.WithoutCancel(ctx)
	err := errors.Join(l.target.Withdraw(ctx, l.target.Appended().Relation), l.tx.state.Rows.Release(ctx))
	if err != nil || l.target.Retired() {
		l.tx.state.Rows.Rollback() // which leaves it aborted
	}
	return cause
}
