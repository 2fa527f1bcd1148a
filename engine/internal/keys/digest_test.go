package keys_test

import (
	"hash/maphash"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/enginetest"
	"github.com/prism/prism/engine/internal/keys"
)

// rowsOf makes rows of a NewTable from their spelling, as in "1a 2b", where - is NULL.
func rowsOf(spelled string) batch.Batch {
	fields := enginetest.NewTable("").Fields
	b := batch.New(fields[0].Type, fields[1].Type)
	for row := range strings.FieldsSeq(spelled) {
		b[0].AppendInt(int64(row[0] - '0'))
		if row[1:] == "-" {
			b[1].AppendNull()
		} else {
			b[1].AppendText([]byte(row[1:]))
		}
	}
	return b
}

func TestRowsThatDifferHashApart(t *testing.T) {
	var h keys.Hasher
	rows := rowsOf("1a 1b 2a 1 1- 0- 1NULL")
	rows[0].Nulls[5] = true
	hashes := slices.Sorted(slices.Values(h.Values(maphash.MakeSeed(), rows)))
	assert.Len(t, slices.Compact(hashes), rows.Len())
}

func TestOnlyARowThatIsAsStoredAndAloneIsSettled(t *testing.T) {
	f := enginetest.New(t)
	table := f.Table("t")
	f.Load(catalog.Insert, table, "id,v\n1,a\n2,b\n3,c\n4,d\n5,e\n6,f\n7,\n")
	tx := f.As(catalog.Root)
	require.NoError(t, tx.Open(t.Context()))
	digest := func() *keys.Digest {
		d, err := f.Keys.Digest(t.Context(), tx.Keyed(table), table.Fields)
		require.NoError(t, err)
		return d
	}
	f.Keys.Budget = 100
	d := digest()
	require.NotNil(t, d)
	assert.Nil(t, digest(), "a second is past the budget")

	claims := []bool{true, true, true, true, true, true, false, true, true}
	d.Claim(rowsOf("1a 2x 3c 3c 4x 4d 5e 7- 8h"), []int64{0, 1, 2, 3, 4, 5, 6, 7, 8}, claims)
	assert.Equal(t, []bool{true, false, true, false, false, true, false, true, false}, claims)
	assert.EqualValues(t, 2, d.Count(keys.Settled), "1 and 7")
	assert.EqualValues(t, 2, d.Count(keys.Contested), "3 and 4")
	assert.EqualValues(t, 5, d.Count(keys.Open))
	d.Close()
	assert.NotNil(t, digest(), "the first has given its memory back")
}
