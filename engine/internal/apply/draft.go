package apply

import (
	"context"
	"slices"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/query"
)

// A Draft is a table as a change would leave it. Rules judge drafts, and so
// see each row as it would be stored.
type Draft interface {
	// Taking is the rows that get new values in some fields: those fields, and then their Position.
	Taking(fields []catalog.Field) *query.Select
	// Keeping is the same fields of all the other rows.
	Keeping(fields []catalog.Field) *query.Select
	// Lost is the values of a key that rows give up: by an update, or by a delete
	// after which no other row takes the value. It may be nil for none.
	Lost(key []catalog.Field) *query.Select
	// Changes is false where no row can be Taking the fields.
	Changes(fields []catalog.Field) bool
	// Sent is false where the values that they take may be stored ones, which the change's user may not be allowed to read.
	Sent(fields []catalog.Field) bool
}

// All is some fields of all of a draft's rows.
func All(d Draft, fields []catalog.Field) *query.Select {
	columns := query.Pick(refs(fields)...)
	return &query.Select{Columns: columns, From: query.Union{{Columns: columns, From: d.Taking(fields)}, d.Keeping(fields)}}
}

// lost is a draft's Lost. Only new rows can take the key of a removed one, since keys are unique.
func lost(d Draft, key []catalog.Field, updated *query.Select, removed query.Relation) *query.Select {
	return selectWhere(query.Union{updated, filter(query.Anti, removed, refs(key), d.Taking(key), refs(key))}, refs(key), nil)
}

// isAnother tests whether a row's key has become another, and is not just spelled in another way.
func isAnother(key []catalog.Field, values func(catalog.Field) (was, is query.Expr)) query.Expr {
	differences := make([]query.Expr, len(key))
	for i, f := range key {
		was, is := values(f)
		differences[i] = query.Test(query.Differs, query.Identity(f.Type.Collation, was), query.Identity(f.Type.Collation, is))
	}
	return query.Test(query.Or, differences...)
}

// valued is the columns of Taking.
func valued(fields []catalog.Field, value func(catalog.Field) query.Expr) (columns []query.Column) {
	for _, f := range fields {
		columns = append(columns, query.Column{Name: f.Column(), Expr: value(f)})
	}
	return append(columns, query.Pick(Position)...)
}

// Written is the draft in which the rows that this version has written are the
// new ones. That is all of them if it has changed the generation.
func (t *Target) Written() Draft {
	s := t.Storage
	if s.EraOf(s.Version).From == s.Version {
		return t.Fresh()
	}
	return written{t, s.Version}
}

// Fresh is the draft in which every row is new.
func (t *Target) Fresh() Draft { return written{t, 0} }

// written is the table as it is, in which the rows that were born since a version are new.
type written struct {
	target *Target
	since  int64
}

func (w written) Taking(fields []catalog.Field) *query.Select {
	position := query.Column{Name: Position.Name, Expr: query.Apply(query.Add, rowID, query.Int(-w.target.firstID))}
	return &query.Select{Columns: append(query.Pick(refs(fields)...), position), From: w.target.Storage.Current(), Where: w.isNew()}
}

func (w written) Keeping(fields []catalog.Field) *query.Select {
	return selectWhere(w.target.Storage.Current(), refs(fields), not(w.isNew()))
}

func (w written) Lost(key []catalog.Field) *query.Select {
	s, columns := w.target.Storage, append(refs(key), rowID)
	var removed query.Union
	if earlier := s.EraOf(s.Version - 1).Generation; earlier != s.Current().Generation {
		removed = append(removed, selectWhere(query.Rows{Table: s.Table, Generation: earlier}, columns, nil))
	}
	for _, rows := range w.target.retired {
		removed = append(removed, selectWhere(rows, columns, nil))
	}
	if len(removed) == 0 {
		return nil
	}
	added := selectWhere(s.Current(), columns, w.isNew())
	updated := &query.Select{
		Columns: pickOf("l", refs(key)...), From: join(query.Inner, removed, added, []query.Ref{rowID}),
		Where: isAnother(key, func(f catalog.Field) (query.Expr, query.Expr) { return query.FieldRef("l", f), query.FieldRef("r", f) }),
	}
	return lost(w, key, updated, removed)
}

func (w written) isNew() query.Expr {
	return query.Test(query.GreaterOrEqual, born, query.Int(w.since))
}

func (w written) Changes([]catalog.Field) bool { return w.target.Storage.Rows > 0 }

func (written) Sent([]catalog.Field) bool { return true }

// Inserting is the draft of a table that is to hold nothing but some staged rows.
func (t *Target) Inserting(staged Staged) Draft { return inserting{t, staged} }

type inserting struct {
	target *Target
	staged Staged
}

func (i inserting) Taking(fields []catalog.Field) *query.Select {
	s := i.staged.upserts(nil)
	s.Columns = valued(fields, func(f catalog.Field) query.Expr { return i.target.inserted(i.staged, f) })
	return s
}

func (i inserting) Keeping(fields []catalog.Field) *query.Select {
	return selectWhere(i.target.Storage.Current(), refs(fields), truth(false))
}

func (inserting) Lost([]catalog.Field) *query.Select { return nil }
func (inserting) Changes([]catalog.Field) bool       { return true }
func (inserting) Sent([]catalog.Field) bool          { return true }

// Matched is the draft of the changes that Match has found.
func (t *Target) Matched(m *Matches) Draft { return matched{t, m} }

type matched struct {
	target *Target
	*Matches
}

// moves tells the rows that are updated in some fields.
func (m matched) moves(fields []catalog.Field) query.Expr {
	differences := make([]query.Expr, len(fields))
	for i, f := range fields {
		differences[i] = query.Test(query.Differs, m.target.after(m.Matches, f), before(query.FieldRef("", f)))
	}
	return query.Test(query.And, is(outcome, updates), query.Test(query.Or, differences...))
}

func (m matched) Taking(fields []catalog.Field) *query.Select {
	return &query.Select{
		Columns: valued(fields, func(f catalog.Field) query.Expr { return m.target.after(m.Matches, f) }),
		From:    m.rows, Where: query.Test(query.Or, m.moves(fields), is(outcome, inserts)),
	}
}

func (m matched) Keeping(fields []catalog.Field) *query.Select {
	leavers := m.matches(query.Test(query.Or, m.moves(fields), is(outcome, deletes)), rowID)
	return filter(query.Anti, m.target.Storage.Current(), refs(fields), leavers, []query.Ref{rowID})
}

func (m matched) Lost(key []catalog.Field) *query.Select {
	if m.Counts.Deleted == 0 && (m.Counts.Updated == 0 || !m.Changes(key)) {
		return nil
	}
	rekeyed := query.Test(query.And, is(outcome, updates), isAnother(key, func(f catalog.Field) (query.Expr, query.Expr) {
		return before(query.FieldRef("", f)), m.target.after(m.Matches, f)
	}))
	return lost(m, key, m.matches(rekeyed, refs(key)...), m.matches(is(outcome, deletes), refs(key)...))
}

// matches is some columns of the stored rows whose staged ones meet a condition.
func (m matched) matches(condition query.Expr, columns ...query.Ref) *query.Select {
	s := &query.Select{From: m.rows, Where: condition}
	for _, c := range columns {
		s.Columns = append(s.Columns, as(c, before(c)))
	}
	return s
}

func (m matched) Changes(fields []catalog.Field) bool {
	return m.Counts.Inserted > 0 || m.Counts.Updated > 0 && slices.ContainsFunc(fields, m.staged.updates)
}

func (m matched) Sent(fields []catalog.Field) bool {
	return !slices.ContainsFunc(fields, func(f catalog.Field) bool { return !m.staged.sets(f) || m.staged.mayLack(f) })
}

// Taken finds the rows of a draft that take a key which another row keeps.
func (t *Target) Taken(ctx context.Context, d Draft, key []catalog.Field) (Losers, error) {
	return t.sharing(ctx, d.Taking(key), d.Keeping(key), refs(key))
}

// Repeated finds the rows of a draft that take the same key as a later one, or as an earlier one if keepFirst.
func (t *Target) Repeated(ctx context.Context, d Draft, key []catalog.Field, keepFirst bool) (Losers, error) {
	return t.Superseded(ctx, Staged{Relation: keyed(d, key)}, key, keepFirst)
}

// keyed is the rows that take a key which has no NULL in it. Any other equals no key.
func keyed(d Draft, key []catalog.Field) *query.Select {
	present := make([]query.Expr, len(key))
	for i, c := range refs(key) {
		present[i] = not(query.Test(query.IsNull, c))
	}
	return selectWhere(d.Taking(key), append(refs(key), Position), query.Test(query.And, present...))
}

// Overtaken finds the stored rows that have one of some keys in common with an appended row.
func (t *Target) Overtaken(ctx context.Context, keys [][]catalog.Field) (query.Temp, int64, error) {
	sharing := func(key []catalog.Field, columns ...query.Ref) *query.Select {
		return filter(query.Semi, t.earlier(), columns, t.Written().Taking(key), refs(key))
	}
	if len(keys) == 1 {
		return t.tx.Stage(ctx, sharing(keys[0], stored(t.table)...))
	}
	var ids query.Union
	for _, key := range keys {
		ids = append(ids, sharing(key, rowID))
	}
	return t.tx.Stage(ctx, filter(query.Semi, t.earlier(), stored(t.table), ids, []query.Ref{rowID}))
}
