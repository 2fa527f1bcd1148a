package catalog

import (
	"cmp"
	"maps"
	"slices"
)

// A Feed is what a task has learned of its source from its good runs. Each of
// those keeps the whole of it, so that it is committed and undone with the rows.
type Feed struct {

	// Spellings has, by the simplified name of a source field, what files have proved of it.
	Spellings map[string]Spelling `json:"spellings,omitempty"`
	Fields    map[int]FieldPast   `json:"fields,omitempty"` // by the ID of the table's field
	// Known is the simplified names of the source fields that are not new.
	Known []string `json:"known,omitempty"`
	// Shrinks has, for each of the last runs, the share of its rows that it took from the table.
	Shrinks Measures `json:"shrinks,omitzero"`
	// Rereads has the IDs of the tables that the task is meant to read again though they have nothing new, as one of rates is.
	Rereads []int64 `json:"rereads,omitempty"`
	// Files is the names with a date in them that snapshots have last had.
	Files []string `json:"files,omitempty"`
}

// A Spelling is how a column writes numbers or dates. What is empty has not been proved.
type Spelling struct {
	Decimal   string `json:"decimal,omitempty"`
	Thousands string `json:"thousands,omitempty"`
	Dates     string `json:"dates,omitempty"` // a pattern, without the time of day
}

// A FieldPast is what runs have given one of a table's fields.
type FieldPast struct {
	// From says what filled it in the last run, if anything did. As a rule that is the name of a source field.
	From    string     `json:"from,omitempty"`
	Missing Occurrence `json:"missing,omitzero"` // nothing filled it
	AllNull Occurrence `json:"all_null,omitzero"`
	// Rows and Values count its latest rows, and those in which it was not NULL.
	Rows   int64    `json:"rows,omitempty"`
	Values int64    `json:"values,omitempty"`
	Sizes  Measures `json:"sizes,omitzero"` // the medians of its amounts
}

// An Occurrence is something that may happen in a run.
type Occurrence struct {
	// Recent has a bit for each of the last runs, the latest lowest, which is set if it happened then.
	Recent   uint16 `json:"recent,omitempty"`
	Approved bool   `json:"approved,omitempty"`
}

// Measures is a number that the last runs have had, the latest last, and the values of it that were approved.
type Measures struct {
	Recent   []float32 `json:"recent,omitempty"`
	Approved []float32 `json:"approved,omitempty"`
}

// SpellingOf returns how a source field has been written. One that has never shown
// its decimal separator has that of the others, if they agree. The feed may be nil.
func (f *Feed) SpellingOf(field string) Spelling {
	if f == nil {
		return Spelling{}
	}
	spelling := f.Spellings[Simplify(field)]
	if spelling.Decimal != "" {
		return spelling
	}
	var decimals []string
	for _, other := range f.Spellings {
		if other.Decimal != "" && !slices.Contains(decimals, other.Decimal) {
			decimals = append(decimals, other.Decimal)
		}
	}
	if len(decimals) == 1 {
		spelling.Decimal = decimals[0]
	}
	return spelling
}

// Knows reports whether a source field is not new. The feed may be nil.
func (f *Feed) Knows(field string) bool { return f != nil && slices.Contains(f.Known, Simplify(field)) }

// Forget takes out some source fields, which are given by their simplified names, and reports whether it had any. The feed may be nil.
func (f *Feed) Forget(fields map[string]bool) bool {
	if f == nil {
		return false
	}
	before := len(f.Known) + len(f.Spellings)
	f.Known = slices.DeleteFunc(f.Known, func(name string) bool { return fields[name] })
	maps.DeleteFunc(f.Spellings, func(name string, _ Spelling) bool { return fields[name] })
	return len(f.Known)+len(f.Spellings) < before
}

// With returns the feed, which may be nil, with what one file can tell of those
// to come: their spelling, and the fields that they fill.
func (f *Feed) With(sample *Feed) *Feed {
	was := cmp.Or(f, &Feed{})
	with := *was
	with.Known, with.Spellings, with.Fields = slices.Concat(was.Known, sample.Known), map[string]Spelling{}, map[int]FieldPast{}
	maps.Copy(with.Spellings, was.Spellings)
	maps.Copy(with.Spellings, sample.Spellings)
	for id, sampled := range sample.Fields {
		past := was.Fields[id]
		past.From = sampled.From
		with.Fields[id] = past
	}
	return &with
}
