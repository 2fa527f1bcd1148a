package validate

import (
	"context"
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/connectors/source"
	"github.com/prism/prism/engine/internal/keys"
)

// maxFaults is how many of a row's bad values its message names.
const maxFaults = 5

// rowFaults are the reasons to reject a row. Any other error, such as that of
// a run which is canceled, ends the reading.
var rowFaults = []catalog.Reason{catalog.BadValue, catalog.OutOfRange, catalog.BadDate, catalog.Required, catalog.TooLong, catalog.Malformed}

func isRowFault(err error) bool {
	return slices.Contains(rowFaults, catalog.ReasonOf(err))
}

// ErrRequired is the fault of a row that has no value for a required field.
var ErrRequired = catalog.Required.Errorf("a value is required")

// A cursor is one thread's share of the work.
type cursor struct {
	*Validator
	block    source.Block
	out      batch.Batch
	verdicts []verdict // by row
	drop     []bool
	hasher   keys.Hasher
	// failure ends the reading. It is no fault of any one row.
	failure error
}

// A verdict is what has been found out about a row.
type verdict struct {
	code    catalog.Reason // empty while the row is good
	message string
	// field is the first that has a bad value, and problem what is wrong with it.
	field   string
	problem error
	faults  int8
	spared  bool // by its ruling, or by the plan's Skip
	passed  bool // an earlier run has read it
	gone    bool
	keyless bool
}

func newCursor(v *Validator, columns []query.Ref) *cursor {
	s := query.Select{Columns: query.Pick(columns...)}
	return &cursor{Validator: v, out: batch.New(s.Types()...)}
}

func (c *cursor) next(ctx context.Context) (batch.Batch, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	b := &c.block
	start, err := c.take(b)
	if err != nil {
		return nil, err
	}
	decode(b)
	c.skips.addBlock(b)
	c.admitFlaws()
	c.applyRulings()
	c.out.Reset()
	positions, extra := &c.out[len(c.columns)], c.out[len(c.columns)+1:]
	for _, line := range b.Lines {
		positions.AppendInt(start + line - b.FirstLine)
	}
	c.applyWindow()
	c.applySkip()
	if c.gone != nil {
		c.fill(c.gone, b, &extra[0], c.faultIn(c.gone))
		for row, n := range extra[0].Ints {
			c.verdicts[row].gone = n != 0
		}
		extra = extra[1:]
	}
	for i, column := range c.columns {
		c.fill(column, b, &c.out[i], c.faultIn(column))
		c.checkNulls(column, &c.out[i])
		if column.sparse != nil {
			for row, null := range c.out[i].Nulls {
				extra[0].AppendInt(boolInt(null && c.isAbsent(column, row)))
			}
			extra = extra[1:]
		}
	}
	if c.failure != nil {
		return nil, c.failure
	}
	c.checkLengths()
	c.measure()
	if err := c.sort(positions); err != nil {
		return nil, err
	}
	if c.digest != nil {
		c.leaveOutUnchanged()
	}
	if c.screen != nil {
		c.screen.add(c.out, positions.Ints)
	}
	if c.keys != nil {
		return c.out, c.keys.add(c.out, &c.hasher)
	}
	return c.out, nil
}

// admitFlaws makes records of the block's flaws, already judged, so that they
// take the same way as other bad rows.
func (c *cursor) admitFlaws() {
	b := &c.block
	c.verdicts = slices.Grow(c.verdicts[:0], len(b.Lines))[:len(b.Lines)]
	clear(c.verdicts)
	for _, flaw := range b.Flaws {
		for _, text := range flaw.Values {
			if text == nil {
				b.AppendNull()
			} else {
				b.AppendCell([]byte(*text))
			}
		}
		b.Lines = append(b.Lines, flaw.Line)
		c.verdicts = append(c.verdicts, verdict{code: flaw.Code, message: flaw.Message, faults: maxFaults})
	}
}

func (c *cursor) faultIn(column *column) fault {
	return func(row int, err error) {
		switch v := &c.verdicts[row]; {
		case c.plan.Lenient && isRowFault(err):
			if v.code == "" { // or else the whole row is rejected
				column.nulled.Add(1)
			}
		case !v.gone || column.Key || column.Timing:
			c.fault(row, column.Target.Name, err)
		}
	}
}

func (c *cursor) fault(row int, field string, err error) {
	switch v := &c.verdicts[row]; {
	case v.faults == maxFaults:
	case !isRowFault(err):
		c.failure = err
	case v.faults == 0:
		v.code = catalog.ReasonOf(err)
		v.message, v.field, v.problem, v.faults = field+": "+err.Error(), field, err, 1
	case !strings.Contains(v.message, field+": "+err.Error()): // as when the field of a window is loaded too
		v.message += "; " + field + ": " + err.Error()
		v.faults++
	}
}

func (c *cursor) checkNulls(column *column, values *batch.Vector) {
	if c.plan.Lenient {
		for row, end := range values.Ends {
			values.Nulls[row] = values.Start(row) == end
		}
	}
	if !column.Target.Required || !slices.Contains(values.Nulls, true) {
		return
	}
	for row, null := range values.Nulls {
		v := &c.verdicts[row]
		v.keyless = v.keyless || null && column.Key
		if null && v.code == "" && !c.isAbsent(column, row) { // or the NULL may stand for a bad value
			c.faultIn(column)(row, ErrRequired)
		}
	}
}

func (c *cursor) checkLengths() {
	texts := slices.DeleteFunc(slices.Clone(c.out), func(v batch.Vector) bool { return len(v.Bytes) == 0 })
	most, present := 0, 0
	for i := range texts {
		most, present = most+texts[i].Type.MaxLength(), present+len(texts[i].Bytes)
	}
	if c.plan.Lenient || min(most, present) <= catalog.MaxRowLength {
		return
	}
	for row := range c.verdicts {
		size := func(measure func([]byte) int) (n int) {
			for i := range texts {
				if texts[i].Type.IsBytes() {
					n += hex.DecodedLen(len(texts[i].Text(row)))
				} else {
					n += measure(texts[i].Text(row))
				}
			}
			return n
		}
		if size(func(b []byte) int { return len(b) }) > catalog.MaxRowLength && size(utf8.RuneCount) > catalog.MaxRowLength {
			c.fault(row, "the row", catalog.TooLong.Errorf("it has %d characters, and at most 500,000 are allowed", size(utf8.RuneCount)))
		}
	}
}

// sort hands over the rejected rows, and leaves in the batch those to stage.
func (c *cursor) sort(positions *batch.Vector) error {
	c.drop = c.drop[:0]
	read := int64(0)
	for row := range c.verdicts {
		v := &c.verdicts[row]
		rejected := v.code != "" && !v.passed && !v.spared
		if !v.passed {
			read++
		}
		if rejected {
			if err := c.reject(&c.block, row, positions.Ints[row], v); err != nil {
				c.read.Add(read)
				return err
			}
		}
		unloaded := rejected || v.spared
		if c.plan.KeepRejected {
			c.out[len(c.out)-1].AppendInt(boolInt(unloaded))
		}
		keepsKey := c.plan.KeepRejected && !v.keyless && (rejected || c.plan.KeepSkipped)
		c.drop = append(c.drop, v.passed || unloaded && !keepsKey)
	}
	c.read.Add(read)
	c.out.Remove(c.drop)
	return nil
}

func boolInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (v *Validator) reject(b *source.Block, row int, position int64, why *verdict) error {
	cells := b.Record(row)
	v.window.holdBack(b, cells)
	sent := v.asSent(make([][]byte, 0, len(cells)), b, cells)
	r := catalog.Reject{Position: position, Code: why.code, Message: why.message, Values: catalog.RejectValues(sent)}
	r.File, r.Line = v.origin(b.File, b.Lines[row])
	if why.problem != nil {
		r.Field, r.Problem = why.field, why.problem.Error()
	}
	return v.plan.Reject(r)
}
