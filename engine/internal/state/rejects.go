package state

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/spool"
	"github.com/prism/prism/engine/internal/store"
)

var (
	rejects        = query.Rows{Table: 3}
	rejectActivity = integer("activity_id")
	rejectPosition = integer("position")

	rejectColumns = []query.Ref{
		rejectActivity, rejectPosition, text("code"), text("message"), text("file"), integer("line"), text("cells"),
	}
)

// Rejects gathers an activity's rejects outside any transaction, so that they
// outlive a failed one. It is safe for concurrent use.
type Rejects struct {
	activity int64
	mu       sync.Mutex
	full     *spool.List[batch.Batch]
	last     batch.Batch
	count    int64
}

// NewRejects returns an empty set that overflows into dir.
func NewRejects(activity int64, dir string) *Rejects {
	s := query.Select{Columns: query.Pick(rejectColumns...)}
	return &Rejects{activity: activity, full: spool.New[batch.Batch](dir), last: batch.New(s.Types()...)}
}

// Add keeps a reject, and returns how many there are.
func (r *Rejects) Add(reject catalog.Reject) (int64, error) {
	cells, err := json.Marshal(reject.Values)
	if err != nil {
		return 0, err
	}
	valid := func(s string) []byte { return []byte(strings.ToValidUTF8(s, "\uFFFD")) }
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.last
	code, message := valid(string(reject.Code)), valid(reject.Message)
	for n := 1; len(cells) > 0; n++ {
		var piece []byte
		piece, cells = cutPiece(cells)
		b[0].AppendInt(r.activity)
		b[1].AppendInt(reject.Position)
		b[2].AppendText(code)
		b[3].AppendText(message)
		b[4].AppendText(valid(reject.File))
		b[5].AppendInt(reject.Line)
		b[6].AppendText(piece)
		code, message = fmt.Appendf(nil, "%s%06d", continued, n), nil
	}
	if len(b[3].Bytes)+len(b[6].Bytes) > 1<<20 {
		err = r.full.Add(b)
		b.Reset()
	}
	r.count++
	return r.count, err
}

// Count is the number of rejects.
func (r *Rejects) Count() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count
}

// Close frees the rejects.
func (r *Rejects) Close() error { return r.full.Close() }

// Save stores an activity's rejects.
func (t *Tx) Save(ctx context.Context, r *Rejects) error {
	if r.count == 0 {
		return nil
	}
	t.Touch()
	full, last := r.full.Values(), r.last
	next := func() (b batch.Batch, err error) {
		if err = full.Next(&b); err == io.EOF && last != nil {
			b, last, err = last, nil, nil
		}
		return b, err
	}
	feed, err := t.Rows.Attach(ctx, store.Shared(store.Serial(rejectColumns, next)))
	if err == nil {
		_, err = t.Rows.Insert(ctx, rejects, &query.Select{Columns: query.Pick(rejectColumns...), From: feed})
	}
	return err
}

// Rejects yields an activity's rejects, in source order.
func (t *Tx) Rejects(ctx context.Context, activity int64) iter.Seq2[catalog.Reject, error] {
	s := &query.Select{
		Columns: query.Pick(rejectColumns...), From: rejects, Where: is(rejectActivity, activity),
		OrderBy: []query.Order{{Expr: rejectPosition}, {Expr: text("file")}, {Expr: integer("line")}, {Expr: text("code")}},
	}
	return joinPieces(each(ctx, t.Rows, s, func(b batch.Batch, i int) (rejectPiece, error) {
		return rejectPiece{catalog.Reject{
			Position: b[1].Ints[i], Code: catalog.Reason(b[2].Text(i)), Message: string(b[3].Text(i)),
			File: string(b[4].Text(i)), Line: b[5].Ints[i],
		}, b[6].Text(i)}, nil
	}))
}

// HasRejects reports whether an activity's rejects are still kept.
func (t *Tx) HasRejects(ctx context.Context, activity int64) (bool, error) {
	n, err := store.Int(ctx, t.Rows, query.Int(1), rejects, is(rejectActivity, activity))
	return n > 0, err
}

// Expire removes the rejects of the selected activities, and all else that those quote of their sources.
// A run that is held keeps both.
func (t *Tx) Expire(ctx context.Context, f Filter) error {
	f = f.And(Waiting().Not())
	ids := &query.Select{Columns: query.Pick(activityID), From: activities, Where: f.where}
	for _, rows := range []query.Rows{rejects, rowSources} {
		n, err := t.Rows.Delete(ctx, rows, rejectActivity.Name, ids)
		if err != nil {
			return err
		}
		t.touched = t.touched || n > 0
	}
	var quoting []*catalog.Activity
	for a, err := range t.Activities(ctx, f.And(holding(`"message":`).Or(holding(`"fields":`))).And(holding(`"expired":true`).Not())) {
		if err != nil {
			return err
		}
		a.Expire()
		quoting = append(quoting, a)
	}
	return t.Amend(ctx, quoting...)
}
