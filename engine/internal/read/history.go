package read

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/job"
)

// History yields the kept changes of the keys that some rows have had, oldest
// first. The batches have the WPA_RowID of those rows. A TIMESTAMP is shown in a zone.
func (g Gate) History(ctx context.Context, name catalog.Name, rows []batch.Batch, zone *time.Location) (iter.Seq2[job.Event, error], error) {
	table, err := g.readable(ctx, name)
	if err != nil {
		return nil, err
	}
	s, err := g.screen(ctx, table, table.AllFields())
	if err != nil {
		return nil, err
	}
	tx, storage := g.tx.Store(), g.tx.Storage(table)
	id := query.FieldRef("", catalog.SystemFields()[0])
	feed, err := tx.Attach(ctx, store.FeedOf([]query.Ref{id}, rows))
	if err != nil {
		return nil, err
	}
	ids, _, err := tx.Stage(ctx, &query.Select{Columns: query.Pick(id), From: feed})
	if err != nil {
		return nil, err
	}
	lives := s.over(apply.Lives(table, storage), table.AllFields(), apply.Lifetime()...)
	d, pairs := apply.StoryIn(s.shown(table), storage, lives, ids)
	cells := differ{keyWidth: len(d.Key), fields: d.Cells(), zone: zone}
	return func(yield func(job.Event, error) bool) {
		var by maker
		for pair, err := range g.rows(ctx, pairs) {
			if err == nil && by.version != pair.Batch[len(pair.Batch)-1].Ints[pair.at] {
				by, err = g.makerOf(ctx, table, pair.Batch[len(pair.Batch)-1].Ints[pair.at])
			}
			if err != nil {
				yield(job.Event{}, err)
				return
			}
			event := by.event
			event.File = by.fileOf(pair)
			for _, event.CellChange = range cells.of(pair) {
				if !yield(event, nil) {
					return
				}
			}
		}
	}, nil
}

// A maker is the activity that has made a version, as far as the reader may know of it.
type maker struct {
	version int64
	event   job.Event
	files   []catalog.LoadedFile
	sent    map[int64]int64 // as state.Tx.RowSources has it
}

func (g Gate) makerOf(ctx context.Context, table *catalog.Table, version int64) (maker, error) {
	by := maker{version: version}
	a, err := g.tx.State.Last(ctx, state.Made(table.ID, version))
	if err != nil || a == nil { // which is that of a transaction that is still open
		return by, err
	}
	shown := g.tx.Redact(a)
	by.event = job.Event{Activity: a.ID, At: a.EndedAt, User: a.User, Task: shown.Task.Name}
	if !g.tx.ReadsTableOf(a) { // as Redact has it, the names of files are for those who see every row
		return by, nil
	}
	for f, err := range g.tx.State.LoadedFiles(ctx, state.Is(a.ID)) {
		if err != nil {
			return by, err
		}
		if f.WasRead() {
			by.files = append(by.files, f)
		}
	}
	if len(by.files) > 1 {
		by.sent, err = g.tx.State.RowSources(ctx, a.ID)
	}
	return by, err
}

// fileOf names the file that has brought a change, if that is known.
func (m maker) fileOf(pair row) string {
	if len(m.files) == 1 {
		return m.files[0].Name
	}
	was, is := &pair.Batch[0], &pair.Batch[1]
	id, isMatch := m.sent[was.Ints[pair.at]]
	if !isMatch || was.Nulls[pair.at] {
		if is.Nulls[pair.at] {
			return ""
		}
		id = is.Ints[pair.at]
	}
	if i := slices.IndexFunc(m.files, func(f catalog.LoadedFile) bool { return f.Rows[0] <= id && id < f.Rows[1] }); i >= 0 {
		return m.files[i].Name
	}
	return ""
}
