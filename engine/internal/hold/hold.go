// Package hold judges a run by its task's earlier ones, and learns from it. It
// finds what no single value shows: a column that has vanished, half a file,
// amounts in another unit, last week's snapshot.
package hold

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/prism/prism/catalog"
)

// The limits, which the manual states.
const (
	remembered = 10 // runs
	usual      = 2  // of those runs, in which something has happened

	fewestRows   = 100 // of a table that may not shrink
	largestLoss  = 0.25
	fewestValues = 30
	largestMove  = 50 // of a median, as a factor
	// alike is the factor within which two medians are the same size.
	alike = 3
)

// A Run is as much of one as can be unlike another.
type Run struct {
	// First says that no earlier run of its task stands.
	First bool
	// Rows is how many gave the fields values.
	Rows   int64
	Fields []Field
	// Before and After count the rows of the table, or of the part that the run is about.
	Before, After int64
	// MayShrink says that the change has asked for rows to go, or limits that by itself.
	MayShrink bool
	// Snapshots names the files of a full snapshot, if their order matters.
	Snapshots []string
	Proved    map[string]catalog.Spelling // by source field
	// Stale is the tables from which a run that appends would take again what it has taken before.
	Stale []int64
	// Known names the source fields that are not to be new after it.
	Known []string
}

// A Field is what a run has given one of its table's.
type Field struct {
	catalog.Field
	// From is the source field or the expression that fills it, if any does.
	From string
	// MayLack says that a missing value is no change, or that the change leaves the field out on purpose.
	MayLack bool
	Values  int64 // that are not NULL
	Amounts int64 // that are not zero either
	Median  float32
}

// A Doubt is a reason to hold a run.
type Doubt struct {
	Problem string
	// Detail, unless empty, says more to those who may read the source.
	Detail string
}

// Judge returns the doubts about a run, and the feed as it is once the run stands,
// which takes them to be approved. The past is nil for a task's first run.
func Judge(past *catalog.Feed, run Run) (*catalog.Feed, []Doubt) {
	j := &judge{Run: run, Feed: *cmp.Or(past, &catalog.Feed{})}

	if run.Rows > 0 {
		j.fields()
	}
	j.shrinking()
	j.order()
	j.rereading()
	j.spellings()
	for _, name := range run.Known {
		if !j.Knows(name) {
			j.Feed.Known = append(slices.Clip(j.Feed.Known), catalog.Simplify(name))
		}
	}
	return &j.Feed, j.doubts
}

// A judge has a copy of the past, whose maps and slices it replaces and never changes.
type judge struct {
	Run
	catalog.Feed
	doubts []Doubt
}

func (j *judge) doubt(problem, detail string) { j.doubts = append(j.doubts, Doubt{problem, detail}) }

func (j *judge) fields() {
	pasts := j.Feed.Fields
	j.Feed.Fields = map[int]catalog.FieldPast{}
	for _, f := range j.Run.Fields {
		past := pasts[f.ID]
		missing := f.From == "" && !f.MayLack
		if note(&past.Missing, missing, past.From != "") {
			j.doubt("nothing fills "+f.Name, fmt.Sprintf("the last good run filled it from %.100s", past.From))
		}
		past.From = f.From
		if f.From != "" {
			j.nulls(f, &past)
			j.sizes(f, &past.Sizes)
		}
		j.Feed.Fields[f.ID] = past
	}
}

// note adds a run to those of an event. It reports whether the event has
// happened where it is a surprise, and is neither usual nor approved.
func note(e *catalog.Occurrence, happened, surprise bool) (doubtful bool) {
	doubtful = happened && surprise && !e.Approved && bits.OnesCount16(e.Recent) < usual
	e.Approved = e.Approved || doubtful
	e.Recent = e.Recent << 1 & (1<<remembered - 1)
	if happened {
		e.Recent |= 1
	}
	return doubtful
}

func (j *judge) nulls(f Field, past *catalog.FieldPast) {
	if f.MayLack {
		return
	}
	if j.Rows < fewestValues { // too few to go by, but they add up
		past.Rows, past.Values = past.Rows+j.Rows, past.Values+f.Values
		return
	}
	// Fewer than ten rows cannot show that nine in ten are filled.
	wasFilled := past.Rows >= 10 && 10*past.Values >= 9*past.Rows
	if note(&past.AllNull, f.Values == 0, wasFilled) {
		j.doubt(f.Name+" is NULL in every row, and has been filled so far", "")
	}
	past.Rows, past.Values = j.Rows, f.Values
}

func (j *judge) sizes(f Field, past *catalog.Measures) {
	if f.Amounts < fewestValues {
		return
	}
	isAlike := func(size float32) bool { return factor(size, f.Median) <= alike }
	if n := len(past.Recent); n > 0 && !slices.ContainsFunc(slices.Concat(past.Recent, past.Approved), isAlike) {
		// A median is known to within 3%, so a move of exactly the limit may look smaller.
		if last := past.Recent[n-1]; factor(last, f.Median) >= largestMove*0.94 {
			// The earlier median is not told, since whoever sends a file may not be one who reads the table.
			j.doubt(fmt.Sprintf("the values of %s are at least %d times as %s as in the last good run", f.Name, largestMove, sizeWord(last, f.Median)), "")
			past.Approved = push(push(past.Approved, last), f.Median)
		}
	}
	past.Recent = push(past.Recent, f.Median)
}

func (j *judge) shrinking() {
	var loss float32
	if j.Before >= fewestRows && j.After < j.Before {
		loss = float32(j.Before-j.After) / float32(j.Before)
	}
	// A loss is like an earlier one unless it leaves a quarter fewer rows still.
	isAlike := func(earlier float32) bool { return earlier > largestLoss && 1-loss >= (1-earlier)*(1-largestLoss) }
	times := len(slices.DeleteFunc(slices.Clone(j.Shrinks.Recent), func(earlier float32) bool { return !isAlike(earlier) }))
	if loss > largestLoss && !j.MayShrink && !j.First && times < usual && !slices.ContainsFunc(j.Shrinks.Approved, isAlike) {
		j.doubt(fmt.Sprintf("the rows would fall from %d to %d", j.Before, j.After), "")
		j.Shrinks.Approved = push(j.Shrinks.Approved, loss)
	}
	j.Shrinks.Recent = push(j.Shrinks.Recent, loss)
}

// rereading doubts a table once, since only a person can tell one of rates from one that holds a batch.
func (j *judge) rereading() {
	unknown := slices.DeleteFunc(slices.Clone(j.Stale), func(table int64) bool { return slices.Contains(j.Rereads, table) })
	if len(unknown) > 0 && !j.First {
		j.doubt("one of its parents had nothing new, so it may add that one's last batch again", "")
		j.Rereads = slices.Concat(j.Rereads, unknown)
	}
}

func (j *judge) spellings() {
	all := map[string]catalog.Spelling{}
	maps.Copy(all, j.Spellings)
	for name, proved := range j.Proved {
		key := catalog.Simplify(name)
		if was := all[key]; was.Decimal == proved.Decimal {
			proved.Thousands = cmp.Or(proved.Thousands, was.Thousands)
		}
		all[key] = proved
	}
	j.Spellings = all
}

// push returns a new list of the latest values.
func push(values []float32, latest float32) []float32 {
	return append(slices.Clone(values[max(0, len(values)+1-remembered):]), latest)
}
