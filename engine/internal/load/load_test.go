package load_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/engine/internal/access"
	"github.com/prism/prism/engine/internal/activity"
	"github.com/prism/prism/engine/internal/enginetest"
	"github.com/prism/prism/engine/internal/input"
	"github.com/prism/prism/engine/internal/load"
)

func TestEachOperationAccountsForEveryRow(t *testing.T) {
	for operation, want := range map[catalog.Operation]struct {
		rows   string
		counts catalog.Counts
	}{
		catalog.Insert:  {"1a 2b 3e", catalog.Counts{Read: 5, Inserted: 1, Rejected: 4}},
		catalog.Replace: {"1a 2c 3e", catalog.Counts{Read: 5, Inserted: 3, Deleted: 2, Rejected: 2}},
		catalog.Update:  {"1a 2c", catalog.Counts{Read: 5, Updated: 1, Unchanged: 1, Skipped: 1, Rejected: 2}},
		catalog.Upsert:  {"1a 2c 3e", catalog.Counts{Read: 5, Inserted: 1, Updated: 1, Unchanged: 1, Rejected: 2}},
		catalog.Delete:  {"", catalog.Counts{Read: 5, Deleted: 2, Skipped: 1, Rejected: 2}},
	} {
		t.Run(string(operation), func(t *testing.T) {
			f := enginetest.New(t)
			table := f.Table("t")
			f.Load(catalog.Insert, table, "id,v\n1,a\n2,b\n")
			a := f.Load(operation, table, "id,v\n1,a\n2,c\n3,d\nx,bad\n3,e\n")
			assert.Equal(t, want.counts, a.Counts)
			assert.Equal(t, want.rows, f.Contents(table))

			f.Do(catalog.Root, func(tx *access.Tx) error {
				_, err := load.In(tx).Undo(t.Context(), a.ID)
				return err
			})
			assert.Equal(t, "1a 2b", f.Contents(table))
		})
	}
}

func TestACheckComesAfterTheRowsAndBeforeTheRecord(t *testing.T) {
	f, ctx := enginetest.New(t), t.Context()
	table, tx := f.Table("t"), f.As(catalog.Root)
	require.NoError(t, tx.LockTables(ctx, table.Name))
	change := enginetest.FromFile(catalog.Insert, table)
	in := input.New(tx, nil, &change)
	defer in.Close()
	require.NoError(t, in.Receive(ctx, enginetest.Upload("id,v\n1,a\n")))
	a := activity.New(tx, catalog.Insert, table.Name, "a file")
	l := load.New(tx, table, a)
	defer l.Close()

	doubt := errors.New("a doubt")
	assert.ErrorIs(t, l.Do(ctx, &load.Change{Change: &change, Input: in}, func(*load.Load) error {
		assert.Equal(t, catalog.Counts{Read: 1, Inserted: 1}, a.Counts)
		assert.Equal(t, "1a", f.Spell(tx, tx.Storage(table).Current()))
		return doubt
	}), doubt)
	assert.False(t, tx.Changed())
}
