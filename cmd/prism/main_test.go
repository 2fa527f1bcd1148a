package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/prism/prism/cmd/prism/internal/access"
)

// TestMain puts this program on the PATH as prism, and a stand-in for mysql.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"prism": main, "mysql": mysqlMain}) }

func TestCommands(t *testing.T) {
	formats, err := filepath.Abs("../../testdata/formats")
	require.NoError(t, err)
	setup := func(env *testscript.Env) error {
		env.Setenv("FORMATS", formats)
		return nil
	}
	testscript.Run(t, testscript.Params{Dir: "../../testdata/cli", Setup: setup, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// status N COMMAND… runs a command that must exit with N.
		"status": func(ts *testscript.TestScript, _ bool, args []string) {
			got, err := 0, ts.Exec(args[1], args[2:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				got, err = exit.ExitCode(), nil
			}
			ts.Check(err)
			if strconv.Itoa(got) != args[0] {
				ts.Fatalf("the exit status is %d", got)
			}
		},
		// serving DIR waits for a server, checks that its login is private, and sets $PORT.
		"serving": func(ts *testscript.TestScript, _ bool, args []string) {
			login, err := awaitServer(ts.MkAbs(args[0]))
			ts.Check(err)
			info, err := os.Stat(ts.MkAbs(filepath.Join(args[0], "client.cnf")))
			ts.Check(err)
			if info.Mode().Perm() != 0o600 {
				ts.Fatalf("client.cnf has mode %v", info.Mode())
			}
			ts.Setenv("PORT", login.Port)
		},
		// cut FILE removes a file's last byte.
		"cut": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(len(ts.ReadFile(args[0]))-1)))
		},
		// replace FILE OLD NEW edits a file.
		"replace": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o600))
		},
	}})
}

func awaitServer(dir string) (access.Login, error) {
	for range 6000 {
		if access.Serving(dir) {
			login, _, err := access.Read(dir)
			return login, err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return access.Login{}, errors.New("no server has started")
}

// output runs a program that must succeed.
func output(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestDemo(t *testing.T) {
	prism, err := exec.LookPath("prism")
	require.NoError(t, err)
	out := output(t, "../../testdata/demo/run.sh", prism)
	assert.Contains(t, out, "3 of 7 rows were rejected")
	assert.Regexp(t, `(?s)Held, since nothing fills department.*129000.00 \| 12900000.00.*Undoes activity 3.*Engineering \| 277000.00`, out)
}
