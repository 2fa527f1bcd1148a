package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/state"
	"github.com/prism/prism/engine/internal/store"
)

var errFault = errors.New("an injected fault")

// A faultyStore fails its nth operation.
type faultyStore struct {
	store.Store
	n int
}

func (s *faultyStore) step() error {
	if s.n--; s.n == 0 {
		return errFault
	}
	return nil
}

func (s *faultyStore) Begin(ctx context.Context) (store.Tx, error) {
	if err := s.step(); err != nil {
		return nil, err
	}
	tx, err := s.Store.Begin(ctx)
	return faultyTx{tx, s}, err
}

// A faultyTx fails after it has done a write, which is the harder case.
type faultyTx struct {
	store.Tx
	store *faultyStore
}

func (t faultyTx) Create(ctx context.Context, rows query.Rows, columns []query.Ref, unique ...string) error {
	return errors.Join(t.Tx.Create(ctx, rows, columns, unique...), t.store.step())
}

func (t faultyTx) Stage(ctx context.Context, s *query.Select) (query.Temp, int64, error) {
	temp, n, err := t.Tx.Stage(ctx, s)
	return temp, n, errors.Join(err, t.store.step())
}

func (t faultyTx) Insert(ctx context.Context, rows query.Rows, s *query.Select) (int64, error) {
	n, err := t.Tx.Insert(ctx, rows, s)
	return n, errors.Join(err, t.store.step())
}

func (t faultyTx) Delete(ctx context.Context, rows query.Rows, column string, s *query.Select) (int64, error) {
	n, err := t.Tx.Delete(ctx, rows, column, s)
	return n, errors.Join(err, t.store.step())
}

func (t faultyTx) Query(ctx context.Context, s *query.Select) (batch.Reader, error) {
	if err := t.store.step(); err != nil {
		return nil, err
	}
	return t.Tx.Query(ctx, s)
}

func (t faultyTx) Commit(ctx context.Context) error {
	if err := t.store.step(); err != nil {
		t.Rollback()
		return err
	}
	return t.Tx.Commit(ctx)
}

// TestAFaultAtAnyStepChangesNothing fails each operation of a run in turn,
// until the run gets through.
func TestAFaultAtAnyStepChangesNothing(t *testing.T) {
	ctx, name := t.Context(), catalog.Name{Database: catalog.DefaultDatabase, Name: "t"}
	for operation, want := range map[catalog.Operation]string{
		catalog.Insert: "1a 2b 3e", catalog.Replace: "2c 3e", catalog.Update: "1a 2c", catalog.Upsert: "1a 2c 3e", catalog.Delete: "1a",
	} {
		t.Run(string(operation), func(t *testing.T) {
			e, err := Open(ctx, Config{Dir: t.TempDir()})
			require.NoError(t, err)
			defer func() { assert.NoError(t, e.Close()) }()
			faulty := &faultyStore{Store: e.store}
			e.db, err = state.Open(ctx, faulty, e.now)
			require.NoError(t, err)
			table := &catalog.Table{Name: name, RetainDays: 1}
			require.NoError(t, errors.Join(
				table.AddField(catalog.Field{Name: "id", Type: catalog.Type{Kind: catalog.Int}}),
				table.AddField(catalog.Field{Name: "v", Type: catalog.Type{Kind: catalog.Text}}), table.SetExternalID("id"),
				e.update(ctx, func(tx *Tx) error { return tx.CreateTable(ctx, table) })))
			run := func(operation catalog.Operation, file string) error {
				_, err := e.Run(ctx, Request{
					Change: catalog.Change{Operation: operation, Target: name, Source: catalog.Source{Kind: catalog.LocalFile}, MaxErrors: &catalog.Limit{Value: 9}},
					Upload: func(context.Context, string) (io.ReadCloser, error) {
						return io.NopCloser(strings.NewReader(file)), nil
					},
				})
				return err
			}
			require.NoError(t, run(catalog.Insert, "id,v\n1,a\n2,b\n"))
			faults := 0
			for ; ; faults++ {
				faulty.n = faults + 1
				err := run(operation, "id,v\n2,c\n3,d\nx,bad\n3,e\n")
				if faulty.n = 0; err == nil {
					break
				}
				require.ErrorIs(t, err, errFault)
				require.Equal(t, "1a 2b", contents(t, e, table), "after fault %d", faults)
				require.Empty(t, e.db.Latest().Running, "after fault %d", faults)
			}
			assert.Greater(t, faults, 10)
			assert.Equal(t, want, contents(t, e, table))
		})
	}
}

// contents spells a table's rows, and checks the count that is kept beside them.
func contents(t *testing.T, e *Engine, table *catalog.Table) string {
	t.Helper()
	var rows []string
	require.NoError(t, e.update(t.Context(), func(tx *Tx) error {
		id, v := query.FieldRef("", table.Fields[0]), query.FieldRef("", table.Fields[1])
		s := &query.Select{Columns: query.Pick(id, v), From: tx.Rows(table), OrderBy: []query.Order{{Expr: id}}}
		defer func() { assert.Len(t, rows, int(tx.RowCount(table))) }()
		return store.Each(t.Context(), tx.state.Rows, s, func(b batch.Batch, i int) error {
			rows = append(rows, fmt.Sprintf("%d%s", b[0].Ints[i], b[1].Text(i)))
			return nil
		})
	}))
	return strings.Join(rows, " ")
}
