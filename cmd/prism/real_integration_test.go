//go:build integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestRealFile loads the IEEE's register of address blocks, from Debian's
// ieee-data 20220827.1. It has repeated keys, and line breaks within cells.
func TestRealFile(t *testing.T) {
	const file = "/usr/share/ieee-data/oui.csv"
	data := filepath.Join(t.TempDir(), "data")
	server := exec.CommandContext(t.Context(), "prism", "serve", "--data", data, "--listen", "127.0.0.1:0")
	require.NoError(t, server.Start())
	_, err := awaitServer(data)
	require.NoError(t, err)
	mariadb := func(statements string) string {
		return output(t, "mariadb", "--defaults-file="+filepath.Join(data, "client.cnf"), "--skip-column-names", "prism", "-e", statements)
	}
	load := func(table string) string {
		out, err := exec.CommandContext(t.Context(), "prism", "load", "--data", data, "--table", table, "--operation", "upsert", file).Output()
		assert.EqualError(t, err, "exit status 3")
		return string(out)
	}
	upload := func(table string) string {
		return mariadb("RUN DATA CHANGE UPSERT INTO " + table + " SOURCE LOCAL FILE '" + file + "'; SHOW ACTIVITY LAST")
	}
	for table, run := range map[string]func(string) string{"by_prism": load, "by_mariadb": upload} {
		mariadb("CREATE TABLE " + table + " FROM SOURCE LOCAL FILE '" + file + "' EXTERNAL ID Assignment")
		assert.Contains(t, run(table), "Warning\t32530\t32527\t0\t0\t0\t0\t3\t")
		assert.Contains(t, run(table), "Warning\t32530\t0\t0\t32527\t0\t0\t3\t")
		assert.Equal(t, "32527\t8\n", mariadb("SELECT COUNT(*), SUM(Organization_Address LIKE '%\\n%') FROM "+table))
	}
	assert.Regexp(t, `^(.*\tDUPLICATE_KEY\t.*\n){3}$`, mariadb("SHOW REJECTED ROWS FOR ACTIVITY 1"))
	require.NoError(t, server.Process.Signal(os.Interrupt))
	require.NoError(t, server.Wait())
}
