package definitions

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/catalog"
)

func TestAnEmptyOptionForFilesDiffersFromNone(t *testing.T) {
	lake := func(options ...catalog.Option) Connection {
		options = append(options, catalog.Option{Name: "bucket", Value: "b"}, catalog.Option{Name: "secret_access_key", Value: "hush"})
		return Connection{Connection: catalog.Connection{Name: "lake", Type: "S3", Options: options}}
	}
	want := lake()
	want.Unset = map[string]string{"secret_access_key": "KEY"}
	for _, quote := range []string{"", "'"} {
		steps, err := saveConnections([]Connection{lake(catalog.Option{Name: "quote", Value: quote})}, []Connection{want})
		require.NoError(t, err)
		require.Len(t, steps, 1)
		assert.Equal(t, "ALTER CONNECTION `lake` OPTIONS (`bucket` = 'b', `quote` = DEFAULT)", steps[0].SQL)
	}
}
