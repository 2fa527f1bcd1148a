package run_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/catalog/query"
	"github.com/prism/prism/engine/internal/enginetest"
	"github.com/prism/prism/engine/internal/erase"
	"github.com/prism/prism/engine/internal/store"
	"github.com/prism/prism/engine/job"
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
	for operation, want := range map[catalog.Operation]string{
		catalog.Insert: "1a 2b 3e", catalog.Replace: "2c 3e", catalog.Update: "1a 2c", catalog.Upsert: "1a 2c 3e", catalog.Delete: "1a",
	} {
		t.Run(string(operation), func(t *testing.T) {
			f := enginetest.New(t)
			faulty := &faultyStore{Store: f.Store}
			f.Use(faulty)
			table := f.Table("t")
			f.Load(catalog.Insert, table, "id,v\n1,a\n2,b\n")
			request := job.Request{Change: enginetest.FromFile(operation, table), Upload: enginetest.Upload("id,v\n2,c\n3,d\nx,bad\n3,e\n")}
			faults := 0
			for ; ; faults++ {
				faulty.n = faults + 1
				_, err := f.Requests(catalog.Root).Run(t.Context(), request)
				faulty.n = 0
				if err == nil {
					break
				}
				require.ErrorIs(t, err, errFault)
				require.Equal(t, "1a 2b", f.Contents(table), "after fault %d", faults)
				require.Empty(t, f.State.Latest().Running, "after fault %d", faults)
			}
			assert.Greater(t, faults, 10)
			assert.Equal(t, want, f.Contents(table))
		})
	}
}

// The person 2 is in the table, an old version, a held run and a reject.
func TestAFaultAtAnyStepOfAnErasureErasesNothing(t *testing.T) {
	f := enginetest.New(t)
	faulty := &faultyStore{Store: f.Store}
	f.Use(faulty)
	table := f.Table("t")
	f.Load(catalog.Insert, table, "id,v\n1,a\n2,b\n")
	f.Load(catalog.Upsert, table, "id,v\n2,c\nx,b\n")
	held := job.Request{Change: enginetest.FromFile(catalog.Upsert, table), Upload: enginetest.Upload("id,v\n1,d\n2,d\n")}
	held.Change.Hold = catalog.HoldAlways
	_, err := f.Requests(catalog.Root).Run(t.Context(), held)
	require.ErrorContains(t, err, "Held")

	erasure := func() (counts []int64, err error) {
		tx := f.As(catalog.Root)
		defer tx.Rollback()
		e, err := erase.Do(t.Context(), tx, job.Erasure{Table: table.Name, Condition: isTwoOrB})
		if err != nil {
			return nil, err
		}
		return []int64{e.Activity.Counts.Deleted, e.OldVersions, e.HeldRows, e.Rejects}, tx.Commit(t.Context())
	}
	faults := 0
	for ; ; faults++ {
		faulty.n = faults + 1
		counts, err := erasure()
		faulty.n = 0
		if err == nil {
			assert.Equal(t, []int64{1, 1, 1, 1}, counts, "the faults have left everything to erase")
			break
		}
		require.ErrorIs(t, err, errFault)
		require.Equal(t, "1a 2c", f.Contents(table), "after fault %d", faults)
		require.Empty(t, f.State.Latest().Erasures, "after fault %d", faults)
	}
	assert.Greater(t, faults, 10)
	assert.Equal(t, "1a", f.Contents(table))
	counts, err := erasure()
	require.NoError(t, err)
	assert.Equal(t, []int64{0, 0, 0, 0}, counts)
}

// isTwoOrB is the condition "id = 2 OR v = 'b'".
func isTwoOrB(over []catalog.Field) (*batch.Expression, error) {
	return &batch.Expression{
		Inputs: []batch.Input{{Field: 0, As: over[0]}, {Field: 1, As: over[1]}},
		Eval: func(r batch.Row) ([]byte, error) {
			id, v := &r.Inputs[0], &r.Inputs[1]
			if !id.Nulls[r.Index] && id.Ints[r.Index] == 2 || !v.Nulls[r.Index] && string(v.Text(r.Index)) == "b" {
				return []byte("1"), nil
			}
			return nil, nil
		},
	}, nil
}
