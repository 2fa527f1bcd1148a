package read

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/job"
)

// Changes yields the cells that an activity has changed or, if it is held, would change, in order
// of key. A TIMESTAMP is shown in a zone. Unless it is nil, limit says how many are enough.
func (g Gate) Changes(ctx context.Context, id int64, zone *time.Location, limit *int64) (iter.Seq2[job.CellChange, error], error) {
	d, err := g.delta(ctx, id)
	if err != nil {
		return nil, err
	}
	return func(yield func(job.CellChange, error) bool) {
		if d == nil {
			return
		}
		pairs, cells := d.Pairs(), differ{keyWidth: len(d.Key), fields: d.Cells(), zone: zone}
		pairs.Limit = limit // each pair has a cell at least
		for row, err := range g.rows(ctx, pairs) {
			if err != nil {
				yield(job.CellChange{}, err)
				return
			}
			for _, change := range cells.of(row) {
				if !yield(change, nil) {
					return
				}
			}
		}
	}, nil
}

// delta returns what an activity changes, or nil if that is nothing.
func (g Gate) delta(ctx context.Context, id int64) (*apply.Delta, error) {
	a, err := activity.Visible(ctx, g.tx, id)
	if err != nil {
		return nil, err
	}
	if a.Operation == catalog.Export {
		return nil, nil
	}
	table := g.tx.Definitions().Tables[a.Table.Key()]
	if table == nil || table.ID != a.TableID {
		return nil, catalog.NoTable.Errorf("the table of activity %d has been dropped", id)
	}
	if err := g.tx.RequireRead(table.Name); err != nil {
		return nil, err
	}
	s, held := g.tx.Storage(table), g.tx.Definitions().Holds[state.IDKey(id)]
	switch {
	case held != nil && held.Version >= s.Horizon:
		d := apply.Kept{Hold: held}.Delta(table, s)
		return g.screened(ctx, table, d, catalog.SystemFields()[:1])
	case !a.State.Ended():
		return nil, catalog.WrongState.Errorf("activity %d has not ended; use WAIT FOR ACTIVITY %[1]d", id)
	case a.DryRun:
		return nil, catalog.WrongState.Errorf("activity %d was a dry run, whose rows are not kept; to see a run's changes before they are made, give it the option HOLD", id)
	case held != nil, a.Version > 0 && a.Version <= s.Horizon:
		return nil, apply.Expired(table)
	case a.Version == 0:
		return nil, nil
	}
	return g.screened(ctx, table, apply.DeltaOf(table, s, a.Version), catalog.SystemFields())
}

// screened returns the difference between what the reader sees before and after, so a row that
// goes out of sight is deleted. Beside its fields, each relation of the delta has some WPA_ ones.
func (g Gate) screened(ctx context.Context, table *catalog.Table, d apply.Delta, system []catalog.Field) (*apply.Delta, error) {
	if !g.tx.Bond(table).Binds() {
		return &d, nil
	}
	// A field that a held run would add has had no chance of a mask.
	d.Fields = slices.DeleteFunc(slices.Clone(d.Fields), func(f catalog.Field) bool {
		had, exists := table.FieldByID(f.ID)
		return !exists || had.Name != f.Name
	})
	fields := slices.Concat(d.Fields, system)
	s, err := g.screen(ctx, table, fields)
	if err != nil {
		return nil, err
	}
	if len(s.shown(table).ExternalID) == 0 {
		d.Key = system[:1]
	}
	d.Before, d.After, d.Lost, d.Made = s.over(d.Before, fields), s.over(d.After, fields), s.over(d.Lost, fields), s.over(d.Made, fields)
	return &d, nil
}

// A row is one of a batch, and is valid until the next is yielded.
type row struct {
	batch.Batch
	at int
}

func (g Gate) rows(ctx context.Context, s *query.Select) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		batches, err := g.Query(ctx, s)
		if err != nil {
			yield(row{}, err)
			return
		}
		defer batches.Close()
		for {
			b, err := batches.Next()
			if err != nil {
				if err != io.EOF {
					yield(row{}, err)
				}
				return
			}
			for at := range b.Len() {
				if !yield(row{b, at}, nil) {
					return
				}
			}
		}
	}
}

// text returns a value as a client shows it, or nil for NULL.
func (r row) text(column int, zone *time.Location) *string {
	switch values := &r.Batch[column]; {
	case values.Nulls[r.at]:
		return nil
	case values.Type.Kind == catalog.Timestamp:
		return new(catalog.Type{Kind: catalog.DateTime, Scale: values.Type.Scale}.SpellLocal(values.Time(r.at).In(zone)))
	case values.Type.IsBytes():
		return new(string(values.Format([]byte("0x"), r.at)))
	default:
		return new(string(values.Format(nil, r.at)))
	}
}

// A differ makes cells of the rows of apply.Delta.Pairs.
type differ struct {
	keyWidth int
	fields   []catalog.Field
	zone     *time.Location
}

func (d differ) of(pair row) (cells []job.CellChange) {
	whole := job.CellChange{Type: job.Updated, Key: d.key(pair)}
	switch {
	case pair.Batch[0].Nulls[pair.at]:
		whole.Type = job.Inserted
	case pair.Batch[1].Nulls[pair.at]:
		whole.Type = job.Deleted
	}
	for i, f := range d.fields {
		// They are compared in UTC, since an hour of a zone may come twice.
		at := 2 + d.keyWidth + 2*i
		was, is := pair.text(at, time.UTC), pair.text(at+1, time.UTC)
		if was == is || was != nil && is != nil && *was == *is {
			continue
		}
		cell := whole
		cell.Field, cell.Old, cell.New = f.Name, was, is
		if f.Type.Kind == catalog.Timestamp {
			cell.Old, cell.New = pair.text(at, d.zone), pair.text(at+1, d.zone)
		}
		cells = append(cells, cell)
	}
	if cells == nil && whole.Type != job.Updated {
		return []job.CellChange{whole}
	}
	return cells
}

// key spells a key of several fields as a line of CSV, so that no two look alike.
func (d differ) key(pair row) string {
	parts := make([]string, d.keyWidth)
	for i := range parts {
		if part := pair.text(2+i, d.zone); part != nil {
			parts[i] = *part
		}
		if d.keyWidth > 1 && strings.ContainsAny(parts[i], `,"`) {
			parts[i] = `"` + strings.ReplaceAll(parts[i], `"`, `""`) + `"`
		}
	}
	return strings.Join(parts, ",")
}
