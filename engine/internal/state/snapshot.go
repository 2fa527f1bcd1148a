// Package state keeps everything but a table's rows: definitions, activities
// and rejects. They live in the same store as the rows, and commit with them.
//
// Definitions are an append-only log of JSON records, folded in memory into an
// immutable Snapshot. A transaction reads the log's last sequence number to
// learn which snapshot goes with the rows that it sees, so readers never wait
// for a commit. Writers take named locks, which keep their records apart.
package state

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prism/prism/catalog"
)

// A Snapshot is all definitions as of one commit. Nothing in it may be changed.
type Snapshot struct {
	sets
	seq  int64
	next atomic.Pointer[Snapshot] // set just before the next commit
}

type sets struct {
	Formats     Set[int] // under FormatKey; format 1 has none
	Databases   Set[string]
	Tables      Set[catalog.Table]
	Storage     Set[Storage] // by table ID
	Views       Set[catalog.View]
	Tasks       Set[catalog.Task]
	Timers      Set[Timer]         // by task
	Outcomes    Set[catalog.State] // of each task's last run
	Successes   Set[Success]       // by task
	Connections Set[Connection]
	FileSets    Set[FileSet]          // file containers, and datasets' files
	Accounts    Set[catalog.Account]  // by user name
	Running     Set[catalog.Activity] // runs that are queued or have begun
	Holds       Set[catalog.Hold]     // by activity ID
	Dropped     Set[DroppedTable]     // by table ID
	Arrivals    Set[Arrivals]         // by task
	Fed         Set[Feeding]          // when each task that expects rows last had some, or began to expect them
	Erasures    Set[time.Time]        // by activity ID, when each was done whose bytes the store's file may still hold
	Alarms      Set[time.Time]        // by task, the last deadline whose passing was notified
	// RefreshTokens has the latest, encrypted, by the hash of the one that a connection was given.
	RefreshTokens Set[[]byte]
	// Collations has, by database, the one that its new tables get, unless that is bytes.
	Collations Set[catalog.Collation]
}

// StorageOf says where the rows of one of the snapshot's tables are.
func (s *Snapshot) StorageOf(table *catalog.Table) *Storage { return s.Storage[IDKey(table.ID)] }

// FormatKey is the key of the record that has the store's format.
const FormatKey = "store"

// Horizon returns a version of a table or, if a run that waits is to read an earlier one, that.
func (s *Snapshot) Horizon(table, version int64) int64 {
	keep := func(turn *catalog.Turn) {
		if turn == nil {
			return
		}
		if kept, ok := turn.Versions[table]; ok {
			version = min(version, kept)
		}
	}
	for _, a := range s.Running {
		keep(a.Turn)
	}
	for _, h := range s.Holds {
		keep(h.Turn)
		if h.TableID == table { // against which its changes are shown
			version = min(version, h.Version)
		}
	}
	for _, waiting := range s.Arrivals {
		for _, arrival := range *waiting {
			keep(&arrival.Turn)
		}
	}
	return version
}

// Blocking returns the held run behind which a task's later runs wait, or nil.
func (s *Snapshot) Blocking(taskID int64) *catalog.Hold {
	for _, h := range s.Holds {
		if taskID != 0 && h.TaskID == taskID && !h.Snapshot {
			return h
		}
	}
	return nil
}

// HasTableOf reports whether an activity's table still exists.
func (s *Snapshot) HasTableOf(a *catalog.Activity) bool { return s.Storage[IDKey(a.TableID)] != nil }

// TaskOf returns an activity's task, or nil if it has none or that has been dropped.
func (s *Snapshot) TaskOf(a *catalog.Activity) *catalog.Task {
	if task := s.Tasks[a.Task.Key()]; task != nil && (task.ID == a.TaskID || task.Lineage == a.Lineage) {
		return task
	}
	return nil
}

// A Kind is a sort of record. Its name is part of the data format.
type Kind[T any] struct {
	name string
	set  func(*sets) *Set[T]
}

// The kinds of record.
var (
	Formats     = Kind[int]{"format", func(s *sets) *Set[int] { return &s.Formats }}
	Databases   = Kind[string]{"database", func(s *sets) *Set[string] { return &s.Databases }}
	Tables      = Kind[catalog.Table]{"table", func(s *sets) *Set[catalog.Table] { return &s.Tables }}
	Storages    = Kind[Storage]{"storage", func(s *sets) *Set[Storage] { return &s.Storage }}
	Views       = Kind[catalog.View]{"view", func(s *sets) *Set[catalog.View] { return &s.Views }}
	Tasks       = Kind[catalog.Task]{"task", func(s *sets) *Set[catalog.Task] { return &s.Tasks }}
	Timers      = Kind[Timer]{"timer", func(s *sets) *Set[Timer] { return &s.Timers }}
	Outcomes    = Kind[catalog.State]{"outcome", func(s *sets) *Set[catalog.State] { return &s.Outcomes }}
	Successes   = Kind[Success]{"success", func(s *sets) *Set[Success] { return &s.Successes }}
	Connections = Kind[Connection]{"connection", func(s *sets) *Set[Connection] { return &s.Connections }}
	FileSets    = Kind[FileSet]{"shelf", func(s *sets) *Set[FileSet] { return &s.FileSets }}
	Accounts    = Kind[catalog.Account]{"account", func(s *sets) *Set[catalog.Account] { return &s.Accounts }}
	Running     = Kind[catalog.Activity]{"running", func(s *sets) *Set[catalog.Activity] { return &s.Running }}
	Holds       = Kind[catalog.Hold]{"hold", func(s *sets) *Set[catalog.Hold] { return &s.Holds }}
	Dropped     = Kind[DroppedTable]{"dropped", func(s *sets) *Set[DroppedTable] { return &s.Dropped }}
	Awaiting    = Kind[Arrivals]{"arrivals", func(s *sets) *Set[Arrivals] { return &s.Arrivals }}
	Fed         = Kind[Feeding]{"fed", func(s *sets) *Set[Feeding] { return &s.Fed }}
	Erasures    = Kind[time.Time]{"erasure", func(s *sets) *Set[time.Time] { return &s.Erasures }}
	Alarms      = Kind[time.Time]{"alarm", func(s *sets) *Set[time.Time] { return &s.Alarms }}

	RefreshTokens = Kind[[]byte]{"refresh_token", func(s *sets) *Set[[]byte] { return &s.RefreshTokens }}

	Collations = Kind[catalog.Collation]{"collation", func(s *sets) *Set[catalog.Collation] { return &s.Collations }}
)

// bookkeeping is the kinds of record that Prism keeps for itself, and that make no events.
// Every other kind is among the definitions.
var bookkeeping = []kind{Formats, Storages, Timers, Outcomes, Successes, FileSets, Running, Holds, Awaiting, Fed, Alarms, RefreshTokens, Erasures}

var kinds = func() []kind {
	all := slices.Clone(bookkeeping)
	for _, d := range definitions {
		all = append(all, d)
	}
	return all
}()

type kind interface {
	fold(s *sets, records []record) (applied int, err error)
}

// A Set is the records of one kind, by key.
type Set[T any] map[string]*T

// Sorted returns the values in order of key.
func (s Set[T]) Sorted() []*T {
	values := make([]*T, 0, len(s))
	for _, key := range slices.Sorted(maps.Keys(s)) {
		values = append(values, s[key])
	}
	return values
}

// IDKey is the key of a record that is known by a number.
func IDKey(id int64) string { return strconv.FormatInt(id, 10) }

// A record sets one key, or removes it if doc is empty.
type record struct{ kind, key, doc string }

// Put sets a record in a transaction that is open.
func (k Kind[T]) Put(tx *Tx, key string, value *T) error {
	doc, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.add(record{k.name, key, string(doc)})
}

// Delete removes a record in a transaction that is open.
func (k Kind[T]) Delete(tx *Tx, key string) error { return tx.add(record{k.name, key, ""}) }

func (k Kind[T]) fold(s *sets, records []record) (applied int, err error) {
	set := k.set(s)
	for _, r := range records {
		if r.kind != k.name {
			continue
		}
		if applied++; applied == 1 {
			shared := *set
			*set = make(Set[T], len(shared)+1)
			maps.Copy(*set, shared)
		}
		if r.doc == "" {
			delete(*set, r.key)
			continue
		}
		value := new(T)
		if err := json.Unmarshal([]byte(r.doc), value); err != nil {
			return 0, fmt.Errorf("the record of %s %s is damaged: %w", r.kind, r.key, err)
		}
		(*set)[r.key] = value
	}
	return applied, nil
}

// with returns the snapshot that follows from s and some records.
func (s *Snapshot) with(seq int64, records ...record) (*Snapshot, error) {
	next, left := &Snapshot{sets: s.sets, seq: seq}, len(records)
	for _, k := range kinds {
		applied, err := k.fold(&next.sets, records)
		if err != nil {
			return nil, err
		}
		left -= applied
	}
	if left > 0 {
		return nil, fmt.Errorf("%d records are of a kind that this version of Prism does not know", left)
	}
	return next, nil
}
