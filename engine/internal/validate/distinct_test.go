package validate

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
	"github.com/prism/prism/catalog/batch"
	"github.com/prism/prism/engine/internal/keys"
)

func TestKeyHashesFindOneRepeatAmongMany(t *testing.T) {
	const rows = 1_500_000 // more than a spool keeps in memory
	key := []catalog.Field{{ID: 1, Type: catalog.Type{Kind: catalog.Text}}, {ID: 2, Type: catalog.Type{Kind: catalog.Double}}}
	many := batch.New(key[0].Type, key[1].Type)
	for i := range rows {
		many[0].AppendText(fmt.Append(nil, i/1000))
		many[1].AppendFloat(float64(i % 1000))
	}
	distinct := func(key []catalog.Field, inputs []catalog.Field, text string, number float64) bool {
		v := &Validator{plan: Plan{Inputs: []Input{{Target: inputs[0], Key: true}, {Target: inputs[1], Key: true}}}}
		v.NoteKeys(t.TempDir())
		one := batch.New(inputs[0].Type, inputs[1].Type)
		one[0].AppendText([]byte(text))
		one[1].AppendFloat(number)
		for _, b := range []batch.Batch{many, one} {
			require.NoError(t, v.keys.add(b, new(keys.Hasher)))
		}
		known, err := v.Distinct(key)
		require.NoError(t, err)
		return known
	}
	assert.True(t, distinct(key, key, "7", 0.5))
	assert.False(t, distinct(key, key, "7", math.Copysign(0, -1)))
	assert.False(t, distinct(key, key, "1499", 999))
	assert.False(t, distinct(key[:1], key, "7", 0.5), "rows that differ in two fields may agree in one")
}
