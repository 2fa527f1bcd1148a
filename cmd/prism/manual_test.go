package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/cmd/prism/internal/render"
	"github.com/prism/prism/engine"
	"github.com/prism/prism/sqlfront/script"
)

var (
	// Every example on these pages runs: none may need an outside service.
	walkthroughs = []string{"README.md", "docs/recipes.md", "docs/tutorial.md"}
	// The commands on these pages run too. Those on others only have their flags and targets checked.
	withCommands = append([]string{"docs/commands.md", "docs/definitions.md", "docs/files.md", "docs/operations.md"}, walkthroughs...)

	startsAsSQL     = regexp.MustCompile(`^(-- |[A-Z]{2,}[ ;])`)
	startsAsCommand = regexp.MustCompile(`^(PRISM_\w+=\S+|prism|make|export|mysql|curl|go|eval|\.ci/\w+|bin/prism)\s`)
	quotedOrComment = regexp.MustCompile(`'[^']*'|"[^"]*"|(--|#) .*`)
	grammarMarks    = regexp.MustCompile(`[\[{]|:=|[ (]…`)
	exitStatus      = regexp.MustCompile(`#.*exit status (\d)`)
)

// TestManualExamples reads each page from the top, in a directory of its own,
// and does what it shows. testdata/manual/README.md has the rules.
func TestManualExamples(t *testing.T) {
	for _, p := range readManual(t) {
		t.Run(filepath.Base(p.path), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, p)
			for _, b := range p.blocks {
				r.follow(b)
			}
		})
	}
}

// A reader follows one page.
type reader struct {
	t     *testing.T
	page  *page
	dir   string
	place string
	// setUp is SQL that makes what the page takes for granted.
	setUp string
	// fakes turns the addresses of services into those of the test's own.
	fakes *strings.Replacer
	// outside names the connections to other services, which are dropped before anything could reach them.
	outside []string
	db      *client.Client
	shown   bytes.Buffer
}

func (r *reader) follow(b block) {
	r.place = fmt.Sprintf("%s:%d", r.page.path, b.line)
	isSynopsis := b.language == "" && grammarMarks.MatchString(quotedOrComment.ReplaceAllString(b.text, ""))
	switch {
	case b.language == "text", isSynopsis:
	case b.language == "output":
		for line := range strings.Lines(b.text) {
			assert.Contains(r.t, squeeze(r.shown.String()), squeeze(line), r.place)
		}
	case b.language == "sql", startsAsSQL.MatchString(b.text):
		r.shown.Reset()
		r.runSQL(b.text)
	case startsAsCommand.MatchString(b.text):
		r.shown.Reset()
		for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
			r.checkCommand(line)
			if slices.Contains(withCommands, r.page.path) {
				r.runCommand(line)
			}
		}
	default:
		r.t.Errorf("%s: this is no SQL, command or synopsis; if it is no example either, fence it as ```text", r.place)
	}
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// connect keeps one connection until the next command, as a prompt would.
func (r *reader) connect() {
	if r.db != nil {
		return
	}
	var err error
	r.db, err = client.Connect(r.t.Context(), client.Config{
		Engine:   engine.Config{Dir: filepath.Join(r.dir, defaultDir), ImportDir: r.dir, ExportDir: r.dir},
		Database: "prism", Notices: io.Discard,
	})
	require.NoError(r.t, err)
	if setUp := r.setUp; setUp != "" {
		r.setUp = ""
		r.runSQL(setUp)
	}
}

func (r *reader) disconnect() {
	if r.db != nil {
		assert.NoError(r.t, r.db.Close(r.t.Context()))
		r.db = nil
	}
}

func (r *reader) runSQL(text string) {
	r.connect()
	if strings.HasPrefix(text, "REPORT ") { // the end of a source
		text = "CREATE DATA CHANGE TASK report INSERT INTO workers SOURCE CONNECTION wd " + text
	}
	for s := range script.Statements(text) {
		written := s.Text
		s.Text = r.fakes.Replace(written)
		err := r.db.Run(r.t.Context(), s, r.dir, render.New("table", false, &r.shown))
		if made := newConnection.FindStringSubmatch(written); made != nil && s.Text == written {
			require.NotContains(r.t, walkthroughs, r.page.path, "%s: connection %s has no fake", r.place, made[1])
			require.NoError(r.t, r.db.Exec(r.t.Context(), "DROP CONNECTION IF EXISTS "+made[1]))
			r.outside = append(r.outside, made[1])
		}
		if err != nil && !r.needsAService(written, err) {
			require.NoError(r.t, err, "%s: %s", r.place, written)
		}
	}
}

var (
	newConnection = regexp.MustCompile(`(?i)\bCREATE\s+(?:OR\s+REPLACE\s+)?CONNECTION\s+(?:IF\s+NOT\s+EXISTS\s+)?\W?(\w+)`)
	elidedOption  = regexp.MustCompile(`(\w+) = '[^']*…[^']*'`)
)

// needsAService reports whether a statement parsed, and failed only for want
// of an outside connection, or of a key that the example leaves out.
func (r *reader) needsAService(statement string, err error) bool {
	var excuses []string
	for _, name := range r.outside {
		excuses = append(excuses, `there is no connection `+name+`;`)
	}
	for _, option := range elidedOption.FindAllStringSubmatch(statement, -1) {
		excuses = append(excuses, `^connection \w+: (option )?`+option[1]+`\b`)
	}
	return slices.ContainsFunc(excuses, func(excuse string) bool { return regexp.MustCompile(excuse).MatchString(err.Error()) })
}

// checkCommand sees that prism has the command and its flags, or make the target.
func (r *reader) checkCommand(line string) {
	command, _, _ := strings.Cut(line, " #")
	words := append(strings.Fields(quotedOrComment.ReplaceAllString(command, "text")), "")
	switch words[0] {
	case "prism", "bin/prism":
		c, args, err := newRoot().Find(words[1:])
		require.NoError(r.t, err, r.place)
		require.NoError(r.t, c.ParseFlags(args), r.place)
	case "make":
		makefile, err := os.ReadFile(filepath.Join(repository, "Makefile"))
		require.NoError(r.t, err)
		assert.Regexp(r.t, `(?m)^`+regexp.QuoteMeta(words[1])+`:`, string(makefile), r.place)
	}
}

// runCommand gives a line to the shell. Since make has built this test, it
// only says what it would do, and a server takes ports that are free.
func (r *reader) runCommand(line string) {
	if r.setUp != "" {
		r.connect()
	}
	r.disconnect()
	serves := strings.HasPrefix(line, "prism serve")
	if serves {
		line = "exec " + regexp.MustCompile(`:\d+`).ReplaceAllString(line, ":0")
	}
	shell := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	shell.Dir, shell.Env = r.dir, append(environment(), "MAKEFLAGS=n", "PRISM_LISTEN=127.0.0.1:0", "PRISM_FORMAT=table")
	if serves {
		require.NoError(r.t, shell.Start())
		r.t.Cleanup(func() { _ = shell.Wait() }) // the test's end kills it
		_, err := awaitServer(filepath.Join(r.dir, defaultDir))
		require.NoError(r.t, err, r.place)
		return
	}
	shell.Stdout, shell.Stderr = &r.shown, &r.shown
	err, want := shell.Run(), "0"
	if said := exitStatus.FindStringSubmatch(line); said != nil {
		want = said[1]
	}
	require.Equal(r.t, want, strconv.Itoa(shell.ProcessState.ExitCode()), "%s: %s%v\n%s", r.place, line, err, &r.shown)
}

// environment has no variable that could point a command at other data.
func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "PRISM_") })
}
