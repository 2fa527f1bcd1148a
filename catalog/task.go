package catalog

import (
	"cmp"
	"fmt"
	"strings"
)

// A Task is a saved change.
type Task struct {
	Name        Name   `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Change      Change `json:"change"`
	Editor      string `json:"editor"` // the user who saved it last
}

// Label is the display name, which is the API name until one is given.
func (t *Task) Label() string { return cmp.Or(t.DisplayName, t.Name.Name) }

// Check reports the first naming rule that the task breaks.
func (t *Task) Check() error {
	return cmp.Or(CheckName("task", t.Name.Name), checkDisplayName(t.DisplayName))
}

// An Operation is what an activity does to its table.
type Operation string

// The five operations of a task.
const (
	Insert  Operation = "INSERT"
	Replace Operation = "TRUNCATE AND INSERT"
	Update  Operation = "UPDATE"
	Upsert  Operation = "UPSERT"
	Delete  Operation = "DELETE"
)

// Truncate is the operation of an activity that no task can describe.
const Truncate Operation = "TRUNCATE"

// Inserts reports whether the operation can add rows.
func (o Operation) Inserts() bool { return o == Insert || o == Replace || o == Upsert }

// Matches reports whether the operation looks for stored rows by key.
func (o Operation) Matches() bool { return o == Update || o == Upsert || o == Delete }

// A Change says how the rows of a source change a table.
type Change struct {
	Operation  Operation     `json:"operation"`
	Target     Name          `json:"target"`
	Source     Source        `json:"source"`
	Options    []Option      `json:"options,omitempty"`
	Fields     []SourceField `json:"fields,omitempty"`
	Key        []string      `json:"key,omitempty"` // empty for the external ID
	Map        []Assignment  `json:"map,omitempty"`
	MapOnly    bool          `json:"map_only,omitempty"`
	MaxErrors  *Limit        `json:"max_errors,omitempty"`
	Duplicates Duplicates    `json:"duplicates,omitempty"`
	AllowEmpty bool          `json:"allow_empty,omitempty"`
}

// A SourceKind is a place that rows come from, spelled as in SQL.
type SourceKind string

// The kinds of source.
const (
	Upload      SourceKind = "UPLOAD"
	LocalFile   SourceKind = "LOCAL FILE"
	Container   SourceKind = "FILE CONTAINER"
	ServerFile  SourceKind = "FILE"
	TableSource SourceKind = "TABLE"
	Query       SourceKind = "SELECT"
)

// A Source is where a change takes its rows from.
type Source struct {
	Kind SourceKind `json:"kind"`
	// Text is the path, the pattern, the name of the container or table, or the SELECT.
	Text string `json:"text,omitempty"`
	// Database is the table's, or the one in which the SELECT finds its tables.
	Database string `json:"database,omitempty"`
}

// IsFiles reports whether the source's rows are read from files.
func (s Source) IsFiles() bool { return s.Kind != TableSource && s.Kind != Query }

// An Option is one entry of OPTIONS. Its name is in lower case.
type Option struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A SourceField is a field of a source.
type SourceField struct {
	Name   string `json:"name"`
	Type   Type   `json:"type"`
	Format string `json:"format,omitempty"`
}

// An Assignment is one entry of MAP: a target field, and either the source
// field or the SQL expression that gives its value.
type Assignment struct {
	Target string `json:"target"`
	Field  string `json:"field,omitempty"`
	Expr   string `json:"expr,omitempty"`
}

// A Limit is a number of rows, or a percentage of them.
type Limit struct {
	Value   float64 `json:"value"`
	Percent bool    `json:"percent,omitempty"`
}

// Passed reports whether n out of total is over the limit.
func (l Limit) Passed(n, total int64) bool {
	if l.Percent {
		return float64(n)*100 > l.Value*float64(total)
	}
	return float64(n) > l.Value
}

// Duplicates is the rule for source rows that share a key. Without one, the
// last wins and the others are rejected.
type Duplicates string

// The explicit rules.
const (
	KeepFirst       Duplicates = "KEEP FIRST"
	KeepLast        Duplicates = "KEEP LAST"
	FailOnDuplicate Duplicates = "FAIL"
)

// Check reports what is wrong with running the change on t, as far as can be
// told without the source.
func (c *Change) Check(t *Table) error {
	key, err := c.key(t)
	if err != nil {
		return err
	}
	if c.Duplicates != "" && len(key) == 0 {
		return fmt.Errorf("DUPLICATES needs a key, and table %s has no external ID", t.Name.Name)
	}
	for _, f := range c.Fields {
		if err := checkType(f.Type, f.Format); err != nil {
			return fmt.Errorf("FIELDS: %s: %w", f.Name, err)
		}
	}
	targets, assigned := c.targets(t, key), map[int]bool{}
	for _, a := range c.Map {
		f, err := t.Field(a.Target)
		_, allowed := findField(targets, a.Target)
		switch {
		case err != nil:
			return fmt.Errorf("MAP: %w", err)
		case assigned[f.ID]:
			return fmt.Errorf("MAP gives %s two values", f.Name)
		case !allowed && f.IsSystem():
			return ReadOnly.Errorf("MAP: %s is read-only; it is mapped only as the KEY of UPDATE or DELETE", f.Name)
		case !allowed:
			return fmt.Errorf("MAP: %s is not the key, and DELETE reads nothing else", f.Name)
		}
		assigned[f.ID] = true
	}
	if c.MapOnly {
		return c.checkMapped(t, key, func(f Field) bool { return assigned[f.ID] })
	}
	return nil
}

// key returns the fields that identify a row for this change. There are none
// when it inserts into a table without an external ID.
func (c *Change) key(t *Table) ([]Field, error) {
	if len(t.ExternalID) == 0 && (c.Operation == Update || c.Operation == Upsert) {
		return nil, fmt.Errorf("%s needs a table with an external ID, and %s has none", c.Operation, t.Name.Name)
	}
	if len(c.Key) == 0 {
		if len(t.ExternalID) == 0 && c.Operation == Delete {
			return nil, fmt.Errorf("table %s has no external ID to delete by; add KEY WPA_RowID or KEY WPA_LoadID", t.Name.Name)
		}
		return t.Key(), nil
	}
	named := map[int]bool{}
	for _, name := range c.Key {
		f, err := t.Field(name)
		switch {
		case err != nil:
			return nil, fmt.Errorf("KEY: %w", err)
		case len(c.Key) == 1 && (f.ID == RowID || f.ID == LoadID) && c.Operation.Inserts():
			return nil, fmt.Errorf("KEY %s is for UPDATE and DELETE; %s keys on the external ID alone", f.Name, c.Operation)
		case len(c.Key) == 1 && (f.ID == RowID || f.ID == LoadID):
			return []Field{f}, nil
		case !t.InKey(f):
			return nil, fmt.Errorf("KEY %s: the key is the table's external ID, WPA_LoadID or WPA_RowID", f.Name)
		}
		named[f.ID] = true
	}
	if len(named) != len(t.ExternalID) {
		return nil, fmt.Errorf("KEY must name the whole external ID: (%s)", strings.Join(t.ExternalID, ", "))
	}
	return t.Key(), nil
}

// targets returns the fields that the change may take from its source.
func (c *Change) targets(t *Table, key []Field) []Field {
	switch {
	case c.Operation == Delete:
		return key
	case len(key) == 1 && key[0].IsSystem():
		return append([]Field{key[0]}, t.Fields...)
	}
	return t.Fields
}

// checkMapped reports a field that needs a value and has none, or the reverse.
func (c *Change) checkMapped(t *Table, key []Field, mapped func(Field) bool) error {
	for _, f := range key {
		if !mapped(f) {
			return NoDefault.Errorf("the key %s is not mapped; add MAP (%[1]s = source_field)", f.Name)
		}
	}
	for _, f := range t.Fields {
		if c.Operation.Inserts() && f.Required && f.Default == nil && !mapped(f) {
			return NoDefault.Errorf("required field %s is not mapped and has no default; add MAP (%[1]s = source_field)", f.Name)
		}
		if c.Operation == Update && key[0].ID == LoadID && t.InKey(f) && mapped(f) {
			return fmt.Errorf("KEY WPA_LoadID would give every row of a load the same external ID %s; leave it out with MAP ONLY", f.Name)
		}
	}
	return nil
}
