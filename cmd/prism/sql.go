package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/cmd/prism/internal/render"
	"github.com/prism/prism/sqlfront/script"
)

// envFlag has no variable of its own, since PRISM_ENV is a likely name for something else.
const envFlag = "env"

// A batch is statements, and where they come from.
type batch struct{ text, name, dir string }

func newSQL() *cobra.Command {
	c := &cobra.Command{
		Use:   "sql [SCRIPT...]",
		Short: "Run statements",
		Long: "Run statements from -e and from scripts, or else from standard input, up to the\n" +
			"first that fails. A path in a script is relative to that script.",
	}
	flags := addClientFlags(c)
	flags.addFormat(c)
	c.Flags().BoolVar(&flags.exact, "exact", false, "in csv, put no apostrophe before a text that a spreadsheet would run")
	given := c.Flags().StringArrayP("execute", "e", nil, "statements to run")
	fill := c.Flags().Bool(envFlag, false, "fill ${NAME} in strings from the environment")
	c.PreRunE = flags.check
	c.RunE = working(func(c *cobra.Command, paths []string) error {
		if flags.Interactive = len(*given)+len(paths) == 0 && isTerminal(os.Stdin); flags.Interactive {
			return flags.connected(c, func(db *client.Client) error { return converse(c, db, flags.sink) })
		}
		batches, err := readBatches(*given, paths, c.InOrStdin())
		if err == nil && *fill {
			err = fillFromEnvironment(batches)
		}
		if err != nil {
			return err
		}
		return flags.connected(c, func(db *client.Client) error {
			for _, b := range batches {
				if err := b.run(c.Context(), db, flags.sink, flags.Notices); err != nil {
					return err
				}
			}
			return nil
		})
	})
	return c
}

func readBatches(given, paths []string, stdin io.Reader) (batches []batch, err error) {
	for _, text := range given {
		batches = append(batches, batch{text: text})
	}
	if len(given)+len(paths) == 0 {
		paths = []string{"-"}
	}
	for _, path := range paths {
		var text []byte
		if path == "-" {
			path = "stdin"
			text, err = io.ReadAll(stdin)
		} else {
			text, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) && strings.Contains(path, " ") {
			return nil, fmt.Errorf("%w; a statement goes after -e", err)
		} else if err != nil {
			return nil, err
		}
		batches = append(batches, batch{strings.TrimPrefix(string(text), "\ufeff"), path, filepath.Dir(path)})
	}
	return batches, nil
}

// fillFromEnvironment fails on a variable that is not set, before any statement has run.
func fillFromEnvironment(batches []batch) error {
	var unset []string
	for i, b := range batches {
		filled, missing := script.Fill(b.text, os.LookupEnv)
		batches[i].text, unset = filled, append(unset, missing...)
	}
	if len(unset) > 0 {
		slices.Sort(unset)
		return fmt.Errorf("the environment lacks %s, so nothing was run", strings.Join(slices.Compact(unset), ", "))
	}
	return nil
}

func (b batch) run(ctx context.Context, db *client.Client, sink client.Sink, notices io.Writer) error {
	for s := range script.Statements(b.text) {
		err := db.Run(ctx, s, b.dir, sink)
		if err == nil && slices.ContainsFunc(lenient, s.Begins) {
			err = warn(ctx, db, notices)
		}
		if err != nil && b.name != "" {
			return fmt.Errorf("%s:%d: %w", b.name, s.Line, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// lenient are the statements that succeed, with no result, after rejecting rows.
var lenient = []string{"LOAD DATA", "INSERT IGNORE", "UPDATE IGNORE"}

// warn shows one of the last statement's warnings, if it has any.
func warn(ctx context.Context, db *client.Client, notices io.Writer) error {
	warning, err := db.Row(ctx, "SHOW WARNINGS")
	if len(warning) > 0 {
		fmt.Fprintf(notices, "prism: warning: %s; SHOW WARNINGS has any others\n", render.Printable(warning["Message"]))
	}
	return err
}

// A watchedSink knows whether there was a result.
type watchedSink struct {
	client.Sink
	began bool
}

func (w *watchedSink) Begin(columns []*sql.ColumnType) error {
	w.began = true
	return w.Sink.Begin(columns)
}

// converse runs statements as they are typed, and goes on after a failure.
func converse(c *cobra.Command, db *client.Client, sink client.Sink) error {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for typed := bufio.NewScanner(c.InOrStdin()); typed.Scan(); {
			lines <- typed.Text()
		}
	}()
	for text, prompt := "", "prism> "; ; {
		fmt.Fprint(c.ErrOrStderr(), prompt)
		var line string
		var open bool
		select {
		case line, open = <-lines:
		case <-c.Context().Done():
		}
		if !open || text == "" && slices.Contains([]string{"exit", "quit", `\q`}, strings.Trim(line, " ;")) {
			return nil
		}
		text, prompt = text+line+"\n", "    -> "
		if statements := slices.Collect(script.Statements(text)); len(statements) == 0 || statements[len(statements)-1].Ended {
			results := &watchedSink{Sink: sink}
			if err := (batch{text: text}).run(c.Context(), db, results, c.ErrOrStderr()); err != nil {
				fmt.Fprintln(c.ErrOrStderr(), render.Printable(err.Error()))
			} else if len(statements) > 0 && !results.began {
				fmt.Fprintln(c.ErrOrStderr(), "OK")
			}
			text, prompt = "", "prism> "
		}
	}
}

func newErrors() *cobra.Command {
	c := &cobra.Command{
		Use:   "errors ACTIVITY",
		Short: "Write an activity's error file, as CSV",
		Args:  cobra.ExactArgs(1),
	}
	flags := addClientFlags(c)
	flags.format = "csv"
	c.PreRunE = func(c *cobra.Command, args []string) error {
		if id, err := strconv.ParseInt(args[0], 10, 64); err != nil || id < 1 {
			return fmt.Errorf("ACTIVITY is an activity's id, and not %q", args[0])
		}
		return flags.check(c, args)
	}
	c.RunE = working(func(c *cobra.Command, args []string) error {
		return flags.connected(c, func(db *client.Client) error {
			return db.Query(c.Context(), "SHOW REJECTED ROWS FOR ACTIVITY "+strings.TrimPrefix(args[0], "+"), flags.sink)
		})
	})
	return c
}
