package budget

import (
	"errors"
	"io"
	"slices"

	"github.com/dolthub/go-mysql-server/sql"
	"github.com/dolthub/go-mysql-server/sql/hash"
	"github.com/dolthub/go-mysql-server/sql/iters"
	"github.com/dolthub/go-mysql-server/sql/plan"

	"github.com/prism/prism/sqlfront/internal/mend/functions"
)

// DISTINCT and the set operations run here, since go-mysql-server's ignore
// collations, and take NULL for the text <nil>.

// A rowSet counts the rows that are equal, as text is in its collation and JSON is by its values.
type rowSet struct {
	columns []functions.Type
	counts  map[uint64]int
	key     sql.Row
}

func newRowSet(schema sql.Schema) *rowSet {
	s := &rowSet{counts: map[uint64]int{}, key: make(sql.Row, len(schema))}
	for _, c := range schema {
		s.columns = append(s.columns, functions.Describe(c.Type))
	}
	return s
}

// notText stands for NULL in a key. No UTF-8 has these bytes.
const notText = "\xffNULL\xff"

func (s *rowSet) hash(ctx *sql.Context, row sql.Row) (uint64, error) {
	for i, v := range row[len(row)-len(s.columns):] { // which may follow an outer query's row
		text, isText := v.(string)
		switch {
		case v == nil:
			v = notText
		case isText && s.columns[i].IsCollated():
			v = s.columns[i].Key(text)
		case s.columns[i].IsJSON():
			var err error
			if v, err = functions.JSONKey(ctx, v); err != nil {
				return 0, err
			}
		}
		s.key[i] = v
	}
	return hash.HashOf(ctx, nil, s.key)
}

// add counts a row, and reports whether it is the first like it.
func (s *rowSet) add(ctx *sql.Context, row sql.Row) (first bool, err error) {
	id, err := s.hash(ctx, row)
	s.counts[id]++
	return s.counts[id] == 1, err
}

// take removes one row that is like another, and reports whether there was one.
func (s *rowSet) take(ctx *sql.Context, row sql.Row) (found bool, err error) {
	id, err := s.hash(ctx, row)
	if found = s.counts[id] > 0; found {
		s.counts[id]--
	}
	return found, err
}

func (s *rowSet) addAll(ctx *sql.Context, rows sql.RowIter) error {
	for {
		row, err := rows.Next(ctx)
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := s.add(ctx, row); err != nil {
			return err
		}
	}
}

// A sieve gives the rows of its input that pass a test.
type sieve struct {
	sql.RowIter
	passes func(*sql.Context, sql.Row) (bool, error)
}

func (s sieve) Next(ctx *sql.Context) (sql.Row, error) {
	for {
		row, err := s.RowIter.Next(ctx)
		if err != nil {
			return nil, err
		}
		if passes, err := s.passes(ctx, row); passes || err != nil {
			return row, err
		}
	}
}

func (b builder) distinct(ctx *sql.Context, n sql.Node, outer sql.Row) (sql.RowIter, error) {
	rows, err := b.base.Build(ctx, n, outer)
	if err != nil {
		return nil, err
	}
	return sieve{rows, newRowSet(n.Schema(ctx)).add}, nil
}

func (b builder) setOperation(ctx *sql.Context, n *plan.SetOp, outer sql.Row) (sql.RowIter, error) {
	rows, err := b.base.Build(ctx, n.Left(), outer)
	if err != nil {
		return nil, err
	}
	right := func(ctx *sql.Context) (sql.RowIter, error) { return b.base.Build(ctx, n.Right(), outer) }
	if n.SetOpType == plan.UnionType {
		rows = &iters.UnionIter{Cur: rows, NextIter: right}
	}
	if n.Distinct {
		rows = sieve{rows, newRowSet(n.Schema(ctx)).add}
	}
	if n.SetOpType == plan.UnionType {
		return rows, nil
	}
	return &overlap{left: rows, right: right, others: newRowSet(n.Schema(ctx)), wanted: n.SetOpType == plan.IntersectType}, nil
}

// An overlap gives the rows of one side that the other side has, or those that it lacks.
type overlap struct {
	left   sql.RowIter
	right  func(*sql.Context) (sql.RowIter, error)
	opened sql.RowIter // the right side, whose meter pays for others until it is closed
	others *rowSet
	wanted bool
}

func (o *overlap) Next(ctx *sql.Context) (sql.Row, error) {
	if o.opened == nil {
		right, err := o.right(ctx)
		if err != nil {
			return nil, err
		}
		o.opened = right
		if err := o.others.addAll(ctx, right); err != nil {
			return nil, err
		}
	}
	return sieve{o.left, o.passes}.Next(ctx)
}

func (o *overlap) passes(ctx *sql.Context, row sql.Row) (bool, error) {
	found, err := o.others.take(ctx, row)
	return found == o.wanted, err
}

func (o *overlap) Close(ctx *sql.Context) error {
	if o.opened == nil {
		return o.left.Close(ctx)
	}
	return errors.Join(o.left.Close(ctx), o.opened.Close(ctx))
}

// An unseen is a part of a recursion with UNION DISTINCT. It gives the rows that no part has given.
type unseen struct {
	through
	seen  *rowSet
	first bool // it starts the recursion
}

// distinctRounds makes the parts of a recursion heed the collations and the JSON of its columns.
func distinctRounds(schema sql.Schema, first, next sql.Node) (_, _ sql.Node) {
	seen := newRowSet(schema)
	if !slices.ContainsFunc(seen.columns, functions.Type.IsCollated) && !slices.ContainsFunc(seen.columns, functions.Type.IsJSON) {
		return first, next
	}
	return &unseen{through{first}, seen, true}, &unseen{through{next}, seen, false}
}

func (u *unseen) WithChildren(_ *sql.Context, children ...sql.Node) (sql.Node, error) {
	return &unseen{through{children[0]}, u.seen, u.first}, nil
}

// BuildRowIter implements sql.ExecBuilderNode.
func (u *unseen) BuildRowIter(ctx *sql.Context, b sql.NodeExecBuilder, outer sql.Row) (sql.RowIter, error) {
	if u.first {
		clear(u.seen.counts)
	}
	rows, err := b.Build(ctx, u.child, outer)
	if err != nil {
		return nil, err
	}
	return sieve{rows, u.seen.add}, nil
}
