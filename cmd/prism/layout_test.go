package main

import (
	"go/ast"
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

const module = "github.com/prism/prism/"

// eachFile visits every Go file, with its path and its imports. The project's own have no module before them.
func eachFile(t *testing.T, visit func(path string, imports []string, file *ast.File)) {
	t.Helper()
	const root = "../.."
	files := 0
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasPrefix(path, ".") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(root, path), nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		var imports []string
		for _, spec := range file.Imports {
			imports = append(imports, strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module))
		}
		visit(path, imports, file)
		files++
		return nil
	}))
	assert.Positive(t, files)
}

func within(path string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
}

// under returns the folder just under dir that a path is in, or "".
func under(path, dir string) string {
	if rest, ok := strings.CutPrefix(path, dir+"/"); ok {
		return strings.Split(rest, "/")[0]
	}
	return ""
}

func isTest(path string) bool {
	return strings.HasSuffix(path, "_test.go") || strings.HasSuffix(filepath.Dir(path), "test")
}

// TestImportsPointDown keeps each layer from those above it, and each large
// dependency to the packages that are there to wrap it.
func TestImportsPointDown(t *testing.T) {
	layers := []string{"cmd", "sqlfront", "engine", "connectors", "catalog"}
	layer := func(path string) int { return slices.Index(layers, strings.Split(path, "/")[0]) }
	owners := map[string][]string{
		"github.com/dolthub": {"sqlfront"},
		"github.com/duckdb":  {"engine/internal/duckdb", "engine/internal/dialect", "cmd/prism-bench"},
	}
	eachFile(t, func(path string, imports []string, _ *ast.File) {
		require.GreaterOrEqual(t, layer(path), 0, "%s is in no layer", path)
		for _, imported := range imports {
			assert.True(t, layer(imported) < 0 || layer(imported) >= layer(path), "%s imports %s", path, imported)
			for dependency, allowed := range owners {
				assert.True(t, !within(imported, dependency) || within(path, allowed...), "%s imports %s", path, imported)
			}
		}
	})
}

// TestTheEngineHasLevels lets one of its packages import only those of lower levels. Any that is not listed is at the bottom.
func TestTheEngineHasLevels(t *testing.T) {
	levels := [][]string{
		{"txn"}, {"access"}, {"activity", "connection", "files"}, {"read", "event", "input", "task", "account", "constraint"},
		{"define", "export", "erase"}, {"load"}, {"run", "dataset", "upkeep"}, {"schedule"},
	}
	level := func(path string) int {
		return slices.IndexFunc(levels, func(names []string) bool { return slices.Contains(names, under(path, "engine/internal")) })
	}
	eachFile(t, func(path string, imports []string, _ *ast.File) {
		for _, imported := range imports {
			if within(path, "engine/internal", "engine/job") && !isTest(path) {
				assert.True(t, imported != "engine" && (level(imported) < 0 || level(imported) < level(path)), "%s imports %s", path, imported)
			}
		}
	})
}

func TestMendKnowsNoSession(t *testing.T) {
	allowed := []string{"sqlfront/internal/mend", "sqlfront/internal/syntax", "sqlfront/internal/sqlerr", "sqlfront/internal/sqltype"}
	eachFile(t, func(path string, imports []string, _ *ast.File) {
		for _, imported := range imports {
			if within(path, "sqlfront/internal/mend") && within(imported, "sqlfront", "engine", "connectors") {
				assert.True(t, within(imported, allowed...), "%s imports %s", path, imported)
			}
		}
	})
}

func TestTheGroupsOfConnectorsStandApart(t *testing.T) {
	groups := []string{"format", "transfer", "filestore", "service"}
	eachFile(t, func(path string, imports []string, _ *ast.File) {
		from := under(path, "connectors/internal")
		for _, imported := range imports {
			if to := under(imported, "connectors/internal"); slices.Contains(groups, from) && slices.Contains(groups, to) && !isTest(path) {
				assert.Equal(t, from, to, "%s imports %s", path, imported)
			}
		}
	})
}

// TestNothingGoesAroundTheGate keeps the layers above the engine from naming
// stored rows, and the packages that read for a user from acting as the system.
func TestNothingGoesAroundTheGate(t *testing.T) {
	barred := map[string][]string{
		"query.Rows":    {"cmd", "sqlfront"},
		"access.System": {"engine/internal/read", "engine/internal/input", "engine/internal/load", "engine/internal/export"},
	}
	eachFile(t, func(path string, _ []string, file *ast.File) {
		for node := range ast.Preorder(file) {
			selector, ok := node.(*ast.SelectorExpr)
			if !ok || isTest(path) {
				continue
			}
			if pkg, ok := selector.X.(*ast.Ident); ok {
				name := pkg.Name + "." + selector.Sel.Name
				assert.False(t, within(path, barred[name]...), "%s uses %s", path, name)
			}
		}
	})
}
