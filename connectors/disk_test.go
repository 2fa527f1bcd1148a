package connectors_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/connectors"
)

// importDir returns a directory beside which lies secret.csv.
func importDir(t *testing.T) *os.Root {
	t.Helper()
	parent := t.TempDir()
	dir := filepath.Join(parent, "import")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "links", "folder.csv"), 0o700))
	for _, name := range []string{"a.csv", "b[1].csv", ".part.csv", "~$a.csv", "../secret.csv"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("id,v\n1,a\n"), 0o600))
	}
	require.NoError(t, os.Symlink("../../secret.csv", filepath.Join(dir, "links", "file.csv")))
	require.NoError(t, os.Symlink(parent, filepath.Join(dir, "links", "parent")))
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, root.Close()) })
	return root
}

func TestGlob(t *testing.T) {
	root := importDir(t)
	for pattern, want := range map[string][]string{
		"*.csv":                             {"a.csv", "b[1].csv"},
		"b[1].csv":                          {"b[1].csv"},
		".p*":                               {".part.csv"},
		filepath.Join(root.Name(), "a.csv"): {"a.csv"},
	} {
		files, err := connectors.Glob(root, pattern)
		require.NoError(t, err, pattern)
		var names []string
		for _, f := range files {
			names = append(names, f.Name)
		}
		assert.Equal(t, want, names)
	}
}

func TestGlobStaysInside(t *testing.T) {
	root := importDir(t)
	for pattern, want := range map[string]string{
		"../secret.csv": "outside the import directory",
		"links/../../*": "outside the import directory",
		filepath.Join(root.Name(), "../secret.csv"): "outside the import directory",
		"links/file.csv":          "cannot read within --import-dir",
		"links/*.csv":             "cannot read within --import-dir",
		"links/parent/secret.csv": "matches no file",
		"links/parent/*":          "matches no file",
		"links/folder.csv":        "matches no file",
	} {
		_, err := connectors.Glob(root, pattern)
		assert.ErrorContains(t, err, want, pattern)
	}
}

func TestFileThatChangesFailsItsLoad(t *testing.T) {
	root := importDir(t)
	files, err := connectors.Glob(root, "a.csv")
	require.NoError(t, err)
	s, err := open("", files...)
	require.NoError(t, err)
	require.NoError(t, root.WriteFile("a.csv", []byte("id,v\n1,a\n2,b"), 0o600))
	_, err = show(s, nil)
	assert.ErrorContains(t, err, "changed while it was being loaded")
}
