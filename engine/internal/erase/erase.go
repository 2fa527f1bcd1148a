// Package erase removes some rows, as a rule one person's, from everything that
// Prism keeps of a table, in one transaction. For the table, and then for each of
// its dropped copies, it
//
//  1. finds the rows among the kept versions, and removes all versions and markers of them,
//  2. removes them from the held runs and from the rejects, which it judges a record at a time, and
//  3. takes out of the activities what those quote of the rows.
//
// Package upkeep later clears the store's files of the bytes.
package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/job"
)

// An erasure is a request on its way.
type erasure struct {
	job.Erasure
	tx     *access.Tx
	result job.Erased
	// first is the rows of the first copy, whose keys also count in the others.
	first *wanted
}

// Do carries out an erasure in a transaction that has no changes yet. A dry run rolls that back.
func Do(ctx context.Context, tx *access.Tx, request job.Erasure) (*job.Erased, error) {
	e := &erasure{Erasure: request, tx: tx}
	copies, err := e.lock(ctx)
	if err != nil {
		return nil, err
	}
	a := &catalog.Activity{Operation: catalog.Erase, DryRun: true}
	if !e.DryRun {
		a = activity.New(tx, catalog.Erase, copies[0].Name, "SQL")
	}
	e.result.Activity = a
	tx.State.Touch()
	for _, table := range copies {
		if err := e.eraseFrom(ctx, table); err != nil {
			return nil, err
		}
	}
	e.nameNamesakes(copies)
	a.State, a.TableID = catalog.Success, copies[0].ID
	if e.DryRun {
		tx.Rollback()
		return &e.result, nil
	}
	return &e.result, e.record(ctx, copies[0])
}

// lock returns the table, if it exists, and then the actor's dropped tables of its name, the latest first.
func (e *erasure) lock(ctx context.Context) (copies []*catalog.Table, err error) {
	if err := e.tx.LockTables(ctx, e.Table); err != nil {
		return nil, err
	}
	var locks []string
	for _, d := range e.dropped() { // to which none is added while the name is locked
		locks = append(locks, d.Lock())
	}
	if err := e.tx.Lock(ctx, append(locks, state.LogLock)...); err != nil {
		return nil, err
	}
	switch table, err := e.tx.Require(ctx, e.Table, catalog.Owner); {
	case errors.Is(err, catalog.NoTable) && len(e.dropped()) > 0:
	case err != nil:
		return nil, err
	case table.Dataset != nil:
		return nil, catalog.ReadOnly.Errorf("%s is a dataset, whose rows are its files; import files that lack the rows with IMPORT INTO DATASET %[1]s … REPLACE, "+
			"or drop the dataset, which removes all of its files at once", table.Name.Name)
	default:
		copies = append(copies, table)
	}
	for _, d := range e.dropped() {
		copies = append(copies, &d.Table)
	}
	return copies, nil
}

func (e *erasure) dropped() []*state.DroppedTable {
	return slices.DeleteFunc(e.tx.Catalog().DroppedTables(), func(d *state.DroppedTable) bool { return d.Table.Name.Key() != e.Table.Key() })
}

// record ends the activity, and leaves the note by which a server compacts the store.
func (e *erasure) record(ctx context.Context, table *catalog.Table) error {
	r, a := &e.result, e.result.Activity
	// The counts are not for a reader whom a row policy binds.
	a.Origin = &catalog.Origin{Private: true}
	a.Confide(fmt.Sprintf("Erased rows: %d, old versions: %d, rows of dropped copies: %d, held rows: %d, rejects: %d, quotes in activities: %d",
		a.Counts.Deleted, r.OldVersions, r.DroppedRows, r.HeldRows, r.Rejects, r.Activities))
	if table.Session == 0 {
		e.tx.State.Record(a)
	}
	// The log still has each run as it was announced, with its statement, and a backup would copy that.
	if err := e.tx.State.Compact(ctx); err != nil {
		return err
	}
	return state.Erasures.Put(e.tx.State, state.IDKey(a.ID), new(e.tx.DB.Now()))
}

// remains adds to what the result names, unless that has it.
func (e *erasure) remains(kind, name, why string) {
	if r := (job.Remnant{Kind: kind, Name: name, Why: why}); !slices.Contains(e.result.Remnants, r) {
		e.result.Remnants = append(e.result.Remnants, r)
	}
}
