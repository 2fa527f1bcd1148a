package erase

import (
	"context"
	"fmt"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/constraint"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// A tableCopy is an erasure's work on the table, or on one of its dropped copies.
type tableCopy struct {
	*erasure
	table  *catalog.Table
	target *apply.Target
	rows   *apply.Erasure
	wanted *wanted
	clues  *clues
	// activities is the table's, and those that have read it, as far as they can quote anything. The newest is first.
	activities []*catalog.Activity
	// quoting has the IDs of those whose rejects or held rows had some of the rows, which their messages may then quote in any way.
	quoting map[int64]bool
	amended map[int64]bool
	// headings has the simplified names of the source fields that have been erased.
	headings map[string]bool
}

// wantedIn returns the rows to find in a copy, or nil where a dropped one cannot be searched.
func (e *erasure) wantedIn(ctx context.Context, table *catalog.Table) (*wanted, error) {
	w, err := compile(e.Erasure, table)
	if e.first == nil || ctx.Err() != nil {
		e.first = w
		return w, err
	}
	if !e.first.sharesKeyWith(table) {
		return w, nil
	}
	if err != nil { // it lacks a field of the condition
		w = newWanted(table)
	}
	w.addKeysOf(e.first)
	return w, nil
}

func (e *erasure) eraseFrom(ctx context.Context, table *catalog.Table) error {
	w, err := e.wantedIn(ctx, table)
	if err != nil {
		return err
	}
	if w == nil {
		e.remains("dropped table", table.Name.String(), "the condition does not fit its fields; PURGE DROPPED TABLE removes it")
		return nil
	}
	c := &tableCopy{
		erasure: e, table: table, wanted: w, quoting: map[int64]bool{}, amended: map[int64]bool{}, headings: map[string]bool{},
		target: apply.New(e.tx.Store(), table, e.tx.Storage(table), e.result.Activity.ID, e.tx.DB.Now()),
	}
	steps := []func(context.Context) error{c.readActivities, c.findRows, c.removeRows, c.eraseHeld, c.eraseRejects, c.eraseQuotes, c.nameRemnants}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return e.tx.Store().Release(ctx)
}

// findRows finds the stored rows, and reads what tells them elsewhere: their IDs, their keys and their texts.
func (c *tableCopy) findRows(ctx context.Context) (err error) {
	if c.rows, err = c.target.FindErasure(ctx, c.wanted.condition, c.wanted.bySubject()); err != nil {
		return err
	}
	if c.rows.Contested > 0 {
		c.remains("table", c.table.Name.String(), fmt.Sprintf("%d of the rows' external IDs have been changed or given out again, "+
			"so the other rows that have had them were left", c.rows.Contested))
	}
	err = store.Each(ctx, c.tx.Store(), &query.Select{Columns: query.Pick(c.rows.IDs.Columns...), From: c.rows.IDs}, func(b batch.Batch, row int) error {
		c.wanted.ids[b[0].Ints[row]] = true
		return nil
	})
	if err != nil {
		return err
	}
	if subjects := c.rows.Subjects(); subjects != nil {
		err := store.Each(ctx, c.tx.Store(), subjects, func(b batch.Batch, row int) error {
			c.wanted.keys[c.wanted.keyAt(b, row)] = true
			c.clues.addKey(b, row)
			return nil
		})
		if err != nil {
			return err
		}
	}
	fields := textFields(c.table)
	if len(fields) == 0 {
		return nil
	}
	return store.Each(ctx, c.tx.Store(), c.rows.Values(fields), func(b batch.Batch, row int) error {
		for i, f := range fields {
			c.clues.addValue(f, cellAt(b, row)(i))
		}
		return nil
	})
}

func (c *tableCopy) removeRows(ctx context.Context) error {
	current, err := c.rows.RemoveCurrent(ctx)
	if err != nil {
		return err
	}
	isDropped := c.tx.Definitions().Dropped[state.IDKey(c.table.ID)] != nil
	if current > 0 && !isDropped {
		judge := constraint.New(c.tx, c.table, c.target)
		if err := judge.RequireNoOrphans(ctx, c.target.Written(), catalog.Erase, catalog.Counts{Deleted: current}); err != nil {
			return err
		}
	}
	versions, err := c.rows.RemoveKept(ctx)
	if err != nil {
		return err
	}
	if isDropped {
		c.result.DroppedRows += current + versions
	} else {
		c.result.Activity.Counts.Deleted, c.result.OldVersions = current, versions
	}
	// Even where nothing is found, the store may have the bytes of rows that have expired.
	s := c.tx.Storage(c.table).Clone()
	s.Rows, s.Erased = s.Rows-current, true
	return c.tx.SaveStorage(s)
}
