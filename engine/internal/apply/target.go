// Package apply changes a table's stored rows, a set at a time. Matching,
// duplicates, old versions and undo are written here once, as query trees that
// any store can run. No index is kept: a key is checked by a join.
package apply

import (
	"context"
	"slices"
	"time"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

// A Target is a table that one activity is changing.
type Target struct {
	// Storage is the table's with the changes so far, at the version being made.
	Storage *state.Storage
	// Clock is the time, and the zone, of the defaults that are the current time.
	Clock time.Time
	// KeepsOld says that rows which are updated or deleted go among the old ones.
	KeepsOld bool
	// Carried is the staged fields that are ON UPDATE CURRENT_TIMESTAMP, and count as not set where they are as stored.
	Carried []catalog.Field

	tx       store.Tx
	table    *catalog.Table
	activity int64
	now      time.Time
	firstID  int64 // the WPA_RowID of a source's row at position 0

	retired []*query.Select // the stored rows that have been taken out, over staged relations
	deletes []*query.Select // the source's rows that delete, in a table with a sequence
	marked  bool            // markers have been added or removed
	written bool            // rows have been added or removed
	undoing bool
}

// New starts the next version of a table.
func New(tx store.Tx, table *catalog.Table, storage *state.Storage, activity int64, now time.Time) *Target {
	next := storage.Clone()
	next.Version, next.Activity, next.Trimmed = next.Version+1, activity, false
	return &Target{Storage: next, Clock: now.UTC(), KeepsOld: table.RetainDays > 0, tx: tx, table: table, activity: activity, now: now, firstID: next.LastRowID + 1}
}

// Create makes the places for one generation of a table's rows.
func Create(ctx context.Context, tx store.Tx, table *catalog.Table, generation int64) error {
	rows := query.Rows{Table: table.ID, Generation: generation}
	var unique []string
	if key := table.Key(); len(key) == 1 {
		unique = append(unique, key[0].Column())
	}
	if err := tx.Create(ctx, rows, Columns(table, rows), unique...); err != nil {
		return err
	}
	return tx.Create(ctx, old(rows), Columns(table, old(rows)), unique...)
}

// CountNulls counts the rows that lack a field.
func CountNulls(ctx context.Context, tx store.Tx, rows query.Rows, f catalog.Field) (int64, error) {
	return store.Int(ctx, tx, query.CountRows(), rows, query.Test(query.IsNull, query.FieldRef("", f)))
}

// Columns lists the columns of some of a table's rows.
func Columns(table *catalog.Table, rows query.Rows) []query.Ref {
	columns := stored(table.In(rows.Generation))
	if rows.Markers {
		columns = append(columns, markerKind)
	}
	if rows.Old {
		columns = append(columns, died)
	}
	return columns
}

// Truncate empties the table by starting a generation with a number that it
// has never had, and returns how many rows it held.
func (t *Target) Truncate(ctx context.Context, generation int64) (int64, error) {
	s := t.Storage
	removed := s.Rows
	t.written = true
	s.Eras, s.Rows = append(s.Eras, state.Era{From: s.Version, Generation: generation}), 0
	return removed, Create(ctx, t.tx, t.table, generation)
}

// Append inserts staged rows without a look at their keys. Until Withdraw
// has taken out any that clash, the table may hold duplicates.
func (t *Target) Append(ctx context.Context, staged Staged) (int64, error) {
	t.firstID = t.Storage.LastRowID + 1
	if only := staged.only(); only != nil { // which a store inserts with no plan to make
		return t.add(ctx, nil, nil, func(f catalog.Field) query.Expr {
			if f.ID == catalog.RowID {
				return query.Int(t.firstID)
			} else if staged.sets(f) {
				return only[f.Column()]
			}
			return t.inserted(staged, f)
		})
	}
	return t.add(ctx, staged.Relation, nil, func(f catalog.Field) query.Expr { return t.inserted(staged, f) })
}

// Appended returns the rows that Append has inserted.
func (t *Target) Appended() Staged {
	columns := append(query.Pick(refs(t.table.Fields)...),
		query.Column{Name: Position.Name, Expr: query.Apply(query.Add, rowID, query.Int(-t.firstID))})
	return Staged{
		Relation: &query.Select{Columns: columns, From: t.Storage.Current(), Where: is(born, t.Storage.Version)},
		Fields:   t.table.Fields,
	}
}

// Withdraw takes out the appended rows at some positions, leaving no trace.
func (t *Target) Withdraw(ctx context.Context, positions query.Relation) error {
	return t.remove(ctx, &query.Select{
		Columns: []query.Column{{Name: rowID.Name, Expr: query.Apply(query.Add, Position, query.Int(t.firstID))}},
		From:    positions,
	})
}

// Reserve notes how many positions the source had, each of which may now be a row's ID.
func (t *Target) Reserve(positions int64) { t.Storage.LastRowID += positions }

// Retired reports whether stored rows have been touched, which only a rollback takes back.
func (t *Target) Retired() bool { return len(t.retired) > 0 }

// HasWritten reports whether the table may differ from what it was before this version.
func (t *Target) HasWritten() bool { return t.written || t.undoing }

// earlier is the rows that the table had before this version.
func (t *Target) earlier() *query.Select {
	return &query.Select{
		Columns: query.Pick(stored(t.table)...), From: t.Storage.Current(),
		Where: query.Test(query.Less, born, query.Int(t.Storage.Version)),
	}
}

// inserted is the value of a field in a new row.
func (t *Target) inserted(staged Staged, f catalog.Field) query.Expr {
	switch {
	case f.ID == catalog.RowID:
		return query.Apply(query.Add, Position, query.Int(t.firstID))
	case f.ID == catalog.LoadID:
		return query.Int(t.activity)
	case f.ID == catalog.LoadTimestamp:
		return instant(t.now, f.Type)
	case staged.mayLack(f) && !f.IsGenerated(): // whose default is staged with the row
		return query.Apply(query.Case, Absent(f), Default(f, t.now), query.FieldRef("", f))
	case staged.sets(f):
		return query.FieldRef("", f)
	}
	return Default(f, t.Clock)
}

// Default is the value of a field that an insert leaves out, at a time in some zone.
func Default(f catalog.Field, now time.Time) query.Literal {
	switch {
	case f.Default == nil, f.IsGenerated():
		return query.Literal{Null: true, Type: f.Type}
	case f.Default.Now:
		return query.Literal{Text: f.Type.SpellLocal(now), Type: f.Type}
	}
	return query.Literal{Text: f.Default.Text, Type: f.Type}
}

func instant(at time.Time, t catalog.Type) query.Literal {
	return query.Literal{Text: t.Spell(at), Type: t}
}

// add inserts rows that are born in this version.
func (t *Target) add(ctx context.Context, from query.Relation, where query.Expr, value func(catalog.Field) query.Expr) (int64, error) {
	s := &query.Select{From: from, Where: where, Columns: []query.Column{{Name: born.Name, Expr: query.Int(t.Storage.Version)}}}
	for _, f := range t.table.AllFields() {
		s.Columns = append(s.Columns, query.Column{Name: f.Column(), Expr: value(f)})
	}
	n, err := t.tx.Insert(ctx, t.Storage.Current(), s)
	t.Storage.Rows += n
	t.written = true
	return n, err
}

// retire moves rows, which are given with all their stored columns, among the old.
func (t *Target) retire(ctx context.Context, rows *query.Select) error {
	t.retired = append(t.retired, rows)
	if t.KeepsOld {
		dying := *rows
		dying.Columns = append(slices.Clip(rows.Columns), query.Column{Name: died.Name, Expr: query.Int(t.Storage.Version)})
		if _, err := t.tx.Insert(ctx, old(t.Storage.Current()), &dying); err != nil {
			return err
		}
	}
	ids := *rows
	ids.Columns = slices.DeleteFunc(slices.Clone(rows.Columns), func(c query.Column) bool { return c.Name != rowID.Name })
	return t.remove(ctx, &ids)
}

func (t *Target) remove(ctx context.Context, ids *query.Select) error {
	n, err := t.tx.Delete(ctx, t.Storage.Current(), rowID.Name, ids)
	t.Storage.Rows -= n
	t.written = true
	return err
}

// Missing finds the stored rows within a scope whose external ID is not among the staged.
// Among, unless nil, has all that can be.
func (t *Target) Missing(ctx context.Context, staged Staged, scope *Scope, among query.Relation) (query.Temp, int64, error) {
	rows := t.earlier()
	if among != nil {
		rows.From = among
	}
	return t.tx.Stage(ctx, filter(query.Anti, scope.limit(rows), stored(t.table), staged.Relation, refs(t.table.Key())))
}

// Delete removes rows that have been staged with all their columns, as by Missing.
func (t *Target) Delete(ctx context.Context, rows query.Temp) error {
	return t.retire(ctx, &query.Select{Columns: query.Pick(rows.Columns...), From: rows})
}
