package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/internal/validate"
)

// A table has no index, so an INSERT has the store scan its keys. One that gets
// INSERT after INSERT has them read once into memory, to be spared the scans.
const (
	// maxScreened is the most rows among which a set seldom mistakes a key.
	maxScreened = 20_000
	// keyCost is about how long a key takes to read into a set.
	keyCost    = 50 * time.Nanosecond
	maxStreaks = 64
)

// A streak is the INSERT statements that a table has had since any other
// change. The table's lock guards it.
type streak struct {
	table    *catalog.Table
	activity int64 // that made the last version
	// keys has at least the table's external IDs in that version. It is nil
	// until the statements have spent as long as it takes to fill.
	keys  *validate.KeySet
	spent time.Duration
	size  int64 // of keys; streaks.mu guards it
}

// streaks keeps those of the tables that had an INSERT last, within a budget.
type streaks struct {
	budget int64 // bytes

	mu     sync.Mutex
	recent []*streak
}

// of returns the streak that an INSERT continues or starts.
func (ss *streaks) of(table *catalog.Table, activity int64) *streak {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s := &streak{table: table, activity: activity}
	if i := slices.IndexFunc(ss.recent, func(s *streak) bool { return s.table.ID == table.ID }); i >= 0 {
		if last := ss.recent[i]; last.table == table && last.activity == activity && (last.keys == nil || last.keys.Room() > 0) {
			s = last
		}
		ss.recent = slices.Delete(ss.recent, i, i+1)
	}
	ss.recent = slices.Insert(ss.recent[:min(len(ss.recent), maxStreaks-1)], 0, s)
	return s
}

// reserve ends the oldest streaks that leave no room for one's keys.
func (ss *streaks) reserve(s *streak, size int64) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.size = size
	left := ss.budget - size
	ss.recent = slices.DeleteFunc(ss.recent, func(other *streak) bool {
		if other != s {
			left -= other.size
		}
		return other != s && left < 0
	})
}

// screenKeys makes an INSERT of some rows part of its table's streak, if it can be.
func (l *load) screenKeys(ctx context.Context, fields []catalog.Field, rows int64) error {
	key, stored, all := l.table.Key(), l.tx.storage(l.table), &l.tx.engine.streaks
	omitted := func(k catalog.Field) bool {
		return !slices.ContainsFunc(fields, func(f catalog.Field) bool { return f.ID == k.ID })
	}
	if len(key) == 0 || rows > maxScreened || slices.ContainsFunc(key, omitted) {
		return nil
	}
	s := all.of(l.table, stored.Activity)
	room := min(2*stored.Rows+maxScreened, all.budget/validate.KeySetBytes)
	if s.keys == nil && s.spent > time.Duration(stored.Rows)*keyCost && room > stored.Rows+stored.Rows/8 {
		keys := validate.NewKeySet(room)
		if err := l.readKeys(ctx, keys); err != nil {
			return err
		}
		s.keys = keys
		all.reserve(s, room*validate.KeySetBytes)
	}
	if l.streak = s; s.keys != nil {
		l.validator.Screen(s.keys, key)
	}
	return nil
}

func (l *load) readKeys(ctx context.Context, into *validate.KeySet) error {
	s := &query.Select{From: l.tx.Rows(l.table)}
	for _, f := range l.table.Key() {
		s.Columns = append(s.Columns, query.Pick(query.FieldRef("", f))...)
	}
	return store.EachBatch(ctx, l.tx.state.Rows, s, func(keys batch.Batch) error {
		into.Add(keys)
		return nil
	})
}

// extend adds a statement that has succeeded.
func (s *streak) extend(activity int64, took time.Duration) {
	if s != nil {
		s.activity, s.spent = activity, s.spent+took
	}
}
