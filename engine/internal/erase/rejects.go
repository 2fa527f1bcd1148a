package erase

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/value"
)

// eraseRejects removes the rows from the rejects of the table's activities.
func (c *tableCopy) eraseRejects(ctx context.Context) error {
	var doubtful []int64
	for _, a := range slices.Backward(c.activities) {
		if a.TableID != c.table.ID || a.Expired || a.Counts.Rejected == a.ErasedRejects {
			continue
		}
		removed, unread, err := c.judgeRejects(ctx, a)
		if err != nil {
			return err
		}
		if unread {
			doubtful = append(doubtful, a.ID)
		}
		if removed == nil {
			continue
		}
		if err := c.removeRejects(ctx, a, removed); err != nil {
			return err
		}
	}
	if doubtful != nil {
		c.remains("rejects of activities", listed(doubtful), fmt.Sprintf("the key of some cannot be read; they expire after %d days", max(c.table.RetainDays, 1)))
	}
	return nil
}

// judgeRejects returns the numbers, from 0, of those that are to go, and whether any other cannot be told.
func (c *tableCopy) judgeRejects(ctx context.Context, a *catalog.Activity) (removed []int64, unread bool, err error) {
	layout, number := c.layoutOfRejects(a), int64(0)
	for reject, err := range c.tx.State.Rejects(ctx, a.ID) {
		if err != nil {
			return nil, false, err
		}
		r := record{layout: layout, cell: func(column int) *string {
			if column < len(reject.Values) {
				return reject.Values[column]
			}
			return nil
		}}
		verdict, err := c.wanted.judge(r)
		switch {
		case err != nil:
			return nil, false, err
		case verdict == theirs:
			removed = append(removed, number)
			c.clues.addRecord(r)
		case verdict == unclear, reject.Code == catalog.FieldCount, reject.Code == catalog.Malformed: // whose cells may be shifted, or be those of several rows
			unread = true
		}
		number++
	}
	return removed, unread, nil
}

// layoutOfRejects has the source's fields that filled the table's unchanged. Where that was not recorded, it goes by their names.
func (c *tableCopy) layoutOfRejects(a *catalog.Activity) layout {
	l := layout{}
	for i, sent := range a.Fields {
		for _, f := range c.table.AllFields() {
			fills := catalog.Simplify(sent.Name) == catalog.Simplify(f.Name)
			if a.Origin != nil && a.Origin.Cells != nil {
				id, unchanged := a.Origin.Cells[i]
				fills = unchanged && id == f.ID
			}
			if fills {
				l.place(f, i, notationOf(a, sent, f))
			}
		}
	}
	return l
}

// notationOf is how a run has read one of its source's fields.
func notationOf(a *catalog.Activity, sent catalog.SourceField, f catalog.Field) value.Notation {
	if a.Change == nil || !a.Change.Source.IsFiles() {
		return value.Canonical()
	}
	options, _ := input.ParseOptions(a.Change) // which the run has checked
	n := input.Notation(options).Assuming(a.Spellings[sent.Name])
	n.DateFormat = cmp.Or(sent.Format, n.DateFormat)
	if f.Learned {
		n.UsualFormat = f.Format
	} else {
		n.DateFormat = cmp.Or(n.DateFormat, f.Format)
	}
	return n
}

// removeRejects stores an activity's rejects again without some, and renumbers what its corrections have mended.
func (c *tableCopy) removeRejects(ctx context.Context, a *catalog.Activity, removed []int64) error {
	others, number := state.NewRejects(a.ID, c.tx.DB.Dir.Temp()), int64(-1)
	defer others.Close()
	for reject, err := range c.tx.State.Rejects(ctx, a.ID) {
		if err != nil {
			return err
		}
		number++
		if _, goes := slices.BinarySearch(removed, number); goes {
			continue
		}
		if _, err := others.Add(reject); err != nil {
			return err
		}
	}
	if err := c.tx.State.ForgetRejects(ctx, a.ID); err != nil {
		return err
	}
	if err := c.tx.State.Save(ctx, others); err != nil {
		return err
	}
	a.ErasedRejects += int64(len(removed))
	c.result.Rejects += int64(len(removed))
	c.quoting[a.ID], c.amended[a.ID] = true, true
	for i := range a.Corrections {
		a.Corrections[i].Renumber(removed)
	}
	return c.renumberHeld(a, removed)
}

// renumberHeld does the same for the corrections of an activity that wait for approval.
func (c *tableCopy) renumberHeld(corrected *catalog.Activity, removed []int64) error {
	for key, stored := range c.tx.Definitions().Holds {
		if stored.TableID != c.table.ID || stored.Mended == nil || c.activity(stored.Activity).Corrects != corrected.ID {
			continue
		}
		held := *stored
		held.Mended = new(*stored.Mended)
		held.Mended.Renumber(removed)
		if err := state.Holds.Put(c.tx.State, key, &held); err != nil {
			return err
		}
	}
	return nil
}
