package load

import (
	"context"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
)

// sequel is what has happened to a table since the activity that is being corrected.
// Undos, and corrections of that activity or of earlier ones, bring nothing newer.
type sequel struct {
	writers  map[int64]bool
	versions map[int64]int64 // the activity that made each
	snapshot int64           // the last that said which rows the table is to have
	restater int64           // the last that said so of a part of the table
	deleter  int64           // the last that deleted some
}

func (c *Correction) later() state.Filter {
	return state.On(c.first.TableID).And(state.Standing()).And(state.CommittedAfter(c.first.Commit))
}

func (c *Correction) readSequel(ctx context.Context, l *Load) (s sequel, err error) {
	s.writers, s.versions = map[int64]bool{}, map[int64]int64{}
	for a, err := range l.tx.State.Activities(ctx, c.later()) {
		if err != nil {
			return s, err
		}
		if a.Undoes != 0 || a.Idle || a.Corrects != 0 && a.Corrects <= c.first.ID {
			continue
		}
		switch change := a.Change; {
		case a.Operation == catalog.Truncate:
			s.snapshot = max(s.snapshot, a.ID)
		case change == nil || !change.IsSnapshot():
		case a.Mark != nil: // DELETE MISSING says nothing of the values of rows before a mark
		case change.DeleteMissing && l.table.Effective != nil: // nor of other dates than its own
		case change.Within != nil:
			s.restater = max(s.restater, a.ID)
		default:
			s.snapshot = max(s.snapshot, a.ID)
		}
		if a.Counts.Deleted > 0 {
			s.deleter = max(s.deleter, a.ID)
		}
		if a.Version > 0 {
			s.writers[a.ID], s.versions[a.Version] = true, a.ID
		}
	}
	return s, nil
}

// findStale marks the rejects whose rows a later activity has had the last word on.
func (c *Correction) findStale(ctx context.Context, l *Load) error {
	s, err := c.readSequel(ctx, l)
	if err != nil {
		return err
	}
	if s.snapshot == 0 && s.restater != 0 {
		intact, err := c.isIntact(ctx, l)
		if err != nil {
			return err
		}
		if !intact {
			s.snapshot = s.restater
		}
	}
	if s.snapshot != 0 {
		for _, r := range c.rejects {
			r.stale = fmt.Sprintf("activity %d has since replaced the table's rows", s.snapshot)
		}
		return nil
	}
	if len(s.writers) == 0 {
		return nil
	}
	if err := c.findReread(ctx, l); err != nil {
		return err
	}
	// A sequence says for itself which row is the newer.
	if len(c.mapping.Key) == 0 || len(l.table.SequenceBy) > 0 {
		return nil
	}
	return c.findTouched(ctx, l, s)
}

// isIntact reports whether the corrected activity replaced a part of the table
// that no later one has replaced again, which all of its rows being there shows.
func (c *Correction) isIntact(ctx context.Context, l *Load) (bool, error) {
	if c.first.Operation != catalog.Replace || c.first.Change.Within == nil {
		return false, nil
	}
	n, err := l.target.CountLoaded(ctx, c.first.ID)
	return n == c.first.Counts.Inserted, err
}

// findReread marks the rejects of the files that the task has since read again.
func (c *Correction) findReread(ctx context.Context, l *Load) error {
	if c.first.Change.Incremental == nil {
		return nil
	}
	for f, err := range l.tx.State.LoadedFiles(ctx, c.later().And(state.RunOf(c.first.Lineage))) {
		if err != nil {
			return err
		}
		if f.Event != catalog.FileReread || f.Batch != c.first.ID {
			continue
		}
		for _, r := range c.rejects {
			if source.IsPartOf(r.file, f.Name) {
				r.stale = fmt.Sprintf("activity %d has since loaded %s again", f.Activity, f.Name)
			}
		}
	}
	return nil
}

// findTouched marks the rejects whose keys a later activity has written or
// deleted. It stages the rows to learn their keys, and then starts over.
func (c *Correction) findTouched(ctx context.Context, l *Load, s sequel) error {
	version, err := l.tx.State.VersionAfter(ctx, l.table.ID, c.first)
	if err != nil {
		return err
	}
	staged, _, err := l.stage(ctx)
	if err != nil {
		return err
	}
	if staged, err = l.align(ctx, staged); err != nil {
		return err
	}
	forgotten := s.deleter != 0 && l.tx.Storage(l.table).Horizon > version
	err = l.target.Traces(ctx, staged, c.mapping.Key, version, func(t apply.Trace) {
		file, line := l.origin(t.Position)
		switch r := c.rejects[place{file, line}]; {
		case s.writers[t.Writer]:
			r.stale = fmt.Sprintf("activity %d has since written the row with this key", t.Writer)
		case t.Writer == 0 && s.versions[t.Died] != 0:
			r.stale = fmt.Sprintf("activity %d has since deleted the row with this key", s.versions[t.Died])
		case t.Writer == 0 && forgotten:
			r.stale = fmt.Sprintf("activity %d has since deleted rows, and it is no longer known whether this key was among them", s.deleter)
		}
	})
	if err != nil {
		return err
	}
	return l.startOver(ctx)
}
