package load

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/apply"
)

// write validates the source and changes the table.
func (c *Change) write(ctx context.Context, l *Load) error {
	l.keepFirst = c.Duplicates == catalog.KeepFirst
	l.onDuplicates = func(ctx context.Context, losers apply.Losers, key []catalog.Field) error {
		return c.duplicates(ctx, l, losers, key)
	}
	l.target.Storage.Trimmed = c.trimmed
	within, err := c.within(ctx, l)
	if err != nil {
		return err
	}
	if err := c.makeRoom(ctx, l); err != nil {
		return err
	}
	if within == nil && c.onlyInserts(l) {
		return l.insertAll(ctx)
	}
	rows, err := c.stage(ctx, l)
	switch {
	case err != nil:
		return err
	case l.table.Effective != nil:
		return c.writeVersions(ctx, l, rows)
	case within != nil:
		return c.writeWithin(ctx, l, rows, within)
	}
	return c.writeRows(ctx, l, rows, nil)
}

// onlyInserts reports whether the source's rows can go straight into the table.
func (c *Change) onlyInserts(l *Load) bool {
	if l.table.IsTimed() || slices.ContainsFunc(l.table.Fields, catalog.Field.IsGenerated) {
		return false
	}
	nothingToMatch := l.target.Storage.Rows == 0 && c.DeleteWhen == "" && !c.DeleteMissing && !c.mayLack && c.IgnoreNulls == nil
	return !c.Operation.Matches() || c.Operation == catalog.Upsert && nothingToMatch
}

// makeRoom removes the rows that the source's are to take the place of, as far as those are known without it.
func (c *Change) makeRoom(ctx context.Context, l *Load) (err error) {
	if c.Empties() {
		return l.truncate(ctx)
	}
	l.activity.Counts.Deleted, err = l.target.DeleteRowIDs(ctx, c.Input.Superseded())
	return err
}

// writeRows changes the table by staged rows. Those that are missing are deleted within a scope.
func (c *Change) writeRows(ctx context.Context, l *Load, rows *staging, scope *apply.Scope) error {
	defer l.reserve()
	if c.DeleteMissing {
		if err := c.deleteMissing(ctx, l, rows.sent, scope); err != nil {
			return err
		}
	}
	if len(l.table.SequenceBy) > 0 {
		if err := c.keepNewest(ctx, l, rows); err != nil {
			return err
		}
	}
	if !c.Operation.Matches() {
		return l.insert(ctx, rows.Staged, false)
	}
	if c.Operation == catalog.Upsert {
		if err := l.rejectIncomplete(ctx, rows, c.mapping.Key); err != nil {
			return err
		}
	}
	return l.merge(ctx, rows.Staged, rows.count, apply.Rule{Key: c.mapping.Key, Insert: c.Operation == catalog.Upsert, Delete: c.Operation == catalog.Delete})
}

func (c *Change) deleteMissing(ctx context.Context, l *Load, sent apply.Staged, scope *apply.Scope) (err error) {
	if l.partial {
		if sent, err = c.stageKeys(ctx, l); err != nil {
			return err
		}
	}
	missing, n, err := l.target.Missing(ctx, sent, scope, l.unchanged.rest)
	if err != nil || n == 0 {
		return err
	}
	stored := l.target.Storage.Rows
	if l.scope != nil {
		stored = l.scope.before
	}
	if err := c.checkMissing(n, stored); err != nil {
		return err
	}
	l.activity.Counts.Deleted += n
	return l.target.Delete(ctx, missing)
}

// checkMissing holds the number of missing rows, out of those that are stored, to MAX.
func (c *Change) checkMissing(missing, stored int64) error {
	if c.MaxMissing != nil && c.MaxMissing.Passed(missing, stored) {
		return Refuse(catalog.OverLimit, "DELETE MISSING would delete %d of %d rows, which is past MAX %s; is the source complete?", missing, stored, c.MaxMissing)
	}
	return nil
}

func (c *Change) duplicates(ctx context.Context, l *Load, losers apply.Losers, key []catalog.Field) error {
	if c.Duplicates == "" || losers.OfStored {
		return l.rejectDuplicates(ctx, losers, key)
	}
	if c.Duplicates != catalog.FailOnDuplicate {
		l.activity.Counts.Skipped += losers.Count
		return nil
	}
	if err := l.rejectDuplicates(ctx, losers, key); err != nil {
		return err
	}
	return l.target.Each(ctx, losers, func(loser apply.Loser) error {
		return catalog.DuplicateKey.Errorf("the source has duplicate keys, and DUPLICATES FAIL is set (%s: %s)",
			l.place(loser.Position), l.describeDuplicate(key)(loser))
	})
}
