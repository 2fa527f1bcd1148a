//go:build integration

package main

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var scaleRows = flag.Int("rows", 50_000_000, "how many rows TestScale loads")

// TestScale loads, upserts and exports several times the rows that fit in memory.
// How the time grows with them is for the benchmark to show.
func TestScale(t *testing.T) {
	c := config{prism: filepath.Join(t.TempDir(), "prism"), dir: t.TempDir(), memory: "1GB"}
	built, err := exec.CommandContext(t.Context(), "go", "build", "-tags", "gms_pure_go", "-o", c.prism, "../prism").CombinedOutput()
	require.NoError(t, err, "%s", built)
	trial, err := newTrial(c, *scaleRows)
	require.NoError(t, err)
	require.NoError(t, trial.run(t.Context()))
	t.Log(trial)
	assert.Positive(t, trial.peak)
	assert.Less(t, trial.peak, megabytes(2000))
}
