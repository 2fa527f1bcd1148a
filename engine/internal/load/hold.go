package load

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// Hold takes back a load that a Guard has doubted. In its place the transaction
// gets the held activity, its rejects, and all that Approve and SHOW CHANGES need.
//
// A store has no savepoints, so the rows pass through spools on their way from
// the work that is taken back to the work that is kept. The locks last throughout.
func (l *Load) Hold(ctx context.Context, g Guard, doubts Doubts) error {
	a := l.activity
	l.noteAllSkips()
	held, err := l.describeHold(ctx, g)
	if err != nil {
		return err
	}
	kept := apply.Kept{Hold: held}
	spooled := map[query.Rows]*spool.List[batch.Batch]{}
	for rows := range kept.All() {
		spooled[rows] = spool.New[batch.Batch](l.tx.DB.Dir.Temp())
		l.spools = append(l.spools, spooled[rows])
	}
	if err := store.EachBatch(ctx, l.tx.Store(), l.target.Born(), spooled[kept.Made()].Add); err != nil {
		return err
	}
	if err := store.EachBatch(ctx, l.tx.Store(), l.target.Survivors(), spooled[kept.Lost()].Add); err != nil {
		return err
	}
	if held.Source != nil {
		if err := l.spoolSource(ctx, g.Change, held.Source, spooled[kept.SourceRows()]); err != nil {
			return err
		}
	}

	l.tx.Abandon()
	if err := l.tx.Open(ctx); err != nil {
		return err
	}
	for rows, columns := range kept.All() {
		if err := l.storeKept(ctx, kept, rows, columns, spooled[rows]); err != nil {
			return err
		}
	}
	if l.reading != nil {
		if err := l.reading.holdFiles(); err != nil {
			return err
		}
	}
	a.State, a.Origin.Cells = catalog.Held, l.cells
	doubts.tell(a, "Held, since ")
	if err := l.tx.State.Save(ctx, l.rejects); err != nil {
		return err
	}
	l.tx.State.Record(a)
	return state.Holds.Put(l.tx.State, state.IDKey(a.ID), held)
}

// describeHold decides how the run is to be approved.
func (l *Load) describeHold(ctx context.Context, g Guard) (*catalog.Hold, error) {
	a, c, stored := l.activity, g.Change, l.tx.Storage(l.table)
	held := &catalog.Hold{
		ID: l.tx.DB.State.NewID(), Activity: a.ID, TableID: a.TableID, TaskID: a.TaskID, Turn: a.Turn,
		Snapshot: c.IsWhole(l.table), Table: l.table, Added: l.added, Version: stored.Version,
		Truncates: l.target.Storage.Current() != stored.Current(), LastRowID: l.target.Storage.LastRowID,
		Files: g.Input.Entries(), Superseded: g.Input.Superseded(),
	}
	if a.Corrects != 0 {
		corrected, err := activity.Stored(ctx, l.tx.Tx, a.Corrects)
		if err != nil {
			return nil, err
		}
		held.Mended = &corrected.Corrections[len(corrected.Corrections)-1]
	}
	staged, matchable := l.arrived(c)
	held.Exact = held.Snapshot || a.Corrects != 0 || !matchable && c.Operation != catalog.Import
	// What a timed table remembers beside its rows is not kept, but made again.
	if matchable && (!held.Exact || l.table.IsTimed()) {
		held.Source = &catalog.HeldSource{Fields: staged.Fields, Sparse: staged.Sparse, HasGone: staged.HasGone}
		// Only a match tells which of several files has changed a row.
		held.Settled = len(held.Files) < 2 && matchesAlike(l.table)
	}
	return held, nil
}

// arrived returns the source's valid rows, and whether they could be matched with another state of the table.
func (l *Load) arrived(c *catalog.Change) (staged apply.Staged, matchable bool) {
	switch {
	case c.Operation == catalog.Merge, c.Operation == catalog.Import, c.Operation == catalog.Publish:
		return staged, false
	case l.adopted != nil:
		return l.adopted.Staged, true
	}
	if staged = l.validator.Staged(); staged.Relation != nil {
		return staged, true
	}
	// They went straight into the table, where a value that a row has left out is a default like any other.
	matchable = c.Operation != catalog.Upsert || len(staged.Sparse) == 0 && c.IgnoreNulls == nil
	return apply.Staged{Relation: l.target.Appended().Relation, Fields: staged.Fields}, matchable
}

// spoolSource spools the source's rows as apply.Kept.SourceRows has them. Of those that were
// rejected, or lie before a mark, DELETE MISSING still needs the keys, and nothing needs more.
func (l *Load) spoolSource(ctx context.Context, c *catalog.Change, kept *catalog.HeldSource, into *spool.List[batch.Batch]) error {
	staged, _ := l.arrived(c)
	staged, err := l.withUnchanged(ctx, staged)
	if err != nil {
		return err
	}
	sent, err := l.sentCells(staged)
	if err != nil {
		return err
	}
	slices.Sort(l.rejected.positions)
	extra := batch.New(apply.Rejected.Type, apply.KeptFile.Type, apply.KeptLine.Type, apply.KeptCells.Type)
	add := func(keyOnly bool, file string, line int64, cells []byte) {
		var mark int64
		if keyOnly {
			mark = 1
		}
		extra[0].AppendInt(mark)
		extra[1].AppendText([]byte(file))
		extra[2].AppendInt(line)
		extra[3].AppendText(cells)
	}
	var end int64 // the position after the last row
	var cells []byte
	err = store.EachBatch(ctx, l.tx.Store(), staged.InOrder(), func(b batch.Batch) error {
		extra.Reset()
		drop := make([]bool, b.Len())
		for row, position := range b[len(staged.Fields)].Ints {
			values, err := sent(b, row, position)
			if err != nil {
				return err
			}
			cells = appendCells(cells[:0], values)
			_, rejected := slices.BinarySearch(l.rejected.positions, position)
			file, line := l.origin(position)
			add(rejected, file, line, cells)
			drop[row], end = rejected && !c.DeleteMissing, position+1
			if !rejected {
				kept.Rows++
			}
		}
		whole := slices.Concat(b, extra)
		whole.Remove(drop)
		return into.Add(whole)
	})
	if err != nil || l.allKeys == nil {
		return err
	}
	return store.EachBatch(ctx, l.tx.Store(), l.allKeys.Like(staged), func(b batch.Batch) error {
		extra.Reset()
		for row := range b.Len() {
			b[len(staged.Fields)].Ints[row] = end
			add(true, "", end, nil)
			end++
		}
		return into.Add(slices.Concat(b, extra))
	})
}

// appendCells spells a row as apply.KeptCells has it.
func appendCells(dst []byte, cells [][]byte) []byte {
	dst = append(dst, '[')
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		if cell == nil {
			dst = append(dst, "null"...)
		} else {
			dst = source.AppendJSONString(dst, cell)
		}
	}
	if !utf8.Valid(dst) { // which a store would refuse
		dst = bytes.ToValidUTF8(dst, []byte("\uFFFD"))
	}
	return append(dst, ']')
}

// sentCells returns a function that tells, in order of position, how each staged row was sent.
func (l *Load) sentCells(staged apply.Staged) (func(b batch.Batch, row int, position int64) ([][]byte, error), error) {
	if l.validator != nil {
		cells, err := l.validator.Sent()
		return func(_ batch.Batch, _ int, position int64) ([][]byte, error) { return cells(position) }, err
	}
	// The store has copied them, so each value is that of its source field.
	m := l.change.mapping
	sources := make([]int, len(staged.Fields))
	for i, f := range staged.Fields {
		pair, _ := m.Find(f)
		sources[i] = pair.Source
	}
	var speller speller
	cells := make([][]byte, len(m.Source))
	return func(b batch.Batch, row int, _ int64) ([][]byte, error) {
		for i, cell := range speller.spell(b[:len(sources)], row) {
			cells[sources[i]] = cell
		}
		return cells, nil
	}, nil
}

// storeKept stores one of a hold's sets of rows.
func (l *Load) storeKept(ctx context.Context, kept apply.Kept, rows query.Rows, columns []query.Ref, spooled *spool.List[batch.Batch]) error {
	tx := l.tx.Store()
	if err := tx.Create(ctx, rows, columns, apply.KeptCells.Name); err != nil || rows == kept.Lost() && kept.Truncates {
		return err
	}

	batches := store.Spooled(columns, spooled)
	if rows == kept.SourceRows() { // which are sorted when they are read
		batches = store.Shared(batches)
		batches.Bulk = true
	}
	feed, err := tx.Attach(ctx, batches)
	if err != nil {
		return err
	}
	s := &query.Select{Columns: query.Pick(columns...), From: feed}
	if rows == kept.Lost() { // whose spool has the others
		s = apply.NotAmong(l.tx.Storage(l.table).Current(), feed)
	}
	if _, err := tx.Insert(ctx, rows, s); err != nil {
		return err
	}
	return tx.Release(ctx) // which ends the work in bulk
}
