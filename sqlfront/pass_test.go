package sqlfront_test

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
)

func TestAPIClients(t *testing.T) {
	dir := t.TempDir()
	s := startServer(t, engine.Config{Dir: dir})
	root := s.connect(t)
	root.run("CREATE USER ann IDENTIFIED BY 'pw', bo IDENTIFIED BY 'pw'", "CREATE ROLE team", "CREATE API CLIENT theirs FOR bo",
		"CREATE TABLE t (id INT)", "CREATE FILE CONTAINER c COMMENT 'private'")
	made := root.rows("CREATE API CLIENT loader FOR ann")[0]
	ann := s.connect(t, as("ann"))
	for statement, words := range map[string]string{
		"CREATE API CLIENT LOADER FOR bo":  "already",
		"CREATE API CLIENT other FOR team": "cannot log in",
		"CREATE API CLIENT other FOR none": "no user",
		"CREATE API CLIENT `a b` FOR ann":  "only letters",
	} {
		_, err := root.try(statement)
		assert.ErrorContains(t, err, words)
	}
	for statement, words := range map[string]string{
		"CREATE API CLIENT own FOR ann":   "denied",
		"DROP API CLIENT theirs":          "no API client",
		"CREATE FILE CONTAINER d":         "denied",
		"SHOW FILE CONTAINER c":           "no file container",
		"PREVIEW SOURCE FILE '*'":         "denied",
		"PREVIEW SOURCE FILE CONTAINER c": "denied",
		"PREVIEW SOURCE TABLE t":          "doesn't exist",
		"PREVIEW SOURCE LOCAL FILE 'a'":   "FILE CONTAINER",
	} {
		_, err := ann.try(statement)
		assert.ErrorContains(t, err, words)
	}
	assert.Empty(t, ann.rows("SHOW FILE CONTAINERS"))
	listed := ann.rows("SHOW API CLIENTS")
	require.Len(t, listed, 1)
	assert.Equal(t, []string{"loader", "ann", made[0]}, listed[0][:3])

	stored := ""
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(os.DirFS(dir), path)
			stored += string(content)
		}
		return err
	}))
	assert.Contains(t, stored, made[0])
	assert.NotContains(t, stored, made[1])
	assert.NotContains(t, stored, made[2])

	ann.run("DROP API CLIENT loader", "DROP API CLIENT IF EXISTS loader")
	assert.Len(t, root.rows("SHOW API CLIENTS"), 1)
}
