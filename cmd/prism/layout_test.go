package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestImportsPointDown keeps each layer from those above it, and each large
// dependency to the packages that are there to wrap it.
func TestImportsPointDown(t *testing.T) {
	const module, root = "github.com/prism/prism/", "../.."
	layers := []string{"cmd", "sqlfront", "engine", "connectors", "catalog"}
	layer := func(path string) int { return slices.Index(layers, strings.Split(path, "/")[0]) }
	owners := map[string][]string{
		"github.com/dolthub/": {"sqlfront/"},
		"github.com/duckdb/":  {"engine/internal/duckdb/", "engine/internal/dialect/", "cmd/prism-bench/"},
	}
	files := 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasPrefix(path, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.ImportsOnly)
		require.NoError(t, err)
		require.GreaterOrEqual(t, layer(path), 0, "%s is in no layer", path)
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, ok := strings.CutPrefix(imported, module); ok {
				assert.GreaterOrEqual(t, layer(own), layer(path), "%s imports %s", path, own)
			}
			for dependency, allowed := range owners {
				within := func(dir string) bool { return strings.HasPrefix(path, dir) }
				assert.True(t, !strings.HasPrefix(imported, dependency) || slices.ContainsFunc(allowed, within), "%s imports %s", path, imported)
			}
		}
		files++
		return nil
	}))
	assert.Positive(t, files)
}
