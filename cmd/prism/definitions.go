package main

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/sqlfront/script"
)

func newDefinitions() *cobra.Command {
	c := &cobra.Command{
		Use:   "definitions [--apply FILE]",
		Short: "Print all definitions as a script, or make the server match one",
		Long: "Print a script that makes every table, view, dataset, task, connection, role and grant,\n" +
			"with no rows and no secrets. With --apply, make the server match such a script in one\n" +
			"commit, and print the statements that did so.",
		Args: cobra.NoArgs,
	}
	flags := addClientFlags(c)
	path := c.Flags().String("apply", "", "the script to match, or - for standard input")
	dryRun := c.Flags().Bool("dry-run", false, "print the statements that --apply would run, and change nothing")
	allowLoss := c.Flags().Bool("allow-loss", false, "let --apply drop tables and fields, narrow types and shorten histories")
	fill := c.Flags().Bool(envFlag, true, "fill ${NAME} in the script's strings from the environment")
	c.PreRunE = func(_ *cobra.Command, _ []string) error {
		if *path == "" && (*dryRun || *allowLoss) {
			return errors.New("--dry-run and --allow-loss go with --apply FILE")
		}
		return nil
	}
	c.RunE = working(func(c *cobra.Command, _ []string) error {
		statement := "SHOW DEFINITIONS"
		if *path != "" {
			batches, err := readBatches(nil, []string{*path}, c.InOrStdin())
			if err != nil {
				return err
			}
			text := batches[0].text
			if *fill { // the server tells a secret that it has from one that is missing
				text, _ = script.Fill(text, os.LookupEnv)
			}
			statement = applying(text, *allowLoss, *dryRun)
		}
		return flags.connected(c, func(db *client.Client) error {
			return db.Query(c.Context(), statement, scriptWriter{c.OutOrStdout()})
		})
	})
	return c
}

func applying(text string, allowLoss, dryRun bool) string {
	statement := "APPLY DEFINITIONS " + script.Text(text)
	if allowLoss {
		statement += " ALLOW LOSS"
	}
	if dryRun {
		statement += " DRY RUN"
	}
	return statement
}

// A scriptWriter writes rows that are statements.
type scriptWriter struct{ w io.Writer }

func (scriptWriter) Begin([]*sql.ColumnType) error { return nil }
func (scriptWriter) End() error                    { return nil }

func (s scriptWriter) Row(values [][]byte) error {
	_, err := fmt.Fprintf(s.w, "%s;\n", values[0])
	return err
}
