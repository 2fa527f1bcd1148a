package apply

import (
	"context"
	"strings"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/store"
)

// Stored is the Winner of a row whose key the table already has.
const Stored = -1

var (
	winner = integer("winner")
	hashed = integer("hash")
)

// Losers is staged rows that must give way to another row with their key, or that break a rule.
type Losers struct {
	query.Temp // has Position
	Count      int64
	OfStored   bool // they lose to stored rows, and not to each other
}

// A Loser is one of Losers.
type Loser struct {
	Position int64
	Winner   int64  // a position, or Stored
	Key      string // as MySQL shows one: its parts with dashes between
}

// Superseded finds the staged rows that share a key with a later one, or with
// an earlier one if keepFirst.
func (t *Target) Superseded(ctx context.Context, staged Staged, key []catalog.Field, keepFirst bool) (Losers, error) {
	// Grouping hashes takes a fraction of the time and memory of grouping keys,
	// and as a rule finds nothing.
	columns := refs(key)
	rows := &query.Select{
		Columns: append(query.Pick(append(columns, Position)...), query.Column{Name: hashed.Name, Expr: store.Hash(columns)}),
		From:    staged.Relation,
	}
	if key[0].ID == catalog.RowID { // which a row to be inserted lacks
		rows.Where = query.Test(query.Not, query.Test(query.IsNull, rowID))
	}
	suspects, n, err := t.tx.Stage(ctx, &query.Select{
		Columns: query.Pick(hashed), From: rows,
		GroupBy: []query.Expr{hashed}, Having: query.Test(query.Greater, query.CountRows(), query.Int(1)),
	})
	if err != nil || n == 0 {
		return Losers{}, err
	}
	best := query.Window{Call: query.Apply(query.Max, Position), PartitionBy: identities(columns)}
	if keepFirst {
		best.Call.Op = query.Min
	}
	ranked := &query.Select{
		Columns: loserColumns(best, columns),
		From:    filter(query.Semi, rows, append(columns, Position), suspects, []query.Ref{hashed}),
	}
	return t.losers(ctx, &query.Select{
		Columns: loserColumns(winner, columns), From: ranked, Where: query.Test(query.NotEqual, Position, winner),
	})
}

// Existing finds the appended rows whose external ID the table had before.
func (t *Target) Existing(ctx context.Context) (Losers, error) {
	return t.existing(ctx, t.Appended().Relation, t.earlier())
}

func (t *Target) existing(ctx context.Context, staged, among query.Relation) (Losers, error) {
	return t.sharing(ctx, staged, among, refs(t.table.Key()))
}

// sharing finds the staged rows whose key some stored rows have.
func (t *Target) sharing(ctx context.Context, staged, among query.Relation, key []query.Ref) (Losers, error) {
	losers, err := t.losers(ctx, &query.Select{
		Columns: loserColumns(query.Int(Stored), key),
		From:    filter(query.Semi, staged, append(key, Position), among, key),
	})
	losers.OfStored = true
	return losers, err
}

func loserColumns(to query.Expr, key []query.Ref) []query.Column {
	return append([]query.Column{{Name: Position.Name, Expr: Position}, {Name: winner.Name, Expr: to}}, query.Pick(key...)...)
}

func (t *Target) losers(ctx context.Context, s *query.Select) (Losers, error) {
	// As a rule there are none, and finding that out takes no temporary table.
	if found, err := store.Int(ctx, t.tx, query.Int(1), s, nil); err != nil || found == 0 {
		return Losers{}, err
	}
	temp, n, err := t.tx.Stage(ctx, s)
	return Losers{Temp: temp, Count: n}, err
}

// Each visits losers in order of position.
func (t *Target) Each(ctx context.Context, l Losers, visit func(Loser) error) error {
	s := &query.Select{Columns: query.Pick(l.Columns...), From: l.Temp, OrderBy: []query.Order{{Expr: Position}}}
	return store.Each(ctx, t.tx, s, func(b batch.Batch, i int) error { return visit(loserAt(b, i)) })
}

// EachWithValues visits losers, each with the fields of the staged row that it is.
// They come in no fixed order, since wide rows take far more memory to sort than to read.
func (t *Target) EachWithValues(ctx context.Context, l Losers, staged Staged, visit func(loser Loser, values batch.Batch, row int) error) error {
	s := &query.Select{Columns: pickOf("r", l.Columns...), From: join(query.Inner, staged.Relation, l.Temp, []query.Ref{Position})}
	for _, c := range refs(staged.Fields) {
		s.Columns = append(s.Columns, query.Column{Name: "sent_" + c.Name, Expr: c.Of("l")})
	}
	own := len(l.Columns)
	return store.Each(ctx, t.tx, s, func(b batch.Batch, i int) error { return visit(loserAt(b[:own], i), b[own:], i) })
}

func loserAt(losers batch.Batch, row int) Loser {
	return Loser{Position: losers[0].Ints[row], Winner: losers[1].Ints[row], Key: spellKey(losers[2:], row)}
}

func spellKey(key batch.Batch, row int) string {
	parts := make([]string, len(key))
	for c := range key {
		parts[c] = string(key[c].Format(nil, row))
	}
	return strings.Join(parts, "-")
}
