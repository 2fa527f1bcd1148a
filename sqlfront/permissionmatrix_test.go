package sqlfront_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/internal/syntax"
)

// A permissionLine is one of testdata/permissions.txt, which says what they mean.
type permissionLine struct {
	kind, rest  string
	label, body string // the parts of rest
}

func readPermissions(t *testing.T, replacements ...string) (lines []permissionLine) {
	t.Helper()
	text, err := os.ReadFile("../testdata/permissions.txt")
	require.NoError(t, err)
	for written := range strings.Lines(strings.NewReplacer(replacements...).Replace(string(text))) {
		var line permissionLine
		line.kind, line.rest, _ = strings.Cut(strings.TrimSpace(written), " ")
		line.label, line.body, _ = strings.Cut(line.rest, ": ")
		lines = append(lines, line)
	}
	return lines
}

const refusal = `denied|doesn't exist|not found|Unknown (table|view)|there is no`

// A permissionMatrix is the state of its test.
type permissionMatrix struct {
	t            *testing.T
	server       *testServer
	root         client
	users        map[string]client
	setup, given []string
}

// TestPermissionMatrix tries each statement with each grant, which the user has through a role within a role.
func TestPermissionMatrix(t *testing.T) {
	const rows = "id,v\n7,7\nx,1\n"
	store := startS3(t)
	store.put("a.csv", rows)
	lines := readPermissions(t, "$S3", store.options)
	imports := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(imports, "a.csv"), []byte(rows), 0o600))
	t.Chdir(imports)
	s := startServer(t, engine.Config{ImportDir: imports, ExportDir: t.TempDir()})
	m := &permissionMatrix{t: t, server: s, root: s.connect(t), users: map[string]client{}}
	for _, line := range lines {
		switch line.kind {
		case "setup":
			m.addSetup(line.rest)
		case "user", "bound":
			m.addUser(line)
		case "given":
			m.given = append(m.given, line.rest)
		case "allow", "only", "change":
			m.check(line)
			m.given = nil
		}
	}
}

func (m *permissionMatrix) addSetup(statement string) {
	m.setup = append(m.setup, statement)
	m.root.run(statement)
}

func (m *permissionMatrix) addUser(line permissionLine) {
	name := line.label
	m.root.run(strings.Split(strings.ReplaceAll("CREATE USER $ IDENTIFIED BY 'pw';CREATE ROLE $_inner, $_outer;GRANT $_inner TO $_outer;GRANT $_outer TO $", "$", name), ";")...)
	if line.kind != "bound" {
		m.root.run("GRANT unbound TO " + name + "_inner")
	}
	for grant := range strings.SplitSeq(line.body, "; ") {
		statement := "GRANT " + grant + " TO " + name + "_inner"
		if strings.Contains(grant, " ON ") { // whose object may be made again
			m.addSetup(statement)
		} else {
			m.root.run(statement)
		}
	}
	m.users[name] = m.server.connect(m.t, as(name))
}

// prepare runs what is given for a statement, and returns that as it is to be sent.
func (m *permissionMatrix) prepare(statement string) string {
	for _, given := range m.given {
		if _, err := m.root.try(given); !strings.HasSuffix(given, " HOLD") { // which answers with an error
			require.NoError(m.t, err, given)
		}
	}
	if strings.Contains(statement, "$LAST") {
		return strings.ReplaceAll(statement, "$LAST", m.root.rows("SHOW ACTIVITY LAST")[0][0])
	}
	return statement
}

func (m *permissionMatrix) check(line permissionLine) {
	everyone := slices.Sorted(maps.Keys(m.users))
	allowed := append(strings.Fields(line.label), "admin")
	if line.label == "*" {
		allowed = everyone
	}
	// The refusals come first, so that each meets the same state.
	statement := m.prepare(line.body)
	for _, name := range everyone {
		if slices.Contains(allowed, name) {
			continue
		}
		if _, err := m.users[name].try(statement); assert.Error(m.t, err, "%s: %s", name, statement) {
			assert.Regexp(m.t, refusal, err.Error(), "%s: %s", name, statement)
		}
		if strings.Contains(statement, "LOCAL") { // after which the driver may have hung up
			m.users[name] = m.server.connect(m.t, as(name))
		}
	}
	for i, name := range allowed {
		if i > 0 {
			statement = m.prepare(line.body)
		}
		_, err := m.users[name].try(statement)
		if line.kind == "only" {
			assert.NotRegexp(m.t, refusal, fmt.Sprint(err), "%s: %s", name, statement)
		} else {
			assert.NoError(m.t, err, "%s: %s", name, statement)
		}
		if line.kind == "change" {
			m.root.run(m.setup...)
		}
	}
}

// A statement is a type of package syntax that embeds is.
func TestEveryStatementIsInThePermissionMatrix(t *testing.T) {
	entered := map[string]bool{"Use": true, "DefineView": true} // which are only parts of the script of an APPLY DEFINITIONS
	for _, line := range readPermissions(t, "$LAST", "1") {
		if !slices.Contains([]string{"allow", "only", "change"}, line.kind) {
			continue
		}
		statement, err := syntax.Parse(line.body, "prism", syntax.Mode{})
		require.NoError(t, err, line.body)
		if statement != nil {
			entered[reflect.TypeOf(statement).Name()] = true
		}
	}
	paths, err := filepath.Glob("internal/syntax/*.go")
	require.NoError(t, err)
	var declared []string
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && isStatement(spec) {
				declared = append(declared, spec.Name.Name)
			}
		}
	}
	assert.Subset(t, declared, slices.Collect(maps.Keys(entered)), "the search finds the statements")
	assert.Empty(t, slices.DeleteFunc(declared, func(name string) bool { return entered[name] }), "each needs a line in testdata/permissions.txt")
}

func isStatement(spec *ast.TypeSpec) bool {
	fields, ok := spec.Type.(*ast.StructType)
	return ok && slices.ContainsFunc(fields.Fields.List, func(f *ast.Field) bool {
		embedded, ok := f.Type.(*ast.Ident)
		return ok && len(f.Names) == 0 && embedded.Name == "is"
	})
}
