package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// A channel is one of the interfaces through which wide takes its ways.
type channel struct {
	name string
	// uploads says that it sends a task its file, which the server otherwise reads for itself.
	uploads bool
	// run runs a way's task, and waits for all that the run starts.
	run  func(context.Context, *site, *way) error
	send func(ctx context.Context, s *site, w *way, statement string) error
	has  func(*way) bool
}

func channels() []channel {
	return []channel{
		{name: "FILE", run: runByWire(false), send: sendByWire, has: func(w *way) bool { return w.task != "" }},
		{name: "wire", uploads: true, run: runByWire(true), send: sendByWire, has: func(w *way) bool { return w.command == nil }},
		{name: "command", uploads: true, run: runByCommand, send: sendByCommand, has: func(*way) bool { return true }},
		{name: "REST", uploads: true, run: runByREST, has: func(w *way) bool { return w.task != "" && w.statement == "" }},
		{
			name: "console", uploads: true, run: runByConsole, send: sendByConsole,
			has: func(w *way) bool { return w.command == nil && !strings.Contains(w.statement, " LOCAL ") },
		},
	}
}

// isHeld reports whether a channel has said that its run waits for approval.
func isHeld(err error) bool {
	const number, status = 1644, 4
	exit, isExit := errors.AsType[*exec.ExitError](err)
	return errors.Is(err, &mysql.MySQLError{Number: number}) || isExit && exit.ExitCode() == status
}

func runByWire(uploads bool) func(context.Context, *site, *way) error {
	return func(ctx context.Context, s *site, w *way) error {
		run := "RUN DATA CHANGE TASK k"
		if uploads {
			run += " WITH LOCAL FILE '" + filepath.Join(s.dir, w.file) + "'"
		}
		if w.parameter != "" {
			run += " USING (" + parameterName + " = '" + w.parameter + "')"
		}
		if w.follower == "" {
			return step(ctx, s.DB, run)()
		}
		return step(ctx, s.DB, run, "WAIT FOR PIPELINE LAST")()
	}
}

func sendByWire(ctx context.Context, s *site, w *way, statement string) error {
	if w.user == "" {
		return step(ctx, s.DB, statement)()
	}
	connector, err := mysql.NewConnector(s.loginFor(w))
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	return errors.Join(step(ctx, db, statement)(), db.Close())
}

func runByCommand(ctx context.Context, s *site, w *way) error {
	arguments := []string{"run", "k", "--file", w.file}
	if w.parameter != "" {
		arguments = append(arguments, "--param", parameterName+"="+w.parameter)
	}
	return s.command(ctx, w, arguments...)
}

func sendByCommand(ctx context.Context, s *site, w *way, statement string) error {
	return s.command(ctx, w, "sql", "-e", statement)
}

// command runs the program in the folder of the files, and discards its output.
func (s *site) command(ctx context.Context, w *way, arguments ...string) error {
	login := s.loginFor(w)
	host, port, _ := net.SplitHostPort(login.Addr)
	program, err := filepath.Abs(s.prism)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	command := exec.CommandContext(ctx, program, append([]string{"--host", host, "--port", port, "--user", login.User}, arguments...)...)
	command.Dir, command.Env, command.Stderr = s.dir, append(os.Environ(), "PRISM_PASSWORD="+login.Passwd), &complaint
	if err := command.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &complaint)
	}
	return nil
}
