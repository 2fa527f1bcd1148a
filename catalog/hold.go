package catalog

import (
	"slices"
	"strings"
	"time"
)

// Holding says when a run waits for approval.
type Holding string

// The explicit rules. Without one, a saved task's run is held when it is unlike those before it.
const (
	HoldNever  Holding = "NEVER"
	HoldAlways Holding = "ALWAYS"
)

// An Audit is a query of the table as a run would leave it. Any row holds the run.
type Audit struct {
	Name   string `json:"name"`
	Select string `json:"select"`
}

// OnNewField says what a run makes of a source field that it has no use for.
type OnNewField string

// The rules. Without one the field is ignored.
const (
	AddNewField  OnNewField = "ADD"
	HoldNewField OnNewField = "HOLD"
)

// AuditSource returns an audit's query as a source of the change's.
func (c *Change) AuditSource(a Audit) Source {
	database := c.Source.Database
	if c.Source.Kind == TableSource || c.Source.Kind == DatasetSource { // whose database is their own, and not the statement's
		database = c.Target.Database
	}
	return Source{Kind: Query, Text: a.Select, Database: database}
}

// IsWhole reports whether the change's source has all the rows that a table is to have, so that no earlier run matters after it.
func (c *Change) IsWhole(t *Table) bool {
	return c.IsSnapshot() && c.Within == nil && (t.Effective == nil || c.Operation == Replace)
}

// checkGuards reports what is wrong with the clauses that judge a run.
func (c *Change) checkGuards() error {
	for i, a := range c.Audits {
		if slices.ContainsFunc(c.Audits[:i], func(other Audit) bool { return strings.EqualFold(other.Name, a.Name) }) {
			return Invalid.Errorf("there are two audits named %s", a.Name)
		}
	}
	if c.OnNewField == AddNewField && (c.MapOnly || c.Operation == Delete) {
		return Invalid.Errorf("ON NEW FIELD ADD does not go with MAP ONLY or with DELETE, which would leave the field unfilled")
	}
	return nil
}

// A Hold is a run that waits for approval.
type Hold struct {
	// ID names its kept rows in the store, as a table's does.
	ID       int64 `json:"id"`
	Activity int64 `json:"activity"`
	TableID  int64 `json:"table_id"`
	TaskID   int64 `json:"task_id,omitempty"`
	// Snapshot says that the run has all of its table's rows, so that a later run makes it needless.
	Snapshot bool `json:"snapshot,omitempty"`
	// Turn is its place in a chain, which goes on from there if it is approved.
	Turn *Turn `json:"turn,omitempty"`
	// RemindAt is when its task's NOTIFY is next told of it.
	RemindAt time.Time `json:"remind_at,omitzero"`

	// Table is the definition that the run had, with the fields that it has Added.
	Table *Table  `json:"table"`
	Added []Field `json:"added,omitempty"`
	// Version is the one that it found, which is kept for as long as the hold is.
	Version int64 `json:"version"`
	// Exact says that it can be approved only while the table is still like that.
	Exact bool `json:"exact,omitempty"`
	// Source describes the rows that its approval matches again. Without one, the
	// approval makes the very version that the run did, which the next two complete.
	Source    *HeldSource `json:"source,omitempty"`
	Truncates bool        `json:"truncates,omitempty"`
	LastRowID int64       `json:"last_row_id"`
	// Settled says that to match the Source again with the table as the run found it would make the run's own version.
	Settled bool `json:"settled,omitempty"`

	// The rest is what the run would have committed beside its rows.
	Files      []LoadedFile `json:"files,omitempty"`
	Superseded []Range      `json:"superseded,omitempty"` // the rows of the files that it reads again
	Mended     *Correction  `json:"mended,omitempty"`
}

// Adds reports whether a field of the hold's Table is the run's own.
func (h *Hold) Adds(f Field) bool {
	return slices.ContainsFunc(h.Added, func(added Field) bool { return added.ID == f.ID })
}

// A HeldSource describes the kept rows of a held run's source.
type HeldSource struct {
	Fields  []Field `json:"fields"`
	Sparse  []Field `json:"sparse,omitempty"` // those that some rows leave out
	HasGone bool    `json:"has_gone,omitempty"`
	Rows    int64   `json:"rows"` // that are there to be loaded, and not only for their keys
}

// HasShapeOf reports whether rows that fit the table fit another in just the same way.
func (t *Table) HasShapeOf(other *Table) bool {
	lacks := func(f Field) bool {
		g, exists := other.FieldByID(f.ID)
		return !exists || g.Type != f.Type || g.Required && !f.Required
	}
	return len(t.Fields) == len(other.Fields) && !slices.ContainsFunc(t.Fields, lacks) &&
		slices.Equal(t.ExternalID, other.ExternalID) && slices.Equal(t.SequenceBy, other.SequenceBy)
}
