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
	"regexp"
	"slices"
	"strings"
)

// A way is one way to get a file's rows into the table t, or out of it.
type way struct {
	name string
	// setUp makes t, and is not timed.
	setUp []string
	work  func(context.Context, *site) error
	// later says that t is to end with the rows of later.csv.
	later bool
}

// A site is a server with all of its interfaces.
type site struct {
	*server
	config
	url string
}

// wide times every way in, with few rows and with many, beside a plain load of the same rows.
func wide(ctx context.Context, c config) error {
	only, err := regexp.Compile(c.only)
	if err != nil {
		return err
	}
	all := ways()
	all = append(all[:1], slices.DeleteFunc(all[1:], func(w way) bool { return !only.MatchString(w.name) })...)
	sizes := []int{smallRows, c.rows / 5}
	times := make([][]float64, len(sizes))
	for i, rows := range sizes {
		if times[i], err = timeWays(ctx, c, all, rows); err != nil {
			return err
		}
	}
	fmt.Printf("%-36s %17d %17d rows\n", "", sizes[0], sizes[1])
	for i, w := range all {
		fmt.Printf("%-36s %7.3f s %7.2f %7.2f s %7.2f\n", w.name, times[0][i], times[0][i]/times[0][0], times[1][i], times[1][i]/times[1][0])
	}
	fmt.Println("Each time is followed by its ratio to the first. All rows agree.")
	return nil
}

func timeWays(ctx context.Context, c config, all []way, rows int) (medians []float64, err error) {
	s, err := startSite(ctx, c, rows)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(filepath.Join(c.dir, "prism"))) }()
	times := make([][]float64, len(all))
	for range c.rounds {
		for i, w := range all {
			var watch stopwatch
			watch.time(step(ctx, s.DB, w.setUp...))
			times[i] = append(times[i], watch.time(func() error { return w.work(ctx, s) }))
			watch.time(func() error { return s.checkAndClear(ctx, w) })
			if watch.err != nil {
				return nil, fmt.Errorf("%s, with %d rows: %w", w.name, rows, watch.err)
			}
		}
	}
	for _, t := range times {
		medians = append(medians, median(t))
	}
	return medians, nil
}

// startSite also has the server write the entries in the other formats.
func startSite(ctx context.Context, c config, rows int) (*site, error) {
	free, err := freeLogin()
	if err = errors.Join(err, writeEntries(c.dir, rows)); err != nil {
		return nil, err
	}
	s, err := startServer(ctx, c, "--export-dir", c.dir, "--http", free.Addr)
	if err != nil {
		return nil, err
	}
	statements := []string{
		"CREATE TABLE first (" + entryFields + ")", "RUN DATA CHANGE INSERT INTO first SOURCE FILE 'entries.csv'",
		"CREATE TABLE later LIKE first", "RUN DATA CHANGE INSERT INTO later SOURCE FILE 'later.csv'",
	}
	for _, format := range []string{"csv.gz", "jsonl", "parquet", "xlsx"} {
		statements = append(statements, "RUN EXPORT TABLE first TO FILE 'entries."+format+"' OPTIONS (overwrite = true)")
	}
	if err := step(ctx, s.DB, statements...)(); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return &site{s, c, "http://" + free.Addr}, nil
}

// checkAndClear compares t with the rows that it is to have, and drops it.
func (s *site) checkAndClear(ctx context.Context, w way) error {
	const summary = "(SELECT CONCAT_WS(' ', COUNT(*), SUM(entry), SUM(amount), SUM(CHAR_LENGTH(memo)), MIN(booked), MAX(seen)) FROM %s)"
	model := "first"
	if w.later {
		model = "later"
	}
	var got, want sql.NullString
	if err := s.QueryRowContext(ctx, fmt.Sprintf("SELECT "+summary+", "+summary, "t", model)).Scan(&got, &want); err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("the rows come to %s, and not to %s", got.String, want.String)
	}
	if step(ctx, s.DB, "DROP DATASET t")() == nil {
		return nil
	}
	return step(ctx, s.DB, "DROP DATA CHANGE TASK IF EXISTS k", "DROP TABLE t PURGE")()
}

// byWire is work that is some statements, in which {dir} is the folder of the files.
func byWire(statements ...string) func(context.Context, *site) error {
	return func(ctx context.Context, s *site) error {
		for _, statement := range statements {
			if err := step(ctx, s.DB, strings.ReplaceAll(statement, "{dir}", s.dir))(); err != nil {
				return err
			}
		}
		return nil
	}
}

// byCommand is work that is a run of the program, in the folder of the files.
func byCommand(arguments ...string) func(context.Context, *site) error {
	return func(ctx context.Context, s *site) error {
		_, port, _ := net.SplitHostPort(s.login.Addr)
		program, err := filepath.Abs(s.prism)
		if err != nil {
			return err
		}
		command := exec.CommandContext(ctx, program, append([]string{"--port", port}, arguments...)...)
		command.Dir, command.Env = s.dir, append(os.Environ(), "PRISM_PASSWORD="+s.login.Passwd)
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	}
}
