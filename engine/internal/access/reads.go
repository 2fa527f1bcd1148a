package access

import (
	"slices"
	"strings"
	"sync"

	"github.com/prism/prism/catalog"
)

// A Read is something that a transaction has asked to read.
type Read struct {
	Name catalog.Name
	// Table or View has the definition, unless it is a connection or does not exist.
	Table *catalog.Table
	View  *catalog.View
	// Indirect says that a view has read it, with its author's rights.
	Indirect bool
	Allowed  bool
	// Hidden spells the row policies and masks through which the table is read, if any bind the actor.
	Hidden string
	// Role, in the place of a Name, is one that HAS_ROLE has asked about.
	Role string
}

// A readLog is shared with the transactions beside its own, which may be on other goroutines.
type readLog struct {
	mu    sync.Mutex
	reads []Read
}

func (l *readLog) add(r Read) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Contains(l.reads, r) {
		l.reads = append(l.reads, r)
	}
}

// Recording returns the same transaction, with no Reads yet.
func (t *Tx) Recording() *Tx {
	other := *t
	other.reads = new(readLog)
	return &other
}

// Reads lists what RequireRead has been asked about, allowed or not.
func (t *Tx) Reads() []Read {
	t.reads.mu.Lock()
	defer t.reads.mu.Unlock()
	return slices.Clone(t.reads.reads)
}

// RequireRead fails unless the actor may select from a table or view.
func (t *Tx) RequireRead(name catalog.Name) error {
	definitions, err := t.Definitions(), t.RequireRights(name, catalog.MaySelect)
	table := definitions.Tables[name.Key()]
	t.reads.add(Read{Name: name, Table: table, View: definitions.Views[name.Key()], Indirect: t.indirect, Allowed: err == nil, Hidden: t.Bond(table).String()})
	return err
}

// NoteOwnRead records a reading of what differs from one user to the next, as activities do.
func (t *Tx) NoteOwnRead() { t.reads.add(Read{Allowed: true}) }

// RequireFetch fails unless the actor may read from a connection.
func (t *Tx) RequireFetch(connection string) error {
	if err := t.RequireConnection(connection, catalog.MayUse); err != nil {
		return err
	}
	return t.RequireRead(connectionName(connection))
}

// connectionName stands for a connection among what a task reads. No table has such a name.
func connectionName(connection string) catalog.Name {
	return catalog.Name{Database: "a connection", Name: strings.ToLower(connection)}
}

// Connection returns the name of the connection that was read, or "".
func (r Read) Connection() string {
	if r.Name == connectionName(r.Name.Name) {
		return r.Name.Name
	}
	return ""
}

// RequireUnchanged fails if a table or view that was named in some SQL has since been dropped, or lost a column.
// It is for a definition that is checked first, and saved later under the lock of the definitions.
func (t *Tx) RequireUnchanged(reads []Read) error {
	for _, r := range reads {
		if !r.Indirect && !t.stillHas(r) {
			return catalog.Conflict.Errorf("%s was changed meanwhile; try again", r.Name)
		}
	}
	return nil
}

func (t *Tx) stillHas(r Read) bool {
	switch table, view := t.Definitions().Tables[r.Name.Key()], t.Definitions().Views[r.Name.Key()]; {
	case r.View != nil:
		return view != nil && view.Select == r.View.Select
	case r.Table != nil:
		return table != nil && !slices.ContainsFunc(r.Table.Fields, func(was catalog.Field) bool {
			f, err := table.Field(was.Name)
			return err != nil || f.Type != was.Type
		})
	}
	return true
}
