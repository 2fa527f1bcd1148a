package load

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/apply"
	"github.com/prism/prism/engine/internal/value"
)

// This file keeps the counter of an AUTO_INCREMENT field. It is part of the table's storage, and so is
// committed with the rows that have its numbers. Only TRUNCATE and ALTER TABLE ever set it back.

// A counter gives out the numbers of one field.
type counter struct {
	field catalog.Field
	last  uint64
}

// counter starts after each number that the table has had, or that a statement has been told of and then rolled back.
func (l *Load) counter(f catalog.Field) *counter {
	return &counter{field: f, last: l.tx.LastNumber(l.target.Storage)}
}

// next spells the next number.
func (c *counter) next(dst []byte) ([]byte, error) {
	if c.last >= c.field.HighestNumber() {
		return nil, catalog.OutOfRange.Errorf("AUTO_INCREMENT has no number left for %s, which is %s; give it a wider type with ALTER TABLE … MODIFY", c.field.Name, c.field.Type)
	}
	c.last++
	return strconv.AppendUint(dst, c.last, 10), nil
}

// advanceCounter moves the counter past the numbers that a load has stored.
func (l *Load) advanceCounter(ctx context.Context) error {
	f, numbered := l.table.Numbered()
	if !numbered || l.counted {
		return nil
	}
	s := l.target.Storage
	if l.activity.Operation == catalog.Undo && s.Current() != l.tx.Storage(l.table).Current() { // as by the undo of a TRUNCATE
		s.LastNumber = max(s.LastNumber, s.PeakNumber)
	}
	if c := l.activity.Counts; c.Inserted+c.Updated == 0 {
		return nil
	}
	highest, err := apply.HighestNumber(ctx, l.tx.Store(), l.written(f), f)
	s.LastNumber = max(s.LastNumber, highest)
	return err
}

// A numbering fills a statement's rows as they are read. As in MySQL, they take their
// numbers in order, and one that brings its own moves the counter on for those after it.
type numbering struct {
	*counter
	edit   *Edit
	parser *value.Parser
	parsed batch.Vector
	column int // of the field, in a record

	first, issued uint64 // the first and the last number that it has given out
	brought       uint64 // the last that a row has brought
}

// numberRows makes the rows of an edit that inserts have a value for the table's AUTO_INCREMENT field, if there is one.
func (e *Edit) numberRows(l *Load) error {
	f, numbered := l.table.Numbered()
	if !numbered {
		return nil
	}
	if e.byRowID() && (e.Operation != catalog.Merge || fieldIndex(e.Fields, f) < 0) {
		l.counted = fieldIndex(e.Fields, f) < 0
		return nil
	}
	parser, err := value.NewParser(f.Type, value.Insert())
	if err != nil {
		return err
	}
	read, omitted := e.Rows.Next, fieldIndex(e.Fields, f) < 0
	if omitted {
		e.Fields, e.Rows.Fields = append(slices.Clip(e.Fields), f), append(e.Rows.Fields, catalog.SourceField{Name: f.Name})
	}
	n := &numbering{counter: l.counter(f), edit: e, parser: parser, parsed: batch.Vector{Type: f.Type}, column: fieldIndex(e.Fields, f)}
	e.numbering, e.Query = n, nil
	e.Rows.Next = func(b *source.Block) error {
		err := read(b)
		if omitted && (err == nil || catalog.ReasonOf(err) == catalog.FieldCount) {
			b.AppendNull()
		}
		if err != nil {
			return err
		}
		return n.number(b)
	}
	return nil
}

// adoptAndNumber has the store stage and number the rows of an INSERT … SELECT that leaves
// out the AUTO_INCREMENT field, and reports whether it could. It is only a speed-up.
func (e *Edit) adoptAndNumber(ctx context.Context, l *Load) (bool, error) {
	f, numbered := l.table.Numbered()
	if !numbered || fieldIndex(e.Fields, f) >= 0 || e.Query == nil || e.byRowID() || e.Ignore != nil || e.OnDuplicate != nil {
		return false, nil
	}
	if adopted, err := l.adopt(ctx, e.Query, e.Fields); err != nil || !adopted {
		return false, err
	}
	c, count, highest := l.counter(f), uint64(l.adopted.count), min(f.HighestNumber(), math.MaxInt64)
	if count == 0 || c.last > highest || count > highest-c.last {
		l.adopted = nil
		return false, nil
	}
	first := c.last + 1
	c.last += count
	l.adopted.Staged = l.adopted.Numbered(f, int64(first))
	e.numbering = &numbering{counter: c, edit: e, first: first, issued: c.last}
	e.numbering.finish(l)
	return true, nil
}

// number completes the record that is being built.
func (n *numbering) number(b *source.Block) error {
	record := b.Cells[len(b.Cells)-b.Width:]
	if extra := record[len(n.edit.Fields):]; slices.ContainsFunc(extra, func(c source.Cell) bool { return !c.IsNull() }) {
		return nil // it is a stored row's, which a MERGE updates or deletes
	}
	if cell := record[n.column]; !cell.IsNull() && !n.asksForNumber(b.Bytes(cell)) {
		return nil
	}
	text, err := n.next(nil)
	if err != nil {
		return err
	}
	record[n.column], n.issued = b.Store(text), n.last
	if n.first == 0 {
		n.first = n.last
	}
	return nil
}

// asksForNumber reads a value that a row brings. A bad one is the validator's to refuse.
func (n *numbering) asksForNumber(text []byte) bool {
	n.parsed.Reset()
	if n.parser.Append(&n.parsed, text) != nil {
		return false
	}
	if n.parsed.Nulls[0] {
		return true
	}
	var digits [20]byte
	brought, err := strconv.ParseUint(string(n.parsed.Format(digits[:0], 0)), 10, 64)
	if err != nil { // it is negative
		return false
	}
	n.brought, n.last = brought, max(n.last, brought)
	return brought == 0 && !n.edit.KeepsZero
}

// finish notes, once the rows are read, how far the counter has come.
func (n *numbering) finish(l *Load) {
	if n.issued > 0 && !l.activity.DryRun {
		l.tx.DB.Issued.Store(l.table.ID, n.issued)
	}
	// Unless every row is stored as it is, only the table can tell which numbers it has taken.
	l.counted = !n.edit.byRowID() && n.edit.Ignore == nil && n.edit.OnDuplicate == nil
	if l.counted {
		l.target.Storage.LastNumber = n.last
	}
}

// report tells the edit, once it is applied, the number that its client asks for.
func (n *numbering) report(ctx context.Context, l *Load) (err error) {
	e, c := n.edit, l.activity.Counts
	switch {
	case c.Inserted+c.Updated == 0:
	case l.counted && n.first > 0:
		e.InsertID, e.Numbered = n.first, true
	case l.counted:
		e.InsertID = n.brought
	default:
		if n.first > 0 && c.Inserted > 0 {
			e.InsertID, err = apply.LowestNumber(ctx, l.tx.Store(), l.written(n.field), n.field, n.first)
		}
		e.Numbered = e.InsertID > 0
		if err == nil && !e.Numbered && !e.byRowID() {
			e.InsertID, err = apply.HighestNumber(ctx, l.tx.Store(), l.written(n.field), n.field)
		}
	}
	return err
}

// written is one field of the rows that the load has written.
func (l *Load) written(f catalog.Field) *query.Select {
	return l.target.Written().Taking([]catalog.Field{f})
}
