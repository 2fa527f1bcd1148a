package duckdb

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine/internal/store/storetest"
)

func open(t *testing.T) *Store {
	t.Helper()
	s, err := Open(t.Context(), Config{Path: filepath.Join(t.TempDir(), "test.duckdb"), TempDir: t.TempDir(), Memory: 256 << 20})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func TestConformance(t *testing.T) { storetest.Run(t, open(t)) }

func TestTheStoreReachesNoOtherFile(t *testing.T) {
	s := open(t)
	for _, sql := range []string{"COPY (SELECT 1) TO '" + filepath.Join(t.TempDir(), "out.csv") + "'", "SET enable_external_access = true"} {
		_, err := s.idle[0].exec(t.Context(), sql)
		assert.ErrorContains(t, err, "configuration", sql)
	}
}
