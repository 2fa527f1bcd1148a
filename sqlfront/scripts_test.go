package sqlfront_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/script"
)

var update = flag.Bool("update", false, "rewrite the rows, unordered, column and has lines of the scripts")

// TestScripts runs testdata/sql/*.cases over the wire. The README there gives their format.
func TestScripts(t *testing.T) {
	paths, err := filepath.Glob("../testdata/sql/*.cases")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		path, err := filepath.Abs(path)
		require.NoError(t, err)
		t.Run(strings.TrimSuffix(filepath.Base(path), ".cases"), func(t *testing.T) { runScript(t, path) })
	}
}

func runScript(t *testing.T, path string) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	lines, imports := strings.Split(string(text), "\n"), t.TempDir()
	server := startServer(t, engine.Config{ImportDir: imports})
	isCase := func(line string) bool { return strings.HasPrefix(line, "case ") }
	for start, line := range lines {
		if !isCase(line) {
			continue
		}
		body := lines[start+1:]
		if end := slices.IndexFunc(body, isCase); end >= 0 {
			body = body[:end]
		}
		t.Run(strings.TrimPrefix(line, "case "), func(t *testing.T) {
			t.Chdir(t.TempDir())
			c := &scriptCase{t: t, client: server.connect(t), imports: imports}
			c.run(fmt.Sprint("CREATE DATABASE case_", start), fmt.Sprint("USE case_", start))
			for i := range body {
				c.step(body[i:], fmt.Sprintf("%s:%d", filepath.Base(path), start+i+2))
			}
		})
	}
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644))
	}
}

type scriptCase struct {
	client
	t       *testing.T
	imports string
	last    table
}

// step carries out the first of some lines.
func (c *scriptCase) step(lines []string, place string) {
	verb, spec, _ := strings.Cut(lines[0], " ")
	switch {
	case verb == "" || verb == "fails" || verb[0] == '#':
	case verb == "file":
		c.write(".", spec)
	case verb == "import":
		c.write(c.imports, spec)
	case verb == "sql" && len(lines) > 1 && strings.HasPrefix(lines[1], "fails"):
		_, err := c.try(c.throughContainer(spec))
		require.Error(c.t, err, "%s: %s", place, spec)
		for _, word := range strings.Fields(lines[1])[1:] {
			assert.Contains(c.t, strings.ToLower(err.Error()), strings.ToLower(word), place)
		}
	case verb == "sql":
		var err error
		if c.last, err = c.try(spec); err == nil && len(c.last.columns) == 0 && strings.HasPrefix(spec, "RUN ") {
			c.last, err = c.try("SHOW ACTIVITY LAST")
		}
		require.NoError(c.t, err, "%s: %s", place, spec)
	default:
		want, got := c.check(verb, spec)
		if *update && want != got {
			lines[0] = verb + " " + got
		} else {
			assert.Equal(c.t, want, got, place)
		}
	}
}

// throughContainer uploads a run's file beforehand, since Go's driver hangs up
// when a statement fails after an upload.
func (c *scriptCase) throughContainer(statement string) string {
	before, words, path, after, _ := script.Statement{Text: statement}.LocalFile()
	if words != "LOCAL FILE" || strings.HasPrefix(statement, "DESCRIBE") {
		return statement
	}
	c.run("DROP FILE CONTAINER failing", "LOAD DATA LOCAL INFILE "+script.Text(path)+" INTO FILE CONTAINER failing")
	return before + "FILE CONTAINER failing" + after
}

// check returns what a line expects and what the last result has, spelled alike.
func (c *scriptCase) check(verb, spec string) (want, got string) {
	at := func(name string) int {
		require.Contains(c.t, c.last.columns, name)
		return slices.Index(c.last.columns, name)
	}
	decoder := json.NewDecoder(strings.NewReader(spec))
	switch verb {
	case "has":
		require.NotEmpty(c.t, c.last.rows)
		pairs := strings.Fields(spec)
		for i, pair := range pairs {
			name, _, _ := strings.Cut(pair, "=")
			if pairs[i] = name + "=NULL"; c.last.rows[0][at(name)] != nil {
				pairs[i] = name + "=" + *c.last.rows[0][at(name)]
			}
		}
		return spec, strings.Join(pairs, " ")
	case "column":
		var name string
		expected, found := []*string{}, []*string{}
		require.NoError(c.t, decoder.Decode(&name))
		require.NoError(c.t, decoder.Decode(&expected))
		for _, row := range c.last.rows {
			found = append(found, row[at(name)])
		}
		return spell(name) + " " + spell(expected), spell(name) + " " + spell(found)
	case "rows", "unordered":
		expected, found := [][]*string{}, slices.Clone(c.last.rows)
		require.NoError(c.t, decoder.Decode(&expected))
		if byText := func(a, b []*string) int { return strings.Compare(spell(a), spell(b)) }; verb == "unordered" {
			slices.SortFunc(expected, byText)
			slices.SortFunc(found, byText)
		}
		return spell(expected), spell(found)
	}
	require.Fail(c.t, "unknown line", verb)
	return "", ""
}

func spell[T string | []*string | [][]*string](value T) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(b.String())
}

func (c *scriptCase) write(dir, spec string) {
	name, rest, _ := strings.Cut(spec, " ")
	var text string
	decoder := json.NewDecoder(strings.NewReader(rest))
	require.NoError(c.t, decoder.Decode(&text))
	data := []byte(text)
	for _, codec := range strings.Fields(rest[decoder.InputOffset():]) {
		var packed bytes.Buffer
		var err error
		if codec == "gzip" {
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(data)
			err = w.Close()
			data = packed.Bytes()
		} else {
			data, err = map[string]encoding.Encoding{
				"cp1252": charmap.Windows1252, "utf-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
			}[codec].NewEncoder().Bytes(data)
		}
		require.NoError(c.t, err)
	}
	require.NoError(c.t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
}
