package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

const plainEvery = 15

// A route is a way through a channel.
type route struct {
	way     *way
	channel *channel
}

func (r route) String() string { return r.way.name + " by " + r.channel.name }

// A site is a server with all of its interfaces.
type site struct {
	*server
	config
	url string
}

// wide times every way in through each channel, with few rows and with many, beside a plain load of the same rows.
func wide(ctx context.Context, c config) error {
	var routes []route // of which the first is the plain load
	all := channels()
	for _, w := range ways() {
		for i := range all {
			r := route{&w, &all[i]}
			if len(routes) == 0 || r.channel.has(r.way) && (c.only.MatchString(w.name) || c.only.MatchString(r.String())) {
				routes = append(routes, r)
			}
		}
	}
	for _, rows := range []int{smallRows, c.rows / 5} {
		times, err := timeRoutes(ctx, c, routes, rows)
		if err != nil {
			return err
		}
		fmt.Printf("With %d rows the plain load takes %.3f s. As multiples of that:\n", rows, times[routes[0]])
		printRatios(routes, all, times)
	}
	fmt.Println("All rows agree.")
	return nil
}

// printRatios prints a line for each way, with a column for each channel.
func printRatios(routes []route, all []channel, times map[route]float64) {
	fmt.Printf("%-36s", "")
	for _, c := range all {
		fmt.Printf("%9s", c.name)
	}
	for i, r := range routes {
		if i > 0 && routes[i-1].way == r.way {
			continue
		}
		fmt.Printf("\n%-36s", r.way.name)
		for j := range all {
			if seconds, timed := times[route{r.way, &all[j]}]; timed {
				fmt.Printf("%9.2f", seconds/times[routes[0]])
			} else {
				fmt.Printf("%9s", "-")
			}
		}
	}
	fmt.Print("\n\n")
}

func timeRoutes(ctx context.Context, c config, routes []route, rows int) (medians map[route]float64, err error) {
	s, err := startSite(ctx, c, rows)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.stop(), os.RemoveAll(filepath.Join(c.dir, "prism"))) }()
	// Every ratio depends on the plain load, so that is timed again and again among the others.
	var round []route
	for some := range slices.Chunk(routes[1:], plainEvery) {
		round = append(append(round, routes[0]), some...)
	}
	round = append(round, routes[0])
	times := map[route][]float64{}
	for range c.rounds {
		for _, r := range round {
			var watch stopwatch
			watch.time(step(ctx, s.DB, r.setUp()...))
			times[r] = append(times[r], watch.time(func() error { return r.work(ctx, s) }))
			watch.time(func() error { return s.checkAndClear(ctx, r.way) })
			if watch.err != nil {
				return nil, fmt.Errorf("%s, with %d rows: %w", r, rows, watch.err)
			}
		}
	}
	medians = map[route]float64{}
	for r, seconds := range times {
		medians[r] = median(seconds)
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
		"CREATE USER " + clerk + " IDENTIFIED BY '" + s.login.Passwd + "'",
		"RUN EXPORT (" + entriesWithJSON + ") TO FILE 'documents.csv' OPTIONS (overwrite = true)",
	}
	for _, format := range []string{"csv.gz", "jsonl", "parquet", "xlsx"} {
		statements = append(statements, "RUN EXPORT TABLE first TO FILE 'entries."+format+"' OPTIONS (overwrite = true)")
	}
	if err := step(ctx, s.DB, statements...)(); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return &site{s, c, "http://" + free.Addr}, nil
}

// setUp returns the statements that come before the work, and are not timed.
func (r route) setUp() []string {
	w := r.way
	statements := append([]string{}, w.setUp...)
	if w.task != "" {
		source := "SOURCE UPLOAD"
		if !r.channel.uploads {
			source = "SOURCE FILE '" + w.file + "'"
		}
		statements = append(statements, "CREATE DATA CHANGE TASK k "+strings.ReplaceAll(w.task, "{source}", source))
	}
	if w.follower != "" {
		statements = append(statements, "CREATE DATA CHANGE TASK follower "+w.follower+" AFTER k")
	}
	return statements
}

func (r route) work(ctx context.Context, s *site) error {
	w := r.way
	if w.command != nil {
		return s.command(ctx, w, w.command...)
	}
	if w.task != "" {
		if err := r.channel.run(ctx, s, w); err != nil && (!w.held || !isHeld(err)) {
			return err
		}
	}
	if w.statement == "" {
		return nil
	}
	var run string
	if w.task != "" {
		if err := s.QueryRowContext(ctx, "SELECT MAX(activity_id) FROM prism_system.activities").Scan(&run); err != nil {
			return err
		}
	}
	return r.channel.send(ctx, s, w, strings.NewReplacer("{dir}", s.dir, "{run}", run).Replace(w.statement))
}

// loginFor is that of the user who takes a way.
func (s *site) loginFor(w *way) *mysql.Config {
	login := s.login.Clone()
	login.User = cmp.Or(w.user, login.User)
	return login
}

// checkAndClear compares the rows that a way has left with those that it is to leave, and drops what it has made.
func (s *site) checkAndClear(ctx context.Context, w *way) error {
	const summary = "(SELECT CONCAT_WS(' ', COUNT(*), SUM(entry), SUM(amount), SUM(CHAR_LENGTH(memo)), MIN(booked), MAX(seen)) FROM %s)"
	var got, want sql.NullString
	if err := s.QueryRowContext(ctx, fmt.Sprintf("SELECT "+summary+", "+summary, cmp.Or(w.got, "t"), cmp.Or(w.want, "first"))).Scan(&got, &want); err != nil {
		return err
	}
	if got != want {
		return fmt.Errorf("the rows come to %s, and not to %s", got.String, want.String)
	}
	if err := step(ctx, s.DB, "DROP DATA CHANGE TASK IF EXISTS follower", "DROP DATA CHANGE TASK IF EXISTS k")(); err != nil {
		return err
	}
	if step(ctx, s.DB, "DROP DATASET t")() == nil {
		return nil
	}
	return step(ctx, s.DB, "DROP TABLE IF EXISTS t, u PURGE")()
}
