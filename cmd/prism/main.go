// Prism loads files into typed tables, and serves them over the MySQL protocol.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/prism/prism/cmd/prism/internal/client"
	"github.com/prism/prism/cmd/prism/internal/render"
)

// The exit statuses other than 0.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
	exitHeld     = 4
)

// An exitError is a failure of the work. Any other error is one of usage.
type exitError struct {
	error
	status int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGXFSZ) // so that a limit on files fails a write, as a full disk does
	context.AfterFunc(ctx, stop)   // a second signal ends the process at once
	command, err := newRoot().ExecuteContextC(ctx)
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, "prism:", render.Printable(strings.TrimSpace(line)))
	}
	if failure, ok := errors.AsType[exitError](err); ok {
		os.Exit(failure.status)
	}
	fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
	os.Exit(exitUsage)
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "prism",
		Short: "Load files into typed tables, and query them as MySQL",
		Long: "Prism loads files into typed tables, and serves them over the MySQL protocol.\n" +
			"Every flag has a variable: --import-dir is PRISM_IMPORT_DIR.",
		Version: version(), SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(c *cobra.Command, _ []string) error { return readEnvironment(c.Flags()) },
	}
	root.SetVersionTemplate("prism {{.Version}}\n")
	root.AddCommand(newServe(), newSQL(), newLoad(), newRun(), newExport(), newErrors(), newDefinitions(), newBackup(), newRestore(), newMove(), &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(c *cobra.Command, _ []string) { fmt.Fprintln(c.OutOrStdout(), "prism", version()) },
	})
	return root
}

// readEnvironment sets the flags that were not given from their variables.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		variable := "PRISM_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !f.Changed && f.Name != envFlag && err == nil {
			if err = flags.Set(f.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	return err
}

// working marks the errors of a command's work as no fault of usage.
func working(run func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		err := run(c, args)
		if _, marked := errors.AsType[exitError](err); err == nil || marked {
			return err
		}
		return exitError{err, statusOf(err)}
	}
}

// statusOf is the exit status after some work has returned an error.
func statusOf(err error) int {
	if failure, marked := errors.AsType[exitError](err); marked {
		return failure.status
	}
	if client.IsHeld(err) {
		return exitHeld
	}
	return exitFailed
}

// graver joins the errors of a command's own work and of the chains that it
// has begun. A failure is worse than a hold, and that is worse than rejected rows.
func graver(own, chains error) error {
	if own == nil || chains == nil {
		return cmp.Or(own, chains)
	}
	switch statusOf(own) {
	case exitFailed:
		return own
	case exitHeld:
		if statusOf(chains) == exitHeld {
			return own
		}
	}
	return exitError{errors.Join(own, chains), statusOf(chains)}
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "v0.1.0-dev"
}
